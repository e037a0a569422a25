package dev.stet.dependency;

import dev.stet.fingerprint.Stamp;

/**
 * A file system's clock moves in ticks, and a write within the tick of the last one leaves no
 * trace.
 */
final class FileClock {
  private static final long FINE_TICK_NANOS = 20_000_000;
  private static final long COARSE_TICK_NANOS = 2_100_000_000;

  private FileClock() {}

  /** Whether the tick of a stamp was over at this time of the same clock, in nanoseconds. */
  static boolean isOver(Stamp stamp, long time) {
    long written = Math.max(stamp.mtime(), stamp.ctime());
    return written < time - (written % 10_000_000 == 0 ? COARSE_TICK_NANOS : FINE_TICK_NANOS);
  }
}
