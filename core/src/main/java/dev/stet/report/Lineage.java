package dev.stet.report;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The record of an input's last good run.
 *
 * @param path the input, relative to {@code src}
 * @param output the main output, relative to {@code out}; empty for a job without one
 * @param outputs all files that it published, relative to {@code out}
 * @param time how long its command took; zero if it was adopted
 * @param usage the memory and CPU time of its command
 * @param current false if a later try failed, was cut off or is due by force or repair
 * @param facts what its command reported: strings, booleans, {@link java.math.BigDecimal}s, lists
 *     and maps. Nulls are left out. A name may be any text, including one of this record's.
 * @param result whether the outputs were processed, reused, adopted or restored
 * @param reads the files besides the input that the outputs came from, less the operating system's
 * @param tracing how far a trace found those
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 * @param members for a group, the inputs that it was made from
 * @param firstMadeAt when a command made these outputs. For a restored result that is before {@code
 *     processedAt}.
 */
public record Lineage(
    String path,
    Fingerprint input,
    Optional<String> output,
    List<String> outputs,
    Instant processedAt,
    Duration time,
    Usage usage,
    boolean current,
    Map<String, Object> facts,
    Result result,
    List<String> reads,
    Tracing tracing,
    String step,
    Map<String, String> each,
    List<String> members,
    Instant firstMadeAt) {}
