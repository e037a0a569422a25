package dev.stet.apply;

import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Faults;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.report.Failure;
import dev.stet.report.Progress;
import dev.stet.report.Trial;
import dev.stet.store.ItemKey;
import dev.stet.store.Staging;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs items into staging, and compares each result with its published output. It publishes and
 * records nothing.
 */
public record Trials(
    Executor executor, OutputComparison comparison, Reporter reporter, Cancellation cancellation) {
  /**
   * One item that was tried.
   *
   * @param outcome its staged result, or its failure
   * @param difference null if the result is the same
   */
  record Tried(Outcome.OfItem outcome, @Nullable String difference) {
    DueItem item() {
      return outcome.item();
    }
  }

  /**
   * Finds a reason beside its output for which a result does not count as the same, or returns
   * null.
   */
  @FunctionalInterface
  interface Objector {
    @Nullable String objectTo(Outcome.Made made);
  }

  /** Does what {@code stet try} asks: it tries the first of these items that have an output. */
  public void onRequest(List<DueItem> items, int count, Durations durations, Staging staging)
      throws IOException, InterruptedException {
    List<DueItem> chosen =
        items.stream()
            .filter(
                item -> item.entry().made() != null && item.waitsFor() == null && !item.isHeld())
            .limit(count)
            .map(DueItem::confirmed)
            .toList();
    run(chosen, durations, staging, Deadline.after(Optional.empty()), _ -> null);
  }

  /** Returns those of the items that could be run. */
  List<Tried> run(
      List<DueItem> items,
      Durations durations,
      Staging staging,
      Deadline maxTime,
      Objector objector)
      throws IOException, InterruptedException {
    if (items.isEmpty()) {
      return List.of();
    }
    reporter.meter().begin(Progress.Phase.WORKING, items.size(), 0);
    Map<String, Outcome.OfItem> outcomes =
        collect(executor.start(new Executor.Workload(items, staging, durations, maxTime, false)));
    List<Tried> tried = new ArrayList<>();
    for (DueItem item : items) {
      Outcome.OfItem outcome = outcomes.get(item.key());
      if (outcome != null) {
        Tried one = judge(outcome, staging, objector);
        tried.add(one);
        long millis =
            outcome instanceof Outcome.Made made
                ? made.millis()
                : ((Outcome.Failed) outcome).millis();
        reporter.trial(
            new Trial(
                item.input().path(),
                Optional.ofNullable(one.difference),
                Duration.ofMillis(millis),
                "",
                ItemKey.each(item.key())));
      }
    }
    return tried;
  }

  private Tried judge(Outcome.OfItem outcome, Staging staging, Objector objector)
      throws IOException, InterruptedException {
    if (outcome instanceof Outcome.Made made) {
      String difference =
          cancellation
              .interruptibly(() -> Optional.ofNullable(comparison.difference(made, staging)))
              .orElse(null);
      return new Tried(made, difference != null ? difference : objector.objectTo(made));
    }
    Failure failure = ((Outcome.Failed) outcome).failure();
    String lastLine =
        failure.log().strip().lines().reduce((_, last) -> last).map(line -> ": " + line).orElse("");
    return new Tried(outcome, "it failed, since " + failure.error() + lastLine);
  }

  /** Waits until no command runs any more, whatever happens. */
  private Map<String, Outcome.OfItem> collect(Executor.Attempts attempts)
      throws IOException, InterruptedException {
    Map<String, Outcome.OfItem> outcomes = new HashMap<>();
    Throwable stop = null;
    for (boolean ended = false; !ended; ) {
      try {
        for (Outcome outcome :
            stop == null
                ? cancellation.interruptibly(() -> attempts.take(Long.MAX_VALUE))
                : attempts.take(Long.MAX_VALUE)) {
          switch (outcome) {
            case Outcome.Deferred _ -> {}
            case Outcome.OfItem result -> outcomes.put(result.item().key(), result);
            case Outcome.WorkerFailed worker ->
                worker.failures().forEach(failed -> outcomes.put(failed.item().key(), failed));
            case Outcome.Stopped stopped -> stop = requireNonNullElse(stop, stopped.cause());
            case Outcome.End _ -> ended = true;
            case Outcome.Waiting _, Outcome.Intent _, Outcome.Unchanged _, Outcome.Voided _ -> {}
          }
        }
      } catch (InterruptedException e) {
        stop = requireNonNullElse(stop, e);
        attempts.stop();
      }
    }
    if (stop instanceof RecipeDependencies.Changed) {
      reporter.problem(String.valueOf(stop.getMessage()));
    } else {
      Faults.rethrow(stop);
    }
    return stop == null ? outcomes : Map.of();
  }
}
