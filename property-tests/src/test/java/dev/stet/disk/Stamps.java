package dev.stet.disk;

import java.time.Duration;

/**
 * How a {@link Disk} stamps its files.
 *
 * @param tick the resolution of its clock
 * @param skew how far that clock is ahead of the job's
 */
public record Stamps(Kind kind, Duration tick, Duration skew) {
  public static final Stamps EXACT = new Stamps(Kind.HONEST, Duration.ofNanos(1), Duration.ZERO);

  /** What becomes of inodes and ctimes. */
  public enum Kind {
    HONEST,
    /** The mtime is given as the ctime. */
    NO_CTIME,
    /** Each call gives another inode, and each run other ctimes. */
    INVENTED
  }

  long at(long nanos) {
    return Math.floorDiv(nanos + skew.toNanos(), tick.toNanos()) * tick.toNanos();
  }
}
