package dev.stet.plan;

import dev.stet.dependency.DependencyCheck;
import java.util.List;
import java.util.Optional;

/**
 * Work whose names have been checked, and that the guard has judged.
 *
 * @param accepted whether this is a first run, or one with --yes or --force
 * @param objection what to tell the user, if the guard stops the run
 */
public record WorkPlan(
    Survey survey,
    OutputNames outputNames,
    DependencyCheck dependencies,
    RunOptions options,
    boolean accepted,
    Optional<String> objection) {
  /** The same plan with fresh items that run only because their temporary outputs are needed. */
  public WorkPlan plus(List<DueItem> remakes) {
    return new WorkPlan(
        survey.plus(remakes), outputNames, dependencies, options, accepted, objection);
  }
}
