package dev.stet.store;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Yields the inputs of a source in the order of their keys. One thread uses it. */
public interface Walk {
  /**
   * What a walk looks at.
   *
   * @param fenced the real paths of the job's own folders, which the walk does not enter
   * @param mounts what {@link #mounts} gave after an earlier walk
   */
  record Rules(
      Selection selection, List<Path> fenced, Set<String> mounts, @Nullable Shortcut shortcut) {
    public Rules(Selection selection, List<Path> fenced, Set<String> mounts) {
      this(selection, fenced, mounts, null);
    }
  }

  /** The next {@link Input} or {@link UnreadableFolder}, or null at the end. */
  @Nullable Found next() throws InterruptedException;

  /** Takes the rest of the inputs, by their keys. */
  default Map<String, Input> inputsByKey() throws InterruptedException {
    Map<String, Input> inputs = new HashMap<>();
    for (Found found = next(); found != null; found = next()) {
      if (found instanceof Input input) {
        inputs.put(input.key(), input);
      }
    }
    return inputs;
  }

  /** The mounts that were found so far, in the form that the manifest stores. */
  default Set<String> mounts() {
    return Set.of();
  }
}
