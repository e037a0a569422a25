package dev.stet.report;

import java.time.Duration;

/**
 * What an item's command took, with its children. Zero means that it was not measured.
 *
 * @param peakBytes the most memory that it held at once
 * @param cpu its time on all cores together
 */
public record Usage(long peakBytes, Duration cpu) {
  /** Nothing was measured. */
  public static final Usage NONE = new Usage(0, Duration.ZERO);
}
