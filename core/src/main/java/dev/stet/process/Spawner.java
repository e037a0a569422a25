package dev.stet.process;

import static dev.stet.system.Libc.POSIX_SPAWNATTR_INIT;
import static dev.stet.system.Libc.POSIX_SPAWNATTR_SETFLAGS;
import static dev.stet.system.Libc.POSIX_SPAWNATTR_SETSIGDEFAULT;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_ADDCLOSE;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_ADDDUP2;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_ADDOPEN;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_DESTROY;
import static dev.stet.system.Libc.POSIX_SPAWN_FILE_ACTIONS_INIT;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Calls {@code posix_spawn}, on the calling thread. The new process leads a session of its own, has
 * no signal blocked or ignored, and has three descriptors.
 */
final class Spawner {
  private static final int E2BIG = 7;

  /** POSIX_SPAWN_SETSIGDEF, POSIX_SPAWN_SETSIGMASK and POSIX_SPAWN_SETSID. */
  private static final int FLAGS = 0x04 | 0x08 | 0x80;

  /** O_WRONLY, O_CREAT and O_TRUNC. */
  private static final int CREATE = 01 | 0100 | 01000;

  /** More than glibc or musl need for any of the structures used here. */
  private static final int STRUCTURE_BYTES = 512;

  private static final byte[] NULL_DEVICE = Names.bytes("/dev/null");
  private static final int FIRST_UNWANTED = 3;

  /** Other threads may open this many files between a listing of descriptors and the spawn. */
  private static final int OPENED_MEANWHILE = 64;

  private final @Nullable Tracer tracer;
  private final boolean changesFolder;
  private final boolean closesRange;
  private NativeMemory memory = new NativeMemory(1 << 14);

  /** With a tracer, every process runs under it. */
  Spawner(@Nullable Tracer tracer) {
    this(tracer, true);
  }

  /**
   * Takes whether to use the C library's actions to change folder and to close a range of
   * descriptors, if it has them. They came with glibc 2.29 and 2.34, and many clusters have an
   * older one.
   */
  Spawner(@Nullable Tracer tracer, boolean modernLibrary) {
    this.tracer = tracer;
    changesFolder = modernLibrary && POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP.exists();
    closesRange = modernLibrary && POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP.exists();
  }

  /** The arguments and variables together are more than the kernel takes. */
  static final class TooLongException extends IOException {
    private static final long serialVersionUID = 1;

    TooLongException(String program) {
      super(program + " cannot be started: its arguments are too long");
    }
  }

  /** Returns the process id. A stream that is {@link Pipe#NONE} becomes /dev/null. */
  int spawn(Launch launch, int input, int output, int errors) throws IOException {
    int[] streams = {input, output, errors};
    int result = -1;
    if (changesFolder && launch.words().getFirst().contains("/")) {
      result = attempt(launch.words(), launch, streams);
    }
    if (result < 0) {
      result = attempt(throughEnv(launch), launch, streams);
    }
    if (result == -E2BIG) {
      throw new TooLongException(launch.words().getFirst());
    }
    if (result < 0) {
      throw new IOException(
          launch.words().getFirst()
              + " cannot be started in "
              + launch.directory()
              + ": "
              + Libc.describe(-result));
    }
    return result;
  }

  /**
   * The program env searches PATH, and runs a script that lacks a #! line. Else it explains, and
   * exits with 126 or 127. A shell would do the same, but may drop variables such as my.prop.
   */
  private List<String> throughEnv(Launch launch) {
    List<String> words = new ArrayList<>(List.of("/usr/bin/env"));
    if (!changesFolder) {
      words.addAll(List.of("-C", launch.directory()));
    }
    words.add("--");
    if (launch.words().getFirst().contains("=")) {
      // The program nice only passes on a name that env would take for an assignment.
      words.addAll(List.of("/usr/bin/nice", "-n", "0", "--"));
    }
    words.addAll(launch.words());
    return words;
  }

  /** Returns the process id, or the error number with a minus sign. */
  private int attempt(List<String> words, Launch launch, int[] streams) throws IOException {
    List<byte[]> line = new ArrayList<>(words.size());
    words.forEach(word -> line.add(Names.bytes(word)));
    List<byte[]> variables = launch.variables().assignments();
    byte[] directory = Names.bytes(launch.directory());
    byte[] outputFile =
        launch.outputFile() == null ? NULL_DEVICE : Names.bytes(launch.outputFile());
    makeRoom(
        NativeMemory.roomFor(line)
            + NativeMemory.roomFor(variables)
            + NativeMemory.roomFor(List.of(line.getFirst(), directory, outputFile))
            + 4 * STRUCTURE_BYTES);
    long actions = memory.reserve(STRUCTURE_BYTES);
    POSIX_SPAWN_FILE_ACTIONS_INIT.call(actions);
    try {
      addActions(actions, streams, directory, outputFile);
      long pid = memory.reserve(Integer.BYTES);
      long[] arguments = {
        pid,
        memory.string(line.getFirst()),
        actions,
        attributes(),
        memory.strings(line),
        memory.strings(variables)
      };
      int error = tracer == null ? Libc.POSIX_SPAWN.call(arguments) : tracer.spawn(arguments);
      return error == 0 ? memory.getInt(pid) : -error;
    } finally {
      POSIX_SPAWN_FILE_ACTIONS_DESTROY.call(actions);
    }
  }

  /** Paths come last. They may block, and the {@link Watchdog} waits until its pipe is closed. */
  private void addActions(long actions, int[] streams, byte[] directory, byte[] outputFile)
      throws IOException {
    for (int stream = 0; stream < streams.length; stream++) {
      if (streams[stream] != Pipe.NONE) {
        check(POSIX_SPAWN_FILE_ACTIONS_ADDDUP2.call(actions, streams[stream], stream));
      }
    }
    if (closesRange) {
      check(POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP.call(actions, FIRST_UNWANTED));
    } else {
      addCloseOfEach(actions);
    }
    if (changesFolder) {
      check(POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP.call(actions, memory.string(directory)));
    }
    for (int stream = 0; stream < streams.length; stream++) {
      if (streams[stream] == Pipe.NONE) {
        long path = memory.string(stream == 1 ? outputFile : NULL_DEVICE);
        int mode = stream == 0 ? 0 : CREATE;
        check(POSIX_SPAWN_FILE_ACTIONS_ADDOPEN.call(actions, stream, path, mode, 0666));
      }
    }
  }

  /** The action passes over a descriptor that is not open, and refuses one above the limit. */
  private static void addCloseOfEach(long actions) throws IOException {
    int highest = 0;
    for (Path open : Trees.list(Path.of("/proc/self/fd"))) {
      highest = Math.max(highest, Integer.parseInt(Names.last(open)));
    }
    for (int each = FIRST_UNWANTED; each <= highest + OPENED_MEANWHILE; each++) {
      POSIX_SPAWN_FILE_ACTIONS_ADDCLOSE.call(actions, each);
    }
  }

  /** New attributes have an empty signal mask already. */
  private long attributes() {
    byte[] allSignals = new byte[128];
    Arrays.fill(allSignals, (byte) 0xFF);
    long attributes = memory.reserve(STRUCTURE_BYTES);
    POSIX_SPAWNATTR_INIT.call(attributes);
    POSIX_SPAWNATTR_SETSIGDEFAULT.call(attributes, memory.copyOf(allSignals));
    POSIX_SPAWNATTR_SETFLAGS.call(attributes, FLAGS);
    return attributes;
  }

  private void makeRoom(int bytes) {
    if (memory.size() < bytes) {
      memory = new NativeMemory(2 * bytes);
    }
    memory.reset();
  }

  private static void check(int error) throws IOException {
    if (error != 0) {
      throw new IOException("a process cannot be prepared: " + Libc.describe(error));
    }
  }
}
