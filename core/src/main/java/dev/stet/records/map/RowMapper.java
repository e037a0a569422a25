package dev.stet.records.map;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json.Numeral;
import dev.stet.records.read.RawRecord;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.BrokenText;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Numbers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns records into rows of one layout. It is not thread-safe. */
public final class RowMapper {
  private final Mapping mapping;
  private final TableLayout layout;
  private final TargetLimits limits;
  private final VersionReader versions;
  private final FieldLookup.Cache lookups;
  private final ValueConverter[] converters;
  private final int[] keyColumns;

  /** For each column, whether a value that is no integer makes it wider. */
  private final boolean[] widens;

  /** The columns for a row's file and line, if the table has them. */
  private final int[] position;

  private @Nullable FieldLookup checkedLookup;
  private int[] withoutColumn = {};

  public RowMapper(
      Mapping mapping, TableLayout layout, TargetLimits limits, VersionReader versions) {
    this.mapping = mapping;
    this.layout = layout;
    this.limits = limits;
    this.versions = versions;
    List<ColumnSpec> columns = layout.columns();
    lookups = new FieldLookup.Cache(layout);
    position = mapping.mode() == Mode.APPEND ? layout.keyIndexes() : new int[0];
    converters = new ValueConverter[columns.size()];
    keyColumns = new int[columns.size()];
    widens = new boolean[columns.size()];
    for (int i = 0; i < converters.length; i++) {
      ColumnSpec column = columns.get(i);
      converters[i] =
          new ValueConverter(
              column, mapping.notation(), versions.reading(column.from()), layout.isKey(i));
      keyColumns[i] = layout.isKey(i) ? mapping.rowKey().size() : 0;
      widens[i] =
          layout.isInferred()
              && column.type() == ColumnType.INTEGER
              && !layout.users().isTyped(column.name());
    }
  }

  /** Throws {@link BadRecord}, or {@link LayoutTooNarrow} if the layout must grow first. */
  public Row map(RawRecord raw, long load) {
    long cursor = versions.cursorOf(raw);
    boolean deleted = versions.isDeleted(raw);
    return new Row(values(withColumnNames(raw), deleted), cursor, versions.nanos(), load, deleted);
  }

  /** The same for a record of a file, which in a table without a key is known by its place. */
  public Row map(RawRecord raw, long load, long file, long line) {
    Row row = map(raw, load);
    if (position.length > 0) {
      row.values()[position[0]] = file;
      row.values()[position[1]] = line;
    }
    return row;
  }

  /** A row that marks the key of a bad record as unknown. Null if even the key is bad. */
  public @Nullable Row unknownRow(RawRecord raw) {
    try {
      return new Row(values(withColumnNames(raw), true), Row.NO_CURSOR, 0, Row.UNKNOWN, true);
    } catch (BadRecord | LayoutTooNarrow e) {
      return null;
    }
  }

  public ColumnInference inference() {
    return new ColumnInference(layout, mapping.rowKey(), limits::checkName);
  }

  /** Throws {@link BadRecord} if the columns that a header needs cannot be made. */
  public void checkHeader(List<String> names) {
    if (!mapping.followsSource()) {
      return;
    }
    ColumnInference inference = inference();
    Set<String> spellings = new HashSet<>();
    for (String name : names) {
      if (!name.isEmpty() && !spellings.add(RawRecord.fold(name))) {
        throw sameName(name);
      }
      try {
        if (!name.isEmpty()) {
          inference.add(name, null);
        }
      } catch (BadRecord e) {
        throw new BadRecord(
            e.reason()
                + ". [records.columns] can give a field another name, as in short = { from = \"the field\", type = \"text\" }");
      }
    }
  }

  private static BadRecord sameName(String name) {
    return new BadRecord(
            "two fields have this name. Rename one, or name those to keep in [records.columns]")
        .inColumn(name);
  }

  /** Adds the columns that a record needs. Throws {@link BadRecord} if it cannot be loaded. */
  public void learn(RawRecord raw, ColumnInference inference) {
    RawRecord record = withColumnNames(raw);
    checkKey(record);
    for (int i = 0; i < record.values().length; i++) {
      Object value = record.values()[i];
      if (value != null || !record.names().get(i).isBlank()) {
        inference.add(
            named(record.names(), i), value == null ? null : ColumnInference.typeOf(value));
      }
    }
  }

  private void checkKey(RawRecord record) {
    for (String name : mapping.mode() == Mode.APPEND ? List.<String>of() : mapping.key()) {
      int index = FieldLookup.indexOf(record.names(), name);
      if (index < 0 || record.values()[index] == null) {
        throw emptyKey().inColumn(name);
      }
    }
  }

  private static BadRecord emptyKey() {
    return new BadRecord("it is part of the key, and is empty or absent");
  }

  /** The name of a field's column. A field without a name is named after its place. */
  static String named(List<String> names, int index) {
    String name = names.get(index).strip();
    return name.isEmpty() ? "column_" + (index + 1) : name;
  }

  private @Nullable Object[] values(RawRecord record, boolean keyOnly) {
    FieldLookup lookup = lookups.of(record.names());
    if (layout.isInferred()) {
      requireColumns(record, lookup);
    }
    @Nullable Object[] values = new Object[converters.length];
    for (int i = 0; i < values.length; i++) {
      if (keyColumns[i] > 0 ? position.length == 0 : !keyOnly) {
        values[i] = value(record, lookup, i);
      }
    }
    limits.checkRow(values);
    return values;
  }

  private @Nullable Object value(RawRecord record, FieldLookup lookup, int column) {
    ColumnSpec field = layout.columns().get(column);
    try {
      Object given = lookup.value(record, column);
      if (lookup.index(column) < 0 && mapping.isNullWord(given)) {
        given = null;
      }
      if (given != null && field.verbatimType() != null) {
        return given;
      }
      if (widens[column] && given != null && ColumnInference.typeOf(given) != ColumnType.INTEGER) {
        checkKey(record);
        throw new LayoutTooNarrow();
      }
      Object value = convert(given, record.origin(), column);
      if (keyColumns[column] > 0
          && (value == null
              || (value.equals("") && record.origin() != RawRecord.Origin.DATABASE))) {
        throw emptyKey();
      }
      if (keyColumns[column] > 0
          && value instanceof String text
          && Numbers.isShortened(text)
          && !mapping.accepts(Accepted.SHORTENED_KEYS)) {
        throw BadRecord.of(
                text,
                "is a long number that has lost its last digits in a spreadsheet, so other records may have the same key. Export the column as text. If it is the whole key, set "
                    + Accepted.SHORTENED_KEYS.setting())
            .needingKey();
      }
      if (value != null) {
        limits.checkValue(value, keyColumns[column]);
      }
      return value;
    } catch (BadRecord e) {
      throw e.inColumn(field.from());
    }
  }

  private @Nullable Object convert(@Nullable Object given, RawRecord.Origin origin, int column) {
    try {
      return converters[column].convert(given, origin);
    } catch (BadRecord e) {
      ColumnType type = layout.columns().get(column).type();
      if (!layout.isInferred()
          || type == ColumnType.TEXT
          || e.spoilsFile()
          || layout.users().isTyped(layout.columns().get(column).name())
          || origin == RawRecord.Origin.FUNCTION) {
        throw e;
      }
      throw new BadRecord(
          e.reason()
              + ". Its first values made the column "
              + type.word()
              + ": choose its type in [records.columns]");
    }
  }

  /** Every field must have a column, except one that has neither a name nor a value. */
  @SuppressWarnings("ReferenceEquality") // A lookup stands for one list of fields.
  private void requireColumns(RawRecord record, FieldLookup lookup) {
    if (lookup != checkedLookup) {
      boolean[] bound = new boolean[record.values().length];
      IntStream.range(0, converters.length)
          .map(lookup::index)
          .filter(i -> i >= 0)
          .forEach(i -> bound[i] = true);
      withoutColumn = IntStream.range(0, bound.length).filter(i -> !bound[i]).toArray();
      checkedLookup = lookup;
    }
    for (int index : withoutColumn) {
      if (record.values()[index] != null || !record.names().get(index).isBlank()) {
        String name = named(record.names(), index);
        checkKey(record);
        if (FieldLookup.indexOf(layout.names(), name) >= 0) {
          throw sameName(name);
        }
        inference().add(name, null); // This refuses a name that no column can have.
        throw new LayoutTooNarrow();
      }
    }
    if (layout.isEmpty()) {
      checkKey(record);
      throw new BadRecord("it has no fields");
    }
  }

  /** Applies the mapping function, or names the fields that have a value but no name. */
  private RawRecord withColumnNames(RawRecord raw) {
    if (mapping.function() != null) {
      return applied(mapping.function(), raw);
    }
    if (!layout.isInferred() || !raw.names().contains("")) {
      return raw;
    }
    List<String> names = new ArrayList<>(raw.names());
    for (int i = 0; i < names.size(); i++) {
      names.set(i, raw.values()[i] == null ? names.get(i) : named(raw.names(), i));
    }
    return new RawRecord(names, raw.values(), raw.origin());
  }

  /** Calls the function that a Java program gave in place of columns. */
  private static RawRecord applied(
      Function<Map<String, Object>, Map<String, ?>> function, RawRecord raw) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < raw.values().length; i++) {
      Object value = plain(raw.values()[i]);
      if (value != null) {
        fields.put(raw.names().get(i), value);
      }
    }
    Map<String, ?> row;
    try {
      row = requireNonNull(function.apply(fields), "it returned null");
    } catch (RuntimeException e) {
      throw new BadRecord("the mapping failed: " + e);
    }
    // Map.of has another order in every run, which would become that of the columns.
    Map<String, ?> ordered = row instanceof LinkedHashMap ? row : new TreeMap<>(row);
    return new RawRecord(
        List.copyOf(ordered.keySet()), ordered.values().toArray(), RawRecord.Origin.FUNCTION);
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof BrokenText broken) {
      throw broken.refusal();
    }
    if (value instanceof Numeral number) {
      return Numbers.parse(number.text());
    }
    if (value instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      object.forEach((name, field) -> copy.put(name, plain(field)));
      return copy;
    }
    if (value instanceof List<?> array) {
      List<@Nullable Object> copy = new ArrayList<>();
      array.forEach(element -> copy.add(plain(element)));
      return copy;
    }
    return value;
  }
}
