package dev.stet.report;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The counts of one operation.
 *
 * @param inputs those selected; the sum of {@code todo} and {@code skipped}
 * @param todo those that need work, deferred ones included and gone ones left out
 * @param gone recorded inputs that are no longer there
 * @param reasons how many items had each reason
 * @param guard whether the guard stopped the run, or would
 * @param bytesRead input bytes hashed
 * @param problems what went wrong apart from items: a folder that cannot be listed, a recipe that
 *     changed during the run, a failed {@code after}
 * @param kept those of the pruned inputs whose outputs stay
 * @param deleted those of the pruned inputs whose outputs were deleted
 * @param blocked those of {@code todo} that wait for what an earlier step could not make
 * @param steps for a pipeline, each step's own counts, of which these are the sums
 */
public record Summary(
    long inputs,
    long todo,
    long processed,
    long reused,
    long adopted,
    long skipped,
    long failed,
    long deferred,
    long gone,
    long pruned,
    Map<Reason, Long> reasons,
    boolean guard,
    long bytesRead,
    Duration time,
    List<Failure> problems,
    long kept,
    long deleted,
    AfterStatus after,
    long blocked,
    List<StepSummary> steps,
    TrialCounts trials) {
  /** The constructor of stet 0.1.0. */
  public Summary(
      long inputs,
      long todo,
      long processed,
      long reused,
      long adopted,
      long skipped,
      long failed,
      long deferred,
      long gone,
      long pruned,
      Map<Reason, Long> reasons,
      boolean guard,
      long bytesRead,
      Duration time,
      List<Failure> problems) {
    this(
        inputs,
        todo,
        processed,
        reused,
        adopted,
        skipped,
        failed,
        deferred,
        gone,
        pruned,
        reasons,
        guard,
        bytesRead,
        time,
        problems,
        0,
        0,
        AfterStatus.NOT_RUN,
        0,
        List.of(),
        TrialCounts.NONE);
  }

  /**
   * How many items there are: inputs to do, and gone ones. After {@code verify}, the differences.
   */
  public long items() {
    return todo + gone;
  }

  /**
   * Whether nothing failed. A difference that {@code verify} finds is no failure: see {@link
   * #items}.
   */
  public boolean ok() {
    return failed == 0 && problems.isEmpty();
  }
}
