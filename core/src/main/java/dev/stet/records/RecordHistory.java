package dev.stet.records;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.job.StetException;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.JsonValues;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Stores each run as one JSON object in the target's database, and reports on them. */
final class RecordHistory {
  private static final String UNFINISHED =
      "This run has not ended: it is still running, or stet was killed. The rows that it loaded are kept, and are not counted here.";

  private RecordHistory() {}

  /** Puts a run on record before it loads anything, so that a report can show it after a kill. */
  static void start(TableStore store, Instant started) throws SQLException {
    add(store, unfinished(started));
  }

  /** Records a run, in the place of what {@link #start} stored for it. */
  static void add(TableStore store, RecordRun run) throws SQLException {
    store.state().begin();
    store.state().removeRun(text(unfinished(run.started())));
    store.state().addRun(text(run));
    store.commit();
  }

  private static RecordRun unfinished(Instant started) {
    return new RecordRun(
        started, Duration.ZERO, new Counts(0, 0, 0, 0, 0, 0, 0), false, List.of(UNFINISHED));
  }

  private static String text(RecordRun run) {
    Counts counts = run.counts();
    Map<String, Object> stored = new LinkedHashMap<>();
    stored.put("started", run.started());
    stored.put("millis", run.time().toMillis());
    stored.put("read", counts.read());
    stored.put("inserted", counts.inserted());
    stored.put("updated", counts.updated());
    stored.put("deleted", counts.deleted());
    stored.put("unchanged", counts.unchanged());
    stored.put("rejected", counts.rejected());
    stored.put("failed", counts.failed());
    stored.put("rebuild", run.rebuild());
    stored.put("errors", run.errors());
    return Json.write(stored);
  }

  static RecordReport report(Target target, RecordListener listener) throws SQLException {
    if (!target.hasState()) {
      return new RecordReport(Optional.empty(), 0, 0, List.of());
    }
    StateTables state = target.store().state();
    Optional<String> checkpoint = target.checkpoint().shown();
    if (checkpoint.isPresent()
        && target.job.source instanceof SourceQuery query
        && target.changes().isEmpty()) {
      try (DatabaseSource source = new DatabaseSource(query, target, listener, false)) {
        source.checkSource();
      } catch (StetException e) {
        listener.warning("cannot compare the checkpoint with the source: " + e.getMessage());
      }
    }
    return new RecordReport(
        checkpoint,
        target.loadedFiles().stream().filter(LoadedFile::isPresent).count(),
        state.rejectCount(),
        state.runs().stream().map(RecordHistory::run).toList());
  }

  private static RecordRun run(String text) {
    Map<?, ?> stored = (Map<?, ?>) requireNonNull(JsonValues.parse(text));
    Function<String, Long> number = name -> Long.valueOf(String.valueOf(stored.get(name)));
    return new RecordRun(
        Instant.parse(String.valueOf(stored.get("started"))),
        Duration.ofMillis(number.apply("millis")),
        new Counts(
            number.apply("read"),
            number.apply("inserted"),
            number.apply("updated"),
            number.apply("deleted"),
            number.apply("unchanged"),
            number.apply("rejected"),
            number.apply("failed")),
        stored.get("rebuild") instanceof Boolean rebuild && rebuild,
        ((List<?>) requireNonNull(stored.get("errors"))).stream().map(String::valueOf).toList());
  }
}
