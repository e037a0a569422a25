package dev.stet.process;

import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The system call at which a traced process waits. One instance serves all calls of a listener. */
final class StoppedCall {
  private static final long RECEIVE = 0xC0502100L;
  private static final long SEND = 0xC0182101L;
  private static final long SET_FLAGS = 0x40082104L;
  private static final int SYNC_WAKE_UP = 1;
  private static final int CONTINUE = 1;
  private static final int ENOENT = 2;
  private static final int ESRCH = 3;
  private static final int EFAULT = 14;

  /** The layouts of {@code struct seccomp_notif} and {@code struct seccomp_notif_resp}. */
  private static final int CALL_BYTES = 80;

  private static final int THREAD_AT = 8;
  private static final int NUMBER_AT = 16;
  private static final int KIND_AT = 20;
  private static final int ARGUMENTS_AT = 32;
  private static final int ANSWER_BYTES = 24;
  private static final int ERROR_AT = 16;
  private static final int FLAGS_AT = 20;

  private static final byte[] NO_CALL = new byte[CALL_BYTES];
  private static final int LONGEST_PATH = 4096;

  /** A piece this long, at a multiple of its length, never crosses into a page that is unmapped. */
  private static final int PIECE = 512;

  private static final Pattern THROUGH_DESCRIPTOR =
      Pattern.compile(
          "(?s)/(?:proc/self|proc/thread-self|proc/(\\d+)|dev)/(cwd|root|fd/\\d+)/(.+)");

  private final NativeMemory memory = new NativeMemory(2 * PIECE);
  private final long call = memory.reserve(CALL_BYTES);
  private final long answer = memory.copyOf(new byte[ANSWER_BYTES]);
  private final long local = memory.reserve(2 * Long.BYTES);
  private final long remote = memory.reserve(2 * Long.BYTES);
  private final long piece = memory.reserve(PIECE);
  private final byte[] text = new byte[LONGEST_PATH + PIECE];

  private int listener;
  private int thread;
  private @Nullable PathCall kind;

  StoppedCall() {
    memory.putLong(local, piece);
    memory.putLong(local + Long.BYTES, PIECE);
  }

  void listenTo(int descriptor) {
    listener = descriptor;
    // From Linux 6.6 on, this runs the listener at once on the CPU of the process that waits.
    Libc.IOCTL.call(listener, SET_FLAGS, SYNC_WAKE_UP);
  }

  /** Waits for the next call. Returns false if its process died or got a signal meanwhile. */
  boolean receive() {
    memory.put(call, NO_CALL);
    boolean received = Libc.IOCTL.call(listener, RECEIVE, call, 0, 0) == 0;
    thread = memory.getInt(call + THREAD_AT);
    kind =
        memory.getInt(call + KIND_AT) == SeccompFilter.NATIVE
            ? SeccompFilter.callOf(memory.getInt(call + NUMBER_AT))
            : null;
    return received;
  }

  /** Stands for a call that is known from a thread's registers. It cannot be answered. */
  StoppedCall describe(int thread, int number, long[] arguments) {
    this.thread = thread;
    kind = SeccompFilter.callOf(number);
    for (int i = 0; i < arguments.length; i++) {
      memory.putLong(call + ARGUMENTS_AT + (long) i * Long.BYTES, arguments[i]);
    }
    return this;
  }

  /** Lets the call go on. Returns false if the process is gone, or Linux is older than 5.5. */
  boolean allow() {
    return send(0, CONTINUE);
  }

  /** Makes the call fail as if there were no such file. */
  void refuse() {
    send(-ENOENT, 0);
  }

  int thread() {
    return thread;
  }

  /** Returns null for a call of a 32-bit program. */
  @Nullable PathCall kind() {
    return kind;
  }

  /**
   * Whether the process is a command that has yet to run its program. Only such a one sees this
   * call's random id in stet's memory.
   */
  boolean sharesStetsMemory() {
    return tryCopy(call, Long.BYTES) && memory.getLong(piece) == memory.getLong(call);
  }

  long argument(int index) {
    return memory.getLong(call + ARGUMENTS_AT + (long) index * Long.BYTES);
  }

  /** The number that an argument points to, or 0 if it points nowhere. */
  long pointedTo(int index) throws IOException {
    return copy(argument(index), Long.BYTES) ? memory.getLong(piece) : 0;
  }

  /** The absolute path that the call names, or null if it names none and is bound to fail. */
  @Nullable String path(PathCall kind) throws IOException {
    String path = kind.pathArgument() == PathCall.NONE ? "" : string(argument(kind.pathArgument()));
    if (path == null || (path.isEmpty() && kind.folderArgument() == PathCall.NONE)) {
      return null;
    }
    if (path.startsWith("/")) {
      Matcher through =
          path.startsWith("/proc/") || path.startsWith("/dev/fd/")
              ? THROUGH_DESCRIPTOR.matcher(path)
              : null;
      return through != null && through.matches()
          ? from(
              requireNonNullElse(through.group(1), Integer.toString(thread())),
              through.group(2),
              through.group(3))
          : path;
    }
    int folder =
        kind.folderArgument() == PathCall.NONE
            ? SeccompFilter.AT_FDCWD
            : (int) argument(kind.folderArgument());
    return from(
        Integer.toString(thread()),
        folder == SeccompFilter.AT_FDCWD ? "cwd" : "fd/" + folder,
        path);
  }

  /** Starts a path at one of the links that /proc has for a process. */
  private @Nullable String from(String process, String link, String path) throws IOException {
    try {
      Path start = Files.readSymbolicLink(Path.of("/proc/" + process + "/" + link));
      if (!start.isAbsolute()) {
        return null;
      }
      return path.isEmpty() ? Names.whole(start) : Names.whole(start) + "/./" + path;
    } catch (AccessDeniedException e) {
      // The command may not follow another user's link either.
      if (process.equals(Integer.toString(thread()))) {
        throw e;
      }
      return null;
    } catch (NoSuchFileException _) {
      if (!Files.exists(Path.of("/proc/self/cwd"))) {
        throw new IOException("/proc is not mounted");
      }
      return null;
    }
  }

  /** The text at an address of the process, or null if there is none. */
  @Nullable String string(long address) throws IOException {
    for (int length = 0; length < LONGEST_PATH && address != 0; ) {
      int size = PIECE - (int) ((address + length) & (PIECE - 1));
      if (!copy(address + length, size)) {
        return null;
      }
      memory.get(piece, text, length, size);
      for (int end = length + size; length < end; length++) {
        if (text[length] == 0) {
          return Names.decode(text, 0, length);
        }
      }
    }
    return null;
  }

  private boolean tryCopy(long address, int size) {
    memory.putLong(remote, address);
    memory.putLong(remote + Long.BYTES, size);
    return Libc.PROCESS_VM_READV.call(thread, local, 1, remote, 1) == size;
  }

  private boolean copy(long address, int size) throws IOException {
    if (tryCopy(address, size)) {
      return true;
    }
    int error = Libc.PROCESS_VM_READV.errorOf(thread, local, 1, remote, 1);
    if (error != ESRCH && error != EFAULT) {
      throw new IOException(
          "its memory may not be read (" + Libc.describe(error) + "; see Yama's ptrace_scope)");
    }
    return false;
  }

  private boolean send(int error, int flags) {
    memory.putLong(answer, memory.getLong(call));
    memory.putInt(answer + ERROR_AT, error);
    memory.putInt(answer + FLAGS_AT, flags);
    return Libc.IOCTL.call(listener, SEND, answer, 0, 0) == 0;
  }
}
