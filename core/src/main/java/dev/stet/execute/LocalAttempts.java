package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.BatchCheck;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.plan.DueItem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds the results of the lanes back until their dependencies and the recipe's files are known to
 * have stayed the same. One look at those files serves a whole batch of items. An item that is to
 * be tried again goes back to the lanes when {@link Retries} says so.
 */
final class LocalAttempts implements Executor.Attempts {
  /**
   * Results gather for this long for each file that a check looks at, which is ten times what the
   * look takes.
   */
  private static final long PAUSE_NANOS_PER_FILE = 50_000;

  private final LocalExecutor executor;
  private final RecipeDependencies recipeFiles;
  private final List<LanePool.Delivery> arrived = new ArrayList<>();
  private final List<LanePool.Delivery> unconfirmed = new ArrayList<>();
  private final List<Outcome> ready = new ArrayList<>();
  private final List<Outcome> failedWorkers = new ArrayList<>();
  private final Retries retries;
  private final LanePool lanes;
  private long nextCheck = System.nanoTime();
  private boolean ended;
  private boolean stopped;
  private boolean recipeLost;

  LocalAttempts(LocalExecutor executor, Executor.Workload work, Retries.Terms first) {
    this.executor = executor;
    recipeFiles = executor.dependencies().recipeFiles();
    retries = new Retries(executor.attempt().job(), first, work.maxTime());
    lanes = new LanePool(executor, work, first);
    lanes.add(work.items());
  }

  /** An interrupt loses nothing, since all that has come is kept in fields. */
  @Override
  public List<Outcome> take(long nanos) throws InterruptedException {
    long began = System.nanoTime();
    for (long left = nanos;
        ready.isEmpty() && left > 0;
        left = nanos - (System.nanoTime() - began)) {
      if (expectsRetries()) {
        lanes.addAgain(retries.takeDue(lanes.isIdle() && unconfirmed.isEmpty()));
      }
      if (!lanes.isIdle() || (unconfirmed.isEmpty() && expectsRetries())) {
        lanes.drainTo(arrived, Math.min(left, nanosUntilWork()));
        arrived.forEach(this::sort);
        arrived.clear();
      }
      boolean isIdle = lanes.isIdle();
      if (!unconfirmed.isEmpty() && (isIdle || stopped || nextCheck - System.nanoTime() <= 0)) {
        confirm();
      }
      if (isIdle && !expectsRetries()) {
        end();
      }
    }
    List<Outcome> batch = List.copyOf(ready);
    ready.clear();
    return batch;
  }

  private boolean expectsRetries() {
    return !stopped && retries.areWaiting();
  }

  /** The time until there is something to do, even if no lane delivers anything. */
  private long nanosUntilWork() {
    if (stopped) {
      return unconfirmed.isEmpty() ? Long.MAX_VALUE : 0;
    }
    long untilCheck = unconfirmed.isEmpty() ? Long.MAX_VALUE : nextCheck - System.nanoTime();
    return Math.min(untilCheck, retries.nanosLeft());
  }

  @Override
  public boolean offer(List<DueItem> items) {
    if (ended || stopped) {
      return false;
    }
    lanes.add(items);
    return true;
  }

  @Override
  public List<DueItem> withdraw() {
    return lanes.withdraw();
  }

  @Override
  public void stop() {
    stopped = true;
    lanes.stop();
  }

  private void sort(LanePool.Delivery delivery) {
    if (delivery.item() != null) {
      unconfirmed.add(delivery);
    } else if (!(delivery.outcome() instanceof Outcome.End)) {
      (delivery.outcome() instanceof Outcome.WorkerFailed ? failedWorkers : ready)
          .add(delivery.outcome());
    }
  }

  private void confirm() throws InterruptedException {
    if (!recipeLost) {
      checkRecipe();
    }
    BatchCheck ofFirst = new BatchCheck(executor.dependencies(), false);
    BatchCheck afterVoid = new BatchCheck(executor.dependencies(), true);
    for (LanePool.Delivery delivery : recipeLost ? List.<LanePool.Delivery>of() : unconfirmed) {
      DueItem item = requireNonNull(delivery.item());
      Outcome judged = judge(delivery, retries.termsOf(item).afterVoid() ? afterVoid : ofFirst);
      Outcome outcome = retries.settle(item, judged, delivery.besideOthers());
      if (outcome != null) {
        ready.add(outcome);
      }
    }
    int files = ofFirst.size() + afterVoid.size() + recipeFiles.digests().size();
    nextCheck = System.nanoTime() + PAUSE_NANOS_PER_FILE * files;
    lanes.release(unconfirmed.size());
    unconfirmed.clear();
  }

  private Outcome judge(LanePool.Delivery delivery, BatchCheck batch) {
    DueItem item = requireNonNull(delivery.item());
    Outcome outcome = delivery.outcome();
    if ((outcome instanceof Outcome.Made
            || (outcome instanceof Outcome.Failed failed && failed.rewritten() == null))
        && recipeFiles.wereTouchedAfter(delivery.began())) {
      return new Outcome.Voided(item, ItemAttempt.KEPT_CHANGING);
    }
    BatchCheck.Objection objection =
        outcome instanceof Outcome.Made made
            ? batch.judge(made.dependencies(), item.entry().dependencies())
            : null;
    return objection == null ? outcome : Outcome.ofObjection(item, objection);
  }

  private void checkRecipe() throws InterruptedException {
    try {
      recipeFiles.check();
    } catch (RecipeDependencies.Changed | IOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      recipeLost = true;
      ready.add(new Outcome.Stopped(e));
      stop();
    }
  }

  private void end() {
    ended = true;
    lanes.close();
    ready.addAll(retries.giveUp());
    ready.addAll(failedWorkers);
    failedWorkers.clear();
    ready.add(new Outcome.End());
  }
}
