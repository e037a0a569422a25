package dev.stet.records.load;

import dev.stet.records.store.RecordCounter;
import org.jspecify.annotations.Nullable;

/**
 * The result of loading one file, a database, or one batch of a database that failed.
 *
 * @param error why nothing of it was committed
 */
public record LoadResult(
    String path, LoadReason reason, RecordCounter counter, @Nullable String error) {
  /** Why it is read. The API repeats these constants in {@code RecordItem.Reason}. */
  public enum LoadReason {
    NEW,
    GROWN,
    CHANGED,
    REBUILD,
    BATCH
  }

  /** An item that is yet to be read. */
  public static LoadResult due(String path, LoadReason reason, @Nullable String problem) {
    return new LoadResult(path, reason, new RecordCounter(), problem);
  }

  static LoadResult failed(String path, LoadReason reason, long read, String error) {
    RecordCounter counter = new RecordCounter();
    counter.read = read;
    counter.failed = 1;
    return new LoadResult(path, reason, counter, error);
  }
}
