package dev.stet.process;

import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reads what {@code /proc} tells of a process. Each text is empty once the process has ended. */
final class ProcessFiles {
  static final long SELF = ProcessHandle.current().pid();

  /** It stays open, since each command asks for it twice. It is null if Linux has no such file. */
  private static final @Nullable RandomAccessFile NEWEST_ID = openNewestId();

  private static final Duration TO_LOAD = Duration.ofSeconds(5);
  private static final long PAUSE_NANOS = 100_000;

  /** Asking for more ids than this, one by one, costs more than listing all processes. */
  private static final int FEW_IDS = 256;

  /** Places among the fields of {@link #stat}. */
  private static final int MEMORY_SIZE = 20;

  private static final int CODE_START = 23;
  private static final int STACK_START = 25;

  /** Most of stet's children, for which no file need be read. */
  private static final Set<Integer> CHILDREN = ConcurrentHashMap.newKeySet();

  private ProcessFiles() {}

  /** The id of the process that was started last, or 0 if Linux does not tell. */
  static synchronized int newestId() {
    if (NEWEST_ID == null) {
      return 0;
    }
    byte[] line = new byte[16];
    try {
      NEWEST_ID.seek(0);
      int length = NEWEST_ID.read(line);
      return length < 2 ? 0 : Integer.parseInt(Names.decode(line, 0, length - 1));
    } catch (IOException _) {
      return 0;
    }
  }

  private static @Nullable RandomAccessFile openNewestId() {
    try {
      return new RandomAccessFile("/proc/sys/kernel/ns_last_pid", "r");
    } catch (IOException _) {
      return null;
    }
  }

  /** Whether the ids that follow one, up to the newest, are so few that each can be asked for. */
  static boolean areFew(int since, int newest) {
    return newest > 0 && newest >= since && newest - since <= FEW_IDS;
  }

  static List<Integer> idsAfter(int first, int last) {
    List<Integer> ids = new ArrayList<>();
    for (int id = first + 1; id <= last; id++) {
      ids.add(id);
    }
    return ids;
  }

  /** Has the kernel kill this process and its later children, not stet, if memory runs out. */
  static void offerToOomKiller(int pid) {
    try (OutputStream score = new FileOutputStream(entry(pid, "oom_score_adj").toString())) {
      score.write(Names.bytes("1000"));
    } catch (IOException _) {
      // The process has ended, or is another user's.
    }
  }

  static List<Integer> allIds() {
    List<Integer> pids = new ArrayList<>();
    for (String name : requireNonNullElse(new File("/proc").list(), new String[0])) {
      if (Character.isDigit(name.charAt(0))) {
        pids.add(Integer.parseInt(name));
      }
    }
    return pids;
  }

  static Path entry(int pid, String name) {
    return Path.of("/proc/" + pid + "/" + name);
  }

  static String name(int pid) {
    return read(entry(pid, "comm")).strip();
  }

  /** One letter, such as S for a process that sleeps. */
  static String state(int pid) {
    return stat(pid).getFirst();
  }

  /**
   * Whether it runs, or waits in a call that a trace watches. Such a wait shows as sleep, though
   * the process is at work.
   */
  static boolean isInTracedCall(int pid) {
    String call = read(entry(pid, "syscall")).strip().split(" ", 2)[0];
    return call.equals("running")
        || (call.matches("[0-9]{1,4}") && SeccompFilter.callOf(Integer.parseInt(call)) != null);
  }

  /** Notes a process that stet has started. It keeps its id until {@link #forgetChild}. */
  static void noteChild(int pid) {
    CHILDREN.add(pid);
  }

  /** Call it before the process is reaped. */
  static void forgetChild(int pid) {
    CHILDREN.remove(pid);
  }

  static boolean isChildOfStet(int pid) {
    if (CHILDREN.contains(pid)) {
      return true;
    }
    List<String> stat = stat(pid);
    return stat.size() > 1 && Long.parseLong(stat.get(1)) == SELF;
  }

  static String status(int pid) {
    return read(entry(pid, "status"));
  }

  /** Its command line, with a NUL after each word. */
  static String words(int pid) {
    return ofProgram(pid, "cmdline");
  }

  static String variables(int pid) {
    return ofProgram(pid, "environ");
  }

  /**
   * Linux shows no words or variables while a process loads another program, so a reading counts
   * only if the same program was in place before and after it.
   */
  private static String ofProgram(int pid, String name) {
    Deadline patience = Deadline.after(TO_LOAD);
    while (true) {
      List<String> before = addresses(pid);
      String text = read(entry(pid, name));
      boolean loading = !before.isEmpty() && before.getFirst().equals("0");
      if ((!loading && before.equals(addresses(pid))) || patience.isOver()) {
        return text;
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  /** Where its code starts and ends, and its stack starts. A process that has ended has none. */
  private static List<String> addresses(int pid) {
    List<String> stat = stat(pid);
    return stat.size() <= STACK_START || stat.get(MEMORY_SIZE).equals("0")
        ? List.of()
        : stat.subList(CODE_START, STACK_START + 1);
  }

  /** The fields that follow the name, which may itself hold spaces. */
  static List<String> stat(int pid) {
    String stat = read(entry(pid, "stat"));
    return List.of(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" "));
  }

  /** The number on the line of a text that starts with this label, or -1 if there is none. */
  static long number(String text, String label) {
    int at = text.startsWith(label) ? 0 : text.indexOf("\n".concat(label)) + 1;
    if (!text.startsWith(label, at)) {
      return -1;
    }
    int end = text.indexOf('\n', at);
    String value = text.substring(at + label.length(), end < 0 ? text.length() : end).strip();
    try {
      return Long.parseLong(value.split(" ", 2)[0]);
    } catch (NumberFormatException _) {
      // A cgroup without a limit says "max".
      return -1;
    }
  }

  static String read(Path file) {
    try (InputStream in = new FileInputStream(file.toString())) {
      // The kernel gives a setting only to a first read that is long enough.
      byte[] text = in.readNBytes(Integer.MAX_VALUE);
      return Names.decode(text);
    } catch (IOException _) {
      return "";
    }
  }
}
