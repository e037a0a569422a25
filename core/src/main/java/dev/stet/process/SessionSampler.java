package dev.stet.process;

import static dev.stet.process.ProcessFiles.number;

import dev.stet.system.Libc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Looks in {@code /proc} at the processes of one running command. Linux tells at an exit only how
 * large the largest single process was, which says too little of a pipeline or a pool.
 */
final class SessionSampler {
  /** Counting shared pages once costs a walk of the page tables, which only so much is worth. */
  private static final long MUCH_SHARED = 32 << 20;

  /** Places among the fields of {@link ProcessFiles#stat}. */
  private static final int FLAGS = 6;

  private static final int FIRST_TIME = 11;
  private static final int LAST_TIME = 14;

  /** Linux gives those times in hundredths of a second. */
  private static final long MICROS_A_TICK = 10_000;

  private static final int HAS_NOT_EXECUTED = 0x40;

  /**
   * What one look found.
   *
   * @param bytes the memory that all processes hold together now
   * @param spike the most that a single one has held since the last look, if that is known
   * @param cpuMicros their time so far, with that of the children that have ended
   * @param lostChild whether a child has ended since the last look
   */
  record Sample(long bytes, long spike, long cpuMicros, boolean lostChild) {}

  private record Member(long parent, long bytes, long peak, long cpuMicros) {}

  private final int session;
  private Map<Integer, Member> members = new HashMap<>();

  // An id is given out before its process shows, so each new id is asked for at two looks.
  private int newestAtLast;
  private int newestBefore;

  SessionSampler(int session) {
    this.session = session;
    newestAtLast = session;
    newestBefore = session;
  }

  Sample look() {
    int newest = ProcessFiles.newestId();
    Set<Integer> ids = new TreeSet<>(members.keySet());
    ids.add(session);
    ids.addAll(
        ProcessFiles.areFew(newestBefore, newest)
            ? ProcessFiles.idsAfter(newestBefore, newest)
            : ProcessFiles.allIds());
    newestBefore = newestAtLast;
    newestAtLast = newest;
    Map<Integer, Member> now = new HashMap<>();
    for (int id : ids) {
      if (Libc.GETSID.call(id) == session) {
        add(id, now);
      }
    }
    long spike = 0;
    long cpuMicros = 0;
    for (Map.Entry<Integer, Member> each : now.entrySet()) {
      Member was = members.get(each.getKey());
      if (was == null) {
        ProcessFiles.offerToOomKiller(each.getKey());
      }
      if (was == null || each.getValue().peak > was.peak) {
        spike = Math.max(spike, each.getValue().peak);
      }
      cpuMicros += each.getValue().cpuMicros;
    }
    boolean lostChild = false;
    for (Map.Entry<Integer, Member> each : members.entrySet()) {
      Member is = now.get(each.getKey());
      lostChild |=
          each.getKey() != session && each.getValue().bytes > 0 && (is == null || is.bytes == 0);
    }
    members = now;
    return new Sample(bytesTogether(), spike, cpuMicros, lostChild);
  }

  /** Whether the command had a child at the last look. */
  boolean sawChild() {
    return members.size() > 1;
  }

  private void add(int id, Map<Integer, Member> to) {
    String status = ProcessFiles.status(id);
    // A thread has an id too, but no memory of its own.
    List<String> stat = number(status, "Tgid:") == id ? ProcessFiles.stat(id) : List.of();
    // Until the command has loaded its program, it shows stet's memory.
    if (stat.size() <= LAST_TIME
        || (id == session && (Long.parseLong(stat.get(FLAGS)) & HAS_NOT_EXECUTED) != 0)) {
      return;
    }
    long ticks = 0;
    for (String time : stat.subList(FIRST_TIME, LAST_TIME + 1)) {
      ticks += Long.parseLong(time);
    }
    to.put(
        id,
        new Member(
            number(status, "PPid:"),
            bytes(status, "VmRSS:"),
            bytes(status, "VmHWM:"),
            ticks * MICROS_A_TICK));
  }

  private long bytesTogether() {
    List<Integer> counted = new ArrayList<>();
    long sum = 0;
    long largest = 0;
    for (Map.Entry<Integer, Member> each : members.entrySet()) {
      Member member = each.getValue();
      Member parent = members.get((int) member.parent);
      // Between vfork and exec, a child shows the memory of its parent.
      if (parent == null || parent.bytes != member.bytes || parent.peak != member.peak) {
        counted.add(each.getKey());
        sum += member.bytes;
        largest = Math.max(largest, member.bytes);
      }
    }
    if (sum - largest < MUCH_SHARED) {
      return sum;
    }
    // The processes of a pool share most pages with the one that forked them.
    Map<Integer, Long> read = new HashMap<>();
    for (int id : counted) {
      read.put(id, bytes(ProcessFiles.read(ProcessFiles.entry(id, "smaps_rollup")), "Pss:"));
    }
    long shares = 0;
    for (Map.Entry<Integer, Long> share : read.entrySet()) {
      // A process that has ended meanwhile has left its share to those that were read after it.
      long held = bytes(ProcessFiles.status(share.getKey()), "VmRSS:");
      shares += share.getValue() > 0 ? Math.min(share.getValue(), held) : held;
    }
    return Math.max(largest, shares);
  }

  private static long bytes(String text, String label) {
    return 1024 * Math.max(0, number(text, label));
  }
}
