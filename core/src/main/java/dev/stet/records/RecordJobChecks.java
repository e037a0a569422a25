package dev.stet.records;

import static dev.stet.settings.RecordKeys.refuseIf;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Mode;
import dev.stet.records.read.FileFormat;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.DatabaseUrl;
import dev.stet.records.sql.Dialect;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Notation;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses a record job for the mistakes that show before anything is read. */
final class RecordJobChecks {
  private static final int MAX_SCALE = 100;
  private static final int MAX_KEY_COLUMNS = 16;
  private static final int FIRST_YEAR = 1000;
  private static final int LAST_FIRST_YEAR = 9900;

  private RecordJobChecks() {}

  static void check(Mapping mapping, boolean readsTables) {
    refuseIf(
        mapping.key().isEmpty() && mapping.mode() != Mode.APPEND && !readsTables,
        "key",
        "name the columns that identify a record: key = [\"id\"]. For files that have none, set mode = \"append\"");
    refuseIf(
        mapping.mode() == Mode.APPEND && mapping.deleted() != null,
        "deleted",
        "mode = \"append\" keeps every record, so this key has no use. Remove one of the two");
    List<String> header = mapping.format().header();
    List<String> lacking = RawRecord.lacking(header, mapping.needed());
    refuseIf(
        !header.isEmpty() && !lacking.isEmpty(),
        "header",
        "it lacks " + String.join(", ", lacking) + ", which the job reads");
    refuseIf(
        mapping.key().size() > MAX_KEY_COLUMNS,
        "key",
        "it may have " + MAX_KEY_COLUMNS + " columns at most");
    refuseIf(
        mapping.key().stream().map(RawRecord::fold).distinct().count() < mapping.key().size(),
        "key",
        "it names a column twice");
    refuseIf(
        mapping.function() != null && !mapping.columns().isEmpty(),
        "columns",
        "the job also has a mapping. Keep one of the two");
    List<String> names = mapping.columns().stream().map(ColumnSpec::name).toList();
    for (String name : mapping.key()) {
      refuseIf(
          !names.isEmpty() && !names.contains(name),
          "key",
          name + " is not one of the columns: " + String.join(", ", names));
    }
    Set<String> seen = new HashSet<>();
    for (ColumnSpec column : mapping.columns()) {
      refuseIf(
          !seen.add(Names.folded(column.name())),
          "columns." + column.name(),
          "two columns have this name");
      check(column, "columns." + column.name());
    }
    checkTimeFormat("cursor", mapping.cursorFormat());
  }

  private static void check(ColumnSpec column, String setting) {
    ColumnType type = column.type();
    boolean exact = type == ColumnType.INTEGER || type == ColumnType.DECIMAL;
    if (column.scale() != null) {
      refuseIf(!exact, setting, "only an integer or a decimal has a scale");
      refuseIf(
          column.scale() < 0 || column.scale() > MAX_SCALE,
          setting,
          "the scale is from 0 to " + MAX_SCALE);
    }
    if (type == ColumnType.DATE || type == ColumnType.TIMESTAMP) {
      checkTimeFormat(setting, column.format());
    } else if (column.format() != null) {
      refuseIf(
          !exact && type != ColumnType.REAL,
          setting,
          "only numbers, dates and timestamps have a format");
      refuseIf(
          Numbers.markOf(column.format()) == null,
          setting,
          "a number's format is \"1,234.56\" or \"1.234,56\"");
    }
  }

  private static void checkTimeFormat(String setting, @Nullable String format) {
    try {
      Times _ = new Times(Notation.PLAIN, format);
    } catch (IllegalArgumentException e) {
      throw StetException.invalid(
          setting,
          "\""
              + format
              + "\" is not a format such as dd/MM/yyyy HH:mm or epoch-seconds: "
              + e.getMessage());
    }
  }

  static void checkFormat(Settings job) {
    FileFormat.check(job);
    int firstYear = job.get(RecordKeys.FIRST_YEAR).orElse(FIRST_YEAR);
    refuseIf(
        firstYear < FIRST_YEAR || firstYear > LAST_FIRST_YEAR,
        "first-year",
        "give a year of four digits, such as 1930");
    refuseIf(
        job.get(RecordKeys.MODE).equals("snapshot") && !job.isDefault(RecordKeys.ON_REWRITE),
        "on-rewrite",
        "mode = \"snapshot\" holds only the last file. Remove one of the two");
  }

  static void checkSource(Settings job, Mapping mapping) {
    boolean many = !job.get(RecordKeys.TABLES).isEmpty();
    String from = job.get(RecordKeys.FROM);
    boolean table = job.get(RecordKeys.FROM_TABLE).isPresent();
    boolean query = job.get(RecordKeys.QUERY).isPresent();
    boolean since = job.get(RecordKeys.SINCE).isPresent();
    Object overlap = job.get(RecordKeys.OVERLAP).orElse(null);
    refuseIf(
        from.isBlank(), "from", "it is empty. Give a glob such as incoming/*.jsonl, or a JDBC URL");
    if (DatabaseUrl.isUrl(from)) {
      for (Setting<?> key :
          List.<Setting<?>>of(
              RecordKeys.MODE,
              RecordKeys.SEPARATOR,
              RecordKeys.QUOTE,
              RecordKeys.HEADER,
              RecordKeys.FOOTER,
              RecordKeys.SKIP,
              RecordKeys.COMMENT,
              RecordKeys.ESCAPE,
              RecordKeys.OPTIONAL,
              RecordKeys.ON_REWRITE,
              RecordKeys.SETTLE,
              RecordKeys.ANONYMOUS,
              RecordKeys.REQUESTER_PAYS)) {
        refuseIf(!job.isDefault(key), key.name(), "it is for files, and from is a database");
      }
      refuseIf(
          !table && !query && !many, "from", "a database needs from-table, tables or query too");
      refuseIf(
          many
              && (table
                  || query
                  || !job.isDefault(RecordKeys.TARGET_TABLE)
                  || !mapping.followsSource()),
          "tables",
          "each table is kept whole under its own name, so remove from-table, query, table and columns");
      refuseIf(
          many && from.equals(job.get(RecordKeys.TO)),
          "to",
          "it is the same as from, so each table would be its own target");
      refuseIf(table && query, "query", "the job also has from-table. Keep one of the two");
    } else {
      refuseIf(
          table || query || many,
          many ? "tables" : table ? "from-table" : "query",
          "from must then be a JDBC URL, such as jdbc:sqlite:shop.db");
      refuseIf(since, "--since", "it is for a database. Files are read whatever their cursors are");
    }
    refuseIf(since && job.get(RecordKeys.CURSOR).isEmpty(), "--since", "the job has no cursor");
    refuseIf(
        (overlap instanceof Long count && count < 0)
            || (overlap instanceof Duration time && time.isNegative()),
        "overlap",
        "it cannot be negative");
  }

  static void checkNames(Dialect dialect, String table, Mapping mapping) {
    checkName(dialect, "table", dialect.withoutSchema(table));
    mapping
        .columns()
        .forEach(column -> checkName(dialect, "columns." + column.name(), column.name()));
  }

  private static void checkName(Dialect dialect, String setting, String name) {
    try {
      dialect.checkName(name);
    } catch (BadRecord e) {
      throw StetException.invalid(setting, e.reason());
    }
  }
}
