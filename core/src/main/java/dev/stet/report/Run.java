package dev.stet.report;

import java.time.Duration;
import java.time.Instant;

/**
 * One past {@code apply}.
 *
 * @param recipe the recipe's id; empty if the run stopped before it was known
 * @param message what stopped the run; empty if it ran to its end
 * @param fullRun how long redoing every input would have taken with the same {@code jobs}, from
 *     recorded durations; zero if none are recorded
 */
public record Run(
    Instant started,
    Outcome outcome,
    String recipe,
    String message,
    Summary summary,
    Duration fullRun) {
  /** How a run ended. */
  public enum Outcome {
    /** Nothing failed. */
    DONE,
    /** It ran to its end, and something failed. */
    FAILED,
    /** The guard stopped it. */
    GUARD,
    /** It could not run or go on. */
    ERROR,
    /** It was interrupted, or it was cut off because stet was killed. Its message says which. */
    INTERRUPTED
  }

  /** The time saved against a full run. A run that left work undone is credited with none. */
  public Duration saved() {
    Duration saved = fullRun.minus(summary.time());
    boolean complete =
        (outcome == Outcome.DONE || outcome == Outcome.FAILED)
            && summary.deferred() + summary.blocked() == 0;
    return complete
            && summary.skipped() + summary.reused() + summary.restored() > 0
            && saved.isPositive()
        ? saved
        : Duration.ZERO;
  }
}
