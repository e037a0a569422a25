package dev.stet.records.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One connection, always within a transaction that the caller ends. */
public final class Database implements AutoCloseable {
  private static final int MAX_STATEMENTS = 200;

  /** What a connection is for. */
  public enum Use {
    SOURCE,
    /** A target that is only read, or compared with temporary tables. */
    INSPECT,
    WRITE
  }

  /** Reads the current row of a result. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** A table, and the schema that it is in. In MariaDB that is its database. */
  public record TableName(String schema, String name) {}

  private final DatabaseUrl address;
  private final Dialect dialect;
  private final Dialect.CatalogQueries catalog;
  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  public Database(DatabaseUrl address, Use use) throws SQLException {
    this.address = address;
    dialect = address.dialect();
    catalog = dialect.catalogQueries();
    connection = address.connect(dialect.settings(use));
    try {
      dialect.prepare(this, use);
      connection.setAutoCommit(false);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  public DatabaseUrl address() {
    return address;
  }

  public Dialect dialect() {
    return dialect;
  }

  public Connection connection() {
    return connection;
  }

  public String quote(String name) {
    return dialect.quote(name);
  }

  public String quoteAll(List<String> names) {
    return names.stream().map(this::quote).collect(Collectors.joining(", "));
  }

  /** Prepares a statement, or takes it from the cache. */
  public PreparedStatement prepared(String sql) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      if (statements.size() == MAX_STATEMENTS) {
        forgetStatements();
      }
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    return statement;
  }

  private void forgetStatements() throws SQLException {
    for (PreparedStatement statement : statements.values()) {
      statement.close();
    }
    statements.clear();
  }

  /** Runs a statement that has no parameters, and may change the schema. */
  public void execute(String sql) throws SQLException {
    forgetStatements();
    try (Statement statement = verbatimStatement()) {
      statement.execute(sql);
    }
  }

  /** A statement in which the driver replaces nothing, as a user's own SQL needs. */
  public Statement verbatimStatement() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  /** Whether the planner serves a range query by an index. A user who may not ask is told yes. */
  public boolean usesIndex(String query) throws SQLException {
    try {
      return dialect.usesIndex(this, query);
    } catch (SQLException mayNotExplain) {
      return true;
    } finally {
      rollback();
    }
  }

  /** One column of the answer to an EXPLAIN, without NULLs. */
  List<String> explain(String sql, String column) throws SQLException {
    List<String> steps = new ArrayList<>();
    try (Statement statement = verbatimStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        Optional.ofNullable(rows.getString(column)).ifPresent(steps::add);
      }
    }
    return steps;
  }

  public int update(String sql, Object... values) throws SQLException {
    return bound(sql, values).executeUpdate();
  }

  public <T> List<T> query(String sql, RowReader<T> reader, Object... values) throws SQLException {
    List<T> results = new ArrayList<>();
    try (ResultSet rows = bound(sql, values).executeQuery()) {
      while (rows.next()) {
        results.add(reader.read(rows));
      }
    }
    return results;
  }

  /** The first column of a query's rows, without NULLs. */
  public List<String> texts(String sql, Object... values) throws SQLException {
    return query(sql, row -> Optional.ofNullable(row.getString(1)), values).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  public long number(String sql, Object... values) throws SQLException {
    return query(sql, row -> row.getLong(1), values).getFirst();
  }

  private PreparedStatement bound(String sql, Object... values) throws SQLException {
    PreparedStatement statement = prepared(sql);
    for (int i = 0; i < values.length; i++) {
      dialect.bind(statement, i + 1, values[i]);
    }
    return statement;
  }

  /** The connection's default schema, or the empty string if it has none. */
  public String schema() throws SQLException {
    return String.join("", texts(catalog.schema()));
  }

  /** A value that is equal for the same table, however the URL of its database is written. */
  public List<String> identity(TableName table) throws SQLException {
    return List.of(String.join("", texts(catalog.location())), table.schema(), table.name());
  }

  /** Where a schema is, in those parts that the same URL can give differently on another day. */
  public String place(String schema) throws SQLException {
    String database = dialect instanceof Postgres ? connection.getCatalog() + "." : "";
    return database + schema + address.serverOfService().map(server -> " on " + server).orElse("");
  }

  public boolean hasSchema(String name) throws SQLException {
    return texts(catalog.schemas()).contains(name);
  }

  /** A table of the default schema. */
  public TableName named(String table) throws SQLException {
    return new TableName(schema(), table);
  }

  /** The tables of all schemas, without stet's own. */
  public List<TableName> tables() throws SQLException {
    return query(catalog.tables(), row -> new TableName(row.getString(1), row.getString(2)))
        .stream()
        .filter(table -> !table.name().startsWith("_stet_"))
        .toList();
  }

  /** The SQL type of each column, in order. It is empty if there is no such table. */
  public Map<String, String> columnTypes(TableName table) throws SQLException {
    Map<String, String> types = new LinkedHashMap<>();
    if (!table.schema().isEmpty()) {
      query(
              catalog.columns(),
              row -> Map.entry(row.getString(1), row.getString(2)),
              table.schema(),
              table.name())
          .forEach(column -> types.put(column.getKey(), column.getValue()));
    }
    return types;
  }

  public List<String> primaryKey(TableName table) throws SQLException {
    return texts(catalog.primaryKey(), table.schema(), table.name());
  }

  /** The names of a table's columns. The list is empty if there is no such table. */
  public List<String> columnsOf(String table) throws SQLException {
    return List.copyOf(columnTypes(named(table)).keySet());
  }

  public boolean has(String table) throws SQLException {
    return !columnsOf(table).isEmpty();
  }

  public boolean hasRows(String table) throws SQLException {
    return !texts("SELECT 1 FROM " + quote(table) + " LIMIT 1").isEmpty();
  }

  public void commit() throws SQLException {
    connection.commit();
  }

  public void rollback() throws SQLException {
    forgetStatements(); // SQLite's driver closes a statement that has failed.
    connection.rollback();
  }

  /** Closes the connection, which drops all that was not committed. */
  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
