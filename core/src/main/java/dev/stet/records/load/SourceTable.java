package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.job.StetException;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Database.TableName;
import dev.stet.records.sql.Dialect;
import dev.stet.records.sql.OpenTransactions;
import dev.stet.records.sql.SourceColumn;
import dev.stet.records.sql.Sqlite;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table or a query in a database, and the SQL that reads it from a cursor on. */
public final class SourceTable implements AutoCloseable {
  private static final int FETCHED_ROWS = 1000;
  private static final Duration WIDEST_OFFSET = Duration.ofHours(18);
  private static final String ISO_DATE = "\\d{4}-\\d\\d-\\d\\d.*";

  /** What the database can do with the cursor. */
  private enum Sorting {
    /** It compares and sorts cursors as stet does. */
    EXACT,
    /** Cursors are ISO text, so the day narrows the search, but an offset can upset the order. */
    BY_DAY,
    /** Every row must be fetched. */
    NONE
  }

  @FunctionalInterface
  private interface SqlCall<T> {
    T get() throws SQLException;
  }

  private final SourceQuery query;
  private final Mapping mapping;
  private final Database db;
  private final List<SourceColumn> columns = new ArrayList<>();
  private final List<String> names;
  private String relation = "";
  private String place = "";

  private @Nullable SourceColumn cursor;

  /** Integer or timestamp. It is null without a cursor, or as long as no row shows which. */
  private @Nullable ColumnType cursorType;

  private Sorting sorting = Sorting.NONE;

  public SourceTable(SourceQuery query, Mapping mapping) {
    this.query = query;
    this.mapping = mapping;
    db = call(() -> new Database(query.address(), Database.Use.SOURCE));
    try {
      names = call(this::describe);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Names the source in an error, which would otherwise be taken for one of the target. */
  private <T> T call(SqlCall<T> call) {
    try {
      return call.get();
    } catch (SQLException e) {
      throw query.address().failure(e);
    }
  }

  private List<String> describe() throws SQLException {
    Map<String, String> types = Map.of();
    if (query.sql() == null) {
      TableName table = db.dialect().locate(db, requireNonNull(query.table()));
      relation =
          (table.schema().isEmpty() ? "" : db.quote(table.schema()) + ".")
              + db.quote(table.name())
              + " t";
      types = db.columnTypes(table);
      place = db.place(table.schema());
    } else {
      place = db.place(db.schema());
      relation = "(\n" + query.sql().replaceAll("[;\\s]+$", "") + "\n) t";
    }
    addColumns("*", types);
    // The star leaves out MariaDB's INVISIBLE columns.
    List<String> invisible = new ArrayList<>(types.keySet());
    columns.forEach(column -> invisible.remove(column.name()));
    if (!invisible.isEmpty()) {
      addColumns(db.quoteAll(invisible), types);
    }
    List<String> all = columns.stream().map(SourceColumn::name).toList();
    for (String name :
        Stream.concat(mapping.needed().stream(), Stream.ofNullable(mapping.deleted())).toList()) {
      if (column(name) == null && column(name.split("\\.", -1)[0]) == null) {
        throw StetException.invalid(
            query.sql() == null ? "from-table" : "query",
            "the source has no column " + name + ". It has: " + String.join(", ", all));
      }
    }
    if (mapping.cursor() != null) {
      SourceColumn column = column(mapping.cursor());
      if (column == null) {
        throw StetException.invalid(
            "cursor", "it must be a whole column of the source. A query can make it one");
      }
      cursor = column;
      examineCursor(column, mapping.cursorTimes());
    }
    db.commit();
    return all;
  }

  private void addColumns(String list, Map<String, String> types) throws SQLException {
    try (Statement statement = db.verbatimStatement();
        ResultSet none =
            statement.executeQuery("SELECT " + list + " FROM " + relation + " LIMIT 0")) {
      ResultSetMetaData described = none.getMetaData();
      for (int i = 1; i <= described.getColumnCount(); i++) {
        String type =
            query.sql() == null
                ? types.get(described.getColumnLabel(i))
                : db.dialect().exactType(db, described, i);
        columns.add(SourceColumn.of(described, i, db.dialect(), type));
      }
    }
  }

  /** Where the column's SQL type does not tell what it holds, one of its values does. */
  private void examineCursor(SourceColumn column, Times times) throws SQLException {
    boolean numeric =
        column.kind() == SourceColumn.SqlType.INTEGER
            || column.kind() == SourceColumn.SqlType.DECIMAL;
    Object sample = null;
    if (!numeric && !column.isTime()) {
      String sql =
          "SELECT %s FROM %s WHERE %1$s IS NOT NULL LIMIT 1"
              .formatted(db.quote(column.name()), relation);
      try (Statement statement = db.verbatimStatement();
          ResultSet row = statement.executeQuery(sql)) {
        sample = row.next() ? column.read(row, 1) : null;
      }
      if (sample == null) {
        return;
      }
      numeric = sample instanceof Number;
    }
    boolean integer = !times.hasFormat() && (numeric || Numbers.isLong(String.valueOf(sample)));
    cursorType = integer ? ColumnType.INTEGER : ColumnType.TIMESTAMP;
    if (column.isTime() || (numeric && (integer || times.epochCount(Instant.EPOCH) != null))) {
      sorting = Sorting.EXACT;
    } else if (!times.hasFormat() && String.valueOf(sample).matches(ISO_DATE)) {
      sorting = Sorting.BY_DAY;
    }
  }

  /** A cursor as SQL, rounded down. It is made from a number, so it holds no user's text. */
  private String literal(SourceColumn column, long value) {
    if (cursorType == ColumnType.INTEGER) {
      return Long.toString(value);
    }
    Instant at = Row.instant(Math.max(value, Row.micros(Instant.parse("0001-01-03T00:00:00Z"))));
    BigDecimal count = mapping.cursorTimes().epochCount(at);
    if (count != null && !column.isTime()) {
      return count.toPlainString();
    }
    if (sorting == Sorting.BY_DAY) {
      return "'" + LocalDate.ofInstant(at.minus(WIDEST_OFFSET), ZoneOffset.UTC) + "'";
    }
    ZoneId zone = column.kind() == SourceColumn.SqlType.INSTANT ? ZoneOffset.UTC : mapping.zone();
    LocalDateTime local = LocalDateTime.ofInstant(at, zone);
    return column.kind() == SourceColumn.SqlType.DATE
        ? "'" + local.toLocalDate() + "'"
        : "'" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local).replace('T', ' ') + "'";
  }

  private @Nullable SourceColumn column(String name) {
    return Stream.concat(
            columns.stream().filter(each -> each.name().equals(name)),
            columns.stream()
                .filter(each -> RawRecord.fold(each.name()).equals(RawRecord.fold(name))))
        .findFirst()
        .orElse(null);
  }

  /** Whether it is the table of this identity, as a catalog gives it. A query never is. */
  public boolean is(List<String> identity) {
    String table = query.table();
    return table != null
        && call(() -> db.identity(db.dialect().locate(db, table))).equals(identity);
  }

  /** The schema in which a server found the table, or looks for those of the query. */
  public Optional<String> place() {
    return query.address().file() == null ? Optional.of(place) : Optional.empty();
  }

  SourceQuery query() {
    return query;
  }

  Dialect dialect() {
    return db.dialect();
  }

  /** Whether its cursors can be compared with the server's clock. */
  boolean cursorIsInstant() {
    return cursor != null && cursor.kind() == SourceColumn.SqlType.INSTANT;
  }

  List<SourceColumn> columns() {
    return columns;
  }

  /** Whether the database sorts and filters rows exactly as stet orders their cursors. */
  boolean isSortedExactly() {
    return sorting == Sorting.EXACT;
  }

  @Nullable ColumnType cursorType() {
    return cursorType;
  }

  public String name() {
    return query.name();
  }

  /** The rows whose cursor is at least this, and perhaps some more, in order of (cursor, key). */
  Rows from(@Nullable Long since, TableLayout layout) {
    if (cursor == null) {
      return new Rows("", layout);
    }
    String column = db.quote(cursor.name());
    String where =
        since == null || sorting == Sorting.NONE ? " IS NOT NULL" : " >= " + literal(cursor, since);
    Set<String> sort = new LinkedHashSet<>();
    if (sorting == Sorting.BY_DAY && db.dialect() instanceof Sqlite) {
      sort.add("julianday(" + column + ")");
    }
    sort.add("t." + column);
    mapping.keyFields().stream()
        .map(this::column)
        .filter(Objects::nonNull)
        .forEach(key -> sort.add("t." + db.quote(key.name())));
    return new Rows(" WHERE " + column + where + " ORDER BY " + String.join(", ", sort), layout);
  }

  Rows first(int count) {
    return new Rows(" LIMIT " + count, TableLayout.NONE);
  }

  Rows withoutCursor(TableLayout layout) {
    return new Rows(" WHERE " + db.quote(requireNonNull(cursor).name()) + " IS NULL", layout);
  }

  /** Starts the snapshot from which rows are read, and tells how far a checkpoint may go. */
  OpenTransactions beginSnapshot() {
    return call(
        () -> {
          db.commit();
          OpenTransactions open = db.dialect().openTransactions(db);
          db.commit(); // The rows must come from a snapshot that is younger than this answer.
          db.dialect().beginSnapshot(db, relation);
          return open;
        });
  }

  /** Refuses to label times without a zone as UTC, if the server tells the time in another zone. */
  void requireZone(TableLayout layout) {
    if (mapping.notation().declaresZone()) {
      return;
    }
    for (SourceColumn column : columns) {
      if (column.kind() == SourceColumn.SqlType.LOCAL_TIME && becomesInstant(column, layout)) {
        Optional<String> zone = call(() -> db.dialect().zoneOtherThanUtc(db));
        if (zone.isPresent()) {
          throw StetException.invalid(
              "timezone",
              "the times in %s of %s have no zone, and the server is on %s. Name their zone, such as timezone = \"%s\", or set timezone = \"UTC\" if they are in UTC"
                  .formatted(
                      column.name(),
                      name(),
                      zone.get(),
                      zone.get().matches(".*/.*|[-+]\\d\\d:\\d\\d")
                          ? zone.get()
                          : "Europe/Berlin"));
        }
        return;
      }
    }
  }

  private boolean becomesInstant(SourceColumn column, TableLayout layout) {
    return mapping.function() != null
        || layout.columns().stream()
            .anyMatch(
                target ->
                    target.type() == ColumnType.TIMESTAMP
                        && target.verbatimType() == null
                        && column.equals(column(target.from())));
  }

  /** Why a run must look at every row, if it must. */
  Optional<String> fullScanWarning() {
    if (cursor == null || cursorType == null) {
      return Optional.empty();
    }
    String name = cursor.name();
    if (sorting == Sorting.NONE) {
      return Optional.of(
          "the database cannot compare the text of the cursor "
              + name
              + ", so each run fetches every row. Use a column of timestamps or integers.");
    }
    // An integer beyond the column's range would be answered without a plan.
    long recent = cursorType == ColumnType.INTEGER ? 1 : Row.micros(Instant.now());
    String probe =
        "SELECT * FROM " + relation + " WHERE " + db.quote(name) + " >= " + literal(cursor, recent);
    return call(() -> db.usesIndex(probe))
        ? Optional.empty()
        : Optional.of(
            "the cursor %s of %s has no index, so each run searches every row. Create an index on it."
                .formatted(name, name()));
  }

  @Override
  public void close() {
    call(
        () -> {
          db.close();
          return db;
        });
  }

  /** The rows of one statement, and so of one snapshot. The driver holds a page of them. */
  final class Rows implements AutoCloseable {
    private final Statement statement;
    private final ResultSet result;

    /** For each column, the target's if its values pass verbatim. */
    private final @Nullable ColumnSpec[] verbatim = new ColumnSpec[columns.size()];

    private Rows(String rest, TableLayout layout) {
      StringJoiner list = new StringJoiner(", ");
      for (int i = 0; i < verbatim.length; i++) {
        SourceColumn column = columns.get(i);
        ColumnSpec target = mapping.followsSource() ? layout.columnFor(column.name()) : null;
        String type = target == null ? null : target.verbatimType();
        verbatim[i] = type == null ? null : target;
        list.add(
            type == null
                ? column.selected(db.dialect())
                : db.dialect().selectExact(db.quote(column.name()), type));
      }
      statement = call(db::verbatimStatement);
      result =
          call(
              () -> {
                statement.setFetchSize(FETCHED_ROWS);
                return statement.executeQuery("SELECT " + list + " FROM " + relation + rest);
              });
    }

    @Nullable RawRecord next() {
      try {
        if (!result.next()) {
          return null;
        }
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
          ColumnSpec target = verbatim[i];
          values[i] =
              target == null
                  ? columns.get(i).read(result, i + 1)
                  : db.dialect().readVerbatim(result, i + 1, target);
        }
        return mapping.clearNulls(new RawRecord(names, values, RawRecord.Origin.DATABASE));
      } catch (SQLException e) {
        throw query.address().failure(e);
      }
    }

    @Override
    public void close() {
      call(
          () -> {
            result.close(); // Or MariaDB's driver first takes all unread rows into memory.
            statement.close();
            return statement;
          });
    }
  }
}
