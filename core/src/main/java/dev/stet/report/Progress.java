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
   * @param runningItems the items being worked on, oldest first
   */
  record Moment(
      Phase phase,
      Duration elapsed,
      long items,
      long totalItems,
      long bytes,
      long totalBytes,
      List<RunningItem> runningItems) {
    /** The names of the items being worked on, oldest first. */
    public List<String> running() {
      return runningItems.stream()
          .map(
              item ->
                  (item.step().isEmpty() ? "" : item.step() + ": ")
                      + item.path()
                      + (item.each().isEmpty() ? "" : " " + item.each().entrySet()))
          .toList();
    }
  }

  /** How far the current phase is. */
  Moment now();
}
