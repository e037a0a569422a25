package dev.stet.records;

import dev.stet.records.load.Step;
import java.util.Optional;

/**
 * One file, the rows of a database, or one batch of those that failed.
 *
 * @param path the file as the glob names it, or the source's table
 * @param reason {@code new}, {@code grown}, {@code changed}, {@code rebuild} or {@code batch}
 * @param error why it failed, with the line and the column
 */
public record RecordItem(String path, String reason, Counts counts, Optional<String> error) {
  static RecordItem of(Step step) {
    return new RecordItem(
        step.path(), step.reason(), Counts.of(step.tally()), Optional.ofNullable(step.error()));
  }
}
