package dev.stet.records;

import dev.stet.files.Causes;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.records.load.SourceCatalog;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.store.Interrupts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * The operations on a record job. Each throws a {@link StetException} if it cannot start or go on.
 *
 * {@snippet :
 * RecordJob job = RecordJob.builder("events-*.jsonl", "warehouse.db", "events")
 *     .key("event_id").cursor("arrived_at").build();
 * RecordRun run = Records.of(job).apply();
 * }
 */
public final class Records {
  private final RecordJob job;
  private final RecordListener listener;

  @FunctionalInterface
  private interface SqlAction<A, T> {
    T run(A on) throws SQLException, IOException;
  }

  private Records(RecordJob job, RecordListener listener) {
    this.job = job;
    this.listener = listener;
  }

  /** The operations on a job. Nothing is opened until one is called. */
  public static Records of(RecordJob job) {
    return new Records(job, new RecordListener() {});
  }

  /** The same operations, which report to a listener. */
  public Records listening(RecordListener other) {
    return new Records(job, other);
  }

  /** What {@link #apply} would do. It writes nothing and takes no lock. */
  public RecordPlan plan(Option... options) {
    if (!job.tables.isEmpty()) {
      return new TableSet(job, listener).plan(options);
    }
    return onTable(Target.Access.LOOK, operation -> operation.plan(listener), options);
  }

  /**
   * Loads what is new. After a change of source or recipe it needs {@link Option#YES}, and then
   * rebuilds, as {@link Option#FORCE} does at any time.
   */
  public RecordRun apply(Option... options) {
    if (!job.tables.isEmpty()) {
      return withTarget(
          new Target(job, job.table),
          Target.Access.WRITE,
          history -> new TableSet(job, listener).apply(history, options));
    }
    return onTable(Target.Access.WRITE, TableOperation::apply, options);
  }

  /** Reads the whole source, and compares the target with it. It changes nothing. */
  public Reconciliation verify() {
    if (!job.tables.isEmpty()) {
      return new TableSet(job, listener).compare(Records::verify);
    }
    return onTable(Target.Access.COMPARE, TableOperation::verify);
  }

  /**
   * As {@link #verify}, and mends what differs. Deleting more than half the rows, and more than 10,
   * or all of them, needs {@link Option#ALLOW_DELETES}.
   */
  public Reconciliation repair(Option... options) {
    if (!job.tables.isEmpty()) {
      return new TableSet(job, listener).compare(each -> each.repair(options));
    }
    return onTable(Target.Access.WRITE, TableOperation::repair, options);
  }

  /** The checkpoint and recent runs. It warns if a database has fallen behind the checkpoint. */
  public RecordReport report() {
    if (!job.tables.isEmpty()) {
      return withTarget(
          new Target(job, job.table),
          Target.Access.LOOK,
          history -> new TableSet(job, listener).report(history));
    }
    RecordJob keyed = keyedIfReachable();
    listener.started(keyed.recipe.hex());
    return withTarget(
        new Target(keyed, job.table),
        Target.Access.LOOK,
        target -> RecordHistory.report(target, listener));
  }

  /** The job with its key, which is the source's primary key if it names none. */
  private RecordJob keyed() {
    return job.mapping.key().isEmpty() && job.source instanceof SourceQuery query
        ? job.keyedBy(SourceCatalog.primaryKey(query.address(), query.name()))
        : job;
  }

  private RecordJob keyedIfReachable() {
    try {
      return keyed();
    } catch (StetException e) {
      listener.warning("cannot compare the checkpoint with the source: " + e.getMessage());
      return job;
    }
  }

  private <T> T onTable(
      Target.Access access, SqlAction<TableOperation, T> action, Option... options) {
    List<Option> given = List.of(options);
    Target target = new Target(keyed(), job.table);
    try (RecordSource source =
        RecordSource.open(target, listener, given.contains(Option.ALLOW_DELETES))) {
      return withTarget(
          target,
          access,
          _ -> {
            listener.started(target.job.recipe.hex());
            return action.run(new TableOperation(source, given));
          });
    }
  }

  private <T> T withTarget(Target target, Target.Access access, SqlAction<Target, T> action) {
    try (target) {
      target.open(access);
      return action.run(target);
    } catch (SQLException e) {
      Interrupts.check();
      throw job.target.failure(e);
    } catch (IOException e) {
      Interrupts.check();
      throw new StetException(
          StetException.Kind.CANNOT_RUN, "cannot use " + job.target + ": " + Causes.describe(e), e);
    }
  }
}
