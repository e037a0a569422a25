package dev.stet.records;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.SourceQuery;
import dev.stet.records.map.TableLayout;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.store.TableSwap;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Carries out one run of {@code apply} for a record job, and adds it to the history. */
final class RecordApplier {
  private final RecordJob job;
  private final RecordSource source;
  private final Target target;
  private final List<Option> options;
  private final Instant started = Instant.now();
  private final RecordCounter total = new RecordCounter();
  private boolean rebuild;

  RecordApplier(RecordJob job, RecordSource source, Target target, List<Option> options) {
    this.job = job;
    this.source = source;
    this.target = target;
    this.options = options;
  }

  RecordRun apply() throws SQLException {
    try {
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
    RecordPlanner planner = new RecordPlanner(job, source, target, options);
    Optional<String> guard = planner.guard();
    if (guard.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, guard.get());
    }
    rebuild = planner.rebuilds();
    if (rebuild) {
      rebuild();
      return;
    }
    boolean mayDelete = options.contains(Option.ALLOW_DELETES);
    source.followSchema(target, mayDelete);
    boolean reconciles = target.isDueToReconcile();
    Optional<LoadResult> whole = target.isLoaded() ? source.dueWhole(target) : Optional.empty();
    if (whole.isPresent()) {
      mirror(whole.get(), true);
      return;
    }
    // What is new is loaded first, so that it arrives even while the guard stops the deletes.
    source.loadNew(target, mayDelete, this::count);
    if ((reconciles || source.isDueToAudit(target)) && total.failed == 0) {
      source.afterLoad(target);
      mirror(
          new LoadResult(source.name(), LoadResult.LoadReason.REBUILD, new RecordCounter(), null),
          reconciles);
    }
  }

  private void count(LoadResult result) {
    total.add(result.counter());
    source.report(result);
  }

  private void mirror(LoadResult item, boolean deletes) throws SQLException {
    target.ensureTable();
    RecordCounter counter = new Reconciler(job, source, target).mirror(options, deletes);
    total.add(counter);
    if (counter.failed == 0) {
      source.report(new LoadResult(item.path(), item.reason(), counter, null));
    }
  }

  private void rebuild() throws SQLException {
    TableStore live = target.store();
    TableSwap.refuseIfCascading(live);
    TableStore scratch = target.scratch(TableLayout.NONE);
    List<LoadResult> loaded = new ArrayList<>();
    source.loadAll(
        target,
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
    if (job.source instanceof SourceQuery
        && !scratch.hasRows()
        && target.hasRows()
        && !options.contains(Option.ALLOW_DELETES)) {
      throw new StetException(
          StetException.Kind.GUARD,
          "the source has no rows, so a rebuild would empty %s. Nothing was changed. If the source is right, add --allow-deletes."
              .formatted(job.table));
    }
    Optional<String> objection =
        source.objection(target, scratch, options.contains(Option.ALLOW_DELETES));
    if (objection.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
    if (scratch.layout().isEmpty()) {
      // A source without records tells nothing about columns, so the old ones stay.
      scratch.grow(live.layout().rekeyed(job.mapping.rowKey()));
    }
    if (!scratch.layout().isEmpty()) {
      live.state().begin();
      live.state().markGone(source.gone(target));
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
}
