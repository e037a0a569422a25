package dev.stet.records.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Ids;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.UserColumns;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table with its tombstones and its checkpoint: the target itself, or a scratch copy of it. */
public final class TableStore {
  static final String LAYOUT = "columns";
  private static final String SCRATCH_TABLE = "_stet_scratch";

  final Database db;
  final String name;
  private final StateTables state;
  private TableLayout layout;
  private @Nullable RowMerger merger;

  TableStore(Database db, String name, StateTables state, TableLayout layout) {
    this.db = db;
    this.name = name;
    this.state = state;
    this.layout = layout;
  }

  /** Opens the target as its checkpoint describes it. Without a checkpoint it has no columns. */
  public static TableStore live(Database db, String table) throws SQLException {
    StateTables state = TableSwap.currentState(db, table);
    String stored = state.properties().get(LAYOUT);
    Map<String, String> present = db.columnTypes(db.named(table));
    return new TableStore(db, table, state, TableLayout.restore(stored, present));
  }

  /** Makes empty temporary tables, which only this connection sees and which end with it. */
  public static TableStore scratch(Database db, String table, TableLayout layout)
      throws SQLException {
    TableStore store =
        new TableStore(db, SCRATCH_TABLE, StateTables.scratch(db, table), TableLayout.NONE);
    store.grow(layout);
    return store;
  }

  /** The name of a table that stet keeps for a target. A digest stands for a name too long. */
  static String ownName(String kind, String table) {
    String name = "_stet_" + kind + "_" + table;
    return name.getBytes(UTF_8).length <= Dialect.MAX_NAME_BYTES
        ? name
        : "_stet_" + kind + "_" + Ids.hexOf(table);
  }

  public StateTables state() {
    return state;
  }

  public TableLayout layout() {
    return layout;
  }

  public Database database() {
    return db;
  }

  public Dialect dialect() {
    return db.dialect();
  }

  /** The database's words for an error that the rows caused. Any other error is thrown again. */
  public String describeRefusal(SQLException error) throws SQLException {
    if (!db.dialect().isCausedByRows(error)) {
      throw error;
    }
    return db.address().describe(error)
        + (db.dialect().isRowTooWide(error)
            ? " A row must fit one of the server's pages. Name fewer fields in [records.columns]."
            : "");
  }

  SqlTable rows() {
    return new SqlTable(db, name, layout, false);
  }

  SqlTable tombstones() {
    return new SqlTable(db, ownName("tombstones", name), layout, true);
  }

  /** Reads and writes rows. It is valid until the next rollback or change of layout. */
  public RowMerger merger() throws SQLException {
    if (merger == null) {
      merger = new RowMerger(rows(), tombstones(), layout, state);
    }
    return merger;
  }

  /** Reads the rows as those of a wider layout, without changing the table. */
  public RowMerger mergerFor(TableLayout wider) throws SQLException {
    TableStore view = new TableStore(db, name, state, wider);
    return new RowMerger(view.rows(), view.tombstones(), layout, state);
  }

  /** Starts a target whose table is missing. */
  public void startAfresh(Map<String, String> properties, TableLayout declared)
      throws SQLException {
    state.begin();
    state.clear();
    state.setProperties(properties);
    useLayout(TableLayout.NONE);
    changeLayout(declared);
  }

  /** Adds columns and widens types as a layout needs, and commits that. */
  public void grow(TableLayout wider) throws SQLException {
    state.begin();
    changeLayout(wider);
  }

  /** The order of these steps is safe even on MariaDB, where each of them commits. */
  private void changeLayout(TableLayout wider) throws SQLException {
    TableLayout old = layout;
    boolean temporary = name.equals(SCRATCH_TABLE);
    useLayout(wider);
    if (old.isEmpty() && !wider.isEmpty()) {
      state.setProperty(LAYOUT, wider.stored());
      if (!temporary) {
        tombstones().drop();
      }
      tombstones().create(temporary);
      rows().create(temporary);
    } else if (!wider.isEmpty()) {
      rows().widenFrom(old, temporary ? old.names() : db.columnsOf(name));
      tombstones().widenFrom(old, old.names());
      state.setProperty(LAYOUT, wider.stored());
    }
    db.commit();
  }

  /** Drops a column that the layout does not have. */
  public void dropColumn(String column) throws SQLException {
    rows().dropColumn(column);
  }

  /** The job's own layout, with those of its columns that are the user's in this table. */
  public TableLayout withUserColumns(TableLayout declared) {
    Map<String, String> types = new LinkedHashMap<>(layout.users().types());
    for (String column : declared.names()) {
      // A rebuild renames a column whose name differs only in case.
      layout
          .users()
          .types()
          .forEach(
              (other, type) -> {
                if (other.equalsIgnoreCase(column) && layout.typeOf(column) == null) {
                  types.putIfAbsent(column, type);
                }
              });
    }
    return declared.with(new UserColumns(types, layout.users().wholeTable()));
  }

  public boolean hasRows() throws SQLException {
    return !layout.isEmpty() && db.hasRows(name);
  }

  /** Treats the table as one of this layout from now on. */
  public void useLayout(TableLayout other) {
    layout = other;
    merger = null;
  }

  public void commit() throws SQLException {
    if (merger != null) {
      merger.beforeCommit();
    }
    db.commit();
  }

  public void rollback() throws SQLException {
    merger = null;
    db.rollback();
  }

  /** Deletes the rows of one file from a table that is appended to, and returns their number. */
  public int deleteRowsOf(LoadedFile file) throws SQLException {
    SqlTable rows = rows();
    return layout.isEmpty()
        ? 0
        : db.update(
            "DELETE FROM " + rows.quotedName() + " WHERE " + rows.quotedKey.getFirst() + " = ?",
            file.id());
  }

  /** The number of rows and tombstones that came with each load of a file. */
  public Map<Long, Long> countsByLoad() throws SQLException {
    Map<Long, Long> counts = new HashMap<>();
    for (SqlTable table : List.of(rows(), tombstones())) {
      if (db.has(table.name)) {
        db.query(
            "SELECT _stet_load, count(*) FROM "
                + table.quotedName()
                + " WHERE _stet_load > 0 GROUP BY _stet_load",
            row -> counts.merge(row.getLong(1), row.getLong(2), Long::sum));
      }
    }
    return counts;
  }

  /** The columns that the checkpoint knows of, and that someone has dropped. */
  public List<String> lostColumns() throws SQLException {
    List<String> lost = new ArrayList<>(rows().columns);
    lost.removeAll(db.columnsOf(name));
    if (!db.has(tombstones().name)) {
      lost.add(tombstones().name);
    }
    return lost;
  }
}
