package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Change;
import dev.stet.manifest.Entry;
import dev.stet.report.Reason;
import dev.stet.store.Input;
import java.util.List;

/** What examining one item showed. */
public sealed interface Finding permits DueItem, Finding.Fresh {
  /**
   * The item needs no work.
   *
   * @param entry as it should be recorded now
   * @param refreshed whether that differs from what is recorded
   * @param read false if the input's stamp stood in for a read
   * @param doubts the changes that may yet bear on it, which a trial decides
   */
  record Fresh(Input input, Entry entry, boolean refreshed, boolean read, List<Change> doubts)
      implements Finding {
    /** The item as work, for the sake of its first doubt. */
    public DueItem asDue() {
      return new DueItem(input, entry, Reason.DEPENDENCY, null, doubts.getFirst().text(), false);
    }

    /** The same with the input's digest, if this run has read the input. */
    public DueItem asRead() {
      return asDue().read(read ? requireNonNull(entry.made()).reading() : null);
    }
  }
}
