package dev.stet.job;

/** What becomes of the outputs of an input that is gone. */
public enum OnDelete {
  /** They stay: the outputs are an archive. */
  KEEP,
  /** They are deleted: the outputs are a mirror. */
  DELETE
}
