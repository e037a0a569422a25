package dev.stet.cli;

import java.util.List;

/**
 * Initializes a few slow classes on a second core, while the main thread parses the flags and the
 * job file. The start-up cache holds their code, but not what their static fields compute.
 */
final class Preloader extends Thread {
  /** In the order in which a run needs them. Each takes a millisecond or more. */
  static final List<String> CLASSES =
      List.of(
          "org.tomlj.internal.TomlLexer",
          "dev.stet.system.FileCalls",
          "java.lang.ProcessHandleImpl",
          "java.time.format.DateTimeFormatter",
          "java.util.zip.CRC32C",
          "dev.stet.manifest.Lz4");

  Preloader() {
    super("stet-preloader");
    setDaemon(true);
  }

  @Override
  public void run() {
    try {
      for (String name : CLASSES) {
        Class.forName(name);
      }
    } catch (ClassNotFoundException | LinkageError _) {
      // A run that needs the class meets the same error, and reports it.
    }
  }
}
