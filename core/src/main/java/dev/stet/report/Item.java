package dev.stet.report;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One item that was not skipped.
 *
 * @param path the input, relative to {@code src}, or the name of a group
 * @param size the input's bytes
 * @param outputs its files, relative to {@code out}; before it has run, the one that it will make
 * @param time how long it took
 * @param usage the memory and CPU time of its last try
 * @param tries how often its command ran in this run
 * @param wroteErrors whether its last try wrote to standard error
 * @param note a detail of the reason or the result, such as which output is missing
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 */
public record Item(
    String path,
    Reason reason,
    Result result,
    long size,
    List<String> outputs,
    Duration time,
    Usage usage,
    int tries,
    boolean wroteErrors,
    Optional<String> note,
    Optional<Failure> failure,
    String step,
    Map<String, String> each) {}
