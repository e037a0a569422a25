package dev.stet.manifest;

import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A pass over entries, in the byte order of their paths. */
@FunctionalInterface
public interface Entries {
  /** Returns the next entry, or null at the end. */
  @Nullable Entry next() throws IOException;

  /** Whether any of the rest passes a test. It reads no further than the first that does. */
  default boolean anyMatch(Predicate<Entry> test) throws IOException {
    for (Entry entry = next(); entry != null; entry = next()) {
      if (test.test(entry)) {
        return true;
      }
    }
    return false;
  }
}
