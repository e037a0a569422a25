package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * One published file, link or empty folder, named relative to {@code out}.
 *
 * @param tag the store's own stamp, such as an ETag; empty in a folder
 * @param successors what tries that were cut off may have published under the same name
 */
public record Output(
    String name,
    long size,
    long mtime,
    Digest digest,
    boolean link,
    String tag,
    List<Output> successors) {
  /** This bounds the record of an item whose publishing fails night after night. */
  private static final int MOST_SUCCESSORS = 8;

  private static final long FOLDER = -1;
  private static final Digest NO_CONTENT = new Digest(0, 0, 0, 0);

  public Output(String name, long size, long mtime, Digest digest) {
    this(name, size, mtime, digest, false, "");
  }

  public Output(String name, long size, long mtime, Digest digest, boolean link, String tag) {
    this(name, size, mtime, digest, link, tag, List.of());
  }

  /** Notes that another file is about to be published under this name. */
  public Output succeededBy(Output next) {
    if (versions().stream().anyMatch(known -> known.digest.equals(next.digest))) {
      return this;
    }
    List<Output> all =
        Stream.concat(Stream.of(next), successors.stream()).limit(MOST_SUCCESSORS).toList();
    return new Output(name, size, mtime, digest, link, tag, all);
  }

  /** Every file that stet may have left under this name. */
  public List<Output> versions() {
    return Stream.concat(Stream.of(this), successors.stream()).toList();
  }

  public Output stamped(long otherMtime, String otherTag) {
    return new Output(name, size, otherMtime, digest, link, otherTag);
  }

  /** Reads what lies at {@code path}. A link's content is the text of its target. */
  public static Output read(String name, Path path, Stat stat, Fingerprinter fingerprinter)
      throws IOException {
    if (stat.isFolder()) {
      return new Output(name, FOLDER, 0, NO_CONTENT);
    }
    if (!stat.isFile() && !stat.isLink()) {
      throw new FileSystemException(name, null, "it is neither a file, a folder nor a link");
    }
    Digest digest =
        stat.isFile()
            ? fingerprinter.digest(path, stat.stamp())
            : Fingerprinter.ofBytes(Names.bytes("link to " + Files.readSymbolicLink(path)));
    return new Output(name, stat.stamp().size(), stat.stamp().mtime(), digest, stat.isLink(), "");
  }

  public boolean isFolder() {
    return size == FOLDER;
  }

  /** Whether the file could still be this output, going by its kind and size. */
  public boolean fits(Stat stat) {
    return isFolder()
        ? stat.isFolder()
        : (stat.isFile() || stat.isLink()) && stat.stamp().size() == size;
  }
}
