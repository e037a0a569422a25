package dev.stet.records.load;

import dev.stet.records.store.Tally;
import org.jspecify.annotations.Nullable;

/**
 * What one file, or one failed batch of a database, came to.
 *
 * @param error why nothing of it was committed
 */
public record Step(String path, Reason reason, Tally tally, @Nullable String error) {
  /** Why it is read. The API has the same constants. */
  public enum Reason {
    NEW,
    GROWN,
    CHANGED,
    REBUILD,
    BATCH
  }

  static Step failed(String path, Reason reason, long read, String error) {
    Tally tally = new Tally();
    tally.read = read;
    tally.failed = 1;
    return new Step(path, reason, tally, error);
  }
}
