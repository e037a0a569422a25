package dev.stet.files;

import dev.stet.fingerprint.Stat;
import dev.stet.system.FileCalls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import org.jspecify.annotations.Nullable;

/**
 * A subfolder in which one thread looks at many files. Naming them from an open folder spares the
 * system the walk to it. Paths are bytes, start at the top {@link Folder}, and may lie elsewhere.
 */
public final class OpenFolder implements AutoCloseable {
  /** The largest file that {@link #read} takes. */
  public static final int SMALL_BYTES = FileCalls.MOST_READ_BYTES;

  private final Folder top;
  private final byte[] prefix;
  private final @Nullable FileCalls calls;
  private final int descriptor;

  /** Without {@code calls} nothing is opened, and every file is found from the top. */
  OpenFolder(Folder top, byte[] topPath, String subfolder, @Nullable FileCalls calls) {
    this.top = top;
    prefix = Names.bytes(Names.join(subfolder, ""));
    descriptor = calls == null ? -1 : calls.openFolder(topPath, prefix);
    this.calls = descriptor < 0 ? null : calls;
  }

  /** Follows a link. */
  public Stat stat(byte[] path) throws IOException {
    return calls != null && holds(path) && calls.stat(descriptor, path, prefix.length, true)
        ? Stat.lastOf(calls)
        : top.stat(Names.decode(path));
  }

  /** Whether this is a plain file, and no link, with this size and mtime. */
  public boolean hasFile(byte[] path, long size, long mtime) {
    if (calls != null && holds(path)) {
      return calls.stat(descriptor, path, prefix.length, false)
          && Stat.isFile(calls.mode())
          && calls.size() == size
          && calls.mtime() == mtime;
    }
    try {
      Stat stat = top.stat(Names.decode(path), LinkOption.NOFOLLOW_LINKS);
      return stat.isFile() && stat.stamp().size() == size && stat.stamp().mtime() == mtime;
    } catch (IOException _) {
      return false;
    }
  }

  /** The content of a small file, or null if it cannot be read or has another size. */
  public byte @Nullable [] read(byte[] path, int size) {
    if (calls != null && holds(path)) {
      return calls.read(descriptor, path, prefix.length, size);
    }
    try (InputStream in = Files.newInputStream(top.locate(Names.decode(path)))) {
      byte[] content = in.readNBytes(size + 1);
      return content.length == size ? content : null;
    } catch (IOException _) {
      return null;
    }
  }

  private boolean holds(byte[] path) {
    return path.length > prefix.length && Names.hasAt(path, 0, prefix);
  }

  @Override
  public void close() {
    if (calls != null) {
      calls.closeFolder(descriptor);
    }
  }
}
