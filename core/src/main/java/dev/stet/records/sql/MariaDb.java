package dev.stet.records.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Binary;
import dev.stet.records.value.ColumnType;
import java.io.Closeable;
import java.math.BigDecimal;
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
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MariaDB and MySQL. Any change of the schema commits the transaction. */
public final class MariaDb extends Dialect {
  /** This error has only the general SQL state, so its code must tell. */
  private static final int MYSQL_CHECK_VIOLATED = 3819;

  private static final int ROW_TOO_WIDE = 1118;
  private static final int NEEDS_PRIVILEGE = 1227;

  /** InnoDB indexes 3072 bytes, and a character may take four. */
  private static final int KEY_CHARACTERS = 760;

  private static final int WHOLE_DIGITS = 35;
  private static final int FRACTION_DIGITS = 30;
  private static final String DECIMAL =
      "decimal(" + (WHOLE_DIGITS + FRACTION_DIGITS) + ", " + FRACTION_DIGITS + ")";

  private static final Set<String> BINARY =
      Set.of(
          "binary",
          "varbinary",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob",
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection",
          "vector");
  private static final Pattern COLLATION = Pattern.compile(" COLLATE (\\w+)$");

  /** This covers a separator, quotes and any number, date or time but a long decimal. */
  private static final int BYTES_PER_VALUE = 40;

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

  /** These would end a long read, or a transaction that waits for the other database. */
  private static final List<String> MARIADB_TIMEOUTS =
      List.of(
          "max_statement_time",
          "idle_transaction_timeout",
          "idle_readonly_transaction_timeout",
          "idle_write_transaction_timeout");

  private static final List<String> MYSQL_TIMEOUTS = List.of("max_execution_time");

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
    for (String timeout : product.equals("MySQL") ? MYSQL_TIMEOUTS : MARIADB_TIMEOUTS) {
      if (!db.address().option("sessionVariables").contains(timeout)) {
        db.execute("SET " + timeout + " = 0");
      }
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

  /** The high bits of uuid_short are the server's id and the second in which it started. */
  @Override
  CatalogQueries catalogQueries() {
    return new CatalogQueries(
        "SELECT concat_ws(' ', @@hostname, @@port, uuid_short() >> 24)",
        "SELECT database()",
        "SELECT schema_name FROM information_schema.schemata",
        """
      SELECT table_schema, table_name FROM information_schema.tables
      WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
        AND table_schema NOT IN ('mysql', 'sys', 'performance_schema') ORDER BY 1, 2""",
        """
      SELECT column_name, concat_ws(' COLLATE ', column_type, collation_name) FROM information_schema.columns
      WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""",
        """
      SELECT column_name FROM information_schema.statistics
      WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index""");
  }

  @Override
  public String product() {
    return product;
  }

  /** A key compares exactly, whatever its collation is in the source. */
  @Override
  public @Nullable String declare(String sqlType, int keyColumns) {
    String name = typeName(sqlType);
    if (keyColumns == 0) {
      // Older servers would give the first timestamp a default, and set it at each update.
      return name.equals("timestamp") ? sqlType + " NULL" : sqlType;
    }
    String bare = COLLATION.matcher(sqlType).replaceFirst("");
    return switch (name) {
      case "varchar" ->
          Integer.parseInt(bare.replaceAll("\\D", "")) * keyColumns > KEY_CHARACTERS
              ? null
              : bare + " COLLATE " + collation;
      case "char", "enum", "set" -> bare + " COLLATE utf8mb4_bin";
      default -> name.matches("timestamp|json|.*text|.*blob") ? null : bare;
    };
  }

  private static String typeName(String sqlType) {
    int end = 0;
    while (end < sqlType.length() && Character.isLetterOrDigit(sqlType.charAt(end))) {
      end++;
    }
    return sqlType.substring(0, end);
  }

  @Override
  public boolean hasType(Database db, String sqlType) throws SQLException {
    Matcher named = COLLATION.matcher(sqlType);
    return !named.find()
        || db.number(
                "SELECT count(*) FROM information_schema.collations WHERE ? LIKE concat('%', collation_name)",
                named.group(1))
            > 0;
  }

  /** The server's text of a float has six digits, and the driver would shift a time's zone. */
  @Override
  public String selectExact(String quotedColumn, String sqlType) {
    return switch (typeName(sqlType)) {
      case "bit" -> quotedColumn + " + 0";
      case "float" -> quotedColumn + " + 0e0";
      case "date", "datetime", "timestamp", "time" -> "CAST(" + quotedColumn + " AS char)";
      default -> quotedColumn;
    };
  }

  @Override
  public @Nullable Object readVerbatim(ResultSet row, int index, ColumnSpec column)
      throws SQLException {
    if (!BINARY.contains(typeName(requireNonNull(column.verbatimType())))) {
      return super.readVerbatim(row, index, column);
    }
    byte[] bytes = row.getBytes(index);
    return bytes == null ? null : Binary.of(bytes);
  }

  /** A sixteenth of a packet is left for the statement's own words. */
  private long maxStatementBytes() {
    return packetBytes - packetBytes / 16;
  }

  @Override
  public int fitting(List<Row> rows) {
    long left = maxStatementBytes();
    for (int i = 0; i < rows.size(); i++) {
      left -= bytesAtMost(rows.get(i).values());
      if (left < 0) {
        return Math.max(i, 1);
      }
    }
    return rows.size();
  }

  /** Such a record could not be kept as a reject either. */
  @Override
  public void checkRow(@Nullable Object[] values) {
    if (bytesAtMost(values) > maxStatementBytes() && bytesOf(values) > maxStatementBytes()) {
      throw new BadRecord(
              "it does not fit the target's max_allowed_packet of "
                  + packetBytes
                  + " bytes. Raise that on the server")
          .spoilingFile();
    }
  }

  /** A bound that is quick to find. No character takes more than three bytes, even if escaped. */
  private static long bytesAtMost(@Nullable Object[] values) {
    long bytes = 3L * BYTES_PER_VALUE;
    for (Object value : values) {
      bytes +=
          BYTES_PER_VALUE
              + switch (value) {
                case String text -> 3L * text.length();
                case Binary binary -> binary.hex().length();
                case BigDecimal number -> number.precision() + Math.abs((long) number.scale());
                case null, default -> 0L;
              };
    }
    return bytes;
  }

  /** The bytes that a row's values take in the text of a statement. */
  private static long bytesOf(@Nullable Object[] values) {
    long bytes = 0;
    for (Object value : values) {
      for (byte each :
          value instanceof Binary binary ? binary.bytes() : String.valueOf(value).getBytes(UTF_8)) {
        bytes += each == '\'' || each == '"' || each == '\\' || each == 0 ? 2 : 1;
      }
    }
    return bytes + 3L * values.length;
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
  public void dropIndex(Database db, String table, String index) throws SQLException {
    if (hasIndex(db, table, index)) {
      db.execute("DROP INDEX " + quote(index) + " ON " + quote(table));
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
          (key ? "varchar(" + KEY_CHARACTERS / layout.keyNames().size() + ")" : "longtext")
              + " COLLATE "
              + collation;
      case INTEGER -> "bigint";
      case DECIMAL -> DECIMAL;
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
    String name = "stet-" + Ids.hexOf(db.schema(), table);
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
    String unseen =
        "the checkpoint stays a day behind, since stet cannot see which transactions are open. ";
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

  /** Refuses a value that stet's own types would round or could not index. */
  @Override
  public void checkValue(Object value, int keyColumns) {
    checkMicroseconds(value, "MariaDB");
    if (value instanceof BigDecimal written) {
      BigDecimal number = written.stripTrailingZeros();
      if (number.scale() > FRACTION_DIGITS || number.precision() - number.scale() > WHOLE_DIGITS) {
        throw BadRecord.of(
            value,
            "has more than MariaDB's "
                + WHOLE_DIGITS
                + " digits before the point or "
                + FRACTION_DIGITS
                + " after it. Use type text");
      }
    }
    if (keyColumns > 0
        && value instanceof String text
        && text.codePointCount(0, text.length()) > KEY_CHARACTERS / keyColumns) {
      throw BadRecord.of(
          text,
          "is longer than the "
              + KEY_CHARACTERS / keyColumns
              + " characters that MariaDB can index");
    }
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
