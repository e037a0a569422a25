package dev.stet.records.load;

import dev.stet.files.Causes;
import dev.stet.files.Glob;
import dev.stet.job.StetException;
import dev.stet.records.map.Mapping;
import dev.stet.records.store.LoadedFile;
import dev.stet.store.Selection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The files that the glob of a job selects, during one operation. */
public abstract sealed class FileSelection implements AutoCloseable
    permits FolderSelection, ObjectSelection {
  /** The names of today's files, in their order. */
  record Listed(List<String> names, NameOrder order) {}

  /**
   * A file that lives on under another name.
   *
   * @param grew whether it gained an end that was never loaded
   */
  record RotatedCopy(String path, boolean grew) {}

  final String glob;

  FileSelection(String glob) {
    this.glob = glob;
  }

  /** Lists the files in any order. */
  abstract List<String> paths() throws IOException;

  /** Hashes files, and leaves out the empty ones. */
  abstract List<SourceFile> examine(List<String> paths, List<LoadedFile> loaded);

  /** A local file with this one's content. It may go when another is asked for. */
  abstract Path content(String path) throws IOException;

  /** When a file was last written, in milliseconds. */
  abstract long modified(String path);

  /**
   * Looks beside files that have gone for their rotated copies, among the names that are not
   * matched.
   */
  Map<LoadedFile, RotatedCopy> rotatedCopies(List<LoadedFile> gone, Set<String> matched) {
    return Map.of();
  }

  @Override
  public void close() {}

  /** Lists the files. The names of those that were loaded help to read the dates in names. */
  Listed list(Mapping mapping, List<LoadedFile> loaded, Consumer<String> warnings) {
    try {
      List<String> paths =
          paths().stream().filter(path -> !Selection.isUnwantedMarker(path, glob)).toList();
      if (paths.isEmpty()) {
        warnings.accept("no file matches " + glob);
      }
      NameOrder order =
          new NameOrder(
              Stream.concat(paths.stream(), loaded.stream().map(LoadedFile::path)).toList(),
              mapping.notation().dayFirst());
      return new Listed(order.sorted(paths), order);

    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot list the files of " + glob + ": " + Causes.describe(e),
          e);
    }
  }

  /** The start of the glob, up to its first wildcard. */
  String literalStart() {
    return glob.split("[*?\\[{\\\\]", -1)[0];
  }

  /** What the names below a folder that the glob starts with must match. */
  List<Glob> globsBelow(String base) {
    String rest = base.length() >= glob.length() ? "**" : glob.substring(base.length());
    return Glob.choosing("from", List.of(base.isEmpty() ? rest : "/" + rest));
  }
}
