package dev.stet.records.sql;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.TableLayout;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Binary;
import dev.stet.records.value.ColumnType;
import java.io.Closeable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL. Any change of the schema commits the transaction. */
public final class MariaDb extends Dialect {
  /** This error has only the general SQL state, so its code must tell. */
  private static final int MYSQL_CHECK_VIOLATED = 3819;

  private static final int ROW_TOO_WIDE = 1118;
  private static final int NEEDS_PRIVILEGE = 1227;

  /**
   * InnoDB's list of transactions is a cache, which is filled again only after this long without a
   * reader.
   */
  private static final Duration CACHE_IDLE = Duration.ofMillis(110);

  private static final int CACHE_TRIES = 10;

  /** A transaction that cannot be seen is taken to be no older than this. */
  private static final Duration LONGEST_UNSEEN = Duration.ofDays(1);

  /**
   * Gives the start of the oldest other transaction, and whether this very query is in the list.
   * Some versions give starts in the system's zone, so the earlier reading counts.
   */
  private static final String OPEN_TRANSACTIONS =
      """
      SELECT '{mark}', timestampdiff(MICROSECOND, '1970-01-01', min(if(trx_mysql_thread_id = connection_id(), NULL,
               least(trx_started, convert_tz(trx_started, 'SYSTEM', '+00:00'))))),
             sum(trx_mysql_thread_id = connection_id() AND trx_query LIKE '%{mark}%')
      FROM information_schema.innodb_trx
      """;

  /** A zone may agree with UTC for half of the year. */
  private static final String OTHER_ZONE =
      """
      SELECT if(@@global.time_zone = 'SYSTEM', @@system_time_zone, @@global.time_zone)
      FROM (SELECT utc_timestamp() AS t UNION SELECT utc_timestamp() - INTERVAL 6 MONTH) times
      WHERE convert_tz(t, '+00:00', @@global.time_zone) <> t
      """;

  /**
   * The server may have other defaults, each of which would change or lose rows without an error.
   */
  private static final String SESSION =
      "SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, sql_big_selects = 1,"
          + " sql_safe_updates = 0, foreign_key_checks = 1, unique_checks = 1, completion_type = 'NO_CHAIN',"
          + " max_sort_length = greatest(@@max_sort_length, 4096), group_concat_max_len = greatest(@@group_concat_max_len, @@max_allowed_packet),"
          + " net_write_timeout = 86400, wait_timeout = 604800";

  /** The default collation would take a, A and "a " for one key. */
  private String collation = "utf8mb4_nopad_bin";

  private String product = "MariaDB";

  /** It is known once a connection is made. */
  private long packetBytes = 1L << 30;

  @Override
  Properties settings(Database.Use use) {
    Properties settings = new Properties();
    settings.setProperty("tinyInt1isBit", "false"); // Or a 2 would be read as true.
    settings.setProperty("yearIsDateType", "false");
    settings.setProperty("allowLocalInfile", "false");
    return settings;
  }

  @Override
  void prepare(Database db, Database.Use use) throws SQLException {
    db.execute(SESSION);
    if (!db.texts("SELECT version()").getFirst().contains(product)) {
      product = "MySQL";
      collation = "utf8mb4_0900_bin";
    }
    if (use == Database.Use.SOURCE) {
      // The rest of the mode stays, since a user's query may be written for it.
      db.execute("SET sql_mode = replace(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', '')");
      db.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      db.execute(
          "/*M!100304 SET max_recursive_iterations = 4294967295, system_versioning_asof = DEFAULT */");
      return;
    }
    db.execute("SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO'");
    // In strict mode InnoDB refuses a table whose widest possible row would not fit a page.
    db.execute("/*M! SET innodb_strict_mode = 0 */");
    db.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    packetBytes = db.number("SELECT @@max_allowed_packet");
  }

  @Override
  Catalog.Queries catalogQueries() {
    return Catalog.MARIADB;
  }

  @Override
  public String product() {
    return product;
  }

  @Override
  public @Nullable String declare(String sqlType, int keyColumns) {
    return MariaDbTypes.declare(sqlType, keyColumns, collation);
  }

  @Override
  public boolean hasType(Database db, String sqlType) throws SQLException {
    Optional<String> named = MariaDbTypes.collation(sqlType);
    return named.isEmpty()
        || db.number(
                "SELECT count(*) FROM information_schema.collations WHERE ? LIKE concat('%', collation_name)",
                named.get())
            > 0;
  }

  @Override
  public String selectExact(String quotedColumn, String sqlType) {
    return MariaDbTypes.select(quotedColumn, sqlType);
  }

  @Override
  public @Nullable Object readVerbatim(ResultSet row, int index, ColumnSpec column)
      throws SQLException {
    if (!MariaDbTypes.isBinary(requireNonNull(column.verbatimType()))) {
      return super.readVerbatim(row, index, column);
    }
    byte[] bytes = row.getBytes(index);
    return bytes == null ? null : Binary.of(bytes);
  }

  /** A sixteenth of a packet is left for the statement's own words. */
  @Override
  public long maxStatementBytes() {
    return packetBytes - packetBytes / 16;
  }

  /** Such a record could not be kept as a reject either. */
  @Override
  public void checkRow(@Nullable Object[] values) {
    if (StatementSize.atMost(values) > maxStatementBytes()
        && StatementSize.of(values) > maxStatementBytes()) {
      throw new BadRecord(
              "it does not fit the target's max_allowed_packet of "
                  + packetBytes
                  + " bytes. Raise that on the server")
          .spoilingFile();
    }
  }

  @Override
  public boolean isRowTooWide(SQLException error) {
    return error.getErrorCode() == ROW_TOO_WIDE;
  }

  /**
   * The catalog hides the foreign keys of tables that this user may not see. So they act only for
   * the rows that do not come back, as they would for any other delete.
   */
  @Override
  public void clearForRefill(Database db, String table, String from, List<String> key)
      throws SQLException {
    db.execute(
        "DELETE FROM %s WHERE (%s) NOT IN (SELECT %2$s FROM %3$s)"
            .formatted(quote(table), db.quoteAll(key), quote(from)));
    db.execute("SET foreign_key_checks = 0");
    try {
      super.clearForRefill(db, table, from, key);
    } finally {
      db.execute("SET foreign_key_checks = 1");
    }
  }

  @Override
  public void setKeyIndex(Database db, String table, String index, List<String> key)
      throws SQLException {
    if (hasIndex(db, table, index)) {
      db.execute("DROP INDEX " + quote(index) + " ON " + quote(table));
    }
    if (!key.isEmpty()) {
      db.execute(
          "CREATE UNIQUE INDEX %s ON %s (%s)"
              .formatted(quote(index), quote(table), db.quoteAll(key)));
    }
  }

  private static boolean hasIndex(Database db, String table, String index) throws SQLException {
    return db.number(
            "SELECT count(*) FROM information_schema.statistics WHERE table_schema = database() AND table_name = ? AND index_name = ?",
            table,
            index)
        > 0;
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String typeOf(ColumnType type, TableLayout layout, boolean key) {
    return switch (type) {
      case TEXT, JSON ->
          (key
                  ? "varchar(" + MariaDbTypes.KEY_CHARACTERS / layout.keyNames().size() + ")"
                  : "longtext")
              + " COLLATE "
              + collation;
      case INTEGER -> "bigint";
      case DECIMAL -> MariaDbTypes.DECIMAL;
      case REAL -> "double";
      case BOOLEAN -> "boolean";
      case DATE -> "date";
      case TIMESTAMP -> "datetime(6)";
    };
  }

  @Override
  public String tableOptions() {
    return " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = " + collation;
  }

  @Override
  public String enter(Database db, String table) throws SQLException {
    int dot = table.indexOf('.');
    if (dot > 0) {
      db.connection().setCatalog(table.substring(0, dot));
    }
    String name = withoutSchema(table);
    return db.number("SELECT @@lower_case_table_names") == 0 ? name : name.toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean hasTransactionalSchema() {
    return false;
  }

  /** INSERT IGNORE would also let values be cut to fit. */
  @Override
  public String unlessPresent(List<String> quotedKey) {
    return " ON DUPLICATE KEY UPDATE "
        + quotedKey.getFirst()
        + " = VALUES("
        + quotedKey.getFirst()
        + ")";
  }

  @Override
  public String orUpdate(String key, String column) {
    return " ON DUPLICATE KEY UPDATE " + column + " = VALUES(" + column + ")";
  }

  @Override
  public boolean countsNewRows() {
    return false;
  }

  /** MariaDB uses no index for (a, b) > (?, ?), so the comparison is spelled out. */
  @Override
  public String after(List<String> quotedKey, List<Integer> parts) {
    StringJoiner any = new StringJoiner(" OR ");
    for (int last = 0; last < quotedKey.size(); last++) {
      StringJoiner all = new StringJoiner(" AND ", "(", ")");
      for (int i = 0; i <= last; i++) {
        all.add(quotedKey.get(i) + (i == last ? " > ?" : " = ?"));
        parts.add(i);
      }
      any.add(all.toString());
    }
    return any.toString();
  }

  @Override
  public Closeable lock(Database db, String table) throws SQLException {
    String name =
        "stet-" + Ids.hex(Ids.of(List.of(String.join("", db.texts("SELECT database()")), table)));
    if (db.number("SELECT get_lock(?, 2)", name) != 1) {
      long holder = db.number("SELECT is_used_lock(?)", name);
      List<String> host =
          db.texts(
              "SELECT concat(' from ', host) FROM information_schema.processlist WHERE id = ?",
              holder);
      throw locked(table, "connection " + holder + String.join("", host));
    }
    return () -> {};
  }

  @Override
  public void convert(Database db, String table, String column, String type) throws SQLException {
    retype(db, table, Map.of(column, type), List.of());
  }

  @Override
  public void retype(Database db, String table, Map<String, String> types, List<String> key)
      throws SQLException {
    StringJoiner changes = new StringJoiner(", ", "ALTER TABLE " + quote(table) + " ", "");
    types.forEach((column, type) -> changes.add("MODIFY " + quote(column) + " " + type));
    if (!key.isEmpty()) {
      if (hasIndex(db, table, "PRIMARY")) {
        changes.add("DROP PRIMARY KEY");
      }
      changes.add("ADD PRIMARY KEY (" + db.quoteAll(key) + ")");
    }
    db.execute(changes.toString());
  }

  @Override
  public List<String> cascades(Database db, String table) throws SQLException {
    return db.texts(
        "SELECT concat(constraint_name, ' of ', table_name) FROM information_schema.referential_constraints"
            + " WHERE unique_constraint_schema = database() AND referenced_table_name = ?"
            + " AND (constraint_schema, table_name) <> (unique_constraint_schema, referenced_table_name)"
            + " AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')",
        table);
  }

  /** MySQL's default format is a tree, which has no such column. */
  @Override
  boolean usesIndex(Database db, String query) throws SQLException {
    return !db.explain("EXPLAIN FORMAT=TRADITIONAL " + query, "possible_keys").isEmpty();
  }

  @Override
  public OpenTransactions openTransactions(Database db) throws SQLException {
    long now = db.number("SELECT timestampdiff(MICROSECOND, '1970-01-01', utc_timestamp(6))");
    String unseen = "the checkpoint stays a day behind, since open transactions cannot be seen. ";
    long dayAgo = now - TimeUnit.MICROSECONDS.convert(LONGEST_UNSEEN);
    try {
      for (int tries = 0; tries < CACHE_TRIES; tries++) {
        db.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        Optional<Long> oldest =
            db.query(
                    OPEN_TRANSACTIONS.replace("{mark}", UUID.randomUUID().toString()),
                    row ->
                        row.getLong(3) == 0
                            ? Optional.<Long>empty()
                            : Optional.of(
                                row.getString(2) == null ? OpenTransactions.NONE : row.getLong(2)))
                .getFirst();
        if (oldest.isPresent()) {
          return new OpenTransactions(now, oldest.get());
        }
        LockSupport.parkNanos(
            CACHE_IDLE.toNanos() + ThreadLocalRandom.current().nextLong(CACHE_IDLE.toNanos()));
      }
      return new OpenTransactions(
          now,
          dayAgo,
          false,
          unseen + "Something reads innodb_trx too often for the server to refresh it.");
    } catch (SQLException e) {
      if (e.getErrorCode() != NEEDS_PRIVILEGE) {
        throw e;
      }
      return new OpenTransactions(now, dayAgo, false, unseen + "Grant the user PROCESS.");
    }
  }

  @Override
  public Optional<String> zoneOtherThanUtc(Database db) throws SQLException {
    return db.texts(OTHER_ZONE).stream().findFirst();
  }

  @Override
  public boolean isCausedByRows(SQLException error) {
    return super.isCausedByRows(error) || error.getErrorCode() == MYSQL_CHECK_VIOLATED;
  }

  @Override
  public void checkName(String name) {
    super.checkName(name);
    if (name.endsWith(" ") || name.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
      throw badName(name, "MariaDB takes neither a space at its end nor a character beyond U+FFFF");
    }
  }

  @Override
  public void checkValue(Object value, int keyColumns) {
    checkMicroseconds(value, "MariaDB");
    MariaDbTypes.checkFits(value, keyColumns);
  }

  @Override
  Object stored(Object value) {
    if (value instanceof Instant instant) {
      return instant.toString().replace('T', ' ').replace("Z", "");
    }
    return value instanceof LocalDate ? value.toString() : value;
  }

  /** The driver would pass a time through the JVM's zone, which skips an hour each spring. */
  @Override
  public String selectTime(String quotedColumn) {
    return "CAST(" + quotedColumn + " AS char)";
  }
}
