package dev.stet.records.map;

import dev.stet.records.read.Raw;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes rows of one shape from records. Not thread-safe. */
public final class Mapper {
  private final Rules rules;
  private final Shape shape;
  private final Limits limits;
  private final Versions versions;
  private final Bindings bindings;
  private final Converter[] converters;
  private final int[] keyColumns;
  private @Nullable Binding covered;
  private int[] unnamed = {};

  public Mapper(Rules rules, Shape shape, Limits limits, Versions versions) {
    this.rules = rules;
    this.shape = shape;
    this.limits = limits;
    this.versions = versions;
    List<Field> columns = shape.columns();
    bindings = new Bindings(columns.stream().map(Field::from).toList());
    converters = new Converter[columns.size()];
    keyColumns = new int[columns.size()];
    for (int i = 0; i < converters.length; i++) {
      converters[i] = new Converter(columns.get(i), rules.zone(), shape.isKey(i));
      keyColumns[i] = shape.isKey(i) ? rules.key().size() : 0;
    }
  }

  /** Throws {@link BadRecord}, or {@link Outgrown} if the shape must grow first. */
  public Row map(Raw raw, long load) {
    long cursor = versions.cursorOf(raw);
    boolean deleted = versions.isDeleted(raw);
    return new Row(values(shaped(raw), deleted), cursor, versions.nanos(), load, deleted);
  }

  /** A mark for the key of a bad record, if that much of it can be read. */
  public @Nullable Row unknown(Raw raw) {
    try {
      return new Row(values(shaped(raw), true), Row.NO_CURSOR, 0, Row.UNKNOWN, true);
    } catch (BadRecord | Outgrown e) {
      return null;
    }
  }

  public Inference inference() {
    return new Inference(shape, rules.key(), limits::checkName);
  }

  /** Tells an inference what this record needs. Throws {@link BadRecord} for one that is unfit. */
  public void learn(Raw raw, Inference inference) {
    Raw record = shaped(raw);
    checkKey(record);
    for (int i = 0; i < record.values().length; i++) {
      Object value = record.values()[i];
      if (value != null || !record.names().get(i).isBlank()) {
        inference.add(named(record, i), value == null ? null : Inference.typeOf(value));
      }
    }
  }

  private void checkKey(Raw record) {
    for (String name : rules.key()) {
      int index = Binding.indexOf(record.names(), name);
      if (index < 0 || record.values()[index] == null) {
        throw emptyKey().inColumn(name);
      }
    }
  }

  private static BadRecord emptyKey() {
    return new BadRecord("it is part of the key, and is empty or absent");
  }

  private static String named(Raw record, int index) {
    String name = record.names().get(index).strip();
    return name.isEmpty() ? "column_" + (index + 1) : name;
  }

  private @Nullable Object[] values(Raw record, boolean keyOnly) {
    Binding binding = bindings.of(record);
    if (shape.isInferred()) {
      checkRoom(record, binding);
    }
    @Nullable Object[] values = new Object[converters.length];
    for (int i = 0; i < values.length; i++) {
      if (!keyOnly || keyColumns[i] > 0) {
        values[i] = value(record, binding, i);
      }
    }
    return values;
  }

  private @Nullable Object value(Raw record, Binding binding, int column) {
    Field field = shape.columns().get(column);
    try {
      Object given = binding.value(record, column);
      if (shape.isInferred()
          && given != null
          && field.type() == Type.INTEGER
          && Inference.typeOf(given) != Type.INTEGER) {
        checkKey(record);
        throw new Outgrown();
      }
      Object value = convert(given, record.origin(), column);
      if (keyColumns[column] > 0
          && (value == null || (value.equals("") && record.origin() != Raw.Origin.DATABASE))) {
        throw emptyKey();
      }
      if (value != null) {
        limits.checkValue(value, keyColumns[column]);
      }
      return value;
    } catch (BadRecord e) {
      throw e.inColumn(field.from());
    }
  }

  private @Nullable Object convert(@Nullable Object given, Raw.Origin origin, int column) {
    try {
      return converters[column].convert(given, origin);
    } catch (BadRecord e) {
      Type type = shape.columns().get(column).type();
      if (!shape.isInferred() || type == Type.TEXT || origin == Raw.Origin.FUNCTION) {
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
  @SuppressWarnings("ReferenceEquality") // A binding stands for one list of fields.
  private void checkRoom(Raw record, Binding binding) {
    if (binding != covered) {
      boolean[] bound = new boolean[record.values().length];
      IntStream.range(0, converters.length)
          .map(binding::index)
          .filter(i -> i >= 0)
          .forEach(i -> bound[i] = true);
      unnamed = IntStream.range(0, bound.length).filter(i -> !bound[i]).toArray();
      covered = binding;
    }
    for (int index : unnamed) {
      if (record.values()[index] != null || !record.names().get(index).isBlank()) {
        String name = named(record, index);
        checkKey(record);
        if (Binding.indexOf(shape.names(), name) >= 0) {
          throw new BadRecord("two fields have this name. Rename one, or name the columns to keep")
              .inColumn(name);
        }
        inference().add(name, null); // Refuses a name for which no room can be made.
        throw new Outgrown();
      }
    }
    if (shape.isEmpty()) {
      checkKey(record);
    }
  }

  /** The record with the fields that become columns. */
  private Raw shaped(Raw raw) {
    if (rules.function() != null) {
      return MappingFunction.apply(rules.function(), raw);
    }
    if (!shape.isInferred() || !raw.names().contains("")) {
      return raw;
    }
    List<String> names = new ArrayList<>(raw.names());
    for (int i = 0; i < names.size(); i++) {
      names.set(i, raw.values()[i] == null ? names.get(i) : named(raw, i));
    }
    return new Raw(names, raw.values(), raw.origin());
  }
}
