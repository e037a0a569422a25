package dev.stet.records;

import dev.stet.records.load.FileLoader;
import dev.stet.records.load.Inbox;
import dev.stet.records.load.Step;
import dev.stet.records.load.Survey;
import dev.stet.records.store.Delivery;
import dev.stet.records.store.Store;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Files as a source. They are listed and hashed once, when they are first needed. */
final class FileFeed extends Feed {
  private final Inbox inbox;
  private @Nullable Survey survey;

  FileFeed(RecordJob job, Inbox inbox, RecordListener listener) {
    super(job, listener);
    this.inbox = inbox;
  }

  private Survey survey(Target target) throws SQLException {
    if (survey == null) {
      survey = new Survey(inbox, target.deliveries(), this::warn);
    }
    return survey;
  }

  @Override
  List<Step> due(Target target, boolean rebuild) throws SQLException {
    return survey(target).due(rebuild);
  }

  @Override
  Collection<Delivery> gone(Target target) throws SQLException {
    return survey(target).gone();
  }

  @Override
  void catchUp(Target target, Consumer<Step> steps) throws SQLException {
    Survey files = survey(target);
    target.ensureTable();
    new FileLoader(loading(steps), target.store()).catchUp(files);
  }

  @Override
  void replay(Target target, Store scratch, boolean forComparison, Consumer<Step> steps)
      throws SQLException {
    new FileLoader(loading(steps), scratch).replay(survey(target));
  }

  /** Files that are due are loaded first, so that every row can name the load that brought it. */
  @Override
  void beforeRepair(Target target, Consumer<Step> steps) throws SQLException {
    catchUp(target, steps);
    survey = new Survey(survey(target), target.store().ledger().deliveries());
    target.reread();
  }

  @Override
  void afterRepair(Store live, Store twin) {}

  @Override
  public void close() {}
}
