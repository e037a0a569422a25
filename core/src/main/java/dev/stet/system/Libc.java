package dev.stet.system;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The functions of Linux's C library that stet calls.
 *
 * <p>Linking costs milliseconds for each distinct signature, so all functions share one: six 64-bit
 * arguments and a 64-bit result. Every 64-bit Linux passes these in registers, where a function
 * ignores the arguments that it does not take.
 */
public enum Libc {
  ACCESS,
  CLOSE,
  FDATASYNC,
  GETDENTS64,
  GETPGID,
  GETPID,
  GETSID,
  IOCTL,
  KILL,
  MEMFD_CREATE,
  OPEN,
  OPENAT,
  PIPE2,
  POLL,
  POSIX_FADVISE,
  POSIX_SPAWN,
  POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP,
  POSIX_SPAWN_FILE_ACTIONS_ADDCLOSE,
  POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP,
  POSIX_SPAWN_FILE_ACTIONS_ADDDUP2,
  POSIX_SPAWN_FILE_ACTIONS_ADDOPEN,
  POSIX_SPAWN_FILE_ACTIONS_DESTROY,
  POSIX_SPAWN_FILE_ACTIONS_INIT,
  POSIX_SPAWNATTR_INIT,
  POSIX_SPAWNATTR_SETFLAGS,
  POSIX_SPAWNATTR_SETSIGDEFAULT,
  PRCTL,
  PROCESS_VM_READV,
  PWRITE,
  READ,
  READLINK,
  SIGACTION,
  SIGNAL,
  STATX,
  STRERROR,
  SYMLINK,
  SYSCALL,
  WAITID,
  WAITPID,
  WRITE;

  public static final int SIGKILL = 9;
  public static final int SIGTERM = 15;
  public static final int WNOHANG = 1;

  private static final int ARGUMENTS = 6;
  private static final @Nullable MethodHandle DOWNCALL = link();

  @SuppressWarnings("ImmutableEnumChecker") // It only ever gets one value.
  private volatile @Nullable MemorySegment found;

  /** False in a JVM that denies native access. */
  public static boolean isLinked() {
    return DOWNCALL != null;
  }

  /** The system's words for an error number, decoded as the JDK does for an exception. */
  @SuppressWarnings("restricted")
  public static String describe(int error) {
    MemorySegment text = MemorySegment.ofAddress(STRERROR.invoke(error)).reinterpret(1024);
    byte[] bytes = text.getString(0, ISO_8859_1).getBytes(ISO_8859_1);
    return new String(bytes, Charset.forName(System.getProperty("sun.jnu.encoding")));
  }

  public boolean exists() {
    return address() != null;
  }

  /** The function's address, for a call that takes a function. */
  public long location() {
    return requireNonNull(address()).address();
  }

  /** Calls a function whose result fits an int. A pointer is given as its address. */
  public int call(long... arguments) {
    return (int) invoke(arguments);
  }

  /** As {@link #call(long...)}, without an array, for the calls that each file needs. */
  public int call(long first, long second, long third, long fourth, long fifth) {
    return (int) invoke(first, second, third, fourth, fifth, 0);
  }

  /** Repeats a call that has just failed, and returns its error number. */
  public int errorOf(long... arguments) {
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
      long _ =
          (long)
              WithErrno.DOWNCALL.invokeExact(
                  address(), state, all[0], all[1], all[2], all[3], all[4], all[5]);
      return state.get(ValueLayout.JAVA_INT, 0);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** It is looked up at the first call, since an idle run needs few of these functions. */
  private @Nullable MemorySegment address() {
    if (found == null) {
      found =
          Linker.nativeLinker().defaultLookup().find(name().toLowerCase(Locale.ROOT)).orElse(null);
    }
    return found;
  }

  private long invoke(long... arguments) {
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    return invoke(all[0], all[1], all[2], all[3], all[4], all[5]);
  }

  private long invoke(long first, long second, long third, long fourth, long fifth, long sixth) {
    try {
      return (long)
          requireNonNull(DOWNCALL)
              .invokeExact(address(), first, second, third, fourth, fifth, sixth);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException exception
        ? exception
        : new IllegalStateException(thrown);
  }

  private static @Nullable MethodHandle link() {
    try {
      return downcall();
    } catch (IllegalCallerException _) {
      return null;
    }
  }

  @SuppressWarnings("restricted")
  private static MethodHandle downcall(Linker.Option... options) {
    return Linker.nativeLinker()
        .downcallHandle(
            FunctionDescriptor.of(
                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            options);
  }

  /** This is a second signature, so it is linked only when a call has failed. */
  private static final class WithErrno {
    static final MethodHandle DOWNCALL = downcall(Linker.Option.captureCallState("errno"));
  }
}
