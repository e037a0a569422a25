package dev.stet.execute;

import dev.stet.plan.DueItem;
import dev.stet.settings.Keys;
import dev.stet.store.ItemKey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run a list of items once. Each lane runs one command at a time. Further threads
 * read and sync the outputs, so that the next command need not wait for the disk.
 */
final class LanePool {
  /** So many finished items may wait to be recorded, and a kill can lose them. */
  private static final int BACKLOG = 64;

  /**
   * In a long run the syncs start together at this interval, because syncs that come together share
   * one commit of the file system's journal.
   */
  private static final long SYNC_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(32);

  /**
   * An outcome as a lane delivers it.
   *
   * @param item the item whose command ran for it, or null if it is not the result of a command
   * @param began the {@link System#nanoTime} before that command
   */
  record Delivery(Outcome outcome, @Nullable DueItem item, long began) {}

  private final LocalExecutor executor;
  private final Executor.Workload work;
  private final List<DueItem> items;
  private final AtomicInteger next = new AtomicInteger();
  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
  private final Queue<Outcome> failedWorkers = new ConcurrentLinkedQueue<>();
  private final Semaphore room;
  private final List<Thread> lanes = new ArrayList<>();
  private final ScheduledExecutorService outputReaders;
  private final AtomicInteger unfinished;
  private final boolean groupsSyncs;
  private final boolean lastTry;
  private volatile boolean stopped;

  LanePool(LocalExecutor executor, Executor.Workload work, List<DueItem> items, boolean lastTry) {
    this.executor = executor;
    this.lastTry = lastTry;
    this.work = work;
    this.items = items;
    int count = Math.min(executor.jobs(), items.size());
    boolean remote = executor.attempt().destination().isRemote();
    groupsSyncs = !remote && items.size() > 4 * BACKLOG;
    // Outputs for a bucket wait in scratch space, which must follow jobs.
    // A check of the recipe's files must serve as many items as it has files, or runs are
    // quadratic.
    room =
        new Semaphore(
            count
                + (remote
                    ? 2 * count
                    : Math.max(BACKLOG, executor.dependencies().recipeFiles().digests().size())));
    outputReaders =
        Executors.newScheduledThreadPool(
            count + (remote ? 2 * count : BACKLOG),
            Thread.ofPlatform().daemon().name("stet-sync").factory());
    unfinished = new AtomicInteger(count);
    for (int i = 0; i < count; i++) {
      lanes.add(Thread.ofPlatform().daemon().name("stet-job").unstarted(this::runLane));
    }
    lanes.forEach(Thread::start);
  }

  /** Waits this long at most for a delivery, and then adds all that have come to the list. */
  void drainTo(List<Delivery> into, long nanos) throws InterruptedException {
    Delivery first = deliveries.poll(nanos, TimeUnit.NANOSECONDS);
    if (first != null) {
      into.add(first);
      if (groupsSyncs && first.outcome instanceof Outcome.Made made && made.folder() != null) {
        LockSupport.parkNanos(SYNC_INTERVAL_NANOS / 4);
      }
      deliveries.drainTo(into);
    }
  }

  /** Notes that so many items have left the backlog. */
  void release(int items) {
    room.release(items);
  }

  void stop() {
    if (!stopped) {
      stopped = true;
      lanes.forEach(Thread::interrupt);
    }
  }

  private void runLane() {
    int slot = -1;
    try (ItemCommands commands = executor.commands().get()) {
      ItemAttempt.Lane lane =
          new ItemAttempt.Lane(
              commands,
              work.staging(),
              executor
                  .dependencies()
                  .finder(work.staging()::stampNewFile, lastTry, executor.attempt().warn()),
              this::awaitIntent,
              lastTry);
      List<DueItem> answered = new ArrayList<>();
      for (int index = next.getAndIncrement();
          index < items.size() && !stopped;
          index = next.getAndIncrement()) {
        DueItem item = items.get(index);
        room.acquire();
        slot =
            slot >= 0
                ? slot
                : executor
                    .slots()
                    .take(executor.jobs() + executor.attempt().job().get(Keys.SHARED_SLOTS));
        long began = System.nanoTime();
        Outcome outcome =
            work.maxTime().isOver() ? Outcome.Deferred.byMaxTime(item) : run(index, lane, slot);
        // A worker lives on with the number that it started with.
        if (!commands.isWorker()) {
          executor.slots().release(slot);
          slot = -1;
        } else if (outcome instanceof Outcome.Made) {
          answered.add(item);
        }
        deliver(outcome, item, began);
      }
      commands
          .finish()
          .ifPresent(failure -> failedWorkers.add(new Outcome.WorkerFailed(answered, failure)));
    } catch (InterruptedException _) {
      // The run is stopping, and the item in flight stays as it was recorded.
    } catch (RuntimeException | Error e) {
      send(new Outcome.Stopped(e));
    } finally {
      if (slot >= 0) {
        executor.slots().release(slot);
      }
      finishOne();
    }
  }

  private Outcome run(int index, ItemAttempt.Lane lane, int slot) throws InterruptedException {
    DueItem item = items.get(index);
    // Each lane has one input on its way while it works on another.
    if (index + lanes.size() < items.size()) {
      executor.attempt().source().prefetch(items.get(index + lanes.size()).input());
    }
    Lock turn = executor.dependencies().turn(lastTry);
    turn.lockInterruptibly();
    try {
      executor.meter().start(ItemKey.show(item.key()));
      return executor.attempt().run(item, lane, slot);
    } finally {
      turn.unlock();
      executor.meter().stop(ItemKey.show(item.key()));
    }
  }

  private void awaitIntent(DueItem item) throws InterruptedException {
    if (work.needsIntents()) {
      CountDownLatch recorded = new CountDownLatch(1);
      send(new Outcome.Intent(item, recorded));
      recorded.await();
    }
  }

  private void deliver(Outcome outcome, DueItem item, long began) {
    if (!(outcome instanceof Outcome.Made made) || made.folder() == null) {
      deliveries.add(new Delivery(outcome, item, began));
      return;
    }
    Path folder = made.folder();
    unfinished.incrementAndGet();
    long wait =
        groupsSyncs
            ? SYNC_INTERVAL_NANOS - Math.floorMod(System.nanoTime(), SYNC_INTERVAL_NANOS)
            : 0;
    Future<?> _ =
        outputReaders.schedule(
            () -> {
              try {
                deliveries.add(
                    new Delivery(executor.attempt().readStaged(made, folder), item, began));
              } catch (RuntimeException | Error e) {
                send(new Outcome.Stopped(e));
              } finally {
                finishOne();
              }
            },
            wait,
            TimeUnit.NANOSECONDS);
  }

  private void finishOne() {
    if (unfinished.decrementAndGet() == 0) {
      outputReaders.shutdown();
      failedWorkers.forEach(this::send);
      send(new Outcome.End());
    }
  }

  private void send(Outcome outcome) {
    deliveries.add(new Delivery(outcome, null, 0));
  }
}
