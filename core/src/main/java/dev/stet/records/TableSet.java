package dev.stet.records;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.records.Reconciliation.Difference;
import dev.stet.records.Reconciliation.Totals;
import dev.stet.records.load.SourceCatalog;
import dev.stet.records.load.SourceCatalog.ListedTable;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.sql.DatabaseUrl;
import dev.stet.records.store.StateTables;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The operations on a job that keeps many tables. A table that fails does not stop the others. */
final class TableSet {
  /** The property that lists the tables of the last run. */
  private static final String TABLES = "tables";

  private static final int MAX_ERRORS = 10;

  private final RecordJob job;
  private final RecordListener listener;
  private final Instant started = Instant.now();
  private final List<String> names = new ArrayList<>();
  private final List<String> stops = new ArrayList<>();
  private final List<String> errors = new ArrayList<>();
  private final List<RecordItem> failures = new ArrayList<>();

  TableSet(RecordJob job, RecordListener listener) {
    this.job = job;
    this.listener = listener;
    listener.started(job.recipe.hex());
  }

  RecordPlan plan(Option... options) {
    Collection<RecordPlan> plans = each(records -> records.plan(options)).values();
    return new RecordPlan(
        Stream.concat(plans.stream().flatMap(plan -> plan.items().stream()), failures.stream())
            .toList(),
        plans.stream().anyMatch(RecordPlan::rebuild),
        plans.stream().flatMap(plan -> plan.changes().stream()).distinct().toList(),
        Stream.concat(plans.stream().flatMap(plan -> plan.guard().stream()), stops.stream())
            .reduce((a, b) -> a + "\n" + b));
  }

  /** The run as a whole is recorded in {@code history}, which holds the job's lock. */
  RecordRun apply(Target history, Option... options) throws SQLException {
    List<String> before = StateTables.listIn(history.store().state().properties(), TABLES);
    // This commits, or the read would count as an open transaction of a source on that server.
    RecordHistory.start(history.store(), started);
    Collection<RecordRun> runs;
    try {
      runs = each(records -> records.apply(options)).values();
    } catch (StetException e) {
      errors.add(String.valueOf(e.getMessage()));
      RecordHistory.add(history.store(), total(List.of()));
      throw e;
    }
    failures.forEach(listener::item);
    before.stream()
        .filter(name -> !names.contains(name))
        .forEach(
            name ->
                listener.warning(
                    "the source no longer has the table " + name + ". Its target stays as it is."));
    history.store().state().begin();
    history.store().state().setList(TABLES, names);
    RecordRun run = total(runs);
    RecordHistory.add(history.store(), run);
    stopIfGuarded();
    return run;
  }

  private RecordRun total(Collection<RecordRun> runs) {
    Function<ToLongFunction<Counts>, Long> sum =
        count -> runs.stream().map(RecordRun::counts).mapToLong(count).sum();
    Counts counts =
        new Counts(
            sum.apply(Counts::read),
            sum.apply(Counts::inserted),
            sum.apply(Counts::updated),
            sum.apply(Counts::deleted),
            sum.apply(Counts::unchanged),
            sum.apply(Counts::rejected),
            sum.apply(Counts::failed) + failures.size());
    return new RecordRun(
        started,
        Duration.between(started, Instant.now()),
        counts,
        runs.stream().anyMatch(RecordRun::rebuild),
        Stream.concat(errors.stream(), runs.stream().flatMap(run -> run.errors().stream()))
            .limit(MAX_ERRORS)
            .toList());
  }

  /** Each key starts with its table's name, and so does the name of each sum. */
  Reconciliation compare(Function<Records, Reconciliation> operation) {
    Map<String, Reconciliation> results = each(operation);
    failures.forEach(listener::item);
    stopIfGuarded();
    List<Difference> differences = new ArrayList<>();
    results.forEach(
        (table, result) ->
            result
                .differences()
                .forEach(
                    found ->
                        differences.add(
                            new Difference(
                                found.kind(),
                                Stream.concat(Stream.of(table), found.key().stream()).toList(),
                                found.columns()))));
    Function<ToLongFunction<Reconciliation>, Long> sum =
        count -> results.values().stream().mapToLong(count).sum();
    return new Reconciliation(
        totals(results, Reconciliation::source),
        totals(results, Reconciliation::target),
        sum.apply(Reconciliation::missing),
        sum.apply(Reconciliation::extra),
        sum.apply(Reconciliation::differing),
        sum.apply(Reconciliation::failed) + failures.size(),
        List.copyOf(differences),
        Duration.between(started, Instant.now()));
  }

  private static Totals totals(
      Map<String, Reconciliation> results, Function<Reconciliation, Totals> side) {
    Map<String, BigDecimal> sums = new LinkedHashMap<>();
    results.forEach(
        (table, result) ->
            side.apply(result)
                .sums()
                .forEach((column, sum) -> sums.put(table + "." + column, sum)));
    return new Totals(
        results.values().stream().map(side).mapToLong(Totals::rows).sum(),
        Collections.unmodifiableMap(sums));
  }

  /** It needs no source, so it also tells of runs that could not reach theirs. */
  RecordReport report(Target history) throws SQLException, IOException {
    RecordReport whole = RecordHistory.report(history, listener);
    long rejects = 0;
    for (String name :
        history.hasState()
            ? StateTables.listIn(history.store().state().properties(), TABLES)
            : List.<String>of()) {
      try (Target target = new Target(job, name)) {
        target.open(Target.Access.LOOK);
        rejects += target.hasState() ? target.store().state().rejectCount() : 0;
      }
    }
    return new RecordReport(Optional.empty(), 0, rejects, whole.runs());
  }

  private <T> Map<String, T> each(Function<Records, T> operation) {
    DatabaseUrl address = ((SourceQuery) job.source).address();
    List<ListedTable> tables = SourceCatalog.matching(address, job.tables);
    if (tables.isEmpty()) {
      throw StetException.invalid(
          "tables",
          "no table of "
              + address
              + " matches. A glob without a schema looks only in the default one");
    }
    Map<String, T> results = new LinkedHashMap<>();
    for (ListedTable table : tables) {
      names.add(table.name());
      try {
        RecordJob one = job.forTable(table.name(), table.columns());
        RecordJob keyed = one.mapping.key().isEmpty() ? one.keyedBy(table.primaryKey()) : one;
        results.put(
            table.name(), operation.apply(Records.of(keyed).listening(listenerFor(table.name()))));
      } catch (StetException e) {
        note(table, e);
      }
    }
    return results;
  }

  private void note(ListedTable table, StetException failure) {
    if (failure.kind() == StetException.Kind.INTERRUPTED) {
      throw failure;
    }
    String message =
        table.primaryKey().isEmpty() && job.mapping.key().isEmpty()
            ? "it has no primary key. Add \"!%s\" to tables, and give it a job of its own with a key"
                .formatted(table.name())
            : String.valueOf(failure.getMessage());
    errors.add(table.name() + ": " + message);
    if (failure.kind() == StetException.Kind.GUARD) {
      stops.add(errors.getLast());
    } else {
      failures.add(
          new RecordItem(
              table.name(),
              RecordItem.Reason.NEW,
              new Counts(0, 0, 0, 0, 0, 0, 1),
              Optional.of(message)));
    }
  }

  private void stopIfGuarded() {
    if (!stops.isEmpty()) {
      throw new StetException(
          StetException.Kind.GUARD,
          String.join("\n", stops) + "\nThis did not stop the other tables.");
    }
  }

  private RecordListener listenerFor(String table) {
    return new RecordListener() {
      @Override
      public void item(RecordItem item) {
        listener.item(item);
      }

      @Override
      public void warning(String message) {
        listener.warning(table + ": " + message);
      }
    };
  }
}
