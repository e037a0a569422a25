package dev.stet.records;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.records.store.LoadedFile;
import dev.stet.report.RecipeChange;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Decides whether a run rebuilds, and whether the guard stops it. It writes nothing. */
final class RecordPlanner {
  private static final int MAX_FILES_NAMED = 20;

  private final RecordJob job;
  private final RecordSource source;
  private final Target target;
  private final List<Option> options;

  RecordPlanner(RecordJob job, RecordSource source, Target target, List<Option> options) {
    this.job = job;
    this.source = source;
    this.target = target;
    this.options = options;
  }

  RecordPlan plan() throws SQLException {
    boolean rebuild = rebuilds();
    List<RecordItem> items = source.due(target, rebuild).stream().map(RecordItem::of).toList();
    Optional<String> guard = guard();
    if (guard.isEmpty() && !rebuild) {
      source.warnOfSchema(target);
      if (target.isDueToReconcile()) {
        source.warn(
            "it is time to reconcile, so apply will also compare "
                + job.table
                + " with the whole source");
      }
    }
    return new RecordPlan(items, rebuild, target.changes(), guard);
  }

  boolean rebuilds() throws SQLException {
    return mismatch().isPresent() || (target.isLoaded() && options.contains(Option.FORCE));
  }

  /** Why loading cannot go on from the checkpoint, so that the table needs a rebuild. */
  Optional<String> mismatch() throws SQLException {
    if (target.isForeign()) {
      if (source.is(target)) {
        throw StetException.invalid(
            "to",
            "the table "
                + job.table
                + " there is the source itself. Name another database or table");
      }
      return Optional.of("the table " + job.table + " is there, but stet has no checkpoint for it");
    }
    List<RecipeChange> changes = target.changes();
    if (!changes.isEmpty()) {
      boolean otherSource = changes.stream().anyMatch(change -> change.part().startsWith("from"));
      return Optional.of(
          "the "
              + (otherSource ? "source" : "recipe")
              + " differs from the one that loaded "
              + job.table
              + ":"
              + changes.stream()
                  .map(
                      change ->
                          "\n  %s: was %s, is now %s"
                              .formatted(
                                  change.part(), shown(change.recorded()), shown(change.current())))
                  .collect(Collectors.joining()));
    }
    List<String> lost = target.isLoaded() ? target.store().lostColumns() : List.of();
    return lost.isEmpty()
        ? Optional.empty()
        : Optional.of("the target has lost " + String.join(", ", lost));
  }

  private static String shown(Optional<String> value) {
    return value.map(text -> "\"" + (text.equals("Z") ? "UTC" : text) + "\"").orElse("not set");
  }

  Optional<String> guard() throws SQLException {
    boolean accepted = options.contains(Option.YES) || options.contains(Option.FORCE);
    boolean mayDelete = options.contains(Option.ALLOW_DELETES);
    Optional<String> mismatch = mismatch();
    if (target.isForeign()) {
      return !target.hasRows() || (accepted && mayDelete)
          ? Optional.empty()
          : mismatch.map(
              why ->
                  why
                      + ". Name another table, or replace all its rows with --yes --allow-deletes.");
    }
    List<String> reasons = new ArrayList<>();
    if (mismatch.isPresent() && !accepted) {
      reasons.add(
          mismatch.get()
              + "\nNothing was changed. To rebuild the table from the whole source, add --yes.");
    }
    if (rebuilds() && !mayDelete) {
      losses().ifPresent(reasons::add);
    }
    source.schemaGuard(target, rebuilds(), mayDelete).ifPresent(reasons::add);
    return reasons.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", reasons));
  }

  /** Names the files that are gone, and whose rows a rebuild would therefore lose. */
  private Optional<String> losses() throws SQLException {
    Collection<LoadedFile> gone = source.lostByRebuild(target);
    if (gone.isEmpty() || target.store().lostColumns().contains("_stet_load")) {
      return Optional.empty();
    }
    Map<Long, Long> counts = target.store().countsByLoad();
    SortedMap<String, Long> lost = new TreeMap<>();
    for (LoadedFile file : gone) {
      file.loads().stream()
          .map(load -> counts.get(load.number()))
          .filter(Objects::nonNull)
          .forEach(count -> lost.merge(file.path(), count, Long::sum));
    }
    if (lost.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        "a rebuild would lose rows or tombstones whose files were removed or overwritten:"
            + lost.entrySet().stream()
                .limit(MAX_FILES_NAMED)
                .map(file -> "\n  " + file.getKey() + ": " + file.getValue())
                .collect(Collectors.joining())
            + (lost.size() > MAX_FILES_NAMED
                ? "\n  and " + (lost.size() - MAX_FILES_NAMED) + " more files"
                : "")
            + "\nPut the files back, or accept the loss with --allow-deletes.");
  }
}
