package dev.stet.process;

import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The seccomp filter that stops a process at each {@link PathCall} until a listener answers. */
final class SeccompFilter {
  private static final String ARCHITECTURE = System.getProperty("os.arch");
  private static final boolean ARM = ARCHITECTURE.equals("aarch64");

  private static final Map<Integer, PathCall> CALLS = PathCall.table(ARCHITECTURE);

  /** How the kernel marks a call of this machine's own 64-bit kind. */
  static final int NATIVE = ARM ? 0xC00000B7 : 0xC000003E;

  static final int AT_FDCWD = -100;

  private static final int SYS_SECCOMP = ARM ? 277 : 317;
  private static final int SYS_IO_URING_SETUP = 425;
  private static final int SET_MODE_FILTER = 1;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int EBUSY = 16;

  /** NEW_LISTENER, and SPEC_ALLOW, without which older kernels slow the process down. */
  private static final int FLAGS = 8 | 4;

  /**
   * From Linux 5.19 on, this keeps signals from interrupting a call that the listener has taken.
   */
  private static final int WAIT_KILLABLE_RECV = 32;

  // These are BPF's operations, its verdicts, and the layout of struct seccomp_data.
  private static final int LOAD = 0x20;
  private static final int IF_EQUAL = 0x15;
  private static final int IF_AT_LEAST = 0x35;
  private static final int IF_ANY_BIT = 0x45;
  private static final int RETURN = 0x06;
  private static final int ALLOW = 0x7FFF0000;
  private static final int NOTIFY = 0x7FC00000;
  private static final int NOT_IMPLEMENTED = 0x00050000 | 38;
  private static final int NUMBER_AT = 0;
  private static final int KIND_AT = 4;
  private static final int ARGUMENTS_AT = 16;
  private static final int FIRST_X32_CALL = 0x40000000;

  private final ByteBuffer code = ByteBuffer.allocate(4096).order(ByteOrder.nativeOrder());

  private SeccompFilter() {}

  /** The watched call with this number, or null. */
  static @Nullable PathCall callOf(int number) {
    return CALLS.get(number);
  }

  /**
   * Filters the calling thread, and all that it starts, for good.
   *
   * @param descriptor gets the listener's descriptor, before this thread does anything else
   * @return whether set-uid programs run without their rights under the filter
   * @throws IOException with the cause, if this machine does not allow that
   */
  static boolean install(CompletableFuture<Integer> descriptor) throws IOException {
    if (CALLS.isEmpty()) {
      throw new IOException("stet does not know the system calls of " + ARCHITECTURE);
    }
    NativeMemory memory = new NativeMemory(8192);
    byte[] code = new SeccompFilter().compile();
    long program = memory.reserve(2 * Long.BYTES);
    memory.putShort(program, (short) (code.length / Long.BYTES));
    memory.putLong(program + Long.BYTES, memory.copyOf(code));
    // Root needs no promise to gain no rights, so its set-uid programs work as ever.
    for (boolean dropsRights : List.of(false, true)) {
      if (dropsRights) {
        Libc.PRCTL.call(PR_SET_NO_NEW_PRIVS, 1);
      }
      for (int flags : List.of(FLAGS | WAIT_KILLABLE_RECV, FLAGS)) {
        int listener = Libc.SYSCALL.call(SYS_SECCOMP, SET_MODE_FILTER, flags, program);
        if (listener >= 0) {
          descriptor.complete(listener);
          return dropsRights;
        }
      }
    }
    int error = Libc.SYSCALL.errorOf(SYS_SECCOMP, SET_MODE_FILTER, FLAGS, program);
    throw new IOException(
        error == EBUSY
            ? "another program already traces this process, such as another stet or WSL"
            : "this machine refuses a seccomp filter (" + Libc.describe(error) + ")");
  }

  private byte[] compile() {
    // The listener hears every call of a 32-bit program, and so learns that it cannot follow them.
    add(LOAD, 0, 0, KIND_AT);
    add(IF_EQUAL, 1, 0, NATIVE);
    add(RETURN, 0, 0, NOTIFY);
    add(LOAD, 0, 0, NUMBER_AT);
    add(IF_AT_LEAST, 0, 1, FIRST_X32_CALL);
    add(RETURN, 0, 0, NOTIFY);
    // io_uring opens files unseen. Programs do without it, as they must in most containers.
    add(IF_EQUAL, 0, 1, SYS_IO_URING_SETUP);
    add(RETURN, 0, 0, NOT_IMPLEMENTED);
    CALLS.forEach(this::watch);
    add(RETURN, 0, 0, ALLOW);
    return Arrays.copyOf(code.array(), code.position());
  }

  private void watch(int number, PathCall call) {
    if (call.effect() != PathCall.Effect.STAT_AT && call.effect() != PathCall.Effect.STATX) {
      add(IF_EQUAL, 0, 1, number);
      add(RETURN, 0, 0, NOTIFY);
      return;
    }
    // The C library makes fstat from these calls. That is a third of all, and names no path.
    add(IF_EQUAL, 0, 6, number);
    add(LOAD, 0, 0, ARGUMENTS_AT);
    add(IF_EQUAL, 3, 0, AT_FDCWD);
    add(LOAD, 0, 0, ARGUMENTS_AT + Long.BYTES * (call.effect() == PathCall.Effect.STATX ? 2 : 3));
    add(IF_ANY_BIT, 0, 1, AT_EMPTY_PATH);
    add(RETURN, 0, 0, ALLOW);
    add(RETURN, 0, 0, NOTIFY);
  }

  private void add(int operation, int skipIfTrue, int skipIfFalse, int value) {
    code.putShort((short) operation).put((byte) skipIfTrue).put((byte) skipIfFalse).putInt(value);
  }
}
