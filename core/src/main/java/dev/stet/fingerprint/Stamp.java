package dev.stet.fingerprint;

/**
 * The facts about an input that need no read. Times are nanoseconds since 1970.
 *
 * @param members for an input of several files, a mix of each one's name, kind, size and mtime. For
 *     one file it holds only the run bit.
 */
public record Stamp(long size, long mtime, long ctime, long inode, long members) {
  public static final Stamp NONE = new Stamp(0, 0, 0, 0, 0);

  private static final long RUN_BIT = 2;
  private static final long FINE_TICK_NANOS = 20_000_000;
  private static final long COARSE_TICK_NANOS = 2_100_000_000;

  /** This stamp of one file, with or without the mark that the file is executable. */
  public Stamp withRunBit(boolean executable) {
    long mark = executable ? RUN_BIT : 0;
    return mark == members ? this : new Stamp(size, mtime, ctime, inode, mark);
  }

  public boolean hasRunBit() {
    return members == RUN_BIT;
  }

  /** Whether this is the stamp of one file, so that its inode is a real one. */
  public boolean isOfOneFile() {
    return members == 0 || hasRunBit();
  }

  /** Compares all but the ctime and the inode, which some shares invent. */
  public boolean sameMtime(Stamp other) {
    return size == other.size && mtime == other.mtime && members == other.members;
  }

  public boolean sameStat(Stamp other) {
    return sameMtime(other) && ctime == other.ctime && inode == other.inode;
  }

  /**
   * Whether the tick in which this stamp was made was over at this time of the same clock. A file
   * system's clock moves in ticks, and a write within the tick of the last one leaves no trace.
   */
  public boolean isTickOverAt(long nanos) {
    long written = Math.max(mtime, ctime);
    return written < nanos - (written % 10_000_000 == 0 ? COARSE_TICK_NANOS : FINE_TICK_NANOS);
  }
}
