package dev.stet.plan;

import dev.stet.files.Causes;
import dev.stet.files.Readers;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import dev.stet.store.Selection;
import dev.stet.store.Shortcut;
import dev.stet.store.Source;
import dev.stet.store.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The inputs that a job is about: its source, narrowed by its globs.
 *
 * @param fenced the job's own folders, which a walk stays out of
 */
public record InputScope(
    Source source, Selection selection, List<Path> fenced, Readers readers, Consumer<String> warn) {
  /**
   * Walks the inputs that {@code narrowed} selects. {@code mounts} are the recorded mount points.
   */
  public Walk walk(Selection narrowed, Set<String> mounts) throws InterruptedException {
    return walk(narrowed, mounts, null);
  }

  Walk walk(Selection narrowed, Set<String> mounts, @Nullable Shortcut shortcut)
      throws InterruptedException {
    try {
      return source.walk(new Walk.Rules(narrowed, fenced, mounts, shortcut), readers, warn);
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot list src "
              + source.describe("")
              + ": "
              + Causes.of(e)
              + ". Check its permissions, and that its volume is mounted.",
          e);
    }
  }

  /** Whether the globs select the input of this entry, whether or not it is still there. */
  public boolean selects(Entry entry) {
    Reading recorded = entry.made() == null ? null : entry.made().reading();
    return (recorded == null || recorded.groupMembers().isEmpty())
        ? source.selects(selection, ItemKey.path(entry.key()), recorded)
        : recorded.groupMembers().stream()
            .anyMatch(part -> source.selects(selection, part.name(), part.member()));
  }
}
