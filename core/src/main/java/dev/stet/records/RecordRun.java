package dev.stet.records;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * One run of {@link Records#apply}.
 *
 * @param rebuild whether it loaded everything afresh. If anything failed, the old rows stayed.
 * @param errors the first few failures, or what stopped the run
 */
public record RecordRun(
    Instant started, Duration time, Counts counts, boolean rebuild, List<String> errors) {
  /** Whether nothing failed. Rejected records alone are no failure. */
  public boolean ok() {
    return errors.isEmpty();
  }
}
