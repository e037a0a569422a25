package dev.stet.records.map;

import dev.stet.records.read.RawRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link FieldLookup} for each list of fields that a source has had. */
final class FieldLookupCache {
  private static final int MAX_ENTRIES = 256;

  private final List<String> wanted;
  private final boolean withPaths;
  private final Map<List<String>, FieldLookup> known = new HashMap<>();
  private @Nullable List<String> lastNames;
  private @Nullable FieldLookup last;

  FieldLookupCache(List<String> wanted) {
    this(wanted, true);
  }

  /** The lookups of a table's columns. Only those that a job declares can be paths. */
  FieldLookupCache(TableLayout layout) {
    this(layout.columns().stream().map(ColumnSpec::from).toList(), !layout.isInferred());
  }

  private FieldLookupCache(List<String> wanted, boolean withPaths) {
    this.withPaths = withPaths;
    this.wanted = wanted;
  }

  @SuppressWarnings("ReferenceEquality") // Readers reuse one list until the fields change.
  FieldLookup of(RawRecord raw) {
    if (last == null || raw.names() != lastNames) {
      if (known.size() == MAX_ENTRIES) {
        known.clear();
      }
      lastNames = raw.names();
      last = known.computeIfAbsent(raw.names(), names -> new FieldLookup(names, wanted, withPaths));
    }
    return last;
  }
}
