package dev.stet.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of earlier {@code temporary} steps, whether or not they are on disk. One that was
 * removed is taken to be as recorded. Paths are absolute.
 */
public interface TemporaryOutputs {
  TemporaryOutputs NONE = new TemporaryOutputs() {};

  /**
   * One output.
   *
   * @param made as it was last made
   * @param known as later steps know it. That differs if it was made again with other bytes.
   */
  record Versions(Output made, Output known) {}

  /** The output at this path, or null. */
  default @Nullable Versions outputAt(String path) {
    return null;
  }

  /** The names that outputs give this folder. */
  default List<String> namesIn(String folder) {
    return List.of();
  }

  default boolean hasFile(String path) {
    Versions output = outputAt(path);
    return output != null && !output.made.isFolder();
  }

  default boolean hasFolder(String path) {
    Versions output = outputAt(path);
    return output != null ? output.made.isFolder() : !namesIn(path).isEmpty();
  }
}
