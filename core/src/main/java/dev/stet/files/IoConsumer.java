package dev.stet.files;

import java.io.IOException;

/** Takes a value, and may need a file or a server for that. */
@FunctionalInterface
public interface IoConsumer<T> {
  void accept(T value) throws IOException;
}
