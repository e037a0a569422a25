package dev.stet.process;

import static dev.stet.process.ProcessFiles.number;
import static dev.stet.process.ProcessFiles.read;

import dev.stet.files.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The memory of this machine, and of the cgroup that stet runs in. */
public final class MachineMemory {
  /** stet may grow by about this much while commands run. */
  private static final long OWN_GROWTH = 48 << 20;

  /** Version 1 has the first of these files, and version 2 the others. */
  private static final List<String> LIMITS =
      List.of("memory.limit_in_bytes", "memory.max", "memory.high");

  private static final class Here {
    static final MachineMemory MEMORY = new MachineMemory(Path.of("/proc"));
  }

  private final Path proc;

  /** The folders of stet's cgroup and of those above it, from the inside out. */
  private final List<Path> cgroups = new ArrayList<>();

  private final Path killCount;

  MachineMemory(Path proc) {
    this.proc = proc;
    findCgroups();
    List<Path> counts = new ArrayList<>();
    for (Path cgroup : cgroups) {
      counts.add(cgroup.resolve("memory.oom_control"));
      counts.add(cgroup.resolve("memory.events"));
    }
    counts.removeIf(file -> number(read(file), "oom_kill ") < 0);
    killCount = counts.isEmpty() ? proc.resolve("vmstat") : counts.getFirst();
  }

  public static MachineMemory here() {
    return Here.MEMORY;
  }

  /** The default of {@code max-memory}: nine tenths, or less if stet itself needs more. */
  public long forCommands() {
    long limit = limit();
    long own = 1024 * number(read(proc.resolve("self/status")), "VmRSS:") + OWN_GROWTH;
    return Math.max(1, Math.min(limit / 10 * 9, limit - own));
  }

  /** The lowest of all limits, in bytes. */
  long limit() {
    List<Long> limits = new ArrayList<>();
    limits.add(1024 * number(read(proc.resolve("meminfo")), "MemTotal:"));
    for (Path cgroup : cgroups) {
      LIMITS.forEach(name -> limits.add(number(read(cgroup.resolve(name)), "")));
    }
    if (!cgroups.isEmpty()) {
      // Version 1 also tells of the cgroups that a container does not see.
      String statistics = read(cgroups.getFirst().resolve("memory.stat"));
      limits.add(number(statistics, "hierarchical_memory_limit "));
    }
    long lowest = Long.MAX_VALUE;
    for (long limit : limits) {
      lowest = limit > 0 ? Math.min(lowest, limit) : lowest;
    }
    return lowest;
  }

  /** How many processes the kernel has killed for memory, in the cgroup or else on the machine. */
  long kills() {
    return number(read(killCount), "oom_kill ");
  }

  private void findCgroups() {
    String own = "";
    boolean isVersion1 = false;
    for (String line : read(proc.resolve("self/cgroup")).split("\n", -1)) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3 && !isVersion1 && (fields[1].isEmpty() || namesMemory(fields[1]))) {
        isVersion1 = !fields[1].isEmpty();
        own = fields[2];
      }
    }
    for (String line : read(proc.resolve("self/mountinfo")).split("\n", -1)) {
      boolean isOfMemory =
          isVersion1
              ? line.contains(" - cgroup ")
                  && namesMemory(line.substring(line.lastIndexOf(' ') + 1))
              : line.contains(" - cgroup2 ");
      if (isOfMemory && cgroups.isEmpty()) {
        String[] fields = line.split(" ", -1);
        addCgroups(own, fields[3], fields[4]);
      }
    }
  }

  /** A container's mount shows only the cgroups from {@code root} down. */
  private void addCgroups(String own, String root, String mountPoint) {
    String top = root.equals("/") ? "" : root;
    if ((own + "/").startsWith(top + "/")) {
      Path mount = Names.path(mountPoint);
      for (Path cgroup = Names.path(mountPoint + own.substring(top.length())).normalize();
          cgroup != null && cgroup.startsWith(mount);
          cgroup = cgroup.getParent()) {
        cgroups.add(cgroup);
      }
    }
  }

  private static boolean namesMemory(String controllers) {
    return ("," + controllers + ",").contains(",memory,");
  }
}
