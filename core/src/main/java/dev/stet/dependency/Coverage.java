package dev.stet.dependency;

import dev.stet.report.Tracing;

/**
 * How much is known of what an item's command used. It is stored by ordinal: add to the end only.
 */
public enum Coverage {
  /** The job did not ask for a trace. */
  OFF(Tracing.OFF),
  /** stet 0.2.0 traced it, and left out much that counts now. */
  EARLIER(Tracing.TRACED),
  /** It was adopted, or stet 0.2.0 could not trace it. */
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
