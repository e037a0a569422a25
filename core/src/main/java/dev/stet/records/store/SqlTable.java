package dev.stet.records.store;

import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.TableLayout;
import dev.stet.records.sql.Database;
import dev.stet.records.value.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The definition of a table of rows, or of tombstones, which have only the columns of the key. */
final class SqlTable {
  /** These follow the layout's columns, and order the versions of a row. */
  static final List<String> VERSION_COLUMNS = List.of("_stet_cursor", "_stet_nanos", "_stet_load");

  final Database db;
  final String name;
  final TableLayout layout;
  final boolean tombstones;

  /** The indexes of the layout's columns that this table has. */
  final int[] indexes;

  final List<String> columns = new ArrayList<>();
  final List<String> quotedKey;

  SqlTable(Database db, String name, TableLayout layout, boolean tombstones) {
    this.db = db;
    this.name = name;
    this.layout = layout;
    this.tombstones = tombstones;
    indexes =
        tombstones ? layout.keyIndexes() : IntStream.range(0, layout.columns().size()).toArray();
    quotedKey = layout.keyNames().stream().map(db::quote).toList();
    Arrays.stream(indexes).forEach(index -> columns.add(layout.columns().get(index).name()));
    columns.addAll(VERSION_COLUMNS);
  }

  String quotedName() {
    return db.quote(name);
  }

  /** The condition that selects one key, with a parameter for each of its columns. */
  String keyCondition() {
    return String.join(" = ? AND ", quotedKey) + " = ?";
  }

  /** The column's SQL type, if it is the user's or the source's and not one of stet's own. */
  @Nullable String exactType(ColumnSpec column) {
    return layout.users().types().containsKey(column.name())
        ? layout.users().types().get(column.name())
        : column.verbatimType();
  }

  /** The SQL type of each column, by its name. */
  Map<String, String> types() {
    Map<String, String> types = new LinkedHashMap<>();
    for (int index : indexes) {
      ColumnSpec column = layout.columns().get(index);
      String exact = exactType(column);
      boolean key = layout.isKey(index);
      String declared =
          exact == null ? null : db.dialect().declare(exact, key ? quotedKey.size() : 0);
      types.put(
          column.name(),
          declared == null ? db.dialect().typeOf(column.type(), layout, key) : declared);
    }
    VERSION_COLUMNS.forEach(column -> types.put(column, "bigint"));
    return types;
  }

  void create(boolean temporary) throws SQLException {
    StringJoiner parts = new StringJoiner(", ");
    types().forEach((column, type) -> parts.add(db.quote(column) + " " + type));
    db.execute(
        "CREATE %sTABLE %s (%s, PRIMARY KEY (%s))%s"
            .formatted(
                temporary ? "TEMPORARY " : "",
                quotedName(),
                parts,
                String.join(", ", quotedKey),
                db.dialect().tableOptions()));
  }

  /** Adds the columns that are not present, and converts those that had another type. */
  void widenFrom(TableLayout old, List<String> present) throws SQLException {
    Map<String, String> had = new SqlTable(db, name, old, tombstones).types();
    for (Map.Entry<String, String> column : types().entrySet()) {
      ColumnType was = old.typeOf(column.getKey());
      ColumnType type = layout.typeOf(column.getKey());
      if (type != null && !present.contains(column.getKey())) {
        addColumn(column.getKey(), column.getValue());
      } else if (was != null
          && !layout.users().isTyped(column.getKey())
          && (was != type || !column.getValue().equals(had.get(column.getKey())))) {
        db.dialect().convert(db, name, column.getKey(), column.getValue());
      }
    }
  }

  /**
   * Changes an empty table from an old layout to this one. Columns that the user added stay.
   *
   * @param keyIndex the name of the unique index that stands for the key in a user's table
   */
  void alterFrom(TableLayout old, String keyIndex) throws SQLException {
    List<String> present = db.columnsOf(name);
    Map<String, String> wanted = types();
    Map<String, String> had = new SqlTable(db, name, old, tombstones).types();
    Map<String, String> retyped = new LinkedHashMap<>(wanted);
    for (Map.Entry<String, String> each : wanted.entrySet()) {
      String column = each.getKey();
      if (!present.contains(column)) {
        Optional<String> otherCase =
            present.stream()
                .filter(other -> other.equalsIgnoreCase(column) && !wanted.containsKey(other))
                .findFirst();
        if (otherCase.isPresent()) {
          alter("RENAME COLUMN " + db.quote(otherCase.get()) + " TO " + db.quote(column));
        } else {
          addColumn(column, each.getValue());
          retyped.remove(column);
        }
      }
      retyped.remove(column, had.get(column));
    }
    retyped.keySet().removeAll(layout.users().types().keySet());
    boolean usersTable = layout.users().wholeTable();
    if (usersTable) {
      db.dialect().dropIndex(db, name, keyIndex);
    }
    boolean rekeyed = !usersTable && !layout.keyNames().equals(old.keyNames());
    if (rekeyed || !retyped.isEmpty()) {
      db.dialect().retype(db, name, retyped, rekeyed ? layout.keyNames() : List.of());
    }
    for (String column : db.columnsOf(name)) {
      if (had.containsKey(column)
          && !wanted.containsKey(column)
          && !old.users().types().containsKey(column)) {
        dropColumn(column);
      }
    }
    if (usersTable
        && !Set.copyOf(db.primaryKey(db.named(name))).equals(Set.copyOf(layout.keyNames()))) {
      db.execute(
          "CREATE UNIQUE INDEX %s ON %s (%s)"
              .formatted(db.quote(keyIndex), quotedName(), String.join(", ", quotedKey)));
    }
  }

  void dropColumn(String column) throws SQLException {
    alter("DROP COLUMN " + db.quote(column));
  }

  private void addColumn(String column, String type) throws SQLException {
    alter("ADD COLUMN " + db.quote(column) + " " + type);
  }

  private void alter(String change) throws SQLException {
    db.execute("ALTER TABLE " + quotedName() + " " + change);
  }

  /** IF EXISTS would search PostgreSQL's next schema, and drop another job's table there. */
  void drop() throws SQLException {
    if (db.has(name)) {
      db.execute("DROP TABLE " + quotedName());
    }
  }

  void clear() throws SQLException {
    db.execute("DELETE FROM " + quotedName());
  }

  void copyFrom(SqlTable other) throws SQLException {
    db.execute(
        "INSERT INTO %s (%2$s)%4$s SELECT %2$s FROM %3$s"
            .formatted(
                quotedName(),
                db.quoteAll(columns),
                other.quotedName(),
                db.dialect().insertOptions()));
  }
}
