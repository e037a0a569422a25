package dev.stet.process;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.system.Libc;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running command and its pipes. The thread that waits for it also moves its input and output, so
 * a command needs no thread of its own.
 */
final class ChildProcess implements AutoCloseable {
  /** The time that a command has between TERM and KILL. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /**
   * The time that a command's children have to finish its output, as those of {@code >(...)} do.
   */
  private static final Duration TO_FINISH = Duration.ofSeconds(5);

  /** An interrupt does not end {@code poll}, so it is looked for this often. */
  private static final int INTERRUPT_CHECK_MILLIS = 50;

  /** Before Linux 5.3 no descriptor tells of an exit, so that is looked for this often. */
  private static final int EXIT_CHECK_MILLIS = 2;

  /** No pipe holds more than so many reads. A process left running may write for ever. */
  private static final int MOST_LAST_READS = 17;

  /** A pipe that {@code poll} calls writable takes this much without blocking. */
  private static final int PIPE_BUF = 4096;

  private static final int SYS_PIDFD_OPEN = 434;
  private static final int SYS_WAITID =
      switch (System.getProperty("os.arch")) {
        case "amd64" -> 247;
        case "ppc64", "ppc64le" -> 272;
        case "s390x" -> 281;
        default -> 95;
      };
  static final int P_PID = 1;
  static final int WEXITED = 4;
  static final int WNOWAIT = 0x1000000;
  private static final short POLLIN = 1;
  private static final short POLLOUT = 4;

  /** The layouts of {@code struct pollfd}, {@code struct rusage} and {@code siginfo_t}. */
  private static final int POLLFD_BYTES = 8;

  private static final int POLLFD_EVENTS = 4;
  private static final int POLLFD_REVENTS = 6;
  private static final int RUSAGE_BYTES = 144;
  private static final int RU_STIME = 16;
  private static final int RU_MAXRSS = 32;
  private static final int RU_MINFLT = 64;
  static final int SIGINFO_BYTES = 128;
  static final int SI_CODE = 8;
  static final int SI_PID = 16;
  static final int SI_STATUS = 24;
  static final int CLD_TRAPPED = 4;
  private static final int CLD_EXITED = 1;

  private final Pipe input = new Pipe();
  private final Pipe output = new Pipe();
  private final Pipe errors = new Pipe();
  private final NativeMemory memory;
  private final byte[] chunk;
  private final Launcher launcher;
  private final Sink toOutput;
  private final Sink toErrors;
  private int pid;
  private UsageMeter.@Nullable Command usage;
  private boolean terminated;
  private String mark = "";
  private int newestBefore;
  private long began;
  private int watchdogLine;
  private int exitDescriptor = Pipe.NONE;
  private byte[] unsent = new byte[0];
  private OptionalInt status = OptionalInt.empty();

  /** Takes its launcher's buffers. If both sinks are one, both streams share a pipe. */
  ChildProcess(NativeMemory memory, byte[] chunk, Launcher launcher, Sink toOutput, Sink toErrors) {
    this.memory = memory;
    this.chunk = chunk;
    this.launcher = launcher;
    this.toOutput = toOutput;
    this.toErrors = toErrors;
  }

  void start(
      Launch launch, boolean takesInput, Spawner spawner, Watchdog watchdog, UsageMeter meter)
      throws IOException {
    meter.begin();
    try {
      errors.open(memory);
      boolean toFile = launch.outputFile() != null;
      Pipe standardOutput = !toFile && toOutput.equals(toErrors) ? errors : output;
      if (!toFile && standardOutput.equals(output)) {
        output.open(memory);
      }
      if (takesInput) {
        input.open(memory);
      }
      mark = Watchdog.markOf(errors);
      began = System.nanoTime();
      watchdogLine = watchdog.expect(mark);
      try {
        pid =
            spawner.spawn(
                launch.withMark(mark),
                input.readEnd(),
                standardOutput.writeEnd(),
                errors.writeEnd());
      } catch (IOException e) {
        watchdog.forget(watchdogLine);
        throw e;
      }
    } catch (IOException e) {
      closeDescriptors();
      throw e;
    }
    watchdog.watch(watchdogLine, pid);
    ProcessFiles.noteChild(pid);
    usage = meter.watch(pid);
    newestBefore = pid;
    input.closeReadEnd();
    output.closeWriteEnd();
    errors.closeWriteEnd();
    exitDescriptor = Libc.SYSCALL.call(SYS_PIDFD_OPEN, pid, 0);
  }

  /** The exit status as a shell gives it, or empty if no exit has been seen. */
  OptionalInt status() {
    return status;
  }

  /** Puts an exit status into words. As in a shell, death by a signal is 128 plus its number. */
  static String describe(int status) {
    String meaning =
        switch (status) {
          case Launcher.NOT_EXECUTABLE -> " (a program cannot be executed)";
          case Launcher.NOT_FOUND -> " (a program or a script's interpreter was not found)";
          case 137 -> " (killed, perhaps for lack of memory)";
          case 139 -> " (a segmentation fault)";
          case 141 -> " (it wrote to a pipe that nothing reads)";
          default -> "";
        };
    return "exited with status " + status + meaning;
  }

  /** Sets what the next {@link #await} writes to standard input. */
  void send(byte[] bytes) {
    unsent = bytes;
    usage().resume();
    newestBefore = ProcessFiles.newestId();
    began = System.nanoTime();
  }

  void closeInput() {
    unsent = new byte[0];
    input.closeWriteEnd();
  }

  /**
   * Passes output to the sinks until the command exits, the condition holds or the deadline is
   * over. All that the command wrote before that moment has then been passed on.
   */
  void await(Deadline deadline, BooleanSupplier condition) throws InterruptedException {
    while (status.isEmpty() && !condition.getAsBoolean() && !deadline.isOver()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      transfer(Math.min(deadline.nanosLeft(), usage().sampleIfDue()));
    }
    drain();
  }

  /**
   * Waits a little for the processes that may still be working on the result, and kills those that
   * remain, unless that is the worker itself.
   *
   * @param staged the private folder of the outputs, or null if there is none
   * @return the name of one that remained, or null if the result is whole
   */
  @Nullable String awaitLeftovers(@Nullable String staged) throws InterruptedException {
    Leftovers leftovers = new Leftovers(pid, mark, newestBefore, began, staged, status.isEmpty());
    Deadline patience = Deadline.after(TO_FINISH);
    long pause = MILLISECONDS.toNanos(1);
    for (List<Integer> found = leftovers.find(); !found.isEmpty(); found = leftovers.find()) {
      if (patience.isOver()) {
        String name = ProcessFiles.name(found.getFirst());
        found.stream().filter(id -> id != pid).forEach(id -> Libc.KILL.call(id, Libc.SIGKILL));
        return name;
      }
      for (Deadline next = new Deadline(System.nanoTime(), pause); !next.isOver(); ) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        transfer(next.nanosLeft());
      }
      pause = Math.min(2 * pause, MILLISECONDS.toNanos(INTERRUPT_CHECK_MILLIS));
      drain();
    }
    return null;
  }

  /** Passes on the output that has arrived, and notes an exit, without waiting. */
  void drain() {
    int reads = 0;
    while (reads < MOST_LAST_READS && transfer(0)) {
      reads++;
    }
  }

  /** Ends the command if it still runs, and whatever it has left running. */
  @Override
  public void close() {
    boolean running = status.isEmpty();
    if (running) {
      terminate();
    }
    usage().close();
    launcher.endSession(pid, watchdogLine);
    closeDescriptors();
    if (running) {
      launcher.killSessions();
    }
  }

  /** Asks first, and after the grace kills every descendant, even one that has left the session. */
  private void terminate() {
    terminated = true;
    List<ProcessHandle> descendants =
        ProcessHandle.of(pid).stream().flatMap(ProcessHandle::descendants).toList();
    unsent = new byte[0];
    for (int signal : List.of(Libc.SIGTERM, Libc.SIGKILL)) {
      Libc.KILL.call(-pid, signal);
      Deadline grace = Deadline.after(GRACE);
      while (status.isEmpty() && !grace.isOver()) {
        transfer(grace.nanosLeft());
      }
    }
    descendants.forEach(ProcessHandle::destroyForcibly);
    drain();
  }

  /** Waits once for any pipe or for the exit. Returns whether anything happened. */
  private boolean transfer(long nanos) {
    boolean running = status.isEmpty();
    memory.reset();
    long outputEntry = pollEntry(output.readEnd(), POLLIN);
    long errorsEntry = pollEntry(errors.readEnd(), POLLIN);
    long inputEntry = pollEntry(unsent.length > 0 ? input.writeEnd() : Pipe.NONE, POLLOUT);
    long exitEntry = pollEntry(running ? exitDescriptor : Pipe.NONE, POLLIN);
    int longest = exitDescriptor == Pipe.NONE ? EXIT_CHECK_MILLIS : INTERRUPT_CHECK_MILLIS;
    long millis = nanos <= 0 ? 0 : Math.clamp(NANOSECONDS.toMillis(nanos), 1, longest);
    int ready = Libc.POLL.call(outputEntry, 4, millis);
    long data = memory.reserve(chunk.length);
    if (isReady(outputEntry)) {
      read(output, data, toOutput);
    }
    if (isReady(errorsEntry)) {
      read(errors, data, toErrors);
    }
    if (isReady(inputEntry)) {
      write();
    }
    if (running && (exitDescriptor == Pipe.NONE || isReady(exitEntry))) {
      status = readStatus();
    }
    return ready != 0 || running != status.isEmpty();
  }

  private long pollEntry(int descriptor, short events) {
    long entry = memory.reserve(POLLFD_BYTES);
    memory.putInt(entry, descriptor);
    memory.putShort(entry + POLLFD_EVENTS, events);
    memory.putShort(entry + POLLFD_REVENTS, (short) 0);
    return entry;
  }

  private boolean isReady(long entry) {
    return memory.getShort(entry + POLLFD_REVENTS) != 0;
  }

  private void read(Pipe pipe, long data, Sink sink) {
    int length = Libc.READ.call(pipe.readEnd(), data, chunk.length);
    if (length > 0) {
      memory.get(data, chunk, 0, length);
      sink.write(chunk, 0, length);
    } else {
      pipe.closeReadEnd();
    }
  }

  private void write() {
    byte[] piece = Arrays.copyOf(unsent, Math.min(unsent.length, PIPE_BUF));
    int length = Libc.WRITE.call(input.writeEnd(), memory.copyOf(piece), piece.length);
    if (length < 0) {
      closeInput();
    } else {
      unsent = Arrays.copyOfRange(unsent, length, unsent.length);
    }
  }

  /** Leaves the process to be reaped by its {@link Launcher}. */
  private OptionalInt readStatus() {
    long info = memory.copyOf(new byte[SIGINFO_BYTES]);
    long used = memory.reserve(RUSAGE_BYTES);
    // Only the system call itself tells the usage of a process that it leaves unreaped.
    if (Libc.SYSCALL.call(SYS_WAITID, P_PID, pid, info, WEXITED | Libc.WNOHANG | WNOWAIT, used)
        != 0) {
      // Other code in this JVM has reaped the process, so it cannot be known to have succeeded.
      return OptionalInt.of(255);
    }
    if (memory.getInt(info + SI_PID) == 0 || memory.getInt(info + SI_CODE) == CLD_TRAPPED) {
      return OptionalInt.empty();
    }
    int value = memory.getInt(info + SI_STATUS);
    int exit = memory.getInt(info + SI_CODE) == CLD_EXITED ? value : 128 + value;
    usage()
        .exited(
            terminated ? 0 : exit,
            micros(used) + micros(used + RU_STIME),
            1024 * memory.getLong(used + RU_MAXRSS),
            memory.getLong(used + RU_MINFLT));
    return OptionalInt.of(exit);
  }

  private long micros(long timeval) {
    return memory.getLong(timeval) * 1_000_000 + memory.getLong(timeval + Long.BYTES);
  }

  private UsageMeter.Command usage() {
    return requireNonNull(usage);
  }

  private void closeDescriptors() {
    input.close();
    output.close();
    errors.close();
    exitDescriptor = Pipe.close(exitDescriptor);
  }
}
