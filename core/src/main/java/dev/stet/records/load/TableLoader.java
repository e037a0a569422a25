package dev.stet.records.load;

import dev.stet.job.StetException;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.map.LayoutTooNarrow;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.OpenTransactions;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Loads a database's rows from the checkpoint on, each page in one transaction with the checkpoint.
 */
public final class TableLoader {
  private final LoadSettings settings;
  private final SourceTable source;
  private final Checkpoint checkpoint;
  private final @Nullable Long since;
  private boolean failed;
  private boolean refusesRepeats;
  private boolean fellBehind;
  private long greatestLoaded = Row.NO_CURSOR;

  public TableLoader(LoadSettings settings, SourceTable source, Checkpoint checkpoint) {
    this.settings = settings;
    this.source = source;
    this.checkpoint = checkpoint;
    ColumnType type = source.cursorType();
    if (type != null && checkpoint.type() != null && type != checkpoint.type()) {
      throw new StetException(
          StetException.Kind.GUARD,
          "the source's cursor is now of type "
              + type.word()
              + ", which the checkpoint is not. Rebuild with --force.");
    }
    since = checkpoint.since(source, settings.mapping());
  }

  /** Counts the rows that a run would read. */
  public LoadResult due(boolean rebuild) {
    warnIfSlow();
    RecordCounter due = new RecordCounter();
    new SourcePages(source, settings.mapping(), since, Long.MAX_VALUE)
        .forEach(TableLayout.NONE, page -> page, page -> due.read += page.records().size());
    return new LoadResult(source.name(), rebuild ? LoadReason.REBUILD : LoadReason.NEW, due, null);
  }

  /** Warns if the source has no row at or after the checkpoint. */
  public void checkSource() {
    Long position = checkpoint.position();
    if (position != null) {
      SourcePages pages = new SourcePages(source, settings.mapping(), since, Long.MAX_VALUE);
      pages.seek(position);
      warnIfBehind(pages);
    }
  }

  /** Loads the rows from the checkpoint on. */
  public void loadNew(TableStore store) throws SQLException {
    warnIfSlow();
    loadAll(store, LoadReason.NEW, false);
  }

  /**
   * Loads all rows into an empty store.
   *
   * @param marksRejects whether the key of a rejected row is marked, so that a comparison skips it
   */
  public void loadAll(TableStore store, boolean marksRejects) throws SQLException {
    loadAll(store, LoadReason.REBUILD, marksRejects);
  }

  private void loadAll(TableStore store, LoadReason reason, boolean marksRejects)
      throws SQLException {
    SourceSchema.prepare(source, settings.mapping(), store);
    Mapping mapping = settings.mapping();
    refusesRepeats =
        !store.hasRows() && mapping.cursor() == null && !mapping.accepts(Accepted.REPEATED_KEYS);
    store.commit(); // Or the target's own transaction would count as an open one of the source.
    OpenTransactions open = source.beginSnapshot();
    if (open.advice() != null && source.cursorType() != null) {
      settings.warn(source.query().address() + ": " + open.advice());
    }

    RecordCounter total = new RecordCounter();
    SourcePages pages = new SourcePages(source, settings.mapping(), since, open.now());
    PageMapper mapper = new PageMapper(settings, source, store, marksRejects);
    pages.forEach(store.layout(), mapper::mapAhead, page -> load(page, store, mapper, open, total));
    store.state().begin();
    advance(store, open);
    store.commit();
    settings.report(new LoadResult(source.name(), reason, total, null));
    warnIfBehind(pages);
  }

  /** Whether the last reading found no row that is as new as the checkpoint. */
  public boolean fellBehind() {
    return fellBehind;
  }

  private void warnIfSlow() {
    source.fullScanWarning().ifPresent(settings::warn);
  }

  private void warnIfBehind(SourcePages pages) {
    Long position = checkpoint.position();
    fellBehind = position != null && pages.greatestSeen() < position;
    if (fellBehind) {
      settings.warn(
          "the source has fallen behind the checkpoint "
              + checkpoint.shown().orElse("")
              + ": none of its rows is that new. Was a backup restored? Unless audit is off, apply follows it back. stet verify --repair also deletes the rows that it lacks.");
    }
  }

  private void load(
      SourcePages.Page read,
      TableStore store,
      PageMapper mapper,
      OpenTransactions open,
      RecordCounter total)
      throws SQLException {
    List<RawRecord> page = read.records();
    String error;
    long before = greatestLoaded;
    try {
      RowBatch batch = mapper.rowsOf(read);
      RecordCounter counter = new RecordCounter();
      counter.read = page.size();
      store.state().begin();
      store.dialect().deferSync(store.database());
      batch.writeTo(store, counter);
      Optional<String> repeated = store.merger().takeTies().repeatedKey(List.of(Row.CURRENT));
      if (refusesRepeats && repeated.isPresent()) {
        throw new BadRecord(repeated.get());
      }
      greatestLoaded = Math.max(greatestLoaded, read.greatest());
      if (source.isSortedExactly()) {
        advance(store, open);
      }
      store.commit();
      total.add(counter);
      return;
    } catch (BadRecord | LayoutTooNarrow e) {
      error = String.valueOf(e.getMessage());
    } catch (SQLException e) {
      error = "the target refuses a row: " + store.describeRefusal(e);
    }
    store.rollback();
    greatestLoaded = before;
    failed = true;
    settings.report(LoadResult.failed(source.name(), LoadReason.BATCH, page.size(), error));
  }

  /** After a failure the checkpoint stays, so that the next run meets the batch again. */
  private void advance(TableStore store, OpenTransactions open) throws SQLException {
    if (!failed && source.cursorType() != null && greatestLoaded != Row.NO_CURSOR) {
      checkpoint.advance(store.state(), greatestLoaded, source, open);
    }
  }
}
