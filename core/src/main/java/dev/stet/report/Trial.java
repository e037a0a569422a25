package dev.stet.report;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * One item that was run to see whether its output would change. Nothing was published.
 *
 * @param path the input, relative to {@code src}, or the name of a group
 * @param difference the first thing that differed from the published output, if any did
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 */
public record Trial(
    String path,
    Optional<String> difference,
    Duration time,
    String step,
    Map<String, String> each) {
  public boolean same() {
    return difference.isEmpty();
  }
}
