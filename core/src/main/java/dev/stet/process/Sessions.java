package dev.stet.process;

import static java.util.Objects.requireNonNullElse;

import dev.stet.system.Libc;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The sessions of commands that have ended, in which other processes may still run.
 *
 * <p>Linux cannot signal a session, so its members are found by a look at every process. That is
 * done for several sessions at once. Until then their leaders are not reaped, so that no other
 * process can get the id of one.
 */
final class Sessions {
  private static final int MOST_WAITING = 32;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  /** The watchdog's line for each session. */
  private final Map<Integer, Integer> lines = new HashMap<>();

  private final Watchdog watchdog;
  private Deadline due = Deadline.after(LONGEST_WAIT);

  Sessions(Watchdog watchdog) {
    this.watchdog = watchdog;
  }

  /** Asks the leader's group to end. What stays is killed a few commands later. */
  void add(int session, int line) {
    Libc.KILL.call(-session, Libc.SIGTERM);
    if (lines.size() >= MOST_WAITING || due.isOver()) {
      killAll();
    }
    lines.put(session, line);
  }

  void killAll() {
    due = Deadline.after(LONGEST_WAIT);
    if (lines.isEmpty()) {
      return;
    }
    lines.keySet().forEach(session -> Libc.KILL.call(-session, Libc.SIGKILL));
    allProcesses().forEach(this::killGroupIfMember);
    lines.forEach(
        (session, line) -> {
          watchdog.forget(line);
          Libc.WAITPID.call(session, 0, Libc.WNOHANG);
        });
    lines.clear();
  }

  static List<Integer> allProcesses() {
    List<Integer> pids = new ArrayList<>();
    for (String name : requireNonNullElse(new File("/proc").list(), new String[0])) {
      if (Character.isDigit(name.charAt(0))) {
        pids.add(Integer.parseInt(name));
      }
    }
    return pids;
  }

  /** Programs such as {@code timeout} make a group of their own within the session. */
  private void killGroupIfMember(int pid) {
    if (lines.containsKey(Libc.GETSID.call(pid))) {
      int group = Libc.GETPGID.call(pid);
      if (group > 1) {
        Libc.KILL.call(-group, Libc.SIGKILL);
      }
    }
  }
}
