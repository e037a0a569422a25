package dev.stet.execute;

import dev.stet.plan.DueItem;
import dev.stet.process.Seat;
import dev.stet.settings.Keys;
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
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run each item of a queue once. A lane runs one command at a time, and ends when
 * the queue is empty. Further threads read and sync the outputs, so that the next command need not
 * wait for the disk.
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

  /** The items of a lane's next command, and one whose input is fetched in the meantime. */
  private record Turn(List<DueItem> items, @Nullable DueItem later) {}

  private final LocalExecutor executor;
  private final Executor.Workload work;
  private final List<DueItem> queue = new ArrayList<>();
  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
  private final Queue<Outcome> failedWorkers = new ConcurrentLinkedQueue<>();
  private final Semaphore room;
  private final List<Thread> lanes = new ArrayList<>();
  private final ScheduledExecutorService outputReaders;

  private final boolean lastTry;
  private volatile boolean groupsSyncs;
  private volatile boolean stopped;

  /** The place in the queue of the next item to start. */
  private int next;

  private int activeLanes;

  /** The lanes, and the outputs that are being read. Once there is none, the pool has ended. */
  private int unfinished;

  LanePool(LocalExecutor executor, Executor.Workload work, List<DueItem> items, boolean lastTry) {
    this.executor = executor;
    this.lastTry = lastTry;
    this.work = work;
    int count = executor.jobs();
    boolean remote = executor.attempt().destination().isRemote();

    // Outputs for a bucket wait in scratch space, which must follow jobs.
    // A check of the recipe's files must serve as many items as it has files, or runs are
    // quadratic.
    room =
        new Semaphore(
            count
                    * Math.min(
                        executor.attempt().job().get(Keys.BATCH).orElse(1),
                        ItemAttempt.LARGEST_BATCH)
                    * (remote ? 3 : 1)
                + (remote
                    ? 0
                    : Math.max(BACKLOG, executor.dependencies().recipeFiles().digests().size())));
    outputReaders =
        Executors.newScheduledThreadPool(
            count + (remote ? 2 * count : BACKLOG),
            Thread.ofPlatform().daemon().name("stet-sync").factory());
    enqueue(items);
  }

  /** Adds items to the queue, unless the pool has ended. */
  synchronized boolean offer(List<DueItem> items) {
    if (unfinished > 0) {
      enqueue(items);
    }
    return unfinished > 0;
  }

  synchronized List<DueItem> withdraw() {
    List<DueItem> rest = queue.subList(next, queue.size());
    List<DueItem> unstarted = List.copyOf(rest);
    rest.clear();
    return unstarted;
  }

  private synchronized void enqueue(List<DueItem> items) {
    queue.subList(0, next).clear();
    next = 0;
    queue.addAll(items);
    if (executor.jobs() > 1) {
      queue.sort(work.durations().longestFirst());
    }
    groupsSyncs = !executor.attempt().destination().isRemote() && queue.size() > 4 * BACKLOG;
    lanes.removeIf(lane -> !lane.isAlive());
    for (int more = Math.min(executor.jobs() - activeLanes, items.size()); more > 0; more--) {
      activeLanes++;
      unfinished++;
      lanes.add(Thread.ofPlatform().daemon().name("stet-job").start(this::runLane));
    }
  }

  /** Returns the item that a lane runs next, or null if that lane is to end. */
  private synchronized @Nullable Turn nextTurn() {
    if (stopped || next == queue.size()) {
      activeLanes--;
      return null;
    }
    int later = next + activeLanes;
    List<DueItem> rest = queue.subList(next, queue.size());
    List<DueItem> items =
        List.copyOf(rest.subList(0, executor.attempt().nextCommand(rest, executor.jobs())));
    next += items.size();
    return new Turn(items, later < queue.size() ? queue.get(later) : null);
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

  synchronized void stop() {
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
      for (Turn turn = nextTurn(); turn != null; turn = nextTurn()) {
        long millis = turn.items.stream().mapToLong(work.durations()::millisFor).sum();
        boolean hasRoom = room.tryAcquire(turn.items.size());
        // A worker lives on with the slot that it started with.
        if (slot >= 0 && !commands.isWorker()) {
          if (!hasRoom) {
            executor.slots().release(slot);
          }
          slot = hasRoom && executor.slots().keeps(slot, millis) ? slot : -1;
        }
        if (!hasRoom) {
          room.acquire(turn.items.size());
        }
        slot = slot >= 0 ? slot : executor.slots().take(millis);
        long began = System.nanoTime();
        List<? extends Outcome> outcomes =
            work.maxTime().isOver()
                ? turn.items.stream().map(Outcome.Deferred::byMaxTime).toList()
                : run(turn, lane, slot);
        for (int i = 0; i < outcomes.size(); i++) {
          if (commands.isWorker() && outcomes.get(i) instanceof Outcome.Made) {
            answered.add(turn.items.get(i));
          }
          deliver(outcomes.get(i), turn.items.get(i), began);
        }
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

  private List<Outcome> run(Turn turn, ItemAttempt.Lane lane, int slot)
      throws InterruptedException {
    if (turn.later != null) {
      executor.attempt().source().prefetch(turn.later.input());
    }
    Lock besideOthers = executor.dependencies().turn(lastTry);
    besideOthers.lockInterruptibly();
    try {
      turn.items.forEach(item -> executor.meter().start(item.key()));
      return executor.attempt().run(turn.items, lane, new Seat(slot, 1));
    } finally {
      besideOthers.unlock();
      turn.items.forEach(item -> executor.meter().stop(item.key()));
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
    synchronized (this) {
      unfinished++;
    }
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

  private synchronized void finishOne() {
    if (--unfinished == 0) {
      outputReaders.shutdown();
      failedWorkers.forEach(this::send);
      send(new Outcome.End());
    }
  }

  private void send(Outcome outcome) {
    deliveries.add(new Delivery(outcome, null, 0));
  }
}
