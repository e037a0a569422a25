package dev.stet.fingerprint;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/**
 * Reads the JDK's own answer to {@code stat}. The public way to a ctime parses names and fills a
 * map on each call, which costs more than the system call. This one needs sun.nio.fs to be open, as
 * the launcher has it.
 */
@SuppressWarnings("NullAway") // The handles are called only after serves() has found them all.
final class DirectStat {
  private static final @Nullable MethodHandle MODE = getter("mode", int.class);
  private static final @Nullable MethodHandle DEVICE = getter("dev", long.class);
  private static final @Nullable MethodHandle INODE = getter("ino", long.class);
  private static final @Nullable MethodHandle CTIME = getter("ctime", FileTime.class);
  private static final boolean OPEN =
      MODE != null && DEVICE != null && INODE != null && CTIME != null;

  private DirectStat() {}

  static boolean serves(Path path) {
    return OPEN && path.getFileSystem().equals(FileSystems.getDefault());
  }

  static Stat of(Path path, LinkOption... options) throws IOException {
    PosixFileAttributes read = Files.readAttributes(path, PosixFileAttributes.class, options);
    try {
      return new Stat(
          (int) MODE.invokeExact(read),
          (long) DEVICE.invokeExact(read),
          new Stamp(
              read.size(),
              read.lastModifiedTime().to(NANOSECONDS),
              ((FileTime) CTIME.invokeExact(read)).to(NANOSECONDS),
              (long) INODE.invokeExact(read),
              0));
    } catch (ClassCastException e) {
      // Someone has replaced the default file system.
      return Stat.byNames(path, options);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IOException(e);
    }
  }

  private static @Nullable MethodHandle getter(String name, Class<?> type) {
    try {
      Class<?> attributes = Class.forName("sun.nio.fs.UnixFileAttributes");
      return MethodHandles.privateLookupIn(attributes, MethodHandles.lookup())
          .findVirtual(attributes, name, MethodType.methodType(type))
          .asType(MethodType.methodType(type, PosixFileAttributes.class));
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
