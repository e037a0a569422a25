package dev.stet.dependency;

import dev.stet.files.Names;
import org.jspecify.annotations.Nullable;

/** The files that Python and Java keep for themselves, and that shape no result. */
public final class HelperFiles {
  private static final String JVM_COUNTERS = "/tmp/hsperfdata_";

  private HelperFiles() {}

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
}
