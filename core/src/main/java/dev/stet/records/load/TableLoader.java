package dev.stet.records.load;

import dev.stet.job.StetException;
import dev.stet.records.load.Step.Reason;
import dev.stet.records.map.Inference;
import dev.stet.records.map.Mapper;
import dev.stet.records.map.Outgrown;
import dev.stet.records.map.Row;
import dev.stet.records.map.Versions;
import dev.stet.records.read.Raw;
import dev.stet.records.sql.Horizon;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.Ledger;
import dev.stet.records.store.Store;
import dev.stet.records.store.Tally;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.JsonText;
import dev.stet.records.value.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Loads a database's rows from the checkpoint on, each page in one transaction with the checkpoint.
 */
public final class TableLoader {
  private final Loading loading;
  private final SourceTable source;
  private final Checkpoint checkpoint;
  private final Versions versions;
  private final @Nullable Long since;
  private boolean failed;
  private long greatest = Row.NO_CURSOR;
  private long greatestSeen = Row.NO_CURSOR;

  public TableLoader(Loading loading, SourceTable source, Checkpoint checkpoint) {
    this.loading = loading;
    this.source = source;
    this.checkpoint = checkpoint;
    Type type = source.cursorType();
    if (type != null && checkpoint.type() != null && type != checkpoint.type()) {
      throw new StetException(
          StetException.Kind.GUARD,
          "the source's cursor is now of type "
              + type.word()
              + ", which the checkpoint is not. Rebuild with --force.");
    }
    versions = new Versions(loading.rules(), type);
    since = checkpoint.since(source, loading.rules());
  }

  /** Counts the rows that a run would read. */
  public Step due(boolean rebuild) {
    warnIfSlow();
    Tally due = new Tally();
    for (Supplier<SourceTable.Rows> part : parts()) {
      try (SourceTable.Rows rows = part.get()) {
        for (List<Raw> page = page(rows); !page.isEmpty(); page = page(rows)) {
          due.read += page.size();
        }
      }
    }
    return new Step(source.name(), rebuild ? Reason.REBUILD : Reason.NEW, due, null);
  }

  /** Warns if the source has no row at or after the checkpoint. */
  public void checkSource() {
    Long position = checkpoint.position();
    if (position != null) {
      try (SourceTable.Rows rows = source.from(position)) {
        boolean more = true;
        while (more && greatestSeen < position) {
          more = !page(rows).isEmpty();
        }
      }
      warnIfBehind();
    }
  }

  /** Loads the rows from the checkpoint on. */
  public void catchUp(Store store) throws SQLException {
    warnIfSlow();
    loadAll(store, Reason.NEW, false);
  }

  /**
   * Loads an empty store. With {@code marksRejects}, the key of a rejected row is marked for a
   * comparison to pass over.
   */
  public void replay(Store store, boolean marksRejects) throws SQLException {
    loadAll(store, Reason.REBUILD, marksRejects);
  }

  private void loadAll(Store store, Reason reason, boolean marksRejects) throws SQLException {
    growToSource(store);
    store.commit(); // Or the target's own transaction would count as an open one of the source.
    Horizon horizon = source.horizon();
    if (horizon.blind() && source.cursorType() != null) {
      loading
          .warnings()
          .accept(
              "the checkpoint stays, since a transaction is open in "
                  + source.query().address()
                  + " whose start this user cannot see. Grant the user pg_read_all_stats.");
    }
    Tally total = new Tally();
    for (Supplier<SourceTable.Rows> part : parts()) {
      try (SourceTable.Rows rows = part.get()) {
        for (List<Raw> page = page(rows); !page.isEmpty(); page = page(rows)) {
          load(page, store, marksRejects, horizon, total);
        }
      }
    }
    store.ledger().begin();
    advance(store, horizon);
    store.commit();
    loading.steps().accept(new Step(source.name(), reason, total, null));
    warnIfBehind();
  }

  private void warnIfSlow() {
    source.slowness().ifPresent(loading.warnings());
  }

  private void warnIfBehind() {
    Long position = checkpoint.position();
    if (position != null && greatestSeen < position) {
      loading
          .warnings()
          .accept(
              "the source has fallen behind the checkpoint "
                  + checkpoint.shown().orElse("")
                  + ": none of its rows is that new. Was a backup restored? stet verify --repair follows it back.");
    }
  }

  private List<Supplier<SourceTable.Rows>> parts() {
    return loading.rules().cursor() == null
        ? List.of(() -> source.from(null))
        : List.of(() -> source.from(since), source::withoutCursor);
  }

  /** A server knows its columns' types, even where all their values are NULL. */
  private void growToSource(Store store) throws SQLException {
    if (loading.rules().fields().isEmpty()
        && loading.rules().function() == null
        && source.columns().getFirst().type() != null) {
      Inference inference = loading.mapper(store, versions).inference();
      try {
        source.columns().forEach(column -> inference.add(column.name(), column.type()));
      } catch (BadRecord e) {
        throw StetException.invalid("columns", e.reason() + ". Name the columns to keep");
      }
      if (!inference.shape().stored().equals(store.shape().stored())) {
        store.grow(inference.shape());
      }
    }
  }

  private List<Raw> page(SourceTable.Rows rows) {
    List<Raw> page = new ArrayList<>();
    long bytes = 0;
    while (page.size() < Batch.MOST_RECORDS && bytes < Batch.MOST_BYTES) {
      Interrupts.check();
      Raw raw = rows.next();
      if (raw == null) {
        break;
      }
      long cursor = cursorOf(raw);
      greatestSeen = Math.max(greatestSeen, cursor);
      if (since == null
          || cursor == Row.NO_CURSOR
          || cursor >= since
          || source.order() == SourceTable.Order.EXACT) {
        page.add(raw);
        for (Object value : raw.values()) {
          bytes +=
              value instanceof String || value instanceof Map
                  ? value.toString().length()
                  : Long.BYTES;
        }
      }
    }
    return page;
  }

  private long cursorOf(Raw raw) {
    try {
      return versions.cursorOf(raw);
    } catch (BadRecord e) {
      return Row.NO_CURSOR; // Mapping it will say why.
    }
  }

  private void load(List<Raw> page, Store store, boolean marksRejects, Horizon horizon, Tally total)
      throws SQLException {
    String error;
    long before = greatest;
    try {
      Batch batch;
      try {
        batch = map(page, loading.mapper(store, versions), marksRejects);
      } catch (Outgrown e) {
        grow(page, store);
        batch = map(page, loading.mapper(store, versions), marksRejects);
      }
      Tally tally = new Tally();
      tally.read = page.size();
      store.ledger().begin();
      batch.writeTo(store, tally);
      for (Raw raw : page) {
        long cursor = cursorOf(raw);
        boolean ahead = versions.kind() == Type.TIMESTAMP && cursor > horizon.now();
        greatest = ahead ? greatest : Math.max(greatest, cursor);
      }
      if (source.order() == SourceTable.Order.EXACT) {
        advance(store, horizon);
      }
      store.commit();
      total.add(tally);
      return;
    } catch (BadRecord | Outgrown e) {
      error = String.valueOf(e.getMessage());
    } catch (SQLException e) {
      if (!store.dialect().blamesRows(e)) {
        throw e;
      }
      error = "the target refuses a row: " + store.describe(e);
    }
    store.rollback();
    greatest = before;
    failed = true;
    loading.steps().accept(Step.failed(source.name(), Reason.BATCH, page.size(), error));
  }

  /** After a failure the checkpoint stays, so that the next run meets the batch again. */
  private void advance(Store store, Horizon horizon) throws SQLException {
    Type kind = source.cursorType();
    if (!failed && kind != null && greatest != Row.NO_CURSOR) {
      checkpoint.advance(store.ledger(), greatest, kind, horizon);
    }
  }

  private Batch map(List<Raw> page, Mapper mapper, boolean marksRejects) {
    Batch batch = new Batch();
    for (Raw raw : page) {
      try {
        batch.rows.add(mapper.map(raw, Row.CURRENT));
      } catch (BadRecord e) {
        failUnlessRejecting(raw, e);
        batch.rejects.add(
            new Ledger.Reject(
                Row.CURRENT, source.name(), 0, e.reason(), JsonText.write(raw.fields())));
        Row mark = marksRejects ? mapper.unknown(raw) : null;
        if (mark != null) {
          batch.rows.add(mark);
        }
      }
    }
    return batch;
  }

  private void grow(List<Raw> page, Store store) throws SQLException {
    Mapper mapper = loading.mapper(store, versions);
    Inference inference = mapper.inference();
    for (Raw raw : page) {
      try {
        mapper.learn(raw, inference);
      } catch (BadRecord e) {
        failUnlessRejecting(raw, e);
      }
    }
    store.grow(inference.shape());
  }

  private void failUnlessRejecting(Raw raw, BadRecord fault) {
    if (!loading.rejects()) {
      Set<String> key =
          loading.rules().keyFields().stream().map(Raw::fold).collect(Collectors.toSet());
      Map<String, @Nullable Object> fields = raw.fields();
      fields.keySet().removeIf(name -> !key.contains(Raw.fold(name)));
      throw new BadRecord("the row " + JsonText.write(fields) + ", " + fault.reason());
    }
  }
}
