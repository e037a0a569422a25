package dev.stet.plan;

import dev.stet.dependency.DependencyCheck;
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
    Optional<String> objection) {}
