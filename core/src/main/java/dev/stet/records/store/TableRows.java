package dev.stet.records.store;

import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Dialect;
import dev.stet.records.sql.PostgresCopy;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Numbers;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one table, by key or a page at a time, and writes them, many to a statement.
 *
 * <p>{@code verify} changes nothing, so it may have to read a table that is stored in a narrower
 * layout than the source now needs. A column that the table lacks then reads as NULL.
 */
public final class TableRows {
  private static final int PAGE_ROWS = 512;
  private static final int ROWS_PER_STATEMENT = 256;
  private static final int MAX_PARAMETERS = 30_000;

  /** Stands for the load of rows that do not share one. */
  private static final long MIXED = Long.MIN_VALUE;

  private final SqlTable table;
  private final Database db;
  private final TableLayout layout;
  private final Dialect dialect;
  private final int[] key;
  private final String select;

  /** For each part of the key, whether the table still holds it as an integer. */
  private final boolean[] storedAsInteger;

  /** The texts of inserts by their number of rows, which is negative for {@link #insertNew}. */
  private final Map<Integer, String> inserts = new HashMap<>();

  private long loadInInserts = MIXED;
  private @Nullable PostgresCopy copy;
  private boolean askedForCopy;
  private boolean lastWereAllNew;

  TableRows(SqlTable table, TableLayout stored) {
    this.table = table;
    db = table.db;
    layout = table.layout;
    dialect = db.dialect();
    key = layout.keyIndexes();
    storedAsInteger = new boolean[key.length];
    for (int part = 0; part < key.length; part++) {
      ColumnSpec column = layout.columns().get(key[part]);
      storedAsInteger[part] =
          stored.typeOf(column.name()) == ColumnType.INTEGER && column.type() != ColumnType.INTEGER;
    }
    StringJoiner list = new StringJoiner(", ", "SELECT ", " FROM " + table.quotedName());
    for (int index : table.indexes) {
      ColumnSpec column = layout.columns().get(index);
      list.add(stored.typeOf(column.name()) == null ? "NULL" : selected(column));
    }
    SqlTable.VERSION_COLUMNS.forEach(list::add);
    select = list.toString();
  }

  private String selected(ColumnSpec column) {
    String quoted = dialect.quote(column.name());
    String exact = table.exactType(column);
    if (exact != null) {
      return dialect.selectExact(quoted, exact);
    }
    return column.type() == ColumnType.TIMESTAMP ? dialect.selectTime(quoted) : quoted;
  }

  /** Adds the stored rows that have the keys of these rows to a map by key. */
  void find(List<Row> rows, Map<Object, Row> into) throws SQLException {
    List<Row> wanted = rows.stream().filter(this::canBeStored).toList();
    for (int from = 0, count; from < wanted.size(); from += count) {
      // Counts are powers of two, so that a few statements serve them all.
      count = fitting(wanted, from, ROWS_PER_STATEMENT);
      String any =
          key.length == 1
              ? table.quotedKey.getFirst() + " IN (?" + ",?".repeat(count - 1) + ")"
              : String.join(" OR ", Collections.nCopies(count, table.keyCondition()));
      PreparedStatement query = db.prepared(select + " WHERE " + any);
      for (int i = 0; i < count * key.length; i++) {
        Row row = wanted.get(from + i / key.length);
        dialect.bind(query, i + 1, keyPart(row, i % key.length));
      }
      for (Row row : read(query)) {
        into.put(layout.keyOf(row), row);
      }
    }
  }

  /** The next rows in the database's order of keys. The list is empty at the end. */
  public List<Row> page(@Nullable Row after) throws SQLException {
    List<Integer> parts = new ArrayList<>();
    String where = after == null ? "" : " WHERE " + dialect.after(table.quotedKey, parts);
    String order = " ORDER BY " + String.join(", ", table.quotedKey);
    PreparedStatement query = db.prepared(select + where + order + " LIMIT " + PAGE_ROWS);
    for (int i = 0; after != null && i < parts.size(); i++) {
      dialect.bind(query, i + 1, keyPart(after, parts.get(i)));
    }
    return read(query);
  }

  private boolean canBeStored(Row row) {
    for (int part = 0; part < key.length; part++) {
      if (storedAsInteger[part] && keyPart(row, part) == null) {
        return false;
      }
    }
    return true;
  }

  /** A part of the key as the table holds it, or null if the table cannot hold it. */
  private @Nullable Object keyPart(Row row, int part) {
    Object value = row.values()[key[part]];
    if (!storedAsInteger[part]) {
      return value;
    }
    String text =
        value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
    return Numbers.isLong(text) ? Long.valueOf(text) : null;
  }

  private List<Row> read(PreparedStatement query) throws SQLException {
    List<Row> rows = new ArrayList<>();
    try (ResultSet result = query.executeQuery()) {
      while (result.next()) {
        @Nullable Object[] values = new Object[layout.columns().size()];
        int at = 1;
        for (int index : table.indexes) {
          ColumnSpec column = layout.columns().get(index);
          values[index] =
              column.verbatimType() == null
                  ? dialect.read(result, at, column.type())
                  : dialect.readVerbatim(result, at, column);
          at++;
        }
        long cursor = result.getLong(at);
        cursor = result.wasNull() ? Row.NO_CURSOR : cursor;
        rows.add(
            new Row(
                values, cursor, result.getInt(at + 1), result.getLong(at + 2), table.tombstones));
      }
    }
    return rows;
  }

  /** Writes the part of these changes that concerns this table: its rows, or its tombstones. */
  void write(List<KeyChange> changes) throws SQLException {
    List<Row> gone = new ArrayList<>();
    List<Row> changed = new ArrayList<>();
    List<Row> added = new ArrayList<>();
    for (KeyChange change : changes) {
      Row before = change.before();
      Row after = change.after();
      boolean wasHere = before != null && before.deleted() == table.tombstones;
      if (after != null && after.deleted() == table.tombstones) {
        (wasHere ? changed : added).add(after);
      } else if (before != null && wasHere) {
        gone.add(before);
      }
    }
    delete(gone);
    update(changed);
    PostgresCopy bulk = copyFor(added);
    if (bulk == null) {
      insert(added, false);
    } else {
      bulk.insert(added, table.indexes);
    }
  }

  /** Null where INSERT must do, or does as well. */
  private @Nullable PostgresCopy copyFor(List<Row> rows) throws SQLException {
    if (rows.size() < ROWS_PER_STATEMENT) {
      return null;
    }
    if (!askedForCopy) {
      copy = PostgresCopy.into(db, table.name, table.columns);
      askedForCopy = true;
    }
    return copy;
  }

  /** Inserts the first row of each key that is not there yet, and returns their number. */
  int insertNew(List<Row> rows) throws SQLException {
    // A COPY that meets a known key is wasted and logs an error, so it waits until none is likely.
    PostgresCopy bulk = lastWereAllNew ? copyFor(rows) : null;
    int inserted =
        bulk != null && bulk.insertIfAllNew(rows, table.indexes) ? rows.size() : insert(rows, true);
    lastWereAllNew = inserted == rows.size();
    return inserted;
  }

  private int insert(List<Row> rows, boolean unlessPresent) throws SQLException {
    int limit = Math.min(ROWS_PER_STATEMENT, MAX_PARAMETERS / table.columns.size());
    long load = sharedLoad(rows);
    if (load != loadInInserts) {
      inserts.clear();
      loadInInserts = load;
    }
    int inserted = 0;
    for (int from = 0; from < rows.size(); ) {
      int count = fitting(rows, from, limit);
      PreparedStatement insert =
          db.prepared(
              inserts.computeIfAbsent(
                  unlessPresent ? -count : count, _ -> insertSql(count, load, unlessPresent)));
      for (int i = 0, next = 1; i < count; i++) {
        Row row = rows.get(from++);
        next = bind(insert, next, row, table.indexes);
        next = load == MIXED ? bindVersion(insert, next, row) : bindCursor(insert, next, row);
      }
      inserted += insert.executeUpdate();
    }
    return inserted;
  }

  /** Binding is much of an insert's cost, so a load that a large batch shares becomes a literal. */
  private static long sharedLoad(List<Row> rows) {
    if (rows.size() < ROWS_PER_STATEMENT) {
      return MIXED;
    }
    long load = rows.getFirst().load();
    for (Row row : rows) {
      if (row.load() != load || row.nanos() != 0) {
        return MIXED;
      }
    }
    return load;
  }

  private String insertSql(int rows, long load, boolean unlessPresent) {
    String row =
        "(" + "?,".repeat(table.indexes.length) + (load == MIXED ? "?,?,?" : "?,0," + load) + ")";
    return "INSERT INTO %s (%s)%s VALUES %s%s"
        .formatted(
            table.quotedName(),
            db.quoteAll(table.columns),
            dialect.insertOptions(),
            String.join(",", Collections.nCopies(rows, row)),
            unlessPresent ? dialect.unlessPresent(table.quotedKey) : "");
  }

  /** Rows are updated and not replaced, so that columns which the user added keep their values. */
  private void update(List<Row> rows) throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    int[] others = Arrays.stream(table.indexes).filter(index -> !layout.isKey(index)).toArray();
    String set =
        table.columns.stream()
            .map(db::quote)
            .filter(column -> !table.quotedKey.contains(column))
            .collect(Collectors.joining(" = ?, ", " SET ", " = ?"));
    PreparedStatement update =
        db.prepared("UPDATE " + table.quotedName() + set + " WHERE " + table.keyCondition());
    for (Row row : rows) {
      bind(update, bindVersion(update, bind(update, 1, row, others), row), row, key);
      update.addBatch();
    }
    update.executeBatch();
  }

  private void delete(List<Row> rows) throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    PreparedStatement delete =
        db.prepared("DELETE FROM " + table.quotedName() + " WHERE " + table.keyCondition());
    for (Row row : rows) {
      bind(delete, 1, row, key);
      delete.addBatch();
    }
    delete.executeBatch();
  }

  /** Binds some of a row's values, and returns the number of the next parameter. */
  private int bind(PreparedStatement statement, int first, Row row, int[] indexes)
      throws SQLException {
    for (int i = 0; i < indexes.length; i++) {
      dialect.bind(statement, first + i, row.values()[indexes[i]]);
    }
    return first + indexes.length;
  }

  private static int bindCursor(PreparedStatement statement, int first, Row row)
      throws SQLException {
    if (row.cursor() == Row.NO_CURSOR) {
      statement.setNull(first, Types.BIGINT);
    } else {
      statement.setLong(first, row.cursor());
    }
    return first + 1;
  }

  private static int bindVersion(PreparedStatement statement, int first, Row row)
      throws SQLException {
    int next = bindCursor(statement, first, row);
    statement.setLong(next, row.nanos());
    statement.setLong(next + 1, row.load());
    return next + 2;
  }

  /** How many of the rows, from this one on, fit one statement. It is a power of two. */
  private int fitting(List<Row> rows, int from, int limit) {
    int count = Math.min(limit, rows.size() - from);
    return Integer.highestOneBit(dialect.fitting(rows.subList(from, from + count)));
  }
}
