package dev.stet.records.load;

import dev.stet.records.load.FileMatches.FileMatch;
import dev.stet.records.read.BadFile;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.Ties;
import dev.stet.records.value.Accepted;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a file where its order among the others decided a row, and their names or mtimes say
 * otherwise.
 */
final class FileOrderCheck {
  /** A file whose rows are in the table. One that is gone has no mtime. */
  private record Loaded(String path, @Nullable Long modified) {}

  private final Map<Long, Loaded> byLoad = new HashMap<>();
  private final NameOrder order;

  FileOrderCheck(FileMatches matches) {
    order = matches.order();
    for (LoadedFile gone : matches.gone()) {
      gone.loads().forEach(load -> byLoad.put(load.number(), new Loaded(gone.path(), null)));
    }
    for (FileMatch match : matches.all()) {
      if (match.known() != null) {
        add(match.file(), match.known());
      }
    }
  }

  void add(SourceFile file, LoadedFile loaded) {
    loaded
        .loads()
        .forEach(load -> byLoad.put(load.number(), new Loaded(file.path(), file.modified())));
  }

  /** Checks a file whose rows are about to be committed. */
  void check(FileMatch match, Ties ties) throws BadFile {
    for (Map.Entry<Long, String> lost : ties.overridden().entrySet()) {
      Loaded other = byLoad.get(lost.getKey());
      String doubt = other == null ? null : doubt(match, other);
      if (other != null && doubt != null) {
        throw new BadFile(
            "it would replace rows of %s, such as that of the key %s, though %s. If it is the older file, take those records out of it, or name a cursor. If it is the newer one, set %s"
                .formatted(other.path, lost.getValue(), doubt, Accepted.FILE_ORDER.setting()));
      }
    }
  }

  /** Why the file may be older than the other, or null. */
  private @Nullable String doubt(FileMatch match, Loaded other) {
    SourceFile file = match.file();
    if (order.areDated(file.path(), other.path)) {
      return order.precedes(file.path(), other.path) ? "its name has an earlier date" : null;
    }
    if (other.modified == null) {
      return null;
    }
    if (order.isInDoubt(file.path(), other.path)) {
      return NameOrder.isLater(file.modified(), other.modified)
          ? null
          : "the date in its name may be the earlier one, which locale would decide";
    }
    if (NameOrder.isLater(other.modified, file.modified())) {
      return "it is older by its mtime";
    }
    return match.reason() == LoadResult.LoadReason.NEW && order.precedes(file.path(), other.path)
        ? "it comes earlier by name"
        : null;
  }
}
