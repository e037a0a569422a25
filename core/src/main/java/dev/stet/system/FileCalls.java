package dev.stet.system;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stamps, lists and reads files through the C library, at a fraction of what the JDK spends around
 * the same system calls. It explains no failure: the caller then asks the JDK, which gives the
 * proper exception. Each thread has its own.
 */
public final class FileCalls {

  /** The largest file that {@link #read} takes. */
  public static final int MOST_READ_BYTES = 1 << 16;

  private static final int AT_FDCWD = -100;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;

  /** As {@code stat} does, this leaves an automounted folder unmounted. */
  private static final int AT_NO_AUTOMOUNT = 0x800;

  private static final int O_CLOEXEC = 02000000;
  private static final int O_NONBLOCK = 04000;
  private static final int O_PATH = 010000000;
  private static final int STATX_BASIC_STATS = 0x7ff;

  /**
   * The layouts of {@code struct statx} and {@code struct linux_dirent64}, which are the same on
   * every CPU.
   */
  private static final int STATX_BYTES = 256;

  private static final int STX_MODE = 28;
  private static final int STX_INO = 32;
  private static final int STX_SIZE = 40;
  private static final int STX_CTIME = 96;
  private static final int STX_MTIME = 112;
  private static final int STX_DEV = 136;
  private static final int D_RECLEN = 16;
  private static final int D_NAME = 19;

  private static final int PATH_MAX = 4096;

  private static final boolean JVM_SPEAKS_UTF8 =
      "UTF-8".equals(System.getProperty("sun.jnu.encoding"));

  /**
   * Without the flag for native access, linking would print a warning. The trial call shows that
   * the system allows it, and completes the linking on the thread that loads this class.
   */
  private static final @Nullable ThreadLocal<FileCalls> OF_THREAD =
      (FileCalls.class.getModule().isNativeAccessEnabled()
              && System.getProperty("os.name").equals("Linux")
              && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN
              && Libc.STATX.exists()
              && Libc.GETDENTS64.exists()
              && new FileCalls().stat(new byte[] {'/'}, true))
          ? ThreadLocal.withInitial(FileCalls::new)
          : null;

  /** Takes one name of a listing. */
  @FunctionalInterface
  public interface NameSink {
    void accept(byte[] bytes, int from, int length);
  }

  /** The answer of {@code statx}, and then the path. */
  private final ByteBuffer memory = ByteBuffer.allocateDirect(STATX_BYTES + PATH_MAX);

  private final long address = MemorySegment.ofBuffer(memory).address();
  private final byte[] request = new byte[PATH_MAX];
  private final long[] answer = new long[STX_DEV / Long.BYTES + 1];
  private final LongBuffer words = memory.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();

  /** Takes a listing, or the content of a file. */
  private @Nullable ByteBuffer content;

  private long contentAddress;

  private FileCalls() {}

  /** Null if this JVM, this system or the path's file system cannot be called so. */
  public static @Nullable FileCalls at(Path path) {
    return (OF_THREAD != null && path.getFileSystem().equals(FileSystems.getDefault()))
        ? OF_THREAD.get()
        : null;
  }

  /** The bytes of a path, or null if its text has lost some that the JVM cannot decode. */
  public static byte @Nullable [] bytesOf(Path path) {
    String text = path.toString();
    return JVM_SPEAKS_UTF8 && text.indexOf(0xFFFD) < 0
        ? text.getBytes(StandardCharsets.UTF_8)
        : null;
  }

  public boolean stat(byte[] path, boolean followsLink) {
    return stat(AT_FDCWD, path, 0, followsLink);
  }

  /**
   * Stamps the file whose path is these two parts in a row. If it succeeds, the other methods give
   * the answer.
   */
  public boolean stat(byte[] start, byte[] rest, boolean followsLink) {
    return putPath(start, rest) && stat(AT_FDCWD, followsLink);
  }

  /**
   * Stamps a file in an open folder. Its name there is the rest of {@code path} after {@code from}.
   */
  public boolean stat(int folder, byte[] path, int from, boolean followsLink) {
    return putName(path, from) && stat(folder, followsLink);
  }

  private boolean stat(int folder, boolean followsLink) {
    if (Libc.STATX.call(
            folder,
            address + STATX_BYTES,
            AT_NO_AUTOMOUNT | (followsLink ? 0 : AT_SYMLINK_NOFOLLOW),
            STATX_BASIC_STATS,
            address)
        != 0) {
      return false;
    }
    words.get(0, answer);
    return true;
  }

  public int mode() {
    return (char) (word(STX_MODE) >>> Integer.SIZE);
  }

  public long inode() {
    return word(STX_INO);
  }

  public long size() {
    return word(STX_SIZE);
  }

  public long mtime() {
    return nanos(STX_MTIME);
  }

  public long ctime() {
    return nanos(STX_CTIME);
  }

  /** The device's two numbers, joined as the C library joins them. */
  public long device() {
    long major = word(STX_DEV) & 0xffffffffL;
    long minor = word(STX_DEV) >>> Integer.SIZE;
    return ((major & 0xfffff000L) << 32)
        | ((major & 0xfffL) << 8)
        | ((minor & 0xffffff00L) << 12)
        | (minor & 0xffL);
  }

  /**
   * Passes on the names in a folder, whose path ends in a slash. Returns false unless those were
   * all.
   */
  public boolean list(byte[] start, byte[] rest, NameSink names) {
    int descriptor = putPath(start, rest) ? Libc.OPEN.call(address + STATX_BYTES, O_CLOEXEC) : -1;
    if (descriptor < 0) {
      return false;
    }
    try {
      ByteBuffer entries = content();
      int length;
      while ((length = Libc.GETDENTS64.call(descriptor, contentAddress, MOST_READ_BYTES, 0, 0))
          > 0) {
        byte[] bytes = new byte[length];
        entries.get(0, bytes);
        for (int at = 0; at < length; ) {
          at = takeName(bytes, at, names);
        }
      }
      return length == 0;
    } finally {
      Libc.CLOSE.call(descriptor);
    }
  }

  /** Opens a folder whose path ends in a slash, for naming files in it. Returns -1 on a failure. */
  public int openFolder(byte[] start, byte[] rest) {
    return putPath(start, rest) ? Libc.OPEN.call(address + STATX_BYTES, O_PATH | O_CLOEXEC) : -1;
  }

  public void closeFolder(int folder) {
    Libc.CLOSE.call(folder);
  }

  /** The content of a file, or null unless one read gives just this size. */
  public byte @Nullable [] read(byte[] path, int size) {
    return read(AT_FDCWD, path, 0, size);
  }

  /** As {@link #read(byte[], int)}, for a file in an open folder. */
  public byte @Nullable [] read(int folder, byte[] path, int from, int size) {
    Objects.checkIndex(size, MOST_READ_BYTES + 1);
    ByteBuffer buffer = content();
    // The file may have been replaced by a pipe, which must not block.
    int descriptor =
        putName(path, from)
            ? Libc.OPENAT.call(folder, address + STATX_BYTES, O_NONBLOCK | O_CLOEXEC, 0, 0)
            : -1;
    if (descriptor < 0) {
      return null;
    }
    int count = Libc.READ.call(descriptor, contentAddress, size + 1L, 0, 0);
    Libc.CLOSE.call(descriptor, 0, 0, 0, 0);
    if (count != size) {
      return null;
    }
    byte[] bytes = new byte[size];
    buffer.get(0, bytes);
    return bytes;
  }

  private ByteBuffer content() {
    if (content == null) {
      content = ByteBuffer.allocateDirect(MOST_READ_BYTES + 1);
      contentAddress = MemorySegment.ofBuffer(content).address();
    }
    return content;
  }

  /** Returns where the next entry starts. */
  private static int takeName(byte[] entries, int at, NameSink names) {
    int next = at + ((entries[at + D_RECLEN] & 0xff) | (entries[at + D_RECLEN + 1] << 8));
    int from = at + D_NAME;
    // An entry is padded to whole words, so its name ends in the last one.
    int end = Math.max(from, next - Long.BYTES);
    while (entries[end] != 0) {
      end++;
    }
    boolean isDots = end - from <= 2 && entries[from] == '.' && entries[end - 1] == '.';
    if (!isDots) {
      names.accept(entries, from, end - from);
    }
    return next;
  }

  private boolean putPath(byte[] start, byte[] rest) {
    int length = start.length + rest.length;
    if (length >= PATH_MAX) {
      return false;
    }
    System.arraycopy(start, 0, request, 0, start.length);
    System.arraycopy(rest, 0, request, start.length, rest.length);
    request[length] = 0;
    memory.put(STATX_BYTES, request, 0, length + 1);
    return true;
  }

  private boolean putName(byte[] path, int from) {
    int length = path.length - from;
    if (length >= PATH_MAX) {
      return false;
    }
    System.arraycopy(path, from, request, 0, length);
    request[length] = 0;
    memory.put(STATX_BYTES, request, 0, length + 1);
    return true;
  }

  private long word(int offset) {
    return answer[offset / Long.BYTES];
  }

  /** A time beyond the range of a long stays at its end, as the JDK has it. */
  private long nanos(int offset) {
    long whole = TimeUnit.SECONDS.toNanos(word(offset));
    long sum = whole + (int) word(offset + Long.BYTES);
    return (whole == Long.MIN_VALUE || sum < whole) ? whole : sum;
  }
}
