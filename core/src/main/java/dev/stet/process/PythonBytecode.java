package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.DependencyPaths;
import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps Python from trusting bytecode that may be older than its source. Python compares only the
 * source's size and its mtime in whole seconds, so it misses an edit that keeps both. If it cannot
 * open the bytecode, it compiles the source and writes the bytecode anew.
 */
final class PythonBytecode {
  private static final int MOST_REMEMBERED = 10_000;

  /** The source that was last looked at, by its module's name. Python does that just before. */
  private final Map<String, String> sources = new HashMap<>();

  /** Whether {@link #mayBeStale} must hear of a path. */
  static boolean concerns(String path) {
    return path.endsWith(".py") || path.endsWith(".pyc");
  }

  /** Takes a path that is read. Returns whether it is bytecode whose source has changed since. */
  boolean mayBeStale(String path) {
    if (path.endsWith(".py")) {
      if (sources.size() == MOST_REMEMBERED) {
        sources.clear();
      }
      sources.put(Names.stem(path), path);
    }
    if (!DependencyPaths.isBytecode(path)) {
      return false;
    }
    String module = Names.name(path).substring(0, Names.name(path).indexOf('.'));
    String folder = Names.folder(path);
    String source =
        Names.name(folder).equals("__pycache__")
            ? Names.folder(folder) + "/" + module + ".py"
            : sources.get(module);
    Stat compiled = TraceLog.stat(path);
    Stat written = source == null || compiled == null ? null : TraceLog.stat(source);
    // Bytecode that cannot be replaced would be compiled in every run. Its owner keeps it current.
    return compiled != null
        && written != null
        && written.stamp().ctime() >= compiled.stamp().mtime()
        && (Files.isWritable(Names.resolve(Path.of("/"), folder))
            || Files.isWritable(Names.resolve(Path.of("/"), requireNonNull(source))));
  }
}
