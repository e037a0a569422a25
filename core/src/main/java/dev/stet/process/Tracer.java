package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.AccessLog;
import dev.stet.dependency.Trace;
import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.system.Libc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Sees every path that the commands of one {@link Launcher} use, through seccomp's user
 * notification. A filter cannot be taken off, so it is put on a thread that does nothing but start
 * commands, which inherit it. A second thread hears of each call before it runs, and lets it go on.
 */
final class Tracer {
  private static final int SYS_GETTID = System.getProperty("os.arch").equals("aarch64") ? 178 : 186;

  private final ExecutorService filtered =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("stet-spawn").factory());
  private final Daemons daemons = new Daemons();
  private final List<SignalGuard> guards = new ArrayList<>();
  private final AccessLog accesses;
  private final TraceLog log;
  private final int filteredThread;
  private final int listener;
  private volatile boolean starting;
  private volatile boolean closing;
  private volatile boolean tooOld;
  private boolean unguarded;

  /**
   * Starts both threads.
   *
   * @throws IOException with the cause, if this machine does not allow a trace
   */
  Tracer(TraceSupport support) throws IOException {
    filteredThread = onFilteredThread(() -> Libc.SYSCALL.call(SYS_GETTID));
    CompletableFuture<Integer> descriptor = new CompletableFuture<>();
    StoppedCall call = new StoppedCall();
    // The listener is ready first, because the filtered thread may itself open a file at any time,
    // as it does to load a class.
    Thread.ofPlatform().daemon().name("stet-trace").start(() -> listen(call, descriptor));
    boolean dropsRights;
    try {
      dropsRights = onFilteredThread(() -> install(descriptor));
    } catch (UncheckedIOException e) {
      descriptor.complete(Pipe.NONE);
      filtered.shutdown();
      throw e.getCause();
    }
    listener = descriptor.join();
    accesses = support.newLog();
    log = new TraceLog(support, accesses, dropsRights);
    wakeListener();
    if (tooOld) {
      close();
      throw new IOException("a trace needs Linux 5.5 or later");
    }
  }

  /** Calls {@code posix_spawn} under the filter, and returns what that does. */
  int spawn(long... arguments) {
    starting = true;
    return onFilteredThread(() -> Libc.POSIX_SPAWN.call(arguments));
  }

  /** What was seen since the last call. */
  Trace take(String what) {
    daemons.forgetEnded();
    return log.take(what);
  }

  void noteProgram(String name) {
    accesses.noteProgram(name);
  }

  Daemons daemons() {
    return daemons;
  }

  /** From now on every watched call of a process that is left would fail. */
  void close() {
    accesses.take(_ -> {});
    closing = true;
    wakeListener();
    filtered.shutdown();
    Libc.CLOSE.call(listener);
  }

  private static boolean install(CompletableFuture<Integer> descriptor) {
    try {
      return SeccompFilter.install(descriptor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes a watched call, since nothing else ends the listener's wait. */
  private void wakeListener() {
    onFilteredThread(() -> Libc.ACCESS.call(0));
  }

  private <T> T onFilteredThread(Supplier<T> call) {
    try {
      return CompletableFuture.supplyAsync(call, filtered).join();
    } catch (CompletionException e) {
      throw Faults.unchecked(requireNonNull(e.getCause()));
    }
  }

  private void listen(StoppedCall call, CompletableFuture<Integer> descriptor) {
    if (descriptor.join() == Pipe.NONE) {
      return;
    }
    call.listenTo(descriptor.join());
    for (boolean last = false; !last; ) {
      if (!call.receive()) {
        if (unguarded) {
          log.noteInterruption();
        }
        continue;
      }
      if (call.thread() == filteredThread) {
        last = closing;
        if (!call.allow()) {
          tooOld = true;
          call.refuse();
        }
      } else {
        answer(call);
      }
    }
    endGuards();
  }

  /** A worker, or a process that a command has left, keeps its guard busy. */
  private void guard(int command) {
    guards.removeIf(SignalGuard::hasEnded);
    SignalGuard idle = null;
    for (SignalGuard each : guards) {
      if (each.command() == command) {
        return;
      }
      idle = each.command() == 0 ? each : idle;
    }
    starting = false;
    if (idle == null && SignalGuard.IS_POSSIBLE) {
      StoppedCall call = new StoppedCall();
      idle =
          new SignalGuard(
              (thread, number, arguments) ->
                  log.wasWaiting(call.describe(thread, number, arguments)));
      guards.add(idle);
    }
    unguarded = idle == null || !idle.attach(command);
  }

  private void endGuards() {
    guards.forEach(SignalGuard::end);
    guards.clear();
    unguarded = true;
  }

  private void answer(StoppedCall call) {
    boolean allowed = true;
    try {
      int command = daemons.see(call);
      if (command != 0 && starting) {
        guard(command);
      }
      PathCall kind = call.kind();
      if (kind != null && kind.effect() == PathCall.Effect.PTRACE) {
        endGuards();
      } else {
        allowed = log.note(call);
      }
    } catch (IOException e) {
      log.giveUp(Causes.of(e));
    } catch (RuntimeException | Error e) {
      // The process would wait for ever without its answer.
      log.giveUp(e.toString());
    }
    if (allowed) {
      call.allow();
    } else {
      call.refuse();
    }
  }
}
