package dev.stet.records.map;

import dev.stet.records.read.Raw;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Remembers the bindings of the lists of fields that a source has shown. */
final class Bindings {
  private static final int MOST = 256;

  private final List<String> wanted;
  private final Map<List<String>, Binding> known = new HashMap<>();
  private @Nullable List<String> lastNames;
  private @Nullable Binding last;

  Bindings(List<String> wanted) {
    this.wanted = wanted;
  }

  @SuppressWarnings("ReferenceEquality") // Readers hand out one list for as long as it fits.
  Binding of(Raw raw) {
    if (last == null || raw.names() != lastNames) {
      if (known.size() == MOST) {
        known.clear();
      }
      lastNames = raw.names();
      last = known.computeIfAbsent(raw.names(), names -> new Binding(names, wanted));
    }
    return last;
  }
}
