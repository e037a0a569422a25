package dev.stet.process;

import dev.stet.job.StetException;
import dev.stet.system.Libc;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Starts processes, each in a session of its own, for one thread at a time. Nothing of such a
 * session outlives the launcher, or the JVM if that is killed.
 *
 * <p>Linux cannot signal a session, so its members are found by a look at every process. That is
 * done for several sessions at once. Until then their leaders are not reaped, so that no other
 * process can get the id of one.
 */
public final class Launcher implements AutoCloseable {
  // These are the exit statuses of a program that cannot be started, as in a shell.
  public static final int NOT_EXECUTABLE = 126;
  public static final int NOT_FOUND = 127;

  private static final int CHUNK_BYTES = 1 << 16;
  private static final int MOST_ENDED = 32;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
  private static final AtomicBoolean PREPARED = new AtomicBoolean();

  private final NativeMemory memory = new NativeMemory(2 * CHUNK_BYTES);
  private final byte[] chunk = new byte[CHUNK_BYTES];
  private final Spawner spawner;
  private final UsageMeter meter;

  /** The watchdog's line for each session whose command has ended. Others may still run there. */
  private final Map<Integer, Integer> ended = new HashMap<>();

  private Deadline nextKill = Deadline.after(LONGEST_WAIT);

  /** Links the C library if that has not been done, so make one only to use it. */
  public Launcher() {
    this(new Spawner(null), new UsageMeter());
  }

  Launcher(Spawner spawner, UsageMeter meter) {
    this.meter = meter;
    this.spawner = spawner;
  }

  /** Begins to link the C library on another thread, for a run that is going to need it. */
  public static void prepare() {
    if (!PREPARED.getAndSet(true)) {
      Thread.ofPlatform().daemon().name("stet-link").start(Launcher::startWatchdog);
    }
  }

  /**
   * Runs a process with an empty standard input. An interrupt ends the process.
   *
   * @return its exit status, or empty if it was ended at the deadline
   */
  public OptionalInt run(Launch launch, Sink output, Sink errors, Deadline deadline)
      throws IOException, InterruptedException {
    try (ChildProcess child = start(launch, false, output, errors)) {
      child.await(deadline, () -> false);
      return child.status();
    }
  }

  /** Starts a process. The caller closes it before the launcher. */
  ChildProcess start(Launch launch, boolean takesInput, Sink output, Sink errors)
      throws IOException {
    Watchdog watchdog = Watchdog.running();
    ChildProcess child = new ChildProcess(memory, chunk, this, output, errors);
    child.start(launch, takesInput, spawner, watchdog, meter);
    return child;
  }

  /** Asks the leader's group to end. What stays is killed a few commands later. */
  void endSession(int session, int line) {
    Libc.KILL.call(-session, Libc.SIGTERM);
    if (ended.size() >= MOST_ENDED || nextKill.isOver()) {
      killSessions();
    }
    ended.put(session, line);
  }

  void killSessions() {
    nextKill = Deadline.after(LONGEST_WAIT);
    if (ended.isEmpty()) {
      return;
    }
    ended.keySet().forEach(session -> Libc.KILL.call(-session, Libc.SIGKILL));
    ProcessFiles.allIds().forEach(this::killGroupIfMember);
    ended.forEach(
        (session, line) -> {
          Watchdog.existing().forget(line);
          ProcessFiles.forgetChild(session);
          Libc.WAITPID.call(session, 0, Libc.WNOHANG);
        });
    ended.clear();
  }

  /** Programs such as {@code timeout} make a group of their own within the session. */
  private void killGroupIfMember(int pid) {
    if (ended.containsKey(Libc.GETSID.call(pid))) {
      int group = Libc.GETPGID.call(pid);
      if (group > 1) {
        Libc.KILL.call(-group, Libc.SIGKILL);
      }
    }
  }

  @Override
  public void close() {
    killSessions();
  }

  /** Refuses a JVM or a system on which no command can be started. */
  static void requireLibc() {
    if (!Libc.isLinked()) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "running commands needs native access, which this JVM denies. Start it with --enable-native-access=ALL-UNNAMED.");
    }
    if (!Libc.MEMFD_CREATE.exists()) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "running commands needs Linux with glibc 2.27 or later, or with musl. Java actions run anywhere.");
    }
  }

  private static void startWatchdog() {
    try {
      Watchdog.running();
    } catch (IOException | StetException _) {
      // The first command meets the same error, and reports it.
    }
  }
}
