package dev.stet.spec;

import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Runner;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The settings of a file job, as the engine reads them. They have passed the {@link Rules}, and
 * paths are absolute. The API's builder describes each.
 *
 * @param audit zero for none
 * @param readers 0 to choose by the file system
 */
public record Spec(
    Path directory,
    Path src,
    Optional<Path> out,
    Path state,
    List<String> include,
    List<String> exclude,
    List<String> only,
    List<String> companions,
    String outName,
    Optional<Work> work,
    boolean stdout,
    boolean worker,
    Optional<String> undo,
    Optional<String> after,
    Map<String, String> params,
    Map<String, String> env,
    List<String> depends,
    List<String> dependsEnv,
    Optional<String> probe,
    Optional<String> recipeVersion,
    Check check,
    Duration audit,
    boolean checkOutputs,
    OnDelete onDelete,
    double guard,
    int jobs,
    int readers,
    Optional<Duration> timeout,
    Optional<Duration> maxTime,
    Duration settle,
    boolean allowEmpty,
    Optional<String> validate,
    Optional<String> failOnStderr,
    boolean reuse,
    Runner runner,
    List<String> slurmArgs,
    InstantSource clock) {}
