package dev.stet.process;

import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.Access;
import dev.stet.dependency.AccessLog;
import dev.stet.dependency.DependencyPaths;
import dev.stet.dependency.Trace;
import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the calls that a {@link Tracer} hears into accesses. Two threads use it. */
final class TraceLog {

  private static final int MOST_INTERPRETERS = 5;
  private static final int SET_ID = 06000;
  private static final int O_ACCMODE = 03;
  private static final int O_WRONLY = 01;
  private static final int O_APPEND = 02000;
  private static final int O_PATH = 010000000;
  private static final int O_CREAT = 0100;
  private static final int O_EXCL = 0200;
  private static final int O_TRUNC = 01000;

  private final TraceSupport support;
  private final boolean dropsRights;
  private final Interpreters interpreters = new Interpreters();
  private final PythonBytecode bytecode = new PythonBytecode();

  /** The path of the last call that each thread was allowed to make. */
  private final Map<Integer, String> lastPaths = new ConcurrentHashMap<>();

  private final AccessLog log;

  TraceLog(TraceSupport support, AccessLog log, boolean dropsRights) {
    this.support = support;
    this.log = log;
    this.dropsRights = dropsRights;
  }

  /** Notes a call. Returns false if it must fail as if its file were missing. */
  boolean note(StoppedCall call) throws IOException {
    PathCall kind = call.kind();
    if (kind == null || kind.effect() == PathCall.Effect.REMAP) {
      giveUp(kind == null ? "it ran a 32-bit program" : "it mounted files, or entered a container");
      return true;
    }
    String path = call.path(kind);
    if (path == null) {
      return true;
    }

    if (PythonBytecode.concerns(path)
        && !log.isKnown(path)
        && looks(call, kind)
        && bytecode.mayBeStale(path)) {
      return false;
    }
    if (lastPaths.size() > AccessLog.MOST_PATHS) {
      lastPaths.clear();
    }
    lastPaths.put(call.thread(), path);
    switch (kind.effect()) {
      case LOOK, STAT_AT, STATX -> log.note(path, Access.Use.LOOK);
      case OPEN -> noteOpen(path, call.argument(kind.pathArgument() + 1));
      case OPEN_HOW -> noteOpen(path, call.pointedTo(kind.pathArgument() + 1));
      case RUN -> noteRun(path);
      case TOUCH -> log.note(path, Access.Use.TOUCH);
      case OVERWRITE -> log.note(path, Access.Use.OVERWRITE);
      case REPLACE -> log.note(path, Access.Use.REPLACE);
      case LIST -> log.note(path, Access.Use.LIST);
      case SYMLINK -> {
        log.noteLink(path, requireNonNullElse(call.string(call.argument(0)), "."));
        log.note(path, Access.Use.REPLACE);
      }
      case RENAME, LINK -> {
        // The content lives on under the second name, where the command may read it.
        log.note(path, Access.Use.READ);
        log.note(
            path, kind.effect() == PathCall.Effect.LINK ? Access.Use.TOUCH : Access.Use.REPLACE);
        String second = call.path(kind.second());
        if (second != null) {
          log.note(second, Access.Use.REPLACE);
        }
      }
      case PTRACE, REMAP -> {}
    }
    return true;
  }

  /**
   * Whether an interrupted call was waiting for the listener. Of the calls that were let through,
   * only the opening of a named pipe waits in a way that a signal is meant to end.
   */
  boolean wasWaiting(StoppedCall call) {
    PathCall kind = call.kind();
    String last = lastPaths.get(call.thread());
    Stat stat = kind == null || last == null ? null : stat(last);
    try {
      return kind != null
          && !(stat != null && stat.isPipe() && Objects.equals(call.path(kind), last));
    } catch (IOException _) {
      return true;
    }
  }

  /** Notes that a call was given up before it was heard, and that no guard had it made again. */
  void noteInterruption() {
    log.noteFlaw("a signal interrupted one of its calls under the trace. Set trace = false.");
    support.noteInterruption();
  }

  /** Notes that the trace misses something. */
  void giveUp(String why) {
    log.noteGap(why);
  }

  /** Returns the trace so far, and starts the next. {@code what} names the command in a warning. */
  Trace take(String what) {
    lastPaths.clear();
    return log.take(why -> support.warnOfGap(what, why));
  }

  private static boolean looks(StoppedCall call, PathCall kind) {
    return switch (kind.effect()) {
      case LOOK, STAT_AT, STATX -> true;
      case OPEN -> (call.argument(kind.pathArgument() + 1) & O_ACCMODE) == 0;
      default -> false;
    };
  }

  private void noteOpen(String path, long flags) {
    boolean reads = (flags & O_ACCMODE) != O_WRONLY;
    boolean mayWrite = (flags & O_ACCMODE) != 0;
    if ((flags & O_CREAT) != 0 && (flags & O_TRUNC) == 0) {
      log.note(path, Access.Use.CREATE);
    }
    if ((flags & (O_PATH | O_EXCL)) != 0) {
      log.note(path, Access.Use.LOOK);
    } else if ((flags & O_TRUNC) != 0 || (mayWrite && (flags & O_APPEND) != 0)) {
      log.note(path, (flags & O_TRUNC) != 0 ? Access.Use.OVERWRITE : Access.Use.APPEND);
      if (reads) {
        log.note(path, Access.Use.READ);
      }
    } else {
      log.note(
          path, !mayWrite ? Access.Use.READ : reads ? Access.Use.READ_WRITE : Access.Use.TOUCH);
    }
  }

  /** The kernel opens the interpreters by itself, so no call names them. */
  private void noteRun(String program) {
    log.note(program, Access.Use.READ);
    String path = program;
    for (int depth = 0; path != null && depth < MOST_INTERPRETERS; depth++) {
      Stat stat = stat(path);
      if (stat == null || !stat.isFile()) {
        return;
      }
      if (dropsRights && (stat.mode() & SET_ID) != 0) {
        support.warnOfSetId(path);
      }
      path = interpreters.of(path, stat);
      if (path != null) {
        log.note(path, Access.Use.INTERPRET);
      }
    }
  }

  static @Nullable Stat stat(String path) {
    // A path of the kernel's would mean another file in this process, or never answer.
    return DependencyPaths.isKernels(path)
        ? null
        : Stat.ifReachable(Names.resolve(Path.of("/"), path));
  }
}
