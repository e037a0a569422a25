package dev.stet.fingerprint;

/**
 * What can be known of content without reading it. Times are nanoseconds since 1970.
 *
 * @param members for an input of several files, a mix of each one's name, size and mtime; else 0
 */
public record Stamp(long size, long mtime, long ctime, long inode, long members) {
  public static final Stamp NONE = new Stamp(0, 0, 0, 0, 0);

  /** Whether size and mtime agree: all that a share which invents inodes and ctimes can tell. */
  public boolean sameMtime(Stamp other) {
    return size == other.size && mtime == other.mtime && members == other.members;
  }

  public boolean sameStat(Stamp other) {
    return sameMtime(other) && ctime == other.ctime && inode == other.inode;
  }
}
