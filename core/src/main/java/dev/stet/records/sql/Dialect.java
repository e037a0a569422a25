package dev.stet.records.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.job.StetException;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.TargetLimits;
import dev.stet.records.sql.Database.TableName;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Binary;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Notation;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that differs between the kinds of database. */
public abstract sealed class Dialect implements TargetLimits permits Sqlite, Postgres, MariaDb {
  /** Every database here takes a name of this length whole. PostgreSQL cuts a longer one. */
  public static final int MAX_NAME_BYTES = 63;

  private final Times utcTimes = new Times(Notation.PLAIN, null);

  /**
   * The SQL that asks a database about its tables.
   *
   * @param location gives a text that is the same only for connections that share their tables
   * @param schema gives the connection's default schema
   * @param schemas gives the names of all schemas
   * @param tables gives the schema and name of each table that holds a user's rows
   * @param columns takes a schema and a table, and gives each column's name and SQL type
   * @param primaryKey takes the same, and gives the key's columns in order
   */
  record CatalogQueries(
      String location,
      String schema,
      String schemas,
      String tables,
      String columns,
      String primaryKey) {}

  abstract Properties settings(Database.Use use) throws SQLException;

  /** Sets up a new connection, before its first transaction. */
  abstract void prepare(Database db, Database.Use use) throws SQLException;

  abstract CatalogQueries catalogQueries();

  /** The kind of server, within which a column can keep its type. It is empty for SQLite. */
  public abstract String product();

  /** The type of a column in a table of this layout. */
  public abstract String typeOf(ColumnType type, TableLayout layout, boolean key);

  /** Takes the table's lock, which lasts until it is closed or the connection ends. */
  public abstract Closeable lock(Database db, String table) throws SQLException, IOException;

  /** Gives a column of a table that holds rows another type. */
  public abstract void convert(Database db, String table, String column, String type)
      throws SQLException;

  /** Gives an empty table these types, in these columns, and this key if that is not empty. */
  public abstract void retype(
      Database db, String table, Map<String, String> types, List<String> key) throws SQLException;

  /** The foreign keys of other tables that act when a row of this one is deleted. */
  public abstract List<String> cascades(Database db, String table) throws SQLException;

  /** Whether the planner finds the rows of a query for a range by an index. */
  abstract boolean usesIndex(Database db, String query) throws SQLException;

  /** The source's clock, and those of its open transactions that it can tell of. */
  public abstract OpenTransactions openTransactions(Database db) throws SQLException;

  /**
   * The zone in which the server's own sessions tell the time, unless that is UTC or there is no
   * server.
   */
  public Optional<String> zoneOtherThanUtc(Database db) throws SQLException {
    return Optional.empty();
  }

  /** Finds a source's table. On a server its name may be schema.table. */
  public TableName locate(Database db, String written) throws SQLException {
    String name = withoutSchema(written);
    return name.equals(written)
        ? db.named(name)
        : new TableName(written.substring(0, written.indexOf('.')), name);
  }

  /** Starts a transaction in which all that is read of a table or a query is of one moment. */
  public void beginSnapshot(Database db, String relation) throws SQLException {}

  /** The SQL type of a column of a query, where the driver tells it well enough to copy it. */
  public @Nullable String exactType(Database db, ResultSetMetaData columns, int index)
      throws SQLException {
    return null;
  }

  /**
   * How a type from the catalog is written in a CREATE TABLE. Null if a key cannot have it.
   *
   * @param keyColumns how many columns the key has, if this is one of them; else 0
   */
  public @Nullable String declare(String sqlType, int keyColumns) {
    return sqlType;
  }

  /** Whether this server has a type of another of its kind, and spells its values the same. */
  public boolean hasType(Database db, String sqlType) throws SQLException {
    return false;
  }

  /** The expression that selects a column of this SQL type without loss. */
  public String selectExact(String quotedColumn, String sqlType) {
    return quotedColumn;
  }

  /** Reads a column that has a verbatim type, from a source or from a target. */
  public @Nullable Object readVerbatim(ResultSet row, int index, ColumnSpec column)
      throws SQLException {
    String text = row.getString(index);
    if (text == null || column.type() == ColumnType.TEXT) {
      return text;
    }
    if (column.type() == ColumnType.INTEGER && Numbers.isLong(text)) {
      return Long.valueOf(text);
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException nanOrInfinity) {
      return text;
    }
  }

  /** Deletes all rows of a table, which is then filled with those of another. */
  public void clearForRefill(Database db, String table, String from, List<String> key)
      throws SQLException {
    db.execute("DELETE FROM " + quote(table));
  }

  /** Drops an index, if the table has it. */
  public void dropIndex(Database db, String table, String index) throws SQLException {
    db.execute("DROP INDEX IF EXISTS " + quote(db.schema()) + "." + quote(index));
  }

  /** What stands between the columns of an INSERT and its rows. */
  public String insertOptions() {
    return "";
  }

  /** How many of these rows, from the first on, fit one statement. It is at least one. */
  public int fitting(List<Row> rows) {
    return rows.size();
  }

  /** Lets the transaction commit without waiting for the disk. A later commit waits for both. */
  public void deferSync(Database db) throws SQLException {}

  /**
   * Whether an error says that a row has more columns, or wider ones, than the server can store.
   */
  public boolean isRowTooWide(SQLException error) {
    return false;
  }

  /** The way on from an error, after a space. It is empty if the server's words are enough. */
  String advice(SQLException error) {
    return "";
  }

  /** The name of a target's table, without the schema that it may have on a server. */
  public String withoutSchema(String table) {
    return table.substring(table.indexOf('.') + 1);
  }

  public String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /**
   * Moves the connection to the schema that a name such as sales.events has, and returns the rest.
   */
  public abstract String enter(Database db, String table) throws SQLException;

  /** Whether a change of the schema is part of the transaction, and does not commit it. */
  public boolean hasTransactionalSchema() {
    return true;
  }

  /** The expression that selects a column of timestamps. */
  public String selectTime(String quotedColumn) {
    return quotedColumn;
  }

  /** The options that end a CREATE TABLE. */
  public String tableOptions() {
    return "";
  }

  /** The clause that makes an insert skip the rows whose key is there. */
  public String unlessPresent(List<String> quotedKey) {
    return " ON CONFLICT (" + String.join(", ", quotedKey) + ") DO NOTHING";
  }

  /** Whether such an insert tells how many rows were new. */
  public boolean countsNewRows() {
    return true;
  }

  /** The clause that makes an insert set one column of a row whose key is there. */
  public String orUpdate(String key, String column) {
    return " ON CONFLICT (" + key + ") DO UPDATE SET " + column + " = excluded." + column;
  }

  /** Keeps two runs from creating stet's own tables at the same time. */
  public void beginSetup(Database db) throws SQLException {}

  /** Whether an error lies in the rows, as a broken constraint does. The SQL state tells. */
  public boolean isCausedByRows(SQLException error) {
    String state = String.valueOf(error.getSQLState());
    return isRowTooWide(error)
        || state.startsWith("22")
        || state.startsWith("23")
        || state.equals("P0001")
        || state.equals("45000");
  }

  /** The condition for the rows after a key. It adds each parameter's part of the key to a list. */
  public String after(List<String> quotedKey, List<Integer> parts) {
    IntStream.range(0, quotedKey.size()).forEach(parts::add);
    return "(%s) > (%s)"
        .formatted(
            String.join(", ", quotedKey),
            String.join(", ", Collections.nCopies(quotedKey.size(), "?")));
  }

  @Override
  public void checkName(String name) {
    if (name.toLowerCase(Locale.ROOT).startsWith("_stet_")) {
      throw badName(name, "names that start with _stet_ are reserved for stet");
    }
    if (name.isBlank() || name.indexOf(0) >= 0 || name.getBytes(UTF_8).length > maxNameBytes()) {
      throw badName(name, "it takes 1 to " + maxNameBytes() + " bytes of text");
    }
  }

  static BadRecord badName(String name, String why) {
    return BadRecord.of(name, "cannot be a name in the target: " + why + ". Choose another");
  }

  int maxNameBytes() {
    return MAX_NAME_BYTES;
  }

  public void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    switch (value) {
      case null -> statement.setNull(index, Types.NULL);
      case String text -> statement.setString(index, text);
      case Long number -> statement.setLong(index, number);
      case Binary binary -> statement.setBytes(index, binary.bytes());
      default -> statement.setObject(index, stored(value));
    }
  }

  /** Converts a value to what the driver is given. */
  abstract Object stored(Object value);

  /** Reads a value of the target. One that does not fit its type stays text, and so differs. */
  public @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
    String text = row.getString(index);
    if (text == null) {
      return null;
    }
    try {
      return switch (type) {
        case BOOLEAN -> text.matches("[t1f0]") ? (Object) text.matches("[t1]") : text;
        case TIMESTAMP -> utcTimes.instant(text);
        case INTEGER ->
            Numbers.isLong(text) ? Long.parseLong(text) : new BigDecimal(text).longValueExact();
        default -> type.restore(text);
      };
    } catch (BadRecord | IllegalArgumentException | DateTimeException | ArithmeticException e) {
      return text;
    }
  }

  static void checkMicroseconds(Object value, String database) {
    if (value instanceof Instant instant && instant.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
      throw BadRecord.of(
          value,
          "is finer than the microseconds of "
              + database
              + ", and is never rounded. Use type text");
    }
  }

  /** Refuses a rebuild that would destroy something of the user's. */
  public static StetException rebuildRefused(String why, List<String> names) {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        why + ": " + String.join(", ", names) + ". Drop them, rebuild, and create them again.");
  }

  static StetException locked(String table, String holder) {
    return new StetException(
        StetException.Kind.LOCKED,
        "another run holds the lock of the table "
            + table
            + ": "
            + holder
            + ". Wait for it, or end it.");
  }
}
