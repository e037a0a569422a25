package dev.stet.records.sql;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.Lock;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.value.ColumnType;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** SQLite. Decimals and timestamps are text, since it has no exact type for either. */
public final class Sqlite extends Dialect {
  static final int BUSY = 5;
  private static final int CONSTRAINT = 19;
  private static final int MISMATCH = 20;
  private static final int READ_WRITE = 2;
  private static final int CREATE = 4;
  private static final int URI = 0x40;

  private final Path file;

  Sqlite(Path file) {
    this.file = file;
  }

  /** Even a reader opens the file for writing, or SQLite would leave the WAL's files behind. */
  @Override
  Properties settings(Database.Use use) throws SQLException {
    if (use != Database.Use.WRITE && !Files.isRegularFile(file)) {
      throw new SQLException(
          use == Database.Use.SOURCE ? "no such file" : "no such file. Run apply first.");
    }
    Properties settings = new Properties();
    settings.setProperty(
        "open_mode", String.valueOf(READ_WRITE | URI | (use == Database.Use.WRITE ? CREATE : 0)));
    settings.setProperty("busy_timeout", "60000");
    settings.setProperty("jdbc.get_generated_keys", "false");
    return settings;
  }

  @Override
  void prepare(Database db, Database.Use use) throws SQLException {
    db.execute(use == Database.Use.SOURCE ? "PRAGMA query_only = 1" : "PRAGMA cache_size = -65536");
    // With a WAL readers go on during a load. It needs shared memory, which a share lacks.
    if (use == Database.Use.WRITE && Volume.of(file) == Volume.LOCAL) {
      db.execute("PRAGMA journal_mode = WAL");
      db.execute("PRAGMA synchronous = NORMAL");
    }
  }

  @Override
  CatalogQueries catalogQueries() {
    return new CatalogQueries(
        "SELECT file FROM pragma_database_list WHERE name = 'main'",
        "SELECT 'main'",
        "SELECT 'main'",
        """
      SELECT 'main', name FROM pragma_table_list
      WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name""",
        "SELECT name, type FROM pragma_table_info(?2, ?1)",
        "SELECT name FROM pragma_table_info(?2, ?1) WHERE pk > 0 ORDER BY pk");
  }

  @Override
  public String product() {
    return "";
  }

  @Override
  public String typeOf(ColumnType type, TableLayout layout, boolean key) {
    return switch (type) {
      // A column without a type can widen in place. INTEGER would turn a later decimal into a real.
      case INTEGER -> layout.isInferred() ? "" : "INTEGER";
      case BOOLEAN -> "INTEGER";
      case REAL -> "REAL";
      default -> "TEXT";
    };
  }

  @Override
  public String tableOptions() {
    return " WITHOUT ROWID";
  }

  @Override
  public String withoutSchema(String table) {
    return table;
  }

  /** Names ignore the case of ASCII letters, so two spellings must not make two checkpoints. */
  @Override
  public String enter(Database db, String table) throws SQLException {
    List<String> spelled =
        db.texts("SELECT name FROM sqlite_master WHERE name = ? COLLATE NOCASE", table);
    return spelled.isEmpty() ? table : spelled.getFirst();
  }

  @Override
  public Closeable lock(Database db, String table) throws IOException {
    Path real = file.toRealPath();
    String id = Ids.hexOf(Names.last(real), Names.folded(table));
    return Lock.acquire(real.resolveSibling(".stet").resolve("table-" + id), Instant.now());
  }

  /** A column without a type takes any value. Any other would change some, so it is replaced. */
  @Override
  public void convert(Database db, String table, String column, String type) throws SQLException {
    String declared =
        db.texts("SELECT type FROM pragma_table_info(?) WHERE name = ?", table, column).getFirst();
    String name = quote(column);
    String value =
        type.isEmpty()
            ? "iif(CAST(%1$s AS INTEGER) = %1$s, CAST(%1$s AS INTEGER), %1$s)".formatted(name)
            : name;
    String update = "UPDATE " + quote(table) + " SET ";
    if (declared.isEmpty()) {
      db.execute(
          update + name + " = " + (type.equals("TEXT") ? "CAST(" + name + " AS TEXT)" : value));
    } else if (!declared.equals(type)) {
      String alter = "ALTER TABLE " + quote(table);
      db.execute(alter + " ADD COLUMN _stet_converted " + type);
      db.execute(update + "_stet_converted = " + value);
      db.execute(alter + " DROP COLUMN " + name);
      db.execute(alter + " RENAME COLUMN _stet_converted TO " + name);
    }
  }

  /** SQLite cannot alter a column, so the table is made anew. Views find it again by name. */
  @Override
  public void retype(Database db, String table, Map<String, String> types, List<String> key)
      throws SQLException {
    List<String> generated =
        db.texts("SELECT name FROM pragma_table_xinfo(?) WHERE hidden > 1", table);
    if (!generated.isEmpty()) {
      throw rebuildRefused(
          "a new type or key needs a new table "
              + table
              + " here, which would lose its generated columns",
          generated);
    }
    List<String> attached =
        db.texts(
            "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND type IN ('index', 'trigger') AND name NOT GLOB '_stet_*'",
            table);
    List<String> primary = key.isEmpty() ? db.primaryKey(db.named(table)) : key;
    List<String> columns =
        db.query(
            "SELECT name, type, dflt_value FROM pragma_table_info(?)",
            row ->
                quote(row.getString(1))
                    + " "
                    + types.getOrDefault(row.getString(1), row.getString(2))
                    + (row.getString(3) == null ? "" : " DEFAULT (" + row.getString(3) + ")"),
            table);
    db.execute("DROP TABLE " + quote(table));
    String end =
        primary.isEmpty() ? ")" : ", PRIMARY KEY (" + db.quoteAll(primary) + "))" + tableOptions();
    db.execute("CREATE TABLE " + quote(table) + " (" + String.join(", ", columns) + end);
    for (String sql : attached) {
      db.execute(sql);
    }
  }

  /** Foreign keys act only on a connection that turns them on, and stet's does not. */
  @Override
  public List<String> cascades(Database db, String table) {
    return List.of();
  }

  @Override
  boolean usesIndex(Database db, String query) throws SQLException {
    return db.explain("EXPLAIN QUERY PLAN " + query, "detail").stream()
        .anyMatch(
            step ->
                step.startsWith("SEARCH") && step.contains(">?") && !step.contains("AUTOMATIC"));
  }

  @Override
  public OpenTransactions openTransactions(Database db) {
    return new OpenTransactions(Row.micros(Instant.now()), OpenTransactions.NONE);
  }

  @Override
  public boolean isCausedByRows(SQLException error) {
    int code = error.getErrorCode() & 0xFF;
    return code == CONSTRAINT || code == MISMATCH || super.isCausedByRows(error);
  }

  @Override
  int maxNameBytes() {
    return 1000;
  }

  @Override
  public void checkValue(Object value, int keyColumns) {}

  @Override
  Object stored(Object value) {
    return switch (value) {
      case BigDecimal number -> number.toPlainString();
      case Boolean truth -> truth ? 1L : 0L;
      case LocalDate date -> date.toString();
      case Instant instant -> sortable(instant);
      default -> value;
    };
  }

  /** The fraction has a fixed width, so that the texts sort as the times do. */
  private static String sortable(Instant instant) {
    String seconds = Instant.ofEpochSecond(instant.getEpochSecond()).toString();
    String fraction = Integer.toString(1_000_000_000 + instant.getNano());
    return seconds.substring(0, 19)
        + "."
        + fraction.substring(1, instant.getNano() % 1000 == 0 ? 7 : 10)
        + "Z";
  }

  @Override
  public @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
    if (type == ColumnType.TEXT) {
      return row.getString(index);
    }
    Object held = row.getObject(index);
    if (held instanceof Integer || held instanceof Long) {
      long number = ((Number) held).longValue();
      return type == ColumnType.INTEGER ? (Object) number : super.read(row, index, type);
    }
    if (held instanceof Double real && type == ColumnType.DECIMAL && Double.isFinite(real)) {
      return BigDecimal.valueOf(real); // A user's NUMERIC column holds a decimal as a real.
    }
    return held instanceof String ? super.read(row, index, type) : held;
  }
}
