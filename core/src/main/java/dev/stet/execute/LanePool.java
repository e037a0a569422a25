package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.plan.DueItem;
import dev.stet.process.PlaceInRun;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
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

  private static final String CUT_SHORT =
      "one of its processes may have been killed for lack of memory, so its output may be incomplete.";

  /** The text names no item, so that a run gives it once. */
  private static final String KILLED =
      "a command seems to have been killed for lack of memory while others ran, so it is tried again alone. To avoid that, set memory, or lower jobs or max-memory.";

  /**
   * An outcome as a lane delivers it.
   *
   * @param item the item whose command ran for it, or null if it is not the result of a command
   * @param began the {@link System#nanoTime} before that command
   * @param besideOthers whether any other command ran while that one did
   */
  record Delivery(Outcome outcome, @Nullable DueItem item, long began, boolean besideOthers) {
    Delivery with(Outcome other) {
      return new Delivery(other, item, began, besideOthers);
    }
  }

  /** The items of a lane's next command, and one whose input is fetched in the meantime. */
  private record Turn(List<DueItem> items, Retries.Terms terms, @Nullable DueItem later) {}

  private final LocalExecutor executor;
  private final Executor.Workload work;
  private final Retries.Terms first;
  private final List<DueItem> queue = new ArrayList<>();

  /** The further tries that are due. They come before the queue, and each has a turn of its own. */
  private final Queue<Retries.Again> again = new ArrayDeque<>();

  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
  private final Semaphore room;
  private final List<Thread> lanes = new ArrayList<>();
  private final ScheduledExecutorService outputReaders;

  private volatile boolean groupsSyncs;
  private volatile boolean stopped;

  /** The place in the queue of the next item to start. */
  private int next;

  private int activeLanes;

  /** The lanes, and the outputs that are being read. Once there is none, the pool is idle. */
  private int unfinished;

  LanePool(LocalExecutor executor, Executor.Workload work, Retries.Terms first) {
    this.executor = executor;
    this.first = first;
    this.work = work;
    int count = executor.lanes();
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
  }

  synchronized List<DueItem> withdraw() {
    List<DueItem> rest = queue.subList(next, queue.size());
    List<DueItem> unstarted = List.copyOf(rest);
    rest.clear();
    return unstarted;
  }

  synchronized void add(List<DueItem> items) {
    queue.subList(0, next).clear();
    next = 0;
    queue.addAll(items);
    if (executor.lanes() > 1) {
      queue.sort(work.durations().longestFirst());
    }
    groupsSyncs = !executor.attempt().destination().isRemote() && queue.size() > 4 * BACKLOG;
    startLanes(items.size());
  }

  synchronized void addAgain(List<Retries.Again> due) {
    again.addAll(due);
    startLanes(due.size());
  }

  private synchronized void startLanes(int most) {
    lanes.removeIf(lane -> !lane.isAlive());
    for (int more = Math.min(executor.lanes() - activeLanes, most); more > 0; more--) {
      activeLanes++;
      unfinished++;
      lanes.add(Thread.ofPlatform().daemon().name("stet-job").start(this::runLane));
    }
  }

  /** Returns what a lane runs next, or null if that lane is to end. */
  private synchronized @Nullable Turn nextTurn() {
    if (stopped || (next == queue.size() && again.isEmpty())) {
      activeLanes--;
      return null;
    }
    if (!again.isEmpty()) {
      Retries.Again one = again.remove();
      return new Turn(List.of(one.item()), one.terms(), null);
    }
    int later = next + activeLanes;
    List<DueItem> rest = queue.subList(next, queue.size());
    int count = first.number() > 1 ? 1 : executor.attempt().batches().next(rest, executor.lanes());
    next += count;
    return new Turn(
        List.copyOf(rest.subList(0, count)), first, later < queue.size() ? queue.get(later) : null);
  }

  /** Whether every item that was added has been delivered and taken, so that nothing will come. */
  synchronized boolean isIdle() {
    return unfinished == 0 && deliveries.isEmpty();
  }

  /** Waits this long at most for a delivery, and then adds all that have come to the list. */
  void drainTo(List<Delivery> into, long nanos) throws InterruptedException {
    Delivery one = deliveries.poll(nanos, TimeUnit.NANOSECONDS);
    if (one != null) {
      into.add(one);
      if (groupsSyncs && one.outcome instanceof Outcome.Made made && made.folder() != null) {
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

  /** Ends the threads of a pool that is idle. */
  void close() {
    outputReaders.shutdown();
  }

  private void runLane() {
    try {
      for (Turn turn = nextTurn(); turn != null; ) {
        turn = runFrom(turn);
      }
    } catch (InterruptedException _) {
      // The run is stopping, and the item in flight stays as it was recorded.
    } catch (RuntimeException | Error e) {
      send(new Outcome.Stopped(e));
    } finally {
      finishOne();
    }
  }

  /**
   * Runs turns with one set of commands, and so with one worker if the job has workers. Returns the
   * first turn that needs a new set, or null at the end of the queue.
   */
  private @Nullable Turn runFrom(Turn opening) throws InterruptedException {
    Slots.Claim claim = null;
    boolean lastTry = opening.terms.afterVoid();
    try (ItemCommands commands = executor.commands().get()) {
      ItemAttempt.Lane lane =
          new ItemAttempt.Lane(
              commands,
              work.staging(),
              executor
                  .dependencies()
                  .finder(work.staging()::stampNewFile, lastTry, executor.attempt().warn()),
              this::awaitIntent,
              lastTry,
              work.maxTime());
      List<DueItem> answered = new ArrayList<>();
      Turn turn = opening;
      for (; turn != null && areAlike(turn.terms, opening.terms); turn = nextTurn()) {
        LongSupplier need =
            turn.terms.alone()
                ? () -> Slots.ALL_MEMORY
                : executor.slots().needs.of(turn.items, work.durations());
        // A worker lives on with the slots that it started with, for as long as it fits in memory.
        boolean stays = claim != null && commands.isWorker();
        if (stays && !requireNonNull(claim).extend(need)) {
          break;
        }
        if (!room.tryAcquire(turn.items.size())) {
          if (claim != null && !stays) {
            claim.release();
          }
          room.acquire(turn.items.size());
        }
        if (claim == null || !stays) {
          long millis = turn.items.stream().mapToLong(work.durations()::millisFor).sum();
          claim =
              executor.slots().claim(claim, millis, need, commands::peakSoFar, commands.isWorker());
        }
        runAndDeliver(turn, lane, claim, answered);
      }
      commands.finish().ifPresent(failure -> send(new Outcome.WorkerFailed(answered, failure)));
      return turn;
    } finally {
      if (claim != null) {
        claim.release();
      }
    }
  }

  /** A try after a void result needs a new worker, since the old one may hold what has changed. */
  private static boolean areAlike(Retries.Terms one, Retries.Terms other) {
    return one.afterVoid() == other.afterVoid() && one.alone() == other.alone();
  }

  /** Adds the items that a worker has answered for to {@code answered}. */
  private void runAndDeliver(
      Turn turn, ItemAttempt.Lane lane, Slots.Claim claim, List<DueItem> answered)
      throws InterruptedException {
    long began = System.nanoTime();
    List<? extends Outcome> outcomes =
        work.maxTime().isOver()
            ? turn.items.stream().map(Outcome.Deferred::byMaxTime).toList()
            : run(turn, lane, claim.slot());
    boolean besideOthers = claim.wasBesideOthers();
    for (int i = 0; i < outcomes.size(); i++) {
      Outcome outcome = besideOthers ? suspectKill(outcomes.get(i)) : outcomes.get(i);
      if (lane.commands().isWorker() && outcome instanceof Outcome.Made) {
        answered.add(turn.items.get(i));
      }
      executor.slots().needs.note(outcome, besideOthers);
      deliver(new Delivery(outcome, turn.items.get(i), began, besideOthers));
    }
  }

  /**
   * A script may exit with 0 though its child was killed. Such a result is not taken, unless a
   * further try would repeat the command's effects.
   */
  private Outcome suspectKill(Outcome outcome) {
    Outcome judged = outcome;
    if (outcome instanceof Outcome.Made made
        && made.effort().outOfMemory()
        && !work.needsIntents()) {
      Failure failure = new Failure(CUT_SHORT, "", made.effort().log());
      judged = new Outcome.Failed(made.item(), failure, made.millis(), made.effort(), false, null);
    }
    if (judged instanceof Outcome.Failed failed && failed.effort().outOfMemory()) {
      executor.attempt().warn().accept(KILLED);
    }
    return judged;
  }

  private List<Outcome> run(Turn turn, ItemAttempt.Lane lane, int slot)
      throws InterruptedException {
    if (turn.later != null) {
      executor.attempt().source().prefetch(turn.later.input());
    }
    Lock besideOthers = executor.dependencies().turn(turn.terms.afterVoid());
    besideOthers.lockInterruptibly();
    try {
      turn.items.forEach(item -> executor.meter().start(item.key()));
      return executor.attempt().run(turn.items, lane, new PlaceInRun(slot, turn.terms.number()));
    } finally {
      besideOthers.unlock();
      turn.items.forEach(item -> executor.meter().stop(item.key()));
    }
  }

  private void awaitIntent(List<DueItem> items) throws InterruptedException {
    if (work.needsIntents()) {
      CountDownLatch recorded = new CountDownLatch(items.size());
      items.forEach(item -> send(new Outcome.Intent(item, recorded)));
      recorded.await();
    }
  }

  private void deliver(Delivery delivery) {
    if (!(delivery.outcome instanceof Outcome.Made made) || made.folder() == null) {
      deliveries.add(delivery);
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
                deliveries.add(delivery.with(executor.attempt().readStaged(made, folder)));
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
      // This wakes the thread that waits for deliveries.
      send(new Outcome.End());
    }
  }

  private void send(Outcome outcome) {
    deliveries.add(new Delivery(outcome, null, 0, false));
  }
}
