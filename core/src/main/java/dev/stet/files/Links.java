package dev.stet.files;

import dev.stet.system.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads and makes symbolic links with exactly their text. A JDK path drops a slash at its end, and
 * as a relative one it cannot hold every byte.
 */
public final class Links {
  private static final int PATH_MAX = 4096;

  private Links() {}

  /** The text of a link, in the form that {@link Names} has. */
  public static String read(Path link) throws IOException {
    String text = Files.readSymbolicLink(link).toString();
    if (Names.isAscii(text)) {
      return text;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocate(PATH_MAX);
      int length =
          Libc.READLINK.call(addressOf(Names.whole(link), arena), bytes.address(), PATH_MAX);
      if (length < 0) {
        throw new FileSystemException(Names.whole(link), null, "the link cannot be read");
      }
      return Names.decode(bytes.toArray(ValueLayout.JAVA_BYTE), 0, length);
    }
  }

  public static void create(Path link, String text) throws IOException {
    if (Names.isAscii(text) && !text.endsWith("/") && !text.contains("//")) {
      Files.createSymbolicLink(link, link.getFileSystem().getPath(text));
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      long[] arguments = {addressOf(text, arena), addressOf(Names.whole(link), arena)};
      if (Libc.SYMLINK.call(arguments) != 0) {
        throw new FileSystemException(
            Names.whole(link), null, Libc.describe(Libc.SYMLINK.errorOf(arguments)));
      }
    }
  }

  private static long addressOf(String text, Arena arena) {
    return arena.allocateFrom(ValueLayout.JAVA_BYTE, Names.bytes(text + '\0')).address();
  }
}
