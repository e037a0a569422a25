package dev.stet.records;

import dev.stet.records.load.Inbox;
import dev.stet.records.load.Loading;
import dev.stet.records.load.Query;
import dev.stet.records.load.Step;
import dev.stet.records.store.Delivery;
import dev.stet.records.store.Store;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A job's source for the length of one operation, and what the listener hears of it. */
abstract sealed class Feed implements AutoCloseable permits FileFeed, TableFeed {
  private static final int MOST_ERRORS = 10;

  private final RecordJob job;
  private final RecordListener listener;
  private final List<String> errors = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();

  Feed(RecordJob job, RecordListener listener) {
    this.job = job;
    this.listener = listener;
  }

  static Feed open(RecordJob job, RecordListener listener) {
    return switch (job.source) {
      case Inbox inbox -> new FileFeed(job, inbox, listener);
      case Query query -> new TableFeed(job, query, listener);
    };
  }

  /** What a run would read. */
  abstract List<Step> due(Target target, boolean rebuild) throws SQLException;

  /** The target's deliveries whose content the source no longer has. */
  abstract Collection<Delivery> gone(Target target) throws SQLException;

  /** Loads what is new into the target. */
  abstract void catchUp(Target target, Consumer<Step> steps) throws SQLException;

  /** Loads all of the source into an empty twin of the target. */
  abstract void replay(Target target, Store scratch, boolean forComparison, Consumer<Step> steps)
      throws SQLException;

  /** Makes the target ready to be mended. */
  abstract void beforeRepair(Target target, Consumer<Step> steps) throws SQLException;

  /** Brings the checkpoint into step with rows that were mended from a twin. */
  abstract void afterRepair(Store live, Store twin) throws SQLException;

  @Override
  public abstract void close();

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

  Loading loading(Consumer<Step> steps) {
    return new Loading(job.rules, job.rejects, steps, this::warn);
  }
}
