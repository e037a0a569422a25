package dev.stet.records.load;

import dev.stet.records.map.Mapping;
import dev.stet.records.map.RowMapper;
import dev.stet.records.map.VersionReader;
import dev.stet.records.store.TableStore;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import java.time.Duration;
import java.util.function.Consumer;

/** What the loaders need from the job, and where they report. */
public record LoadSettings(
    Mapping mapping, Settings job, Consumer<LoadResult> results, Consumer<String> warnings) {
  /** Without {@code settle}, a file counts as finished when it has been left alone this long. */
  private static final Duration LONG_AGO = Duration.ofMinutes(10);

  void report(LoadResult result) {
    results.accept(result);
  }

  void warn(String message) {
    warnings.accept(message);
  }

  RowMapper mapper(TableStore store, VersionReader versions) {
    return new RowMapper(mapping, store.layout(), store.dialect(), versions);
  }

  /** Whether bad records are set aside, and do not fail their file or batch. */
  boolean rejects() {
    return job.get(RecordKeys.ON_ERROR).equals("reject");
  }

  /** Whether the table may follow a change of the source's columns. */
  public boolean followsSchema() {
    return job.get(RecordKeys.ON_SCHEMA_CHANGE).equals("follow");
  }

  /** Whether other content under a loaded name is a new file. */
  public boolean addsRewrites() {
    return job.get(RecordKeys.ON_REWRITE).equals("add");
  }

  boolean isSettling(SourceFile file) {
    return isWrittenWithin(file, job.get(RecordKeys.SETTLE));
  }

  boolean hasStoppedChanging(SourceFile file) {
    Duration settle = job.get(RecordKeys.SETTLE);
    return !isWrittenWithin(file, settle.isZero() ? LONG_AGO : settle);
  }

  /**
   * The distance counts in both directions, so that a date far ahead holds no file back for years.
   */
  private static boolean isWrittenWithin(SourceFile file, Duration time) {
    return Math.abs(System.currentTimeMillis() - file.modified()) < time.toMillis();
  }
}
