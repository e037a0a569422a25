package dev.stet.records.load;

import dev.stet.records.store.Tally;
import org.jspecify.annotations.Nullable;

/**
 * What one file, or one failed batch of a database, came to.
 *
 * @param reason new, grown, changed, rebuild or batch
 * @param error why nothing of it was committed
 */
public record Step(String path, String reason, Tally tally, @Nullable String error) {
  static Step failed(String path, String reason, long read, String error) {
    Tally tally = new Tally();
    tally.read = read;
    tally.failed = 1;
    return new Step(path, reason, tally, error);
  }
}
