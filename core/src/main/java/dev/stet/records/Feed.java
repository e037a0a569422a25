package dev.stet.records;

import static java.util.Objects.requireNonNull;

import dev.stet.records.load.Checkpoint;
import dev.stet.records.load.FileLoader;
import dev.stet.records.load.Loading;
import dev.stet.records.load.SourceTable;
import dev.stet.records.load.Step;
import dev.stet.records.load.Survey;
import dev.stet.records.load.TableLoader;
import dev.stet.records.store.Store;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job's source for the length of one operation, whether it is files or a database. */
final class Feed implements AutoCloseable {
  private static final int MOST_ERRORS = 10;

  private final RecordJob job;
  private final RecordListener listener;
  private final @Nullable SourceTable table;
  private final List<String> errors = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();
  private @Nullable Survey survey;

  Feed(RecordJob job, RecordListener listener) {
    this.job = job;
    this.listener = listener;
    table = job.query == null ? null : new SourceTable(job.query, job.rules);
  }

  boolean isDatabase() {
    return table != null;
  }

  /** The first few failures so far. */
  List<String> errors() {
    return List.copyOf(errors);
  }

  void warn(String message) {
    if (warned.add(message)) {
      listener.warning(message);
    }
  }

  void tell(Step step) {
    if (step.error() != null && errors.size() < MOST_ERRORS) {
      errors.add(step.path() + ": " + step.error());
    }
    listener.item(RecordItem.of(step));
  }

  /**
   * The files, matched with the checkpoint's. With a database for a source, all of those are gone.
   */
  Survey survey(Target target) throws SQLException {
    if (survey == null) {
      survey = new Survey(job.inbox, target.deliveries(), this::warn);
    }
    return survey;
  }

  /** Matches the same files with the checkpoint as it is after loading them. */
  void surveyAgain(Store store) throws SQLException {
    survey = new Survey(requireNonNull(survey), store.ledger().deliveries());
  }

  List<Step> due(Target target, boolean rebuild) throws SQLException {
    if (table == null) {
      return survey(target).due(rebuild);
    }
    Checkpoint from = rebuild ? new Checkpoint(Map.of()) : target.checkpoint();
    return List.of(new TableLoader(loading(_ -> {}), table, from).due(rebuild));
  }

  /** Loads what is new into the target. */
  void catchUp(Target target, Consumer<Step> steps) throws SQLException {
    if (table == null) {
      Survey files = survey(target);
      target.ensureTable();
      new FileLoader(loading(steps), target.store()).catchUp(files);
    } else {
      TableLoader loader = new TableLoader(loading(steps), table, target.checkpoint());
      target.ensureTable();
      loader.warnIfSlow();
      loader.load(target.store(), false);
    }
  }

  /** Loads all of the source into an empty twin of the target. */
  void replay(Target target, Store scratch, boolean forComparison, Consumer<Step> steps)
      throws SQLException {
    if (table == null) {
      new FileLoader(loading(steps), scratch).replay(survey(target));
    } else {
      new TableLoader(loading(steps), table, new Checkpoint(Map.of())).load(scratch, forComparison);
    }
  }

  void checkSource(Target target) {
    new TableLoader(loading(_ -> {}), requireNonNull(table), target.checkpoint()).checkSource();
  }

  private Loading loading(Consumer<Step> steps) {
    return new Loading(job.rules, job.rejects, steps, this::warn);
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }
}
