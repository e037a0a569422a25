package dev.stet.store;

import dev.stet.files.Names;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The only code that changes what is in {@code out}. One thread uses it. */
public interface Publisher {
  /** A subfolder of {@code out} on another file system lacks the room for an output. */
  final class NoRoomException extends FileSystemException {
    private static final long serialVersionUID = 1;

    NoRoomException(Path folder) {
      super(Names.whole(folder), null, "No space left on device");
    }
  }

  /** Says whose a file in {@code out} is. */
  interface Owners {
    /** Whether a current item has made it, or is about to make it. */
    boolean isOwned(String name) throws IOException;

    /**
     * Whether it is on any record, as a kept output is, or one of another job with this {@code
     * out}.
     */
    boolean isRecorded(String name) throws IOException;
  }

  /**
   * What one item staged, and what that replaces.
   *
   * @param oldMain the main output as it was last published
   * @param folder the private folder that holds the files
   * @param previous the outputs that the item has on record
   * @param obsolete those of them that it no longer makes
   */
  record OutputChange(
      String main,
      String oldMain,
      Path folder,
      List<StagedFile> files,
      List<Output> previous,
      List<Output> obsolete,
      Owners owners) {
    /** Whether an output is the main one or lies in it, and so is no sidecar. */
    public boolean isInMain(Output output) {
      return Names.isWithin(output.name(), main);
    }

    /** Whether any file comes, goes or differs. */
    public boolean altersAnything() {
      return !obsolete.isEmpty() || files.stream().anyMatch(file -> !file.unchanged());
    }
  }

  /** A change that has been started. */
  @FunctionalInterface
  interface Published {
    /** Waits for its end, and returns the outputs to record. */
    List<Output> await() throws IOException;
  }

  Destination destination();

  /** Refuses a name that is not really in {@code out}. */
  default void checkName(String name) throws IOException {
    String objection = destination().objection(Destination.folderOf(name));
    if (objection != null) {
      throw new FileSystemException(name, null, objection);
    }
  }

  /** Marks a file as changed if the identical output that it was compared with has gone since. */
  StagedFile compareAgain(StagedFile file) throws IOException;

  /**
   * Old sidecars go first and the main output comes last, so that it never lacks its new sidecars.
   * Each file appears whole.
   */
  Published replace(OutputChange change, Consumer<String> warn) throws IOException;

  /** Deletes a recorded output of the item that has this main output. */
  void delete(Output output, String main) throws IOException;

  /** Moves a file of the item with this main output out of the way, and says where it now is. */
  String setAside(String name, String main) throws IOException;

  /**
   * Sets aside the files that viewers and other readers have left beside a dataset, and that no
   * current item owns. Readers trust them over the dataset itself, so an old one makes a new
   * dataset show old data.
   *
   * @param extending the names beside the dataset that start with its own and a dot, as that of an
   *     index does
   * @return the names of the files that were moved
   */
  default Set<String> setViewerFilesAside(
      OutputChange change,
      String dataset,
      Collection<String> extending,
      Predicate<String> exists,
      Consumer<String> warn)
      throws IOException {
    Set<String> found = new LinkedHashSet<>();
    for (String name : Formats.leftByViewers(dataset, exists)) {
      if (!change.owners.isOwned(name)) {
        found.add(name);
      }
    }
    for (String name : extending) {
      if (exists.test(name) && !change.owners.isRecorded(name)) {
        found.add(name);
      }
    }
    for (String name : found) {
      String place = setAside(name, change.main);
      warn.accept(
          destination().describe(name)
              + " belongs to an older "
              + Names.name(dataset)
              + ", and would make readers see old data. stet did not make it, so it was moved to "
              + place);
    }
    return found;
  }

  /** Makes every change so far survive a loss of power. */
  void sync() throws IOException;
}
