package dev.stet.records.map;

import dev.stet.files.Json.Numeral;
import dev.stet.records.read.FileFormat;
import dev.stet.records.read.RawRecord;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.ColumnReading;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Notation;
import dev.stet.records.value.Times;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide which row a record becomes.
 *
 * @param columns empty if the columns follow the source, or the function
 * @param key as the job names it. {@link #rowKey} is the table's.
 * @param nulls the words that mean NULL
 * @param optional the fields that a file or a row may lack, in their folded spelling
 */
public record Mapping(
    List<ColumnSpec> columns,
    List<String> key,
    @Nullable String cursor,
    @Nullable String cursorFormat,
    @Nullable String deleted,
    Mode mode,
    Notation notation,
    Set<String> nulls,
    FileFormat format,
    Set<String> optional,
    Set<Accepted> accepted,
    @Nullable Function<Map<String, Object>, Map<String, ?>> function) {

  /** The key of a table that is appended to: the number of a row's file, and its line there. */
  public static final List<String> POSITION = List.of("_stet_file", "_stet_line");

  /** Takes from a job's settings all that is not a column, a format or a function. */
  public static Mapping of(
      Settings settings,
      List<ColumnSpec> columns,
      @Nullable String cursorFormat,
      @Nullable Function<Map<String, Object>, Map<String, ?>> function) {
    Set<Accepted> accepted =
        settings.get(RecordKeys.ACCEPT).stream()
            .map(Accepted::named)
            .collect(Collectors.toUnmodifiableSet());
    return new Mapping(
        List.copyOf(columns),
        settings.get(RecordKeys.KEY),
        settings.get(RecordKeys.CURSOR).orElse(null),
        cursorFormat,
        settings.get(RecordKeys.DELETED).orElse(null),
        Mode.valueOf(settings.get(RecordKeys.MODE).toUpperCase(Locale.ROOT)),
        new Notation(
            settings.isDefault(RecordKeys.TIMEZONE) ? null : settings.get(RecordKeys.TIMEZONE),
            settings.get(RecordKeys.LOCALE).orElse(null),
            settings.get(RecordKeys.FIRST_YEAR).orElse(null)),
        settings.get(RecordKeys.NULL).stream()
            .map(String::strip)
            .collect(Collectors.toUnmodifiableSet()),
        FileFormat.of(settings),
        settings.get(RecordKeys.OPTIONAL).stream()
            .map(RawRecord::fold)
            .collect(Collectors.toUnmodifiableSet()),
        accepted,
        function);
  }

  public boolean accepts(Accepted doubt) {
    return accepted.contains(doubt);
  }

  /** Whether the job says that a file or a row may lack this field. */
  public boolean isOptional(String field) {
    return !optional.isEmpty()
        && (optional.contains("*") || optional.contains(RawRecord.fold(field)));
  }

  public ZoneId zone() {
    return notation.zone();
  }

  /** The columns that identify a row of the table. */
  public List<String> rowKey() {
    return mode == Mode.APPEND ? POSITION : key;
  }

  /** Whether the columns are the source's fields, each under its own name. */
  public boolean followsSource() {
    return columns.isEmpty() && function == null;
  }

  boolean isNullWord(@Nullable Object value) {
    return !nulls.isEmpty()
        && (value instanceof String || value instanceof Numeral || value instanceof Number)
        && nulls.contains(value.toString().strip());
  }

  /** Empties the fields that hold a word for NULL, and returns the same record. */
  public RawRecord clearNulls(RawRecord raw) {
    for (int i = 0; i < raw.values().length && !nulls.isEmpty(); i++) {
      if (isNullWord(raw.values()[i])) {
        raw.values()[i] = null;
      }
    }
    return raw;
  }

  /** The columns that are known before any record is read. */
  public TableLayout declared() {
    if (columns.isEmpty()) {
      return TableLayout.NONE;
    }
    List<ColumnSpec> all = new ArrayList<>(columns);
    if (mode == Mode.APPEND) {
      POSITION.forEach(name -> all.add(ColumnSpec.plain(name, ColumnType.INTEGER)));
    }
    return new TableLayout(all, rowKey(), false);
  }

  /** The source's fields that make the key, as far as they are known. */
  public List<String> keyFields() {
    return columns.isEmpty()
        ? key
        : declared().keyColumns().stream().map(ColumnSpec::from).toList();
  }

  /** The fields that a header or a source table must have. */
  public List<String> needed() {
    Set<String> needed = new LinkedHashSet<>(followsSource() ? key : List.of());
    for (ColumnSpec column : columns) {
      if (key.contains(column.name()) || !isOptional(column.from())) {
        needed.add(column.from());
      }
    }
    if (cursor != null) {
      needed.add(cursor);
    }
    return List.copyOf(needed);
  }

  /** A cursor without a format takes that of a time column made from the same field. */
  public Times cursorTimes() {
    return cursorTimes(ColumnReading.fresh());
  }

  Times cursorTimes(ColumnReading reading) {
    String pattern = cursorFormat;
    for (ColumnSpec column : columns) {
      boolean time = column.type() == ColumnType.TIMESTAMP || column.type() == ColumnType.DATE;
      if (pattern == null && time && column.from().equals(cursor)) {
        pattern = column.format();
      }
    }
    return new Times(notation, pattern, reading);
  }
}
