package dev.stet.manifest;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Keeps a copy of a state folder elsewhere. When a method returns, the copy has all of its change
 * or, if it failed, perhaps none.
 */
public interface StateCopy {
  /** For state that is only local. */
  StateCopy NONE =
      new StateCopy() {
        @Override
        public void store(Path folder) {}

        @Override
        public void append(Path file) {}

        @Override
        public void fetch(Path file) {}
      };

  /** Copies the changes to the files directly in this folder. */
  void store(Path folder) throws IOException;

  /** Copies what this file has gained at its end since it was last copied. */
  void append(Path file) throws IOException;

  /** Brings a file of {@link ItemLogs#FOLDER} from the copy, unless it is here already. */
  void fetch(Path file) throws IOException;
}
