package dev.stet.process;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the program that the kernel starts to run another: that of a #! line, or ELF's loader. */
final class Interpreters {
  /** Linkers put the loader's name right after the program headers. */
  private static final int HEAD_BYTES = 4096;

  private static final int MOST_REMEMBERED = 1000;
  private static final String ELF_64 = "\u007FELF\u0002";
  private static final int HEADERS_AT = 32;
  private static final int HEADER_SIZE_AT = 54;
  private static final int HEADER_COUNT_AT = 56;
  private static final int PT_INTERP = 3;
  private static final int OFFSET_AT = 8;

  private record KnownProgram(Stamp stamp, @Nullable String interpreter) {}

  private final Map<String, KnownProgram> programs = new HashMap<>();

  /** Returns an absolute path, or null if the program needs no other. */
  @Nullable String of(String program, Stat stat) {
    KnownProgram known = programs.get(program);
    if (known == null || !known.stamp.sameStat(stat.stamp())) {
      if (programs.size() == MOST_REMEMBERED) {
        programs.clear();
      }
      known = new KnownProgram(stat.stamp(), read(program));
      programs.put(program, known);
    }
    return known.interpreter;
  }

  private static @Nullable String read(String program) {
    try (FileChannel file = FileChannel.open(Names.resolve(Path.of("/"), program))) {
      ByteBuffer head = piece(file, 0);
      String text = text(head);
      String name =
          text.startsWith("#!")
              ? text.substring(2).stripLeading().split("\\s", 2)[0]
              : text.startsWith(ELF_64) ? loader(file, head) : "";
      return name.startsWith("/") ? name : null;
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException _) {
      // A program may be runnable without being readable, and a malformed one will not start.
      return null;
    }
  }

  private static String loader(FileChannel file, ByteBuffer head) throws IOException {
    ByteBuffer headers = piece(file, head.getLong(HEADERS_AT));
    for (int i = 0; i < head.getShort(HEADER_COUNT_AT); i++) {
      int at = i * head.getShort(HEADER_SIZE_AT);
      if (headers.getInt(at) == PT_INTERP) {
        return text(piece(file, headers.getLong(at + OFFSET_AT)));
      }
    }
    return "";
  }

  private static ByteBuffer piece(FileChannel file, long position) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(HEAD_BYTES).order(ByteOrder.nativeOrder());
    file.read(bytes, position);
    return bytes.flip();
  }

  /** The text up to the first NUL. */
  private static String text(ByteBuffer bytes) {
    int length = 0;
    while (length < bytes.limit() && bytes.get(length) != 0) {
      length++;
    }
    return Names.decode(bytes.array(), bytes.arrayOffset(), length);
  }
}
