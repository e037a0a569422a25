package dev.stet.records.load;

import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A source of files, as the job names it: a glob in a folder or in a bucket. */
public record SourceFiles(Path directory, String glob) implements SourceLocation {
  /** Gives access to the files for one operation. */
  public FileSelection open() {
    return glob.startsWith(ObjectSelection.SCHEME)
        ? new ObjectSelection(glob, Settings.temporaryFolder(directory))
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
