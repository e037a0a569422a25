package dev.stet.records.load;

import dev.stet.records.sql.DatabaseUrl;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a job reads: files, or a database. */
public sealed interface SourceLocation {
  /** What an item that stands for the whole source is called. */
  String name();

  /** The local files and folders that it is read from. There are none for a server or a bucket. */
  List<Path> files();

  /** A source of files, as the job names it: a glob in a folder or in a bucket. */
  record SourceFiles(Path directory, String glob, Settings job) implements SourceLocation {
    @Override
    public String name() {
      return glob;
    }

    /** Gives access to the files for one operation. */
    public FileSelection open() {
      return glob.startsWith(ObjectSelection.SCHEME)
          ? new ObjectSelection(glob, job, Settings.temporaryFolder(directory))
          : new FolderSelection(directory, glob);
    }

    /** Until a file matches, the folder of the glob stands for those to come. */
    @Override
    public List<Path> files() {
      if (glob.startsWith(ObjectSelection.SCHEME)) {
        return List.of();
      }
      FolderSelection folder = new FolderSelection(directory, glob);
      try {
        List<Path> found = folder.paths().stream().map(folder::content).toList();
        return found.isEmpty()
            ? List.of(folder.content(folder.literalStart().replaceFirst("[^/]*$", ".")))
            : found;
      } catch (IOException _) {
        // The run meets the same fault, and reports it.
        return List.of(directory);
      }
    }
  }

  /**
   * What is read from a database.
   *
   * @param table its name, if there is no {@code sql}
   * @param overlap a {@code Duration} or a {@code Long}, if the job states one
   * @param since the value of {@code --since}, as the user wrote it
   */
  record SourceQuery(
      DatabaseUrl address,
      @Nullable String table,
      @Nullable String sql,
      @Nullable Object overlap,
      @Nullable String since)
      implements SourceLocation {
    @Override
    public String name() {
      return Objects.requireNonNullElse(table, "the query");
    }

    @Override
    public List<Path> files() {
      Path file = address.file();
      return file == null ? List.of() : List.of(file);
    }
  }
}
