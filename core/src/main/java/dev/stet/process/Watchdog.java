package dev.stet.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.stet.system.Libc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Kills the sessions of all commands if this JVM dies, even by {@code kill -9}.
 *
 * <p>One idle shell waits for the end of a pipe that only this JVM holds open. It then reads a
 * table from a file in memory, which has a line for each command, so a command costs it nothing.
 *
 * <p>A command's id is known only once it runs, and on a busy machine it may have started others by
 * then. Until then its line holds a mark: the name of the pipe that is its standard error. The
 * shell looks for processes that hold this pipe, or have its name in a variable. The new process
 * keeps a copy of the watchdog's pipe until it has its own streams, so the shell cannot look too
 * early.
 */
final class Watchdog {
  /** The table is the shell's descriptor 1. A process's name may hold brackets and line breaks. */
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM
      read -r _
      examine() {
        while read -r line; do fields=${line##*) }; done <"$1/stat" &&
          set -- $fields && group=$3 session=$4
      }
      sessions_marked() {
        { ls -lq /proc/[0-9]*/fd | grep -F -e /fd: "$@"; grep -lF "$@" /proc/[0-9]*/environ; } |
          while read -r entry; do
            case $entry in /proc/*) process=${entry%/*} ;; esac
            case $entry in */fd:*) ;; *) examine "$process" && printf ' %s' "$session" ;; esac
          done
      }
      sessions=
      while read -r kind id; do
        case $kind in
          session) sessions="$sessions $id"; kill -s KILL -- "-$id" ;;
          starting) set -- "$@" -e "$id" ;;
        esac
      done <&1
      [ -n "$sessions$*" ] || exit
      for _ in 1 2 3; do
        [ $# = 0 ] || sessions="$sessions$(sessions_marked "$@")"
        for process in /proc/[0-9]*; do
          examine "$process" && case "$sessions " in
            *" $session "*) kill -s KILL -- "-$group" ;;
          esac
        done
      done
      """;

  private static final int LINE_BYTES = 64;
  private static final int MFD_CLOEXEC = 1;
  private static final int SIGCHLD = 17;

  private static @Nullable Watchdog shared;

  private final NativeMemory memory = new NativeMemory(LINE_BYTES);
  private final Pipe alive = new Pipe();
  private final BitSet usedLines = new BitSet();
  private final int table;
  private int pid;

  private Watchdog() throws IOException {
    table = Libc.MEMFD_CREATE.call(memory.string("stet-sessions"), MFD_CLOEXEC);
    if (table < 0) {
      throw new IOException("no table of commands can be made, since too many files are open");
    }
    // Were SIGCHLD ignored by inheritance, exit statuses would be lost. The JDK does the same.
    Libc.SIGNAL.call(SIGCHLD, 0);
  }

  /** The watchdog of this JVM, which is running when this returns. */
  static synchronized Watchdog running() throws IOException {
    if (shared == null) {
      Launcher.requireLibc();
      shared = new Watchdog();
    }
    shared.startIfNeeded();
    return shared;
  }

  /** The watchdog that has given out a line. */
  static synchronized Watchdog existing() {
    return requireNonNull(shared);
  }

  /** The mark of a command that will have this pipe as its standard error. */
  static String markOf(Pipe errors) throws IOException {
    return Files.readSymbolicLink(Path.of("/proc/self/fd/" + errors.writeEnd())).toString();
  }

  /** Announces a command that is about to start, and returns its line. */
  synchronized int expect(String mark) throws IOException {
    return add("starting " + mark);
  }

  /** Adds a session that is running already, and returns its line. */
  synchronized int watch(int session) throws IOException {
    return add("session " + session);
  }

  private int add(String text) throws IOException {
    int line = usedLines.nextClearBit(0);
    if (!write(line, text)) {
      throw new IOException("the table of commands cannot grow. Check ulimit -f and the memory.");
    }
    usedLines.set(line);
    return line;
  }

  synchronized void watch(int line, int session) {
    write(line, "session " + session);
  }

  synchronized void forget(int line) {
    write(line, "");
    usedLines.clear(line);
  }

  private synchronized void startIfNeeded() throws IOException {
    if (pid != 0 && Libc.WAITPID.call(pid, 0, Libc.WNOHANG) == 0) {
      return;
    }
    pid = 0;
    alive.close();
    alive.open(memory);
    List<String> words = List.of("/bin/sh", "-c", SCRIPT, "stet-watchdog");
    Map<String, String> variables =
        Map.of("PATH", "/usr/bin:/bin:" + System.getenv().getOrDefault("PATH", ""));
    pid =
        new Spawner(null)
            .spawn(new Launch(words, variables, "/", null), alive.readEnd(), table, Pipe.NONE);
    alive.closeReadEnd();
  }

  /** Only the first write of a line can fail, since later ones need no new memory. */
  private boolean write(int line, String text) {
    byte[] bytes = Arrays.copyOf(text.getBytes(US_ASCII), LINE_BYTES);
    Arrays.fill(bytes, text.length(), LINE_BYTES, (byte) ' ');
    bytes[LINE_BYTES - 1] = '\n';
    memory.reset();
    long offset = (long) line * LINE_BYTES;
    return Libc.PWRITE.call(table, memory.copyOf(bytes), LINE_BYTES, offset) == LINE_BYTES;
  }
}
