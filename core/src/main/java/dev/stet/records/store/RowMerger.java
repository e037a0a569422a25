package dev.stet.records.store;

import static java.util.Objects.requireNonNull;

import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.value.BadRecord;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Merges versions of records into a table and its tombstones, so that the newest of each stays. */
public final class RowMerger {
  private static final String DATA_EXCEPTION = "22000";

  private final TableLayout layout;
  private final TableRows rows;
  private final TableRows tombstones;
  private final ProvisionalRows provisional;

  /** The columns that have a type of the user's. */
  private final int[] userTyped;

  private final boolean insertsBlindly;
  private Ties ties = new Ties();
  private boolean anyTombstones;
  private boolean expectsNewKeys = true;

  /** The tables are stored in the layout {@code stored}, which may be narrower than their own. */
  RowMerger(SqlTable rowTable, SqlTable tombstoneTable, TableLayout stored, StateTables state)
      throws SQLException {
    layout = rowTable.layout;
    rows = new TableRows(rowTable, stored);
    tombstones = new TableRows(tombstoneTable, stored);
    provisional = new ProvisionalRows(state, layout);
    userTyped =
        IntStream.range(0, layout.columns().size())
            .filter(i -> layout.columns().get(i).verbatimType() == null)
            .filter(i -> layout.users().isTyped(layout.columns().get(i).name()))
            .toArray();
    insertsBlindly = rowTable.db.dialect().countsNewRows() && userTyped.length == 0;
    anyTombstones = !stored.isEmpty() && rowTable.db.hasRows(tombstoneTable.name);
  }

  /** The rows, and then the tombstones. */
  public List<TableRows> tables() {
    return List.of(rows, tombstones);
  }

  /** Merges these versions, in order. */
  public void put(List<Row> versions, RecordCounter counter) throws SQLException {
    provisional.offer(versions);
    merge(versions, counter);
  }

  /** Merges a version that may have to be taken back. No other row may have its load. */
  public void putProvisional(Row row, RecordCounter counter) throws SQLException {
    provisional.add(row, find(row));
    merge(List.of(row), counter);
  }

  /** Makes the provisional row of this load final. */
  public void confirm(long load) throws SQLException {
    provisional.confirm(load);
  }

  /** Removes the provisional row of this load, and restores the version that it replaced. */
  public void takeBack(long load) throws SQLException {
    KeyChange undo = provisional.takeBack(load);
    Row held = undo == null ? null : find(requireNonNull(undo.before()));
    if (undo != null && held != null && held.load() == load) {
      write(List.of(new KeyChange(held, undo.after())));
    }
  }

  /** The ties since this was last called. */
  public Ties takeTies() {
    Ties taken = ties;
    ties = new Ties();
    return taken;
  }

  void beforeCommit() throws SQLException {
    provisional.save();
  }

  /** As long as all keys turn out to be new, a batch is inserted without a look at the table. */
  private void merge(List<Row> versions, RecordCounter counter) throws SQLException {
    Map<Object, Row> held = findTombstones(versions);

    if (expectsNewKeys
        && insertsBlindly
        && held.isEmpty()
        && versions.stream().noneMatch(Row::deleted)) {
      int inserted = rows.insertNew(versions);
      counter.inserted += inserted;
      if (inserted == versions.size()) {
        return;
      }
      // The code below finds these rows in the table, and counts them as unchanged.
      counter.unchanged -= inserted;
    }
    rows.find(versions, held);
    expectsNewKeys = held.isEmpty();
    Map<Object, List<Row>> byKey = new LinkedHashMap<>();
    for (Row version : versions) {
      byKey.computeIfAbsent(layout.keyOf(version), _ -> new ArrayList<>(1)).add(version);
    }
    List<KeyChange> changes = new ArrayList<>();
    for (Map.Entry<Object, List<Row>> ofKey : byKey.entrySet()) {
      Row before = held.get(ofKey.getKey());
      ties.note(layout, before, ofKey.getValue());
      KeyChange change = KeyChange.of(layout, before, ofKey.getValue(), counter);
      if (change != null) {
        changes.add(change);
      }
    }
    write(changes);
  }

  /** The stored rows and tombstones that have the keys of these rows, by key. */
  public Map<Object, Row> find(List<Row> wanted) throws SQLException {
    Map<Object, Row> held = findTombstones(wanted);
    rows.find(wanted, held);
    return held;
  }

  private @Nullable Row find(Row wanted) throws SQLException {
    return find(List.of(wanted)).get(layout.keyOf(wanted));
  }

  private Map<Object, Row> findTombstones(List<Row> wanted) throws SQLException {
    Map<Object, Row> held = new HashMap<>();
    if (anyTombstones) {
      tombstones.find(wanted, held);
    }
    return held;
  }

  public void write(List<KeyChange> changes) throws SQLException {
    rows.write(changes);
    if (userTyped.length > 0) {
      readBack(changes);
    }
    tombstones.write(changes);
    for (KeyChange change : changes) {
      anyTombstones |= change.after() != null && change.after().deleted();
    }
  }

  /**
   * Reads back what went into columns of the user's types, since a database rounds without a word.
   * It throws as the database would for a row that breaks a constraint.
   */
  private void readBack(List<KeyChange> changes) throws SQLException {
    List<Row> written =
        changes.stream()
            .map(KeyChange::after)
            .filter(KeyChange::isRow)
            .map(Objects::requireNonNull)
            .toList();
    Map<Object, Row> held = new HashMap<>();
    rows.find(written, held);
    for (Row row : written) {
      Row back = held.get(layout.keyOf(row));
      if (back == null) {
        throw new SQLException(
            "the types of your columns %s would change the key %s. Choose types that keep it unchanged"
                .formatted(
                    String.join(", ", layout.keyNames()), String.join(", ", layout.keyText(row))),
            DATA_EXCEPTION);
      }
      for (int index : userTyped) {
        compare(layout.columns().get(index), row.values()[index], back.values()[index]);
      }
    }
  }

  /**
   * A real is approximate in any case, so one of single precision may take the nearest that it has.
   */
  private void compare(ColumnSpec column, @Nullable Object given, @Nullable Object held)
      throws SQLException {
    boolean near =
        given instanceof Double a && held instanceof Double b && a.floatValue() == b.floatValue();
    if (!near && !column.type().same(given, held)) {
      String why =
          "would be changed by your column %s, of type %s. Choose a type that holds it"
              .formatted(column.name(), layout.users().types().get(column.name()));
      throw new SQLException(BadRecord.of(String.valueOf(given), why).reason(), DATA_EXCEPTION);
    }
  }
}
