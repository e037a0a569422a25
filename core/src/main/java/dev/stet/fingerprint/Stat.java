package dev.stet.fingerprint;

import dev.stet.system.FileCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The answer of one {@code stat} call. */
public record Stat(int mode, long device, Stamp stamp) {
  private static final int TYPE = 0170000;

  public static Stat of(Path path, LinkOption... options) throws IOException {
    Stat stat = ifReachable(path, options);
    // The JDK's own call gives the proper exception.
    return stat != null ? stat : throughJdk(path, options);
  }

  /**
   * As {@link #of}, but null after any failure. The JDK's tests that follow no link build an
   * exception for a missing file, which costs several times the call.
   */
  public static @Nullable Stat ifReachable(Path path, LinkOption... options) {
    FileCalls calls = FileCalls.at(path);
    byte[] bytes = FileCalls.bytesOf(path);
    if (calls != null && bytes != null) {
      return calls.stat(bytes, options.length == 0) ? lastOf(calls) : null;
    }
    try {
      return throughJdk(path, options);
    } catch (IOException _) {
      return null;
    }
  }

  /** The answer that this thread has just had. */
  public static Stat lastOf(FileCalls calls) {
    return new Stat(
        calls.mode(),
        calls.device(),
        new Stamp(calls.size(), calls.mtime(), calls.ctime(), calls.inode(), 0));
  }

  /** As {@link #of}. It costs more for each call, but saves linking the C library. */
  public static Stat throughJdk(Path path, LinkOption... options) throws IOException {
    Map<String, Object> read =
        Files.readAttributes(path, "unix:mode,dev,size,lastModifiedTime,ctime,ino", options);
    return new Stat(
        (int) number(read, "mode"),
        number(read, "dev"),
        new Stamp(
            number(read, "size"),
            nanos(read, "lastModifiedTime"),
            nanos(read, "ctime"),
            number(read, "ino"),
            0));
  }

  /**
   * As {@link #of}, but null where there is no such file, or a file stands where a folder should.
   */
  public static @Nullable Stat orNull(Path path, LinkOption... options) throws IOException {
    try {
      return of(path, options);
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      // Java has no exception for ENOTDIR, and its text depends on the locale.
      Path parent = path.getParent();
      Stat above = parent == null ? null : orNull(parent);
      if (parent != null && (above == null || !above.isFolder())) {
        return null;
      }
      throw e;
    }
  }

  public boolean isFile() {
    return isFile(mode);
  }

  public static boolean isFile(int mode) {
    return (mode & TYPE) == 0100000;
  }

  public boolean isFolder() {
    return (mode & TYPE) == 0040000;
  }

  public boolean isPipe() {
    return (mode & TYPE) == 0010000;
  }

  public boolean isLink() {
    return (mode & TYPE) == 0120000;
  }

  /** Whether the owner may run the file. The other run bits follow the umask of each copy. */
  public boolean isExecutable() {
    return (mode & 0100) != 0;
  }

  private static long number(Map<String, Object> read, String name) {
    return ((Number) Objects.requireNonNull(read.get(name))).longValue();
  }

  private static long nanos(Map<String, Object> read, String name) {
    return ((FileTime) Objects.requireNonNull(read.get(name))).to(TimeUnit.NANOSECONDS);
  }
}
