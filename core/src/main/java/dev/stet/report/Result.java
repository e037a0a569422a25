package dev.stet.report;

/** What became of an item. */
public enum Result {
  /** It needs work, and nothing was done: the result in a plan, and of {@code verify}. */
  PLANNED,
  /** Its command ran, and its outputs are published and recorded. */
  PROCESSED,
  /** It got a copy of the output of an input with the same content. */
  REUSED,
  /** Its existing output was recorded as current. */
  ADOPTED,
  /** It failed, keeps its last good output, and is tried again by the next run. */
  FAILED,
  /** It is left to a later run, by {@code settle} or {@code max-time}. */
  DEFERRED,
  /** It is gone, and its entry was removed. */
  PRUNED,
  /** It keeps its last good output, since what it comes from failed, was deferred or is blocked. */
  BLOCKED,
  /** It got its outputs from the cache, and no command ran. In a plan, it would get them. */
  RESTORED
}
