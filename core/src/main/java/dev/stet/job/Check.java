package dev.stet.job;

/** When an input of unchanged size is read. Whether it is processed depends on content alone. */
public enum Check {
  /** Always. Misses nothing. */
  HASH,
  /** If its mtime, ctime or inode differs. Can miss bit rot, and a write through a live mapping. */
  STAT,
  /** If its mtime differs. Can also miss an edit that keeps both size and mtime. */
  MTIME
}
