package dev.stet.records.map;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.JsonValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table's columns, without stet's own, and which of them are its key. */
public final class TableLayout {
  /** The layout of a table whose columns follow a source from which nothing has been read. */
  public static final TableLayout NONE = new TableLayout(List.of(), List.of(), true);

  private final List<ColumnSpec> columns;
  private final int[] key;
  private final boolean inferred;
  private final UserColumns users;

  public TableLayout(List<ColumnSpec> columns, List<String> key, boolean inferred) {
    this(columns, key, inferred, UserColumns.NONE);
  }

  TableLayout(List<ColumnSpec> columns, List<String> key, boolean inferred, UserColumns users) {
    this.users = users;
    this.columns = List.copyOf(columns);
    this.key = key.stream().mapToInt(name -> FieldLookup.indexOf(names(), name)).toArray();
    this.inferred = inferred;
  }

  /**
   * Reads the text that {@link #stored} wrote.
   *
   * @param stored null if there is no checkpoint, so that any table is the user's
   * @param present the SQL types of the columns that the table has now
   */
  public static TableLayout restore(@Nullable String stored, Map<String, String> present) {
    Map<String, String> users = new LinkedHashMap<>(present);
    users.keySet().removeIf(name -> name.startsWith("_stet_"));
    if (stored == null) {
      return NONE.with(new UserColumns(users, !present.isEmpty()));
    }
    Map<?, ?> parts = (Map<?, ?>) requireNonNull(JsonValues.parse(stored));
    Map<?, ?> verbatim = parts.get("verbatim") instanceof Map<?, ?> types ? types : Map.of();
    List<?> filled = parts.get("user-columns") instanceof List<?> names ? names : List.of();
    List<ColumnSpec> columns = new ArrayList<>();
    ((Map<?, ?>) requireNonNull(parts.get("columns")))
        .forEach(
            (name, type) -> {
              columns.add(
                  ColumnSpec.inferred(
                      name.toString(),
                      ColumnType.named(type.toString()),
                      (String) verbatim.get(name)));
              if (!filled.contains(name)) {
                users.remove(name.toString());
              }
            });
    List<?> key = (List<?>) requireNonNull(parts.get("key"));
    return new TableLayout(
        columns,
        key.stream().map(String::valueOf).toList(),
        parts.get("inferred") instanceof Boolean b && b,
        new UserColumns(users, parts.containsKey("user-table") && !present.isEmpty()));
  }

  public String stored() {
    Map<String, String> types = new LinkedHashMap<>();
    Map<String, String> verbatim = new LinkedHashMap<>();
    for (ColumnSpec column : columns) {
      types.put(column.name(), column.type().word());
      if (column.verbatimType() != null) {
        verbatim.put(column.name(), column.verbatimType());
      }
    }
    Map<String, Object> parts =
        new TreeMap<>(Map.of("columns", types, "key", keyNames(), "inferred", inferred));
    if (!verbatim.isEmpty()) {
      parts.put("verbatim", verbatim);
    }
    List<String> filled = names().stream().filter(users.types()::containsKey).toList();
    if (!filled.isEmpty()) {
      parts.put("user-columns", filled);
    }
    if (users.wholeTable()) {
      parts.put("user-table", true);
    }
    return Json.write(parts);
  }

  public UserColumns users() {
    return users;
  }

  public TableLayout with(UserColumns other) {
    return new TableLayout(columns, keyNames(), inferred, other);
  }

  /** The column that takes a field of the source, if the table follows its source and has one. */
  public @Nullable ColumnSpec columnFor(String field) {
    int index = FieldLookup.indexOf(names(), field);
    return index < 0 ? null : columns.get(index);
  }

  /** Whether both have the same columns, types and key, in the same order. */
  public boolean sameAs(TableLayout other) {
    return stored().equals(other.stored());
  }

  /** Says which columns are new or have another type, against a narrower layout. */
  public List<String> changesFrom(TableLayout narrower) {
    List<String> changes = new ArrayList<>();
    for (ColumnSpec column : columns) {
      ColumnType was = narrower.typeOf(column.name());
      if (was != column.type()) {
        changes.add(
            column.name()
                + (was == null
                    ? " is new"
                    : " was " + was.word() + " and is now " + column.type().word()));
      }
    }
    return changes;
  }

  /** The same columns under another key, as the start of a table that follows its source. */
  public TableLayout rekeyed(List<String> newKey) {
    List<ColumnSpec> kept =
        columns.stream()
            .filter(column -> !Mapping.POSITION.contains(column.name()))
            .map(column -> ColumnSpec.plain(column.name(), column.type()))
            .toList();
    return new ColumnInference(new TableLayout(kept, List.of(), true, users), newKey, _ -> {})
        .layout();
  }

  public List<ColumnSpec> columns() {
    return columns;
  }

  public List<String> names() {
    return columns.stream().map(ColumnSpec::name).toList();
  }

  /** Whether its types were taken from the data, so that they may have to widen. */
  public boolean isInferred() {
    return inferred;
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  public List<ColumnSpec> keyColumns() {
    return Arrays.stream(key).mapToObj(columns::get).toList();
  }

  public List<String> keyNames() {
    return keyColumns().stream().map(ColumnSpec::name).toList();
  }

  public int[] keyIndexes() {
    return key.clone();
  }

  public boolean isKey(int column) {
    return Arrays.stream(key).anyMatch(index -> index == column);
  }

  public @Nullable ColumnType typeOf(String name) {
    return columns.stream()
        .filter(column -> column.name().equals(name))
        .map(ColumnSpec::type)
        .findFirst()
        .orElse(null);
  }

  /** A value that is equal for exactly the rows of one key. */
  public Object keyOf(Row row) {
    if (key.length == 1) {
      return canonical(row.values()[key[0]]);
    }
    List<Object> parts = new ArrayList<>(key.length);
    for (int index : key) {
      parts.add(canonical(row.values()[index]));
    }
    return parts;
  }

  public List<String> keyText(Row row) {
    return Arrays.stream(key)
        .mapToObj(index -> ValueConverter.text(canonical(row.values()[index])))
        .toList();
  }

  private static Object canonical(@Nullable Object value) {
    return value instanceof BigDecimal number
        ? number.stripTrailingZeros()
        : value == null ? "" : value;
  }

  /** The columns in which two rows differ. */
  public List<String> differences(Row a, Row b) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).type().same(a.values()[i], b.values()[i])) {
        names.add(columns.get(i).name());
      }
    }
    return names;
  }
}
