package dev.stet.store;

import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;

/**
 * Gives access to the files that a {@link Listing} describes, in a folder or a bucket. It is
 * thread-safe.
 */
public interface StoredFiles {
  static StoredFiles inFolder(Path folder) {
    Volume volume = Volume.of(RealPaths.nearestExisting(folder));
    return new FolderFiles(folder, new Fingerprinter(volume, _ -> {}));
  }

  /** Whether a command can read the files where {@link #locate} says, without a {@link #fetch}. */
  boolean isLocal();

  /** The file's path. For a bucket that is only a name, at which nothing exists. */
  Path locate(String name);

  /** The full name, for a message. */
  String describe(String name);

  /** The files at or below a name as they are now, through any link. */
  List<ListedFile> examine(String name) throws IOException;

  /** The file as it is now. It fails if that no longer has a digest which was known. */
  ListedFile again(ListedFile file) throws IOException;

  /** Fails unless a file on this machine really has the digest with which it is listed. */
  default void verify(ListedFile file) throws IOException {}

  /**
   * Reads the file, which fails with a {@link ChangedWhileReadException} unless it is as listed.
   */
  Digest digest(ListedFile file) throws IOException;

  /** Copies the file to this machine. It fails as {@link #digest} does. */
  void fetch(ListedFile file, Path to) throws IOException;

  /** The failure for a file that differs from the record of the step that made it. */
  static IOException altered(String file) {
    return new FileSystemException(
        file,
        null,
        "it was altered after its step made it. Run `stet verify --repair`, and then run again.");
  }
}
