package dev.stet.process;

import dev.stet.system.Libc;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a signal from failing a call that waits for the trace's listener.
 *
 * <p>Linux ends that wait as it would a slow read, so the call fails with EINTR unless the signal's
 * handler asks for a restart. Python's and dash's handlers do not. A guard therefore follows one
 * command and its descendants with ptrace, which stops a process before each signal, and marks an
 * interrupted call to be made again. Calls themselves never stop here.
 *
 * <p>Linux takes ptrace's requests only from the thread that attached, so a guard has its own.
 */
final class SignalGuard {
  /** On Arm, Linux has decided on EINTR before the stop, so nothing can be done there. */
  static final boolean IS_POSSIBLE = System.getProperty("os.arch").equals("amd64");

  private static final int SYS_CLOSE = 3;
  private static final int SYS_PTRACE = 101;
  private static final int SYS_GETTID = 186;
  private static final int SYS_TGKILL = 234;

  // These are ptrace's requests and events.
  private static final int CONTINUE = 7;
  private static final int GET_REGISTERS = 12;
  private static final int SET_REGISTERS = 13;
  private static final int DETACH = 17;
  private static final int SEIZE = 0x4206;
  private static final int LISTEN = 0x4208;
  private static final int EXITING = 6;
  private static final int STOPPED = 128;
  private static final int SIGTRAP = 5;

  /** PTRACE_O_TRACEFORK, TRACEVFORK, TRACECLONE and TRACEEXIT. */
  private static final int OPTIONS = 0x2 | 0x4 | 0x8 | 0x40;

  /** WEXITED, __WALL and __WNOTHREAD: any event of the processes that this thread follows. */
  private static final int ANY_EVENT = ChildProcess.WEXITED | 0x40000000 | 0x20000000;

  // The layout of struct user_regs_struct.
  private static final int REGISTERS_BYTES = 216;
  private static final int RESULT_AT = 80;
  private static final int NUMBER_AT = 120;
  private static final int[] ARGUMENTS_AT = {112, 104, 96};

  // A call's result at the stop says what Linux does with it next.
  private static final long FAILS = -4;
  private static final long RESTARTS_IF_ASKED = -512;
  private static final long RESTARTS = -513;
  private static final long RESTARTS_UNLESS_HANDLED = -514;

  /** SIGRTMAX-3, which the JDK does not use. */
  private static final int WAKE_UP = 61;

  private static final int SIGACTION_BYTES = 152;

  /** Tells whether a call was interrupted while it waited for the listener, and not in its work. */
  @FunctionalInterface
  interface WaitTest {
    boolean wasWaiting(int thread, int number, long[] arguments);
  }

  private record AttachRequest(int command, CompletableFuture<Boolean> attached) {}

  private final BlockingQueue<AttachRequest> requests = new LinkedBlockingQueue<>();
  private final NativeMemory memory = new NativeMemory(1024);
  private final long event = memory.reserve(ChildProcess.SIGINFO_BYTES);
  private final long registers = memory.reserve(REGISTERS_BYTES);
  private final WaitTest test;

  private volatile int thread;
  private volatile int command;
  private volatile boolean ending;

  SignalGuard(WaitTest test) {
    this.test = test;
    Thread.ofPlatform().daemon().name("stet-signals").start(this::serve);
  }

  /** The command that it follows, or 0 once that and all its descendants have ended. */
  int command() {
    return command;
  }

  /** Follows a process that has yet to run its program. Returns false if that is not allowed. */
  boolean attach(int pid) {
    AttachRequest request = new AttachRequest(pid, new CompletableFuture<>());
    command = pid;
    requests.add(request);
    return request.attached.join();
  }

  /** Lets go of all processes, which Linux does when the thread ends. */
  void end() {
    ending = true;
    requests.add(new AttachRequest(0, new CompletableFuture<>()));
    if (command == 0) {
      return;
    }
    // Only a signal ends the thread's wait. Any function without an effect serves as its handler.
    long action = memory.copyOf(new byte[SIGACTION_BYTES]);
    memory.putLong(action, Libc.GETPID.location());
    Libc.SIGACTION.call(WAKE_UP, action, 0);
    while (Libc.SYSCALL.call(SYS_TGKILL, ProcessFiles.SELF, thread, WAKE_UP) == 0) {
      LockSupport.parkNanos(100_000);
    }
  }

  boolean hasEnded() {
    return ending;
  }

  private void serve() {
    thread = Libc.SYSCALL.call(SYS_GETTID);
    try {
      for (AttachRequest next = requests.take(); next.command != 0; next = requests.take()) {
        boolean attached = ptrace(SEIZE, next.command, OPTIONS) == 0;
        next.attached.complete(attached);
        if (attached && !follow()) {
          return;
        }
        command = 0;
      }
    } catch (InterruptedException _) {
      // Nothing of stet's interrupts this thread.
    } finally {
      ending = true;
    }
  }

  /** Returns true once no process is left to follow, or false if the thread must end first. */
  private boolean follow() {
    while (!ending) {
      if (Libc.WAITID.call(0, 0, event, ANY_EVENT | ChildProcess.WNOWAIT) != 0) {
        if (Libc.WAITID.call(0, 0, event, ANY_EVENT | ChildProcess.WNOWAIT | Libc.WNOHANG) != 0) {
          return true;
        }
        continue;
      }
      int pid = memory.getInt(event + ChildProcess.SI_PID);
      if (memory.getInt(event + ChildProcess.SI_CODE) == ChildProcess.CLD_TRAPPED) {
        resume(pid, memory.getInt(event + ChildProcess.SI_STATUS));
      } else if (pid == command) {
        // It was killed before it could be let go. A wait here would take its status from its lane.
        return false;
      } else {
        Libc.WAITID.call(ChildProcess.P_PID, pid, event, ANY_EVENT | Libc.WNOHANG);
      }
    }
    return false;
  }

  private void resume(int pid, int status) {
    int signal = status & 0xFF;
    switch (status >> 8) {
      case 0 -> {
        mendCall(pid);
        ptrace(CONTINUE, pid, signal);
      }
      case EXITING -> ptrace(DETACH, pid, 0);
      case STOPPED -> ptrace(signal == SIGTRAP ? CONTINUE : LISTEN, pid, 0);
      default -> ptrace(CONTINUE, pid, 0);
    }
  }

  /** Gives the call that a signal has interrupted the fate that it would have had untraced. */
  private void mendCall(int pid) {
    if (ptrace(GET_REGISTERS, pid, registers) != 0) {
      return;
    }
    int number = (int) memory.getLong(registers + NUMBER_AT);
    long result = memory.getLong(registers + RESULT_AT);
    long[] arguments =
        Arrays.stream(ARGUMENTS_AT).mapToLong(at -> memory.getLong(registers + at)).toArray();
    if (number >= 0 && result == RESTARTS_IF_ASKED && test.wasWaiting(pid, number, arguments)) {
      setResult(pid, RESTARTS);
    } else if (number >= 0 && result == FAILS && number != SYS_CLOSE) {
      // Under ptrace even a signal that is ignored wakes a call such as epoll_wait.
      setResult(pid, RESTARTS_UNLESS_HANDLED);
    }
  }

  private void setResult(int pid, long result) {
    memory.putLong(registers + RESULT_AT, result);
    ptrace(SET_REGISTERS, pid, registers);
  }

  private static int ptrace(int request, int pid, long data) {
    return Libc.SYSCALL.call(SYS_PTRACE, request, pid, 0, data);
  }
}
