package dev.stet.report;

import java.util.Map;
import java.util.Optional;

/**
 * What an item's command and {@code validate} printed on both streams, with secrets masked.
 *
 * @param path the input, relative to {@code src}, or the name of a group
 * @param text empty if nothing was printed, or the log is no longer kept. It may hold any control
 *     characters.
 * @param error why the item failed
 * @param step empty outside a pipeline
 * @param each its values of {@code each}
 */
public record ItemLog(
    String path,
    State state,
    String text,
    Optional<String> error,
    String step,
    Map<String, String> each) {
  /** Which try the log is from. */
  public enum State {
    /** The item has not run, and has no log. */
    NOT_RUN,
    /** A run is at work on the item, which may be waiting for another try. */
    RUNNING,
    /** The run was interrupted or killed before this try had a result. */
    CUT_OFF,
    /** The try failed. */
    FAILED,
    /** The try made the result that is on record. */
    SUCCEEDED,
    /** The result on record came from the cache, and no command ran. */
    RESTORED
  }
}
