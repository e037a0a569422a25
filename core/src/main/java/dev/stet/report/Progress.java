package dev.stet.report;

import java.time.Duration;
import java.util.List;

/** A live view of an operation, cheap to poll from any thread. Later methods will have defaults. */
public interface Progress {
  /** The stages of a run. */
  enum Phase {
    /** Inputs are listed and read. Totals are the last run's, or what was found so far if more. */
    EXAMINING,
    /** Items are run. */
    WORKING,
    /** The {@code after} line runs. */
    AFTER
  }

  /**
   * One moment of a phase. Counts start again with each phase.
   *
   * @param running the inputs being worked on, oldest first
   */
  record Moment(
      Phase phase,
      Duration elapsed,
      long items,
      long totalItems,
      long bytes,
      long totalBytes,
      List<String> running) {}

  /** How far the current phase is. */
  Moment now();
}
