package dev.stet.records.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Ids;
import dev.stet.job.StetException;
import dev.stet.records.map.TableLayout;
import dev.stet.records.sql.Database.TableName;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnType;
import java.io.Closeable;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
public final class Postgres extends Dialect {
  private static final int MAX_KEY_BYTES = 2600;
  private static final List<String> SYSTEM_COLUMNS =
      List.of("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid");
  private static final long SETUP_LOCK = 0x7374657473657475L;
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String NO_AUTOMATIC_CAST = "42804";
  private static final String LIMIT_EXCEEDED = "54000";
  private static final String NOT_ALLOWED = "42501";
  private static final Pattern ZONE_OPTION = Pattern.compile("(?i)timezone=([^\\s]+)");
  private static final int SNAPSHOT_TRIES = 10;
  private static final Pattern UTC =
      Pattern.compile(
          "(?i)(Etc/)?((UTC|UCT|GMT)([-+]?0)?|Universal|Zulu|Greenwich)|<\\+00>[-+]00|[-+]?00?(:00)?");

  /** The driver sets the JVM's zone. A role or a database may have set any of the others. */
  private static final String SESSION =
      "SET TIME ZONE 'UTC'; SET extra_float_digits = 3; SET IntervalStyle = postgres; SET bytea_output = hex;"
          + " SET standard_conforming_strings = on; SET array_nulls = on; SET xmloption = content;"
          + " SET quote_all_identifiers = off; SET gin_fuzzy_search_limit = 0";

  /**
   * As in pg_dump, a policy that would hide rows is an error, and no timeout ends a long read. What
   * the URL's options set is left alone.
   */
  private static final String UNLIMITED =
      """
      SELECT set_config(name, '0', false) FROM pg_settings
      WHERE source <> 'client' AND name IN ('row_security', 'statement_timeout', 'lock_timeout',
        'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout')
      """;

  /**
   * Counts the locked tables whose storage is newer than the snapshot, which sees no rows in it.
   */
  private static final String REWRITTEN_TABLES =
      """
      SELECT count(*) FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
      WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND (c.oid IS NULL OR relfilenode NOT IN (0, pg_relation_filenode(relation)))
      """;

  /** Every open transaction holds a lock on its own id, and pg_locks shows that to any user. */
  private static final String OPEN_TRANSACTIONS =
      """
      SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint,
             (extract(epoch FROM min(xact_start)) * 1000000)::bigint,
             count(*) FILTER (WHERE backend_type IS NULL OR state = 'disabled')
               + (SELECT count(*) FROM pg_prepared_xacts WHERE database = current_database())
      FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
        AND (xact_start IS NOT NULL OR pid IN (SELECT pid FROM pg_locks WHERE locktype = 'virtualxid'))
      """;

  /**
   * The driver replaces the session's zone with its own, so the server's is looked for where it is
   * set: for a database or a role, or else in the configuration. Only a superuser may read that.
   * But initdb gives the log the same zone.
   */
  private static final String ZONES_OF_ROLES =
      """
      SELECT setdatabase <> 0 AND setrole = 0, split_part(setting, '=', 2)
      FROM pg_db_role_setting, unnest(setconfig) setting
      WHERE lower(setting) LIKE 'timezone=%'
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
      """;

  /** Gives each view's name, the SQL that creates it, and the SQL for all that hangs on it. */
  private static final String VIEWS_ABOVE =
      """
      WITH RECURSIVE above(oid, depth) AS (
        SELECT quote_ident(?)::regclass::oid, 0
        UNION
        SELECT r.ev_class, depth + 1 FROM above
        JOIN pg_depend d ON d.refobjid = above.oid AND d.classid = 'pg_rewrite'::regclass
        JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> above.oid AND r.rulename = '_RETURN')
      SELECT name,
        concat('CREATE VIEW ', name, ' WITH (' || array_to_string(reloptions, ', ') || ')',
          ' AS ', pg_get_viewdef(c.oid), 'ALTER VIEW ', name, ' OWNER TO ', relowner::regrole),
        concat_ws(';',
          concat('COMMENT ON VIEW ', name, ' IS ', quote_nullable(obj_description(c.oid, 'pg_class'))),
          (SELECT string_agg(concat('COMMENT ON COLUMN ', name, '.', quote_ident(attname), ' IS ',
             quote_nullable(col_description(c.oid, attnum))), ';') FROM pg_attribute WHERE attrelid = c.oid),
          (SELECT string_agg(concat('ALTER VIEW ', name, ' ALTER ', quote_ident(attname), ' SET DEFAULT ',
             pg_get_expr(adbin, adrelid)), ';')
           FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum WHERE adrelid = c.oid),
          (SELECT string_agg(pg_get_triggerdef(t.oid), ';') FROM pg_trigger t WHERE tgrelid = c.oid),
          (SELECT string_agg(pg_get_ruledef(r.oid), '') FROM pg_rewrite r
           WHERE ev_class = c.oid AND rulename <> '_RETURN'),
          (SELECT string_agg(concat('GRANT ', privilege_type, part, ' ON ', name, ' TO ',
             CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
             CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), ';')
           FROM (SELECT '' AS part, coalesce(relacl, acldefault('r', relowner)) AS acl
                 UNION ALL SELECT concat(' (', quote_ident(attname), ')'), attacl FROM pg_attribute
                 WHERE attrelid = c.oid) granted, aclexplode(acl)))
      FROM pg_class c
      JOIN (SELECT oid, oid::regclass::text AS name, max(depth) AS depth FROM above GROUP BY oid) a USING (oid)
      WHERE relkind = 'v' ORDER BY depth
      """;

  private static final String GRANTEES =
      """
      SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
      FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) WHERE oid = ?::regclass
      """;

  private record View(String name, String create, String rest) {}

  @Override
  public Optional<String> zoneOtherThanUtc(Database db) throws SQLException {
    List<Map.Entry<Boolean, String>> set =
        db.query(ZONES_OF_ROLES, row -> Map.entry(row.getBoolean(1), row.getString(2)));
    List<String> zones = new ArrayList<>(set.stream().map(Map.Entry::getValue).toList());
    if (set.stream().noneMatch(Map.Entry::getKey)) {
      boolean mayRead =
          db.number(
                  "SELECT (has_table_privilege('pg_file_settings', 'SELECT') AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE'))::int")
              == 1;
      List<String> configured =
          mayRead
              ? db.texts(
                  "SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND applied")
              : List.of();
      zones.addAll(configured.isEmpty() ? db.texts("SHOW log_timezone") : configured);
    }
    return zones.stream().filter(zone -> !UTC.matcher(zone).matches()).findFirst();
  }

  @Override
  Properties settings(Database.Use use) {
    Properties settings = new Properties();
    settings.setProperty("ApplicationName", "stet process " + ProcessHandle.current().pid());
    settings.setProperty("stringtype", "unspecified"); // So that text goes into a json column.
    settings.setProperty("binaryTransfer", "false"); // Or values change spelling at the fifth call.
    settings.setProperty("tcpKeepAlive", "true");
    return settings;
  }

  @Override
  void prepare(Database db, Database.Use use) throws SQLException {
    db.execute(SESSION + ";" + UNLIMITED);
    if (use == Database.Use.SOURCE) {
      db.connection().setReadOnly(true);
      // Rows with a cursor and rows without are two statements. None may slip between them.
      db.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    } else {
      db.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      // A table that grows within one transaction has no statistics, so it would be scanned.
      db.execute("SET enable_seqscan = off; SET jit = off");
    }
  }

  /** Refuses a zone in the URL's options, since every session is set to UTC. */
  static void checkOptions(String setting, String options) {
    if (ZONE_OPTION
        .matcher(options)
        .results()
        .anyMatch(zone -> !UTC.matcher(zone.group(1)).matches())) {
      throw StetException.invalid(
          setting,
          "stet's sessions are in UTC. Remove timezone from options or PGOPTIONS, and name the zone of the data in the key timezone");
    }
  }

  /** Row security has the same SQL state as a missing privilege. */
  @Override
  String advice(SQLException error) {
    return NOT_ALLOWED.equals(error.getSQLState())
            && String.valueOf(error.getMessage()).contains("affected by row-level security")
        ? ". Use a role with BYPASSRLS. To work only with the rows that the policy shows, add options=-crow_security%3Don to the URL."
        : "";
  }

  /** A domain counts as its base type, and a partition as part of its parent. */
  @Override
  CatalogQueries catalogQueries() {
    return new CatalogQueries(
        "SELECT concat(current_database(), ' ', extract(epoch FROM pg_postmaster_start_time()))",
        "SELECT current_schema()",
        "SELECT nspname FROM pg_namespace",
        """
      SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
      ORDER BY 1, 2""",
        """
      SELECT attname, CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
                                   ELSE format_type(atttypid, atttypmod) END
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = to_regclass(quote_ident(?) || '.' || quote_ident(?))
        AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
        """
      SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
      WHERE conrelid = to_regclass(quote_ident(?) || '.' || quote_ident(?)) AND contype = 'p'
      ORDER BY array_position(conkey, attnum)""");
  }

  @Override
  public String product() {
    return "PostgreSQL";
  }

  @Override
  public @Nullable String exactType(Database db, ResultSetMetaData columns, int index)
      throws SQLException {
    String name =
        switch (columns.getColumnTypeName(index)) {
          case "smallserial" -> "int2";
          case "serial" -> "int4";
          case "bigserial" -> "int8";
          case String other -> other;
        };
    return db.texts("SELECT format_type(to_regtype(?), -1)", name).stream()
        .findFirst()
        .orElse(null);
  }

  /** The text of money depends on a server's locale, and that of regclass on its catalog. */
  @Override
  public boolean hasType(Database db, String sqlType) throws SQLException {
    return !sqlType.matches("(money|reg(class|type|role|proc\\w*|oper\\w*|namespace))(\\[])?")
        && !db.texts("SELECT to_regtype(?)", sqlType).isEmpty();
  }

  @Override
  public @Nullable String declare(String sqlType, int keyColumns) {
    return keyColumns > 0 && sqlType.equals("json") ? null : sqlType;
  }

  /** The cast takes off the spaces with which the server pads such a value. */
  @Override
  public String selectExact(String quotedColumn, String sqlType) {
    return sqlType.matches("character\\(\\d+\\)") ? quotedColumn + "::text" : quotedColumn;
  }

  /** A user's table may have an identity column, which is to take the source's numbers. */
  @Override
  public String insertOptions() {
    return " OVERRIDING SYSTEM VALUE";
  }

  @Override
  public void deferSync(Database db) throws SQLException {
    db.update("SET LOCAL synchronous_commit = off");
  }

  @Override
  public boolean isRowTooWide(SQLException error) {
    return LIMIT_EXCEEDED.equals(error.getSQLState());
  }

  @Override
  public String typeOf(ColumnType type, TableLayout layout, boolean key) {
    return switch (type) {
      case TEXT -> "text";
      case INTEGER -> "bigint";
      case DECIMAL -> "numeric";
      case REAL -> "double precision";
      case BOOLEAN -> "boolean";
      case DATE -> "date";
      case TIMESTAMP -> "timestamptz";
      case JSON -> key ? "text" : "json";
    };
  }

  @Override
  public String enter(Database db, String table) throws SQLException {
    int dot = table.indexOf('.');
    if (dot > 0) {
      String schema = table.substring(0, dot);
      // The rest of the path stays, for the table's triggers.
      db.texts(
          "SELECT set_config('search_path', quote_ident(?) || ', ' || current_setting('search_path'), false)",
          schema);
      if (!db.schema().equals(schema)) {
        throw new SQLException(
            "there is no schema "
                + schema
                + " that this user may use. Create it, or grant USAGE on it.");
      }
      db.commit();
    }
    return withoutSchema(table);
  }

  /** PostgreSQL folds a name to lower case unless it was quoted, so that is tried too. */
  @Override
  public TableName locate(Database db, String written) throws SQLException {
    String quoted =
        Stream.of(written.split("\\.", 2)).map(this::quote).collect(Collectors.joining("."));
    List<TableName> found =
        db.query(
            "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = coalesce(to_regclass(?), to_regclass(?))",
            row -> new TableName(row.getString(1), row.getString(2)),
            quoted,
            quoted.toLowerCase(Locale.ROOT));
    return found.isEmpty() ? super.locate(db, written) : found.getFirst();
  }

  /**
   * A statement takes its snapshot before it waits for its locks. A table that was truncated and
   * filled again meanwhile would look empty, so then another snapshot is taken.
   */
  @Override
  public void beginSnapshot(Database db, String relation) throws SQLException {
    for (int tries = 0; tries < SNAPSHOT_TRIES; tries++) {
      db.execute("SELECT * FROM " + relation + " LIMIT 0");
      if (db.number(REWRITTEN_TABLES) == 0) {
        return;
      }
      db.rollback();
    }
    throw new SQLException(
        "the source is truncated or replaced each time that stet starts to read it. Run again when it is quieter.");
  }

  @Override
  public void beginSetup(Database db) throws SQLException {
    db.execute("SELECT pg_advisory_xact_lock(" + SETUP_LOCK + ")");
  }

  /** Waits two seconds, since the server takes that long to notice that a killed run is gone. */
  @Override
  public Closeable lock(Database db, String table) throws SQLException {
    long id = Ids.of(List.of(db.schema(), table));
    try {
      db.execute("SET LOCAL lock_timeout = '2s'; SELECT pg_advisory_lock(" + id + ")");
      db.commit();
    } catch (SQLException e) {
      if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
        throw e;
      }
      db.rollback();
      List<String> holders =
          db.texts(
              "SELECT concat(application_name, ' on ' || host(client_addr), ', server process ', pid)"
                  + " FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND granted"
                  + " AND (classid::bigint << 32 | objid::bigint) = ?",
              id);
      throw locked(table, holders.isEmpty() ? "it has just ended" : holders.getFirst());
    }
    try {
      db.execute("SET client_connection_check_interval = '1s'");
      db.commit();
    } catch (SQLException beforeVersion14) {
      db.rollback();
    }
    return () -> {};
  }

  @Override
  public void convert(Database db, String table, String column, String type) throws SQLException {
    List<View> views = dropViews(db, table);
    String alter = "ALTER TABLE %s ALTER %s TYPE %s".formatted(quote(table), quote(column), type);
    Savepoint before = db.connection().setSavepoint();
    try {
      db.execute(alter);
    } catch (SQLException e) {
      if (!NO_AUTOMATIC_CAST.equals(e.getSQLState())) {
        throw e;
      }
      // This comes second, since an explicit cast would cut text that is too long.
      db.connection().rollback(before);
      db.execute(alter + " USING " + quote(column) + "::text::" + type);
    }
    restoreViews(db, views);
  }

  @Override
  public void retype(Database db, String table, Map<String, String> types, List<String> key)
      throws SQLException {
    List<View> views = dropViews(db, table);
    String alter = "ALTER TABLE " + quote(table);
    if (!key.isEmpty()) {
      for (String name :
          db.texts(
              "SELECT conname FROM pg_constraint WHERE contype = 'p' AND conrelid = quote_ident(?)::regclass",
              table)) {
        db.execute(alter + " DROP CONSTRAINT " + quote(name));
      }
    }
    for (Map.Entry<String, String> column : types.entrySet()) {
      String name = quote(column.getKey());
      db.execute("%s ALTER %s TYPE %s USING NULL".formatted(alter, name, column.getValue()));
      if (!key.isEmpty()) {
        db.execute(alter + " ALTER " + name + " DROP NOT NULL");
      }
    }
    if (!key.isEmpty()) {
      db.execute(alter + " ADD PRIMARY KEY (" + db.quoteAll(key) + ")");
    }
    restoreViews(db, views);
  }

  /** Drops the views above a table, since no column under a view can change its type. */
  private static List<View> dropViews(Database db, String table) throws SQLException {
    List<View> views =
        db.query(
            VIEWS_ABOVE,
            row -> new View(row.getString(1), row.getString(2), row.getString(3)),
            table);
    for (View view : views.reversed()) {
      db.execute("DROP VIEW " + view.name());
    }
    return views;
  }

  private static void restoreViews(Database db, List<View> views) throws SQLException {
    for (View view : views) {
      db.execute(view.create());
      // A new view gets the default privileges, which the old one may not have had.
      for (String grantee : db.texts(GRANTEES, view.name())) {
        db.execute("REVOKE ALL ON " + view.name() + " FROM " + grantee);
      }
    }
    for (View view : views) {
      db.execute(view.rest());
    }
  }

  @Override
  public List<String> cascades(Database db, String table) throws SQLException {
    return db.texts(
        "SELECT concat(conname, ' of ', conrelid::regclass) FROM pg_constraint"
            + " WHERE confrelid = quote_ident(?)::regclass AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')",
        table);
  }

  @Override
  boolean usesIndex(Database db, String query) throws SQLException {
    db.execute("SET LOCAL enable_seqscan = off"); // The planner would scan any small table.
    return db.explain("EXPLAIN " + query, "QUERY PLAN").stream()
        .anyMatch(step -> step.contains("Index Cond") && step.contains(">="));
  }

  @Override
  public OpenTransactions openTransactions(Database db) throws SQLException {
    Database.RowReader<OpenTransactions> reader =
        row ->
            new OpenTransactions(
                row.getLong(1),
                row.getString(2) == null ? OpenTransactions.NONE : row.getLong(2),
                row.getLong(3) > 0,
                row.getLong(3) > 0
                    ? "the checkpoint stays, since a transaction is open whose start this user cannot see. Grant the user pg_read_all_stats, and keep track_activities on."
                    : null);
    return db.query(OPEN_TRANSACTIONS, reader).getFirst();
  }

  @Override
  public void checkName(String name) {
    super.checkName(name);
    if (SYSTEM_COLUMNS.contains(name)) {
      throw badName(name, "PostgreSQL reserves it for a system column");
    }
  }

  @Override
  public void checkValue(Object value, int keyColumns) {
    checkMicroseconds(value, "PostgreSQL");
    if (value instanceof String text) {
      if (text.indexOf(0) >= 0) {
        throw new BadRecord("the text holds a NUL character, which PostgreSQL cannot store");
      }
      if (keyColumns > 0 && text.getBytes(UTF_8).length > MAX_KEY_BYTES / keyColumns) {
        throw BadRecord.of(
            text,
            "is longer than the "
                + MAX_KEY_BYTES / keyColumns
                + " bytes that PostgreSQL can index");
      }
    }
  }

  /** Times are sent as text, which no calendar or zone of the JVM can shift. */
  @Override
  Object stored(Object value) {
    return value instanceof Instant || value instanceof LocalDate ? value.toString() : value;
  }
}
