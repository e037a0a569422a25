package dev.stet.process;

import dev.stet.dependency.AccessLog;
import dev.stet.files.Causes;
import java.io.IOException;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the tracers of one run share. It is thread-safe. Close it once all commands have ended. */
public final class TraceSupport implements AutoCloseable {
  private static final String NAME_THEM =
      " Without a trace, stet notices changes only in the files that the job names or the command reports. List any other files in depends.";

  private final Supplier<AccessLog> logs;
  private final Consumer<String> warn;
  private final Set<String> gaps = ConcurrentHashMap.newKeySet();

  /** The tracers that still serve a daemon, which the commands of other lanes may be using. */
  private final Queue<Tracer> serving = new ConcurrentLinkedQueue<>();

  private volatile boolean interrupted;

  public TraceSupport(Supplier<AccessLog> logs, Consumer<String> warn) {
    this.logs = logs;
    this.warn = warn;
  }

  /** Returns null, after a warning, where this machine forbids a trace. */
  @Nullable Tracer open() {
    try {
      if (interrupted) {
        throw new IOException(
            "a signal has interrupted a traced call, which stet prevents only on x86-64 and where ptrace is free");
      }
      return new Tracer(this);
    } catch (IOException e) {
      warn.accept("commands run without a trace, since " + Causes.of(e) + "." + NAME_THEM);
      return null;
    }
  }

  void release(Tracer tracer) {
    if (tracer.daemons().areRunning()) {
      serving.add(tracer);
    } else {
      tracer.close();
    }
  }

  /** The result is void, and its second try must not meet the same fate. */
  void noteInterruption() {
    interrupted = true;
  }

  AccessLog newLog() {
    return logs.get();
  }

  /** Only the first command with each cause is named. */
  void warnOfGap(String what, String why) {
    if (gaps.add(why)) {
      warn.accept(
          what
              + " is not fully traced, since "
              + why
              + ". `stet lineage` shows all that are untraced."
              + NAME_THEM);
    }
  }

  void warnOfSetId(String program) {
    warn.accept(
        program
            + " is a set-uid or set-gid program, and runs without those rights under a trace. If it needs them, set trace = false.");
  }

  @Override
  public void close() {
    for (Tracer tracer = serving.poll(); tracer != null; tracer = serving.poll()) {
      Set<String> ended = tracer.daemons().end();
      tracer.close();
      if (!ended.isEmpty()) {
        warn.accept(
            "a command left "
                + String.join(", ", ended)
                + " running. stet ended that process, because a traced program cannot open files after stet has exited. To keep it running, start it before stet, or set trace = false.");
      }
    }
  }
}
