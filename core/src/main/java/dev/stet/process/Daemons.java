package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.system.Libc;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/**
 * The processes that a traced command started in sessions of their own. They keep the filter, and
 * could open no file once stet has stopped listening, so they must not outlive it.
 */
final class Daemons {
  private static final int MOST_UNCHECKED = 64;

  /** A helper of the command may need a moment to notice that the command has ended. */
  private static final Duration TO_END_ALONE = Duration.ofMillis(300);

  private static final Duration AFTER_TERM = Duration.ofSeconds(2);
  private static final long PAUSE_NANOS = 10_000_000;

  /** The watchdog's line for each session. */
  private final Map<Integer, Integer> lines = new HashMap<>();

  private final Set<Integer> ofCommands = new HashSet<>();
  private int lastSession;
  private int checkAt = MOST_UNCHECKED;

  /**
   * Notes the session of a thread that made a call, unless it is that of a command itself.
   *
   * @return the id of that command if the call may be its first, and else 0
   */
  synchronized int see(StoppedCall call) throws IOException {
    // The leader of a session cannot leave it.
    int thread = call.thread();
    int session = thread == lastSession ? thread : Libc.GETSID.call(thread, 0, 0, 0, 0);
    if (session <= 0 || session == lastSession) {
      return 0;
    }
    lastSession = session;
    if (lines.containsKey(session) || ofCommands.contains(session)) {
      return 0;
    }
    if (call.sharesStetsMemory() || ProcessFiles.isChildOfStet(session)) {
      ofCommands.add(session);
      return session;
    }
    if (lines.size() >= checkAt) {
      forgetEnded();
    }
    lines.put(session, Watchdog.existing().watch(session));
    return 0;
  }

  /** The id of a session that has ended may be given to a stranger, so it is not kept for long. */
  synchronized void forgetEnded() {
    ofCommands.clear();
    lastSession = 0;
    if (lines.isEmpty()) {
      return;
    }
    Set<Integer> alive = new HashSet<>();
    members().forEach(pid -> alive.add(Libc.GETSID.call(pid)));
    for (int session : List.copyOf(lines.keySet())) {
      if (!alive.contains(session)) {
        Watchdog.existing().forget(requireNonNull(lines.remove(session)));
      }
    }
    checkAt = lines.size() + MOST_UNCHECKED;
  }

  synchronized boolean areRunning() {
    forgetEnded();
    return !lines.isEmpty();
  }

  /** Ends them, and returns the names of those that did not end alone. */
  Set<String> end() {
    await(TO_END_ALONE);
    Set<String> names = new TreeSet<>();
    for (int pid : members()) {
      names.add(ProcessFiles.name(pid));
      Libc.KILL.call(pid, Libc.SIGTERM);
    }
    await(AFTER_TERM);
    members().forEach(pid -> Libc.KILL.call(pid, Libc.SIGKILL));
    await(AFTER_TERM);
    return names;
  }

  private void await(Duration longest) {
    for (Deadline deadline = Deadline.after(longest); areRunning() && !deadline.isOver(); ) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private synchronized List<Integer> members() {
    List<Integer> members = new ArrayList<>();
    for (int pid : lines.isEmpty() ? List.<Integer>of() : ProcessFiles.allIds()) {
      if (lines.containsKey(Libc.GETSID.call(pid))) {
        String status = ProcessFiles.status(pid);
        if (status.contains("\nSeccomp:\t2") && !status.contains("\nState:\tZ")) {
          members.add(pid);
        }
      }
    }
    return members;
  }
}
