package dev.stet.records.load;

import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import java.time.Duration;

/**
 * The settings that decide when something is loaded, and change no row.
 *
 * @param rejects whether bad records are set aside, and do not fail their file or batch
 * @param followsSchema whether the table may follow a change of the source's columns
 * @param addsRewrites whether other content under a loaded name is a new file
 * @param settle how long a file must have been left alone before it is read
 */
public record LoadRules(
    boolean rejects, boolean followsSchema, boolean addsRewrites, Duration settle) {
  /** Without {@code settle}, a file counts as finished when it has been left alone this long. */
  private static final Duration LONG_AGO = Duration.ofMinutes(10);

  public static LoadRules of(Settings job) {
    return new LoadRules(
        job.get(RecordKeys.ON_ERROR).equals("reject"),
        job.get(RecordKeys.ON_SCHEMA_CHANGE).equals("follow"),
        job.get(RecordKeys.ON_REWRITE).equals("add"),
        job.get(RecordKeys.SETTLE));
  }

  boolean isSettling(SourceFile file) {
    return isWrittenWithin(file, settle);
  }

  boolean hasStoppedChanging(SourceFile file) {
    return !isWrittenWithin(file, settle.isZero() ? LONG_AGO : settle);
  }

  /**
   * The distance counts in both directions, so that a date far ahead holds no file back for years.
   */
  private static boolean isWrittenWithin(SourceFile file, Duration time) {
    return Math.abs(System.currentTimeMillis() - file.modified()) < time.toMillis();
  }
}
