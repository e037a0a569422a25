package dev.stet.dependency;

import dev.stet.report.Tracing;

/**
 * How much is known of what an item's command used. It is stored by ordinal: add to the end only.
 */
public enum Coverage {
  /** The job did not ask for a trace. */
  OFF(Tracing.OFF),
  /** It was traced by earlier rules, which left out much that counts now. */
  EARLIER(Tracing.TRACED),
  /** Nothing shows what it used, as when it was adopted. */
  UNKNOWN(Tracing.UNTRACED),
  FULL(Tracing.TRACED),
  /** It has what the trial of another item showed, or else what {@code adopt} was told. */
  LEARNED(Tracing.UNTRACED),
  /** Its command ran without the trace that the job asked for, or with only part of one. */
  FAILED(Tracing.UNTRACED);

  private final Tracing tracing;

  Coverage(Tracing tracing) {
    this.tracing = tracing;
  }

  public Tracing tracing() {
    return tracing;
  }

  /** Whether a traced job has yet to learn what such an item uses. */
  boolean isUnlearned() {
    return this == OFF || this == EARLIER || this == UNKNOWN;
  }
}
