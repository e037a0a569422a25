package dev.stet.inspect.tune;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.stet.files.Names;
import dev.stet.system.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Arrays;

/** Puts files out of Linux's page cache. That needs no privilege, and changes no file. */
public final class PageCache {
  private static final int READ_ONLY_WITHOUT_WAITING = 04000;
  private static final int DONT_NEED = 4;

  private PageCache() {}

  /** False on other systems, and without native access, for want of which the JVM would warn. */
  public static boolean canDrop() {
    return "Linux".equals(System.getProperty("os.name"))
        && PageCache.class.getModule().isNativeAccessEnabled();
  }

  /** Drops the first so many bytes of a file, and returns whether that could be done. */
  public static boolean drop(Path file, long bytes) {
    if (!canDrop() || !file.getFileSystem().equals(FileSystems.getDefault())) {
      return false;
    }
    byte[] name = Names.bytes(Names.whole(file));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(name, name.length + 1));
      int descriptor = Libc.OPEN.call(text.address(), READ_ONLY_WITHOUT_WAITING);
      if (descriptor < 0) {
        return false;
      }
      // Pages that have yet to reach the disk would stay.
      Libc.FDATASYNC.call(descriptor);
      int status = Libc.POSIX_FADVISE.call(descriptor, 0, bytes, DONT_NEED);
      Libc.CLOSE.call(descriptor);
      return status == 0;
    }
  }
}
