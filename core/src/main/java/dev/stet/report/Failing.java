package dev.stet.report;

import java.time.Instant;

/**
 * An input whose last try failed.
 *
 * @param since when the first of its failures in a row happened
 * @param runs how many there were
 * @param failure the latest
 */
public record Failing(String path, Instant since, int runs, Failure failure) {}
