package dev.stet.records;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.plan.GuardLimit;
import dev.stet.records.Reconciliation.Kind;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.TableLayout;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.store.TableSwap;
import dev.stet.report.RecipeChange;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One operation on one table: plan, apply, verify or repair. It decides when the guard stops a run.
 */
final class TableOperation {
  private static final GuardLimit GUARD = new GuardLimit(0.5);
  private static final int MAX_FILES_NAMED = 20;

  private final RecordJob job;
  private final RecordSource source;
  private final Target target;
  private final List<Option> options;
  private final boolean mayDelete;
  private final Instant started = Instant.now();

  /** What this operation has loaded into the target. */
  private final RecordCounter total = new RecordCounter();

  /** What it has read of the source in order to compare. */
  private final RecordCounter compared = new RecordCounter();

  private boolean rebuild;
  private boolean keepsExtraRows;

  TableOperation(RecordSource source, List<Option> options) {
    this.source = source;
    this.options = options;
    job = source.job;
    target = source.target;
    mayDelete = source.mayDelete;
  }

  /** What {@link #apply} would do. It writes nothing. */
  RecordPlan plan(RecordListener listener) throws SQLException {
    rebuild = rebuilds();
    List<RecordItem> items = source.due(rebuild).stream().map(RecordItem::of).toList();
    Optional<String> guard = guard();
    if (guard.isEmpty() && !rebuild) {
      source.warnOfSchema();
      if (target.isDueToReconcile()) {
        source.warn(
            "it is time to reconcile, so apply will also compare "
                + job.table
                + " with the whole source");
      }
    }
    if (!target.isLoaded() && !job.makesSchema) {
      Preview.show(job, listener);
    }
    return new RecordPlan(items, rebuild, target.changes(), guard);
  }

  /** Loads, and adds the run to the history. */
  RecordRun apply() throws SQLException {
    try {
      RecordHistory.start(target.store(), started);
      load();
    } catch (StetException e) {
      recordStop(String.valueOf(e.getMessage()), e);
      throw e;
    } catch (SQLException e) {
      recordStop(job.target.describe(e), e);
      throw e;
    }
    if (total.rejected > 0) {
      source.warn(
          total.rejected
              + " rejected. The table _stet_rejects holds each such record, and the reason.");
    }
    return record(source.errors());
  }

  private void load() throws SQLException {
    stopIf(guard());
    rebuild = rebuilds();
    if (rebuild) {
      rebuild();
      return;
    }
    source.followSchema();
    boolean reconciles = target.isDueToReconcile();
    Optional<LoadResult> whole = target.isLoaded() ? source.dueWhole() : Optional.empty();
    if (whole.isPresent()) {
      mirror(whole.get().path(), whole.get().reason(), true);
      return;
    }
    // What is new is loaded first, so that it arrives even while the guard stops the deletes.
    source.loadNew(this::count);
    if ((reconciles || source.isDueToAudit()) && total.failed == 0) {
      source.afterLoad();
      mirror(job.source.name(), LoadReason.REBUILD, reconciles);
    }
  }

  private void count(LoadResult result) {
    total.add(result.counter());
    source.report(result);
  }

  /**
   * A repair as part of {@code apply}, counted as the load of one item. Without {@code deletes} it
   * is an audit, which leaves extra rows.
   */
  private void mirror(String item, LoadReason reason, boolean deletes) throws SQLException {
    target.ensureTable();
    keepsExtraRows = !deletes;
    TableComparison comparison = compareAndRepair();
    if (compared.failed > 0) {
      total.read += compared.read;
      total.failed += compared.failed;
      return;
    }
    RecordCounter counter = new RecordCounter();
    counter.read = compared.read;
    counter.inserted = comparison.count(Kind.MISSING);
    counter.updated = comparison.count(Kind.DIFFERING);
    counter.deleted = comparison.count(Kind.EXTRA);
    counter.rejected = compared.rejected;
    counter.unchanged = counter.read - counter.rejected - counter.inserted - counter.updated;
    count(new LoadResult(item, reason, counter, null));
  }

  private void rebuild() throws SQLException {
    TableStore live = target.store();
    TableSwap.refuseIfCascading(live);
    TableStore scratch = target.scratch(TableLayout.NONE);
    List<LoadResult> loaded = new ArrayList<>();
    source.loadAll(
        scratch,
        false,
        result -> {
          if (result.error() == null) {
            loaded.add(result);
          } else {
            count(result);
          }
        });
    if (total.failed > 0) {
      loaded.forEach(result -> total.read += result.counter().read);
      source.warn("the rebuild was given up, and " + job.table + " keeps its old rows");
      return;
    }
    if (job.source instanceof SourceQuery && !scratch.hasRows() && target.hasRows() && !mayDelete) {
      throw guardStop(
          "the source has no rows, so a rebuild would empty %s. Nothing was changed. If the source is right, add --allow-deletes."
              .formatted(job.table));
    }
    stopIf(source.objection(scratch));
    if (scratch.layout().isEmpty()) {
      // A source without records tells nothing about columns, so the old ones stay.
      scratch.grow(live.layout().rekeyed(job.mapping.rowKey()));
    }
    if (!scratch.layout().isEmpty()) {
      live.state().begin();
      live.state().markGone(source.gone());
      live.commit();
      new TableSwap(live, scratch).run();
      loaded.forEach(this::count);
    }
  }

  private RecordRun record(List<String> errors) throws SQLException {
    RecordRun run =
        new RecordRun(
            started, Duration.between(started, Instant.now()), Counts.of(total), rebuild, errors);
    RecordHistory.add(target.store(), run);
    return run;
  }

  private void recordStop(String why, Exception stop) {
    try {
      target.store().rollback();
      record(List.of(why));
    } catch (SQLException e) {
      stop.addSuppressed(new IllegalStateException(job.target.describe(e)));
    }
  }

  Reconciliation verify() throws SQLException {
    refuseMismatch();
    source.warnOfSchema();
    TableStore live = target.isLoaded() ? target.store() : null;
    return result(compare(live, loadAll(live == null ? TableLayout.NONE : live.layout()), false));
  }

  Reconciliation repair() throws SQLException {
    refuseMismatch();
    stopIf(source.schemaGuard(false));
    source.followSchema();
    source.beforeRepair(result -> total.add(result.counter()));
    return result(compareAndRepair());
  }

  private void refuseMismatch() throws SQLException {
    stopIf(
        mismatch()
            .map(why -> why + "\nThere is nothing to compare until apply --yes has rebuilt it."));
  }

  /** Loads the whole source into scratch tables, with which the target is then compared. */
  private TableStore loadAll(TableLayout known) throws SQLException {
    TableStore scratch = target.scratch(known);
    source.loadAll(
        scratch,
        true,
        result -> {
          compared.add(result.counter());
          if (result.error() != null) {
            source.report(result);
          }
        });
    return scratch;
  }

  private TableComparison compare(@Nullable TableStore live, TableStore scratch, boolean repair)
      throws SQLException {
    Set<Long> goneLoads =
        source.gone().stream()
            .flatMap(file -> file.loads().stream())
            .map(LoadedFile.Load::number)
            .collect(Collectors.toSet());
    TableComparison comparison =
        new TableComparison(
            scratch.layout(), goneLoads, keepsExtraRows || compared.unidentified > 0);
    if (compared.unidentified > 0) {
      source.warn(
          "no row of "
              + job.table
              + " counts as deleted, since the key of a rejected record cannot be read");
    }
    comparison.run(live, scratch, repair);
    return comparison;
  }

  private TableComparison compareAndRepair() throws SQLException {
    TableStore live = target.store();
    TableStore scratch = loadAll(live.layout());
    boolean whole = compared.failed == 0;
    if (whole) {
      stopIf(source.objection(scratch));
    }
    if (whole && scratch.layout().isInferred() && !scratch.layout().sameAs(live.layout())) {
      live.grow(scratch.layout());
    }
    live.state().begin();
    TableComparison comparison = compare(live.layout().isEmpty() ? null : live, scratch, whole);
    if (!whole) {
      source.warn(
          "nothing was repaired in " + job.table + ", since part of the source could not be read");
      return comparison;
    }
    long extra = comparison.count(Kind.EXTRA);
    boolean empties = extra > 0 && comparison.sourceRows() == 0;
    if ((empties || GUARD.tooMany(extra, comparison.targetRows())) && !mayDelete) {
      throw guardStop(
          "%d of the %d rows of %s are not in the source, and would be deleted. Nothing was. If the source is right, add --allow-deletes."
              .formatted(extra, comparison.targetRows(), job.table));
    }
    source.afterRepair(live, scratch);
    target.markCompared(!keepsExtraRows);
    live.commit();
    return comparison;
  }

  private Reconciliation result(TableComparison comparison) {
    return comparison.result(total, compared.failed, Duration.between(started, Instant.now()));
  }

  private boolean rebuilds() throws SQLException {
    return mismatch().isPresent() || (target.isLoaded() && options.contains(Option.FORCE));
  }

  /** Why loading cannot go on from the checkpoint, so that the table needs a rebuild. */
  private Optional<String> mismatch() throws SQLException {
    if (target.isForeign()) {
      if (source.isTarget()) {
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

  private Optional<String> guard() throws SQLException {
    boolean accepted = options.contains(Option.YES) || options.contains(Option.FORCE);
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
    source.schemaGuard(rebuilds()).ifPresent(reasons::add);
    return reasons.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", reasons));
  }

  /** Names the files that are gone, and whose rows a rebuild would therefore lose. */
  private Optional<String> losses() throws SQLException {
    Collection<LoadedFile> gone = source.lostByRebuild();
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

  private static void stopIf(Optional<String> objection) {
    if (objection.isPresent()) {
      throw guardStop(objection.get());
    }
  }

  private static StetException guardStop(String why) {
    return new StetException(StetException.Kind.GUARD, why);
  }
}
