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
 * have stayed the same. One look at those files serves a whole batch of items.
 */
final class LocalAttempts implements Executor.Attempts {
  /**
   * Results gather for this long for each file that a check looks at, which is ten times what the
   * look takes.
   */
  private static final long PAUSE_NANOS_PER_FILE = 50_000;

  private final LocalExecutor executor;
  private final Executor.Workload work;
  private final RecipeDependencies recipeFiles;
  private final List<LanePool.Delivery> arrived = new ArrayList<>();
  private final List<LanePool.Delivery> unconfirmed = new ArrayList<>();
  private final List<Outcome> ready = new ArrayList<>();
  private final List<Outcome> failedWorkers = new ArrayList<>();
  private final List<DueItem> again = new ArrayList<>();
  private LanePool lanes;
  private long nextCheck = System.nanoTime();
  private boolean secondTry;
  private boolean lanesEnded;
  private boolean stopped;
  private boolean recipeLost;

  LocalAttempts(LocalExecutor executor, Executor.Workload work) {
    this.executor = executor;
    this.work = work;
    recipeFiles = executor.dependencies().recipeFiles();
    lanes = new LanePool(executor, work, work.items(), false);
  }

  /** An interrupt loses nothing, since all that has come is kept in fields. */
  @Override
  public List<Outcome> take(long nanos) throws InterruptedException {
    long began = System.nanoTime();
    for (long left = nanos;
        ready.isEmpty() && left > 0;
        left = nanos - (System.nanoTime() - began)) {
      if (!lanesEnded) {
        long untilCheck = stopped ? 0 : nextCheck - System.nanoTime();
        lanes.drainTo(arrived, unconfirmed.isEmpty() ? left : Math.min(left, untilCheck));
        arrived.forEach(this::sort);
        arrived.clear();
      }
      if (!unconfirmed.isEmpty() && (lanesEnded || stopped || nextCheck - System.nanoTime() <= 0)) {
        confirm();
      }
      if (lanesEnded) {
        endOrTryAgain();
      }
    }
    List<Outcome> batch = List.copyOf(ready);
    ready.clear();
    return batch;
  }

  @Override
  public boolean offer(List<DueItem> items) {
    return !secondTry && !stopped && lanes.offer(items);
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
    } else if (delivery.outcome() instanceof Outcome.End) {
      lanesEnded = true;
    } else {
      (delivery.outcome() instanceof Outcome.WorkerFailed ? failedWorkers : ready)
          .add(delivery.outcome());
    }
  }

  private void confirm() throws InterruptedException {
    if (!recipeLost) {
      checkRecipe();
    }
    BatchCheck batch = new BatchCheck(executor.dependencies(), secondTry);
    for (LanePool.Delivery delivery : recipeLost ? List.<LanePool.Delivery>of() : unconfirmed) {
      Outcome outcome = judge(delivery, batch);
      if (!(outcome instanceof Outcome.Voided voided)) {
        ready.add(outcome);
      } else if (secondTry) {
        ready.add(Outcome.Failed.because(voided.item(), voided.why()));
      } else {
        again.add(voided.item());
      }
    }
    nextCheck =
        System.nanoTime() + PAUSE_NANOS_PER_FILE * (batch.size() + recipeFiles.digests().size());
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
    if (objection == null) {
      return outcome;
    }
    return objection.mayPass()
        ? new Outcome.Voided(item, objection.why())
        : Outcome.Failed.because(item, objection.why());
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

  private void endOrTryAgain() {
    if (again.isEmpty() || stopped) {
      ready.addAll(failedWorkers);
      ready.add(new Outcome.End());
      return;
    }
    lanes = new LanePool(executor, work, List.copyOf(again), true);
    again.clear();
    secondTry = true;
    lanesEnded = false;
  }
}
