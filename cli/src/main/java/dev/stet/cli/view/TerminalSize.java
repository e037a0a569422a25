package dev.stet.cli.view;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The size of the terminal on standard error. Java has no call for that. */
record TerminalSize(int columns, int rows) {
  private static final int STDERR = 2;
  private static final int USUAL_COLUMNS = 80;
  private static final int USUAL_ROWS = 24;
  private static final long TIOCGWINSZ =
      System.getProperty("os.name").equals("Linux") ? 0x5413 : 0x40087468;

  @SuppressWarnings("restricted") // The launcher enables native access.
  private static final MethodHandle IOCTL =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("ioctl"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS),
              Linker.Option.firstVariadicArg(2));

  /** Null if standard error is no terminal. A serial line reports no size, and gets the usual. */
  static @Nullable TerminalSize now() {
    try (Arena arena = Arena.ofConfined()) {
      // struct winsize holds rows, columns, and the two sizes in pixels.
      MemorySegment size = arena.allocate(JAVA_SHORT, 4);
      if ((int) IOCTL.invokeExact(STDERR, TIOCGWINSZ, size) != 0) {
        return null;
      }
      int columns = Short.toUnsignedInt(size.getAtIndex(JAVA_SHORT, 1));
      int rows = Short.toUnsignedInt(size.getAtIndex(JAVA_SHORT, 0));
      return new TerminalSize(
          columns == 0 ? USUAL_COLUMNS : columns, rows == 0 ? USUAL_ROWS : rows);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
