package dev.stet.dependency;

import dev.stet.files.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a program keeps for itself, and that shape no result. Each rule checks that the
 * file really is one, since a user's file may have such a name too.
 */
public final class HelperFiles {
  private static final List<String> SQLITE_SUFFIXES = List.of("-wal", "-shm", "-journal");
  private static final byte[] SQLITE_HEADER = Names.bytes("SQLite format 3\0");
  private static final String JVM_COUNTERS = "/tmp/hsperfdata_";

  private HelperFiles() {}

  /** The SQLite database that a path is the log, the index or the journal of, or null. */
  static @Nullable String databaseOf(String path, DependencyPaths paths) {
    for (String suffix : SQLITE_SUFFIXES) {
      if (path.endsWith(suffix)) {
        String database = path.substring(0, path.length() - suffix.length());
        return isDatabase(paths.locate(database)) ? database : null;
      }
    }
    return null;
  }

  /** Whether this has the name of Python's cache of a module, which may be outside __pycache__. */
  public static boolean isBytecode(String path) {
    return path.endsWith(".pyc")
        && (Names.name(path).contains(".cpython-") || Names.name(path).contains(".pypy"));
  }

  /** The name of the source that Python looks at before it uses this bytecode, or null. */
  static @Nullable String sourceOf(String path) {
    // Python writes bytecode under a name that ends in a number, and then renames it.
    String name = Names.name(path);
    return isBytecode(name) || isBytecode(Names.stem(name))
        ? name.substring(0, name.indexOf('.')).concat(".py")
        : null;
  }

  /** Every JVM has a file of counters here, and looks at those of the others. */
  static boolean isJvmCounters(String path) {
    return path.startsWith(JVM_COUNTERS)
        && path.substring(JVM_COUNTERS.length()).matches("[^/]+(/\\d+)?");
  }

  private static boolean isDatabase(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(SQLITE_HEADER.length), SQLITE_HEADER);
    } catch (IOException _) {
      return false;
    }
  }
}
