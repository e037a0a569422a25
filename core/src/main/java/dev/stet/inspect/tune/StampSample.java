package dev.stet.inspect.tune;

import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.process.Deadline;
import dev.stet.report.Tuning.Stamps;
import dev.stet.report.Tuning.Trust;
import dev.stet.store.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Stamps from one volume, which show without a write how far its stamps can be trusted.
 *
 * @param local whether the type is one of this machine's own disks, which keep all of a stamp
 * @param rootInode the inode of the mount point
 * @param seen stamps of files and folders, all on the one device
 * @param renumbered whether an unchanged file had another inode at a second look
 */
record StampSample(
    String type, boolean local, long rootInode, List<Stamp> seen, boolean renumbered) {
  /** These file systems pass on the server's own ctimes and inodes. */
  private static final Set<String> POSIX_SHARES =
      Set.of("nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "fuse.ceph-fuse", "fuse.glusterfs");

  private static final Set<String> FAT = Set.of("vfat", "msdos", "exfat");
  private static final long SECOND = 1_000_000_000;
  private static final List<Long> TICKS = List.of(SECOND, 10_000_000L, 1_000_000L, 1_000L, 100L);

  /** Fewer times than this may all be even seconds by chance. */
  private static final int LEAST_EVEN_TIMES = 10;

  private static final int MOST_INPUTS = 200;

  /** Stamps some inputs a second time, and their folders. */
  static StampSample take(MeasuredFolder measured, List<Input> sample, Deadline enough)
      throws IOException {
    Stat top = Stat.of(measured.root);
    Map<String, Stamp> seen = new HashMap<>(Map.of("", top.stamp()));
    boolean renumbered = false;
    for (Input input : sample.subList(0, Math.min(sample.size(), MOST_INPUTS))) {
      if (enough.isOver()) {
        break;
      }
      for (String path : List.of(input.path(), Names.folder(input.path()))) {
        Stat now = seen.containsKey(path) ? null : Stat.orNull(Names.resolve(measured.root, path));
        if (now != null && now.device() == top.device()) {
          seen.put(path, now.stamp());
          renumbered |= path.equals(input.path()) && isRenumbered(input.stamp(), now.stamp());
        }
      }
    }
    return new StampSample(
        typeOf(measured.root),
        measured.volume == Volume.LOCAL,
        mountPoint(measured.root.toRealPath(), top).stamp().inode(),
        new ArrayList<>(seen.values()),
        renumbered);
  }

  Stamps assess() {
    return new Stamps(type, Duration.ofNanos(tick()), ctimes(), inodes());
  }

  /** Ctimes count too: an archive or a copy may have rounded every mtime on a fine volume. */
  private long tick() {
    long[] times =
        seen.stream()
            .flatMapToLong(stamp -> LongStream.of(stamp.mtime(), stamp.ctime()))
            .distinct()
            .toArray();
    if (divides(2 * SECOND, times) && (times.length >= LEAST_EVEN_TIMES || FAT.contains(type))) {
      return 2 * SECOND;
    }
    return TICKS.stream().filter(tick -> divides(tick, times)).findFirst().orElse(1L);
  }

  private Trust ctimes() {
    if (local || POSIX_SHARES.contains(type)) {
      return Trust.REAL;
    }
    long later = seen.stream().filter(stamp -> stamp.ctime() > stamp.mtime()).count();
    long earlier = seen.stream().filter(stamp -> stamp.ctime() < stamp.mtime()).count();
    // A real ctime is before the mtime only if the mtime was set into the future. Some shares give
    // the creation time as the ctime, and that usually is before it.
    if (FAT.contains(type) || earlier * 10 > later) {
      return Trust.INVENTED;
    }
    if (later > 0) {
      boolean allAlike = seen.stream().mapToLong(Stamp::ctime).distinct().count() == 1;
      return allAlike ? Trust.UNKNOWN : Trust.REAL;
    }
    // Equal times prove nothing, because a write sets both. But a protocol that lacks fractions of
    // a second also lacks a ctime.
    return tick() >= SECOND ? Trust.INVENTED : Trust.UNKNOWN;
  }

  private Trust inodes() {
    if (local) {
      return Trust.REAL;
    }
    if (renumbered || FAT.contains(type) || sharesNumbers()) {
      return Trust.INVENTED;
    }
    if (POSIX_SHARES.contains(type)) {
      return Trust.REAL;
    }
    // By default, the FUSE library numbers inodes from 1 in the order that files are asked for.
    return type.startsWith("fuse") && rootInode == 1 ? Trust.INVENTED : Trust.UNKNOWN;
  }

  /**
   * Whether different files have one inode. Hard links do too, but their whole stamps are equal.
   */
  private boolean sharesNumbers() {
    Map<Long, Stamp> byInode = new HashMap<>();
    return seen.stream()
        .anyMatch(stamp -> !stamp.equals(byInode.computeIfAbsent(stamp.inode(), _ -> stamp)));
  }

  private static boolean divides(long tick, long[] times) {
    return LongStream.of(times).allMatch(time -> time % tick == 0);
  }

  private static boolean isRenumbered(Stamp before, Stamp now) {
    return before.sameMtime(now) && before.ctime() == now.ctime() && before.inode() != now.inode();
  }

  private static Stat mountPoint(Path folder, Stat stat) throws IOException {
    Path parent = folder.getParent();
    if (parent == null) {
      return stat;
    }
    Stat above = Stat.of(parent);
    return above.device() == stat.device() ? mountPoint(parent, above) : stat;
  }

  private static String typeOf(Path folder) {
    try {
      return Files.getFileStore(folder).type();
    } catch (IOException _) {
      return "unknown";
    }
  }
}
