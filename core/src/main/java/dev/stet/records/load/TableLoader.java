package dev.stet.records.load;

import dev.stet.job.StetException;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.map.LayoutTooNarrow;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.VersionReader;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.OpenTransactions;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Binary;
import dev.stet.records.value.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a database's rows from the checkpoint on. It cuts them into pages, and commits
 * each page together with the checkpoint.
 */
public final class TableLoader {
  /** With more rows in flight, each young collection would have to copy and promote them. */
  private static final int MAX_RECORDS = 4096;

  /**
   * Rows that are committed together.
   *
   * @param greatest their greatest cursor that is not ahead of the source's clock
   * @param rows the same records as rows, if they were mapped while they were read
   */
  record Page(List<RawRecord> records, long greatest, boolean full, @Nullable RowBatch rows) {
    Page with(RowBatch mapped) {
      return new Page(records, greatest, full, mapped);
    }
  }

  @FunctionalInterface
  private interface PageAction<E extends Exception> {
    void accept(Page page) throws E;
  }

  private final LoadSettings settings;
  private final SourceTable source;
  private final Checkpoint checkpoint;
  private final Mapping mapping;
  private final VersionReader versions;
  private final @Nullable Long since;

  /** The source's clock, if the cursor is a time and rows are being loaded. */
  private long now = Long.MAX_VALUE;

  private long greatestSeen = Row.NO_CURSOR;
  private boolean failed;
  private boolean refusesRepeats;
  private long greatestLoaded = Row.NO_CURSOR;

  public TableLoader(LoadSettings settings, SourceTable source, Checkpoint checkpoint) {
    this.settings = settings;
    this.source = source;
    this.checkpoint = checkpoint;
    mapping = settings.mapping();
    ColumnType type = source.cursorType();
    if (type != null && checkpoint.type() != null && type != checkpoint.type()) {
      throw new StetException(
          StetException.Kind.GUARD,
          "the source's cursor is now of type "
              + type.word()
              + ", which the checkpoint is not. Rebuild with --force.");
    }
    since = checkpoint.since(source, mapping);
    versions = new VersionReader(mapping, type, new HashSet<>());
  }

  /** Counts the rows that a run would read. */
  public LoadResult due(boolean rebuild) {
    warnIfSlow();
    RecordCounter due = new RecordCounter();
    forEachPage(TableLayout.NONE, page -> page, page -> due.read += page.records().size());
    return new LoadResult(source.name(), rebuild ? LoadReason.REBUILD : LoadReason.NEW, due, null);
  }

  /** Warns if the source has no row at or after the checkpoint. */
  public void checkSource() {
    Long position = checkpoint.position();
    if (position != null) {
      seek(position);
      warnIfBehind();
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
    SourceSchema.prepare(source, mapping, store);
    refusesRepeats =
        !store.hasRows() && mapping.cursor() == null && !mapping.accepts(Accepted.REPEATED_KEYS);
    store.commit(); // Or the target's own transaction would count as an open one of the source.
    OpenTransactions open = source.beginSnapshot();
    if (open.advice() != null && source.cursorType() != null) {
      settings.warn(source.query().address() + ": " + open.advice());
    }

    RecordCounter total = new RecordCounter();
    if (source.cursorType() == ColumnType.TIMESTAMP) {
      now = open.now();
    }
    PageMapper mapper = new PageMapper(settings, source, store, marksRejects);
    forEachPage(store.layout(), mapper::mapAhead, page -> load(page, store, mapper, open, total));
    store.state().begin();
    advance(store, open);
    store.commit();
    settings.report(new LoadResult(source.name(), reason, total, null));
    warnIfBehind();
  }

  /** Whether the reading found no row that is as new as the checkpoint. */
  public boolean fellBehind() {
    Long position = checkpoint.position();
    return position != null && greatestSeen < position;
  }

  private void warnIfSlow() {
    source.fullScanWarning().ifPresent(settings::warn);
  }

  private void warnIfBehind() {
    if (fellBehind()) {
      settings.warn(
          "the source has fallen behind the checkpoint "
              + checkpoint.shown().orElse("")
              + ": none of its rows is that new. Was a backup restored? Unless audit is off, apply moves the checkpoint back. stet verify --repair also deletes the rows that it lacks.");
    }
  }

  private void load(
      Page read, TableStore store, PageMapper mapper, OpenTransactions open, RecordCounter total)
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

  /**
   * Reads the rows from the checkpoint on, and then those whose cursor is NULL.
   *
   * @param prepare runs on the reading thread, while the action has an earlier page
   */
  private <E extends Exception> void forEachPage(
      TableLayout layout, UnaryOperator<Page> prepare, PageAction<E> action) throws E {
    forEachPage(source.from(since, layout), prepare, action);
    if (mapping.cursor() != null) {
      forEachPage(source.withoutCursor(layout), prepare, action);
    }
  }

  private <E extends Exception> void forEachPage(
      SourceTable.Rows rows, UnaryOperator<Page> prepare, PageAction<E> action) throws E {
    try (rows) {
      Page first = prepare.apply(page(rows));
      try (ReadAhead<Page, RuntimeException> ahead =
          first.full()
              ? new ReadAhead<>(1, () -> prepare.apply(page(rows)), page -> !page.full())
              : null) {
        for (Page page = first; !page.records().isEmpty(); page = ahead.next()) {
          Interrupts.check();
          action.accept(page);
          if (ahead == null || !page.full()) {
            break;
          }
        }
      }
    }
  }

  /** Reads only until a row is found whose cursor is at least this. */
  private void seek(long cursor) {
    try (SourceTable.Rows rows = source.from(cursor, TableLayout.NONE)) {
      for (RawRecord raw = rows.next(); raw != null && greatestSeen < cursor; raw = rows.next()) {
        Interrupts.check();
        greatestSeen = Math.max(greatestSeen, cursorOf(raw));
      }
    }
  }

  private Page page(SourceTable.Rows rows) {
    List<RawRecord> records = new ArrayList<>();
    long greatest = Row.NO_CURSOR;
    for (long bytes = 0; records.size() < MAX_RECORDS && bytes < RowBatch.MAX_BYTES; ) {
      Interrupts.check();
      RawRecord raw = rows.next();
      if (raw == null) {
        return new Page(records, greatest, false, null);
      }
      long cursor = cursorOf(raw);
      greatestSeen = Math.max(greatestSeen, cursor);
      if (since == null || cursor == Row.NO_CURSOR || cursor >= since || source.isSortedExactly()) {
        records.add(raw);
        greatest = cursor > now ? greatest : Math.max(greatest, cursor);
        bytes += size(raw);
      }
    }
    return new Page(records, greatest, true, null);
  }

  private long cursorOf(RawRecord raw) {
    try {
      return versions.cursorOf(raw);
    } catch (BadRecord e) {
      return Row.NO_CURSOR; // Mapping it will say why.
    }
  }

  static long size(RawRecord raw) {
    long bytes = 0;
    for (Object value : raw.values()) {
      bytes +=
          value instanceof String || value instanceof Map || value instanceof Binary
              ? value.toString().length()
              : Long.BYTES;
    }
    return bytes;
  }
}
