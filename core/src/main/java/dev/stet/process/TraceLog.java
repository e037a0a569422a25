package dev.stet.process;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stet.dependency.Access;
import dev.stet.dependency.DependencyPaths;
import dev.stet.dependency.Trace;
import dev.stet.files.Names;
import dev.stet.fingerprint.Stat;
import dev.stet.report.Tracing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the calls that a {@link Tracer} hears into accesses. Two threads use it. */
final class TraceLog {
  /** This bounds the memory of a trace, and the size of an entry. */
  static final int MOST_PATHS = 100_000;

  private static final int MOST_INTERPRETERS = 5;
  private static final int SET_ID = 06000;
  private static final int O_ACCMODE = 03;
  private static final int O_WRONLY = 01;
  private static final int O_CREAT = 0100;
  private static final int O_EXCL = 0200;
  private static final int O_TRUNC = 01000;

  private final TraceSupport support;
  private final boolean dropsRights;
  private final Interpreters interpreters = new Interpreters();
  private final PythonBytecode bytecode = new PythonBytecode();

  /** The path of the last call that each thread was allowed to make. */
  private final Map<Integer, String> lastPaths = new ConcurrentHashMap<>();

  private List<Access> accesses = new ArrayList<>();
  private Map<String, Set<Access.Use>> seen = new HashMap<>();
  private @Nullable String whyIncomplete;
  private boolean interrupted;

  TraceLog(TraceSupport support, boolean dropsRights) {
    this.support = support;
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
    Access.Use use = useOf(call, kind);
    if (use == Access.Use.READ && !support.isKnown(path) && bytecode.mayBeStale(path)) {
      return false;
    }
    if (lastPaths.size() > MOST_PATHS) {
      lastPaths.clear();
    }
    lastPaths.put(call.thread(), path);
    add(path, use);
    if (kind.effect() == PathCall.Effect.RUN) {
      addInterpreters(path);
    } else if (kind.effect() == PathCall.Effect.RENAME || kind.effect() == PathCall.Effect.LINK) {
      String second = call.path(kind.second());
      add(second == null ? path : second, second == null ? use : Access.Use.WRITE);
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
  synchronized void noteInterruption() {
    interrupted = true;
    support.noteInterruption();
  }

  /** Notes that the trace misses something. What it saw until then still counts. */
  synchronized void giveUp(String why) {
    whyIncomplete = whyIncomplete == null ? why : whyIncomplete;
  }

  /** Returns the trace so far, and starts the next. {@code what} names the command in a warning. */
  synchronized Trace take(String what) {
    Trace trace =
        new Trace(accesses, whyIncomplete == null ? Tracing.TRACED : Tracing.UNTRACED, interrupted);
    interrupted = false;
    if (whyIncomplete != null) {
      support.warnOfGap(what, whyIncomplete);
    }
    accesses = new ArrayList<>();
    seen = new HashMap<>();
    lastPaths.clear();
    whyIncomplete = null;
    return trace;
  }

  private static Access.Use useOf(StoppedCall call, PathCall kind) throws IOException {
    return switch (kind.effect()) {
      case READ, STAT_AT, STATX, RUN, LINK, PTRACE, REMAP -> Access.Use.READ;
      case OPEN -> useOf(call.argument(kind.pathArgument() + 1));
      case OPEN_HOW -> useOf(call.pointedTo(kind.pathArgument() + 1));
      case TOUCH -> Access.Use.READ_WRITE;
      case WRITE, RENAME -> Access.Use.WRITE;
      case LIST -> Access.Use.LIST;
    };
  }

  private static Access.Use useOf(long flags) {
    if ((flags & O_ACCMODE) == O_WRONLY || (flags & (O_TRUNC | O_EXCL)) != 0) {
      return Access.Use.WRITE;
    }
    return (flags & (O_ACCMODE | O_CREAT)) == 0 ? Access.Use.READ : Access.Use.READ_WRITE;
  }

  /** The stamp is taken without the lock, since a share may keep it waiting. */
  private void add(String path, Access.Use use) {
    if (isNew(path, use)) {
      boolean needsStamp = use != Access.Use.READ || !support.isKnown(path);
      Access access = new Access(path, use, needsStamp ? stat(path) : null);
      synchronized (this) {
        accesses.add(access);
      }
    }
  }

  /**
   * After a gap nothing more is stamped, since that could wait for a mount of the command's own.
   */
  private synchronized boolean isNew(String path, Access.Use use) {
    if (seen.size() >= MOST_PATHS || accesses.size() >= 4 * MOST_PATHS) {
      giveUp("it used more than " + MOST_PATHS + " paths");
    }
    return whyIncomplete == null
        && (seen.computeIfAbsent(path, _ -> EnumSet.noneOf(Access.Use.class)).add(use)
            || (use == Access.Use.LIST
                && !accesses.isEmpty()
                && !isListing(accesses.getLast(), path)));
  }

  private static boolean isListing(Access access, String folder) {
    return access.use() == Access.Use.LIST && access.path().equals(folder);
  }

  /** The kernel opens these by itself, so no call names them. */
  private void addInterpreters(String program) {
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
        add(path, Access.Use.READ);
      }
    }
  }

  static @Nullable Stat stat(String path) {
    try {
      // A path of the kernel's would mean another file in this process, or never answer.
      Path file = DependencyPaths.isKernels(path) ? null : Names.resolve(Path.of("/"), path);
      return file != null && Files.exists(file) ? Stat.of(file) : null;
    } catch (IOException _) {
      return null;
    }
  }
}
