package dev.stet.files;

import java.io.IOException;

/** Gives a value, and may need a file or a server for that. */
@FunctionalInterface
public interface IoSupplier<T> {
  T get() throws IOException;
}
