package dev.stet.files;

import java.io.IOException;

/** Does work that may need a file or a server. */
@FunctionalInterface
public interface IoRunnable {
  void run() throws IOException;
}
