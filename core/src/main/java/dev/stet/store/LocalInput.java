package dev.stet.store;

import dev.stet.files.Trees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input as a command sees it. Closing it removes what was fetched.
 *
 * @param paths one, or one for each member of a group
 * @param reading that of the fetched copy, or null if the input lies on this machine
 * @param fetched the private folders that hold such copies
 */
public record LocalInput(List<Path> paths, @Nullable Reading reading, List<Path> fetched)
    implements Closeable {
  public static LocalInput at(Path path) {
    return new LocalInput(List.of(path), null, List.of());
  }

  @Override
  public void close() throws IOException {
    for (Path folder : fetched) {
      Trees.delete(folder);
    }
  }
}
