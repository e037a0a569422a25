package dev.stet.manifest;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Entries in path order. */
@FunctionalInterface
public interface Entries {
  /** Null at the end. */
  @Nullable Entry next() throws IOException;
}
