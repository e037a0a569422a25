package dev.stet.report;

/** Why an item needs work. If several hold, the reference says which one is given. */
public enum Reason {
  /** The run, or one that was cut off, was forced. */
  FORCED,
  /** Its last try failed or was cut off. */
  RETRY,
  /** It has no record. */
  NEW,
  /** The recipe differs from the recorded one. */
  RECIPE,
  /** Its size differs. */
  SIZE,
  /** Its content differs, or could not be read. */
  CONTENT,
  /** An output is missing or altered. */
  OUTPUT,
  /** It has a record, but is no longer there. */
  GONE,

  /** A file that its command read, looked for or was given has changed, appeared or gone. */
  DEPENDENCY,
  /** A member of its group was added, removed or renamed. */
  MEMBERS,
  /**
   * An earlier step has yet to make what it comes from. If that turns out the same, it is skipped.
   */
  UPSTREAM,
  /** Its job has {@code always}. */
  ALWAYS
}
