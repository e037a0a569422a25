package dev.stet.records.store;

import static java.util.Objects.requireNonNull;

import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Merges versions of records into a table and its tombstones, so that the newest of each stays. */
public final class RowMerger {
  private final TableLayout layout;
  private final RowSelector rows;
  private final RowSelector tombstones;
  private final RowWriter rowWriter;
  private final RowWriter tombstoneWriter;
  private final ProvisionalRows provisional;
  private final UserTypeCheck userTypes;
  private final boolean insertsBlindly;
  private Ties ties = new Ties();
  private boolean anyTombstones;
  private boolean expectsNewKeys = true;

  /** The tables are stored in the layout {@code stored}, which may be narrower than their own. */
  RowMerger(SqlTable rowTable, SqlTable tombstoneTable, TableLayout stored, StateTables state)
      throws SQLException {
    layout = rowTable.layout;
    rows = new RowSelector(rowTable, stored);
    tombstones = new RowSelector(tombstoneTable, stored);
    rowWriter = new RowWriter(rowTable);
    tombstoneWriter = new RowWriter(tombstoneTable);
    provisional = new ProvisionalRows(state, layout);
    userTypes = new UserTypeCheck(layout, rows);
    insertsBlindly = rowTable.db.dialect().countsNewRows() && !userTypes.isNeeded();
    anyTombstones = !stored.isEmpty() && rowTable.db.hasRows(tombstoneTable.name);
  }

  /** The readers of the rows and of the tombstones. */
  public List<RowSelector> selectors() {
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
      int inserted = rowWriter.insertNew(versions);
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
    rowWriter.write(changes);
    userTypes.check(changes);
    tombstoneWriter.write(changes);
    for (KeyChange change : changes) {
      anyTombstones |= change.after() != null && change.after().deleted();
    }
  }
}
