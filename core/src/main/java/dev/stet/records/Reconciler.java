package dev.stet.records;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.plan.GuardLimit;
import dev.stet.records.Reconciliation.Kind;
import dev.stet.records.map.TableLayout;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Loads the whole source into scratch tables, compares the target with them, and repairs it. */
final class Reconciler {
  private static final GuardLimit GUARD = new GuardLimit(0.5);

  private final RecordJob job;
  private final RecordSource source;
  private final Target target;
  private final Instant started = Instant.now();
  private final RecordCounter read = new RecordCounter();
  private final RecordCounter loadedBefore = new RecordCounter();

  private boolean keepsExtraRows;

  Reconciler(RecordJob job, RecordSource source, Target target) {
    this.job = job;
    this.source = source;
    this.target = target;
  }

  Reconciliation verify() throws SQLException {
    refuseMismatch();
    source.warnOfSchema(target);
    TableStore live = target.isLoaded() ? target.store() : null;
    return result(compare(live, loadAll(live == null ? TableLayout.NONE : live.layout()), false));
  }

  Reconciliation repair(List<Option> options) throws SQLException {
    refuseMismatch();
    boolean mayDelete = options.contains(Option.ALLOW_DELETES);
    Optional<String> guard = source.schemaGuard(target, false, mayDelete);
    if (guard.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, guard.get());
    }
    source.followSchema(target, mayDelete);
    source.beforeRepair(target, mayDelete, result -> loadedBefore.add(result.counter()));
    return result(compareAndRepair(options));
  }

  /**
   * A repair as part of {@code apply}, counted as a load. Without {@code deletes} it is an audit,
   * which leaves extra rows.
   */
  RecordCounter mirror(List<Option> options, boolean deletes) throws SQLException {
    keepsExtraRows = !deletes;
    TableComparison comparison = compareAndRepair(options);
    RecordCounter counter = new RecordCounter();
    counter.read = read.read;
    counter.failed = read.failed;
    if (read.failed == 0) {
      counter.inserted = comparison.count(Kind.MISSING);
      counter.updated = comparison.count(Kind.DIFFERING);
      counter.deleted = comparison.count(Kind.EXTRA);
      counter.rejected = read.rejected;
      counter.unchanged = counter.read - counter.rejected - counter.inserted - counter.updated;
    }
    return counter;
  }

  private void refuseMismatch() throws SQLException {
    Optional<String> mismatch = new RecordPlanner(job, source, target, List.of()).mismatch();
    if (mismatch.isPresent()) {
      throw new StetException(
          StetException.Kind.GUARD,
          mismatch.get() + "\nThere is nothing to compare until apply --yes has rebuilt it.");
    }
  }

  private TableStore loadAll(TableLayout known) throws SQLException {
    TableStore scratch = target.scratch(known);
    source.loadAll(
        target,
        scratch,
        true,
        result -> {
          read.add(result.counter());
          if (result.error() != null) {
            source.report(result);
          }
        });
    return scratch;
  }

  private TableComparison compare(@Nullable TableStore live, TableStore scratch, boolean repair)
      throws SQLException {
    Set<Long> goneLoads =
        source.gone(target).stream()
            .flatMap(file -> file.loads().stream())
            .map(LoadedFile.Load::number)
            .collect(Collectors.toSet());
    TableComparison comparison =
        new TableComparison(scratch.layout(), goneLoads, keepsExtraRows || read.unidentified > 0);
    if (read.unidentified > 0) {
      source.warn(
          "no row of "
              + job.table
              + " counts as deleted, since the key of a rejected record cannot be read");
    }
    comparison.run(live, scratch, repair);
    return comparison;
  }

  private TableComparison compareAndRepair(List<Option> options) throws SQLException {
    TableStore live = target.store();
    TableStore scratch = loadAll(live.layout());
    boolean whole = read.failed == 0;
    Optional<String> objection =
        source.objection(target, scratch, options.contains(Option.ALLOW_DELETES));
    if (whole && objection.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
    if (whole && scratch.layout().isInferred() && !scratch.layout().sameAs(live.layout())) {
      live.grow(scratch.layout());
    }
    live.state().begin();
    TableComparison comparison = compare(live.layout().isEmpty() ? null : live, scratch, whole);
    if (!whole) {
      source.warn(
          "nothing was mended in " + job.table + ", since part of the source could not be read");
      return comparison;
    }
    long extra = comparison.count(Kind.EXTRA);
    boolean empties = extra > 0 && comparison.sourceRows() == 0;
    if ((empties || GUARD.tooMany(extra, comparison.targetRows()))
        && !options.contains(Option.ALLOW_DELETES)) {
      throw new StetException(
          StetException.Kind.GUARD,
          "%d of the %d rows of %s are not in the source, and would be deleted. Nothing was. If the source is right, add --allow-deletes."
              .formatted(extra, comparison.targetRows(), job.table));
    }
    source.afterRepair(live, scratch);
    target.markCompared(!keepsExtraRows);
    live.commit();
    return comparison;
  }

  private Reconciliation result(TableComparison comparison) {
    return comparison.result(loadedBefore, read.failed, Duration.between(started, Instant.now()));
  }
}
