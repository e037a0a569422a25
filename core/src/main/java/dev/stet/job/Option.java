package dev.stet.job;

/** What a caller allows or demands of one run. */
public enum Option {
  /** Accepts a plan in which most inputs need work. */
  YES,
  /** Redoes everything. Damaged state is set aside. */
  FORCE,
  /** Accepts that most inputs, or a mount point, are gone for good. */
  ALLOW_DELETES,
  /** Removes no output of a {@code temporary} step. */
  KEEP_TEMPORARY
}
