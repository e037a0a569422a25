package dev.stet.report;

import java.time.Instant;
import java.util.Map;

/**
 * An input whose last try failed.
 *
 * @param since when the first of its failures in a row happened
 * @param runs how many there were
 * @param failure the latest
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 */
public record Failing(
    String path, Instant since, int runs, Failure failure, String step, Map<String, String> each) {}
