package dev.stet.records.map;

import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Numeral;
import dev.stet.records.value.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the columns of a job that declares none. A type only ever widens. */
public final class Inference {
  static final int MOST_COLUMNS = 1000;

  private final Shape known;
  private final List<String> key;
  private final Consumer<String> nameCheck;
  private final List<String> names;
  private final Map<String, Type> types = new HashMap<>();

  Inference(Shape known, List<String> key, Consumer<String> nameCheck) {
    this.known = known;
    this.key = key;
    this.nameCheck = nameCheck;
    names = new ArrayList<>(known.names());
    known.columns().forEach(column -> types.put(column.name(), column.type()));
  }

  /** Makes room for a field, and for its value. */
  public void add(String field, @Nullable Type type) {
    int index = Binding.indexOf(names, field);
    if (index < 0) {
      nameCheck.accept(field);
      if (names.size() == MOST_COLUMNS) {
        throw new BadRecord(
            "the source has more than "
                + MOST_COLUMNS
                + " fields. Name those to keep in [records.columns]");
      }
      names.add(field);
    }
    String name = index < 0 ? field : names.get(index);
    if (type != null) {
      boolean stored = known.typeOf(name) != null;
      types.merge(name, type, (held, seen) -> stored ? widened(held, seen) : common(held, seen));
    }
  }

  public Shape shape() {
    if (names.isEmpty()) {
      return known;
    }
    key.forEach(name -> add(name, null));
    return new Shape(
        names.stream().map(name -> Field.plain(name, types.getOrDefault(name, Type.TEXT))).toList(),
        key,
        true);
  }

  /** Only integers read the same in a wider column of every database. */
  static Type widened(Type stored, Type seen) {
    return stored == Type.INTEGER ? common(stored, seen) : stored;
  }

  private static Type common(Type a, Type b) {
    Set<Type> numbers = EnumSet.of(Type.INTEGER, Type.DECIMAL, Type.REAL);
    return a == b ? a : numbers.contains(a) && numbers.contains(b) ? Type.DECIMAL : Type.TEXT;
  }

  static Type typeOf(Object value) {
    return switch (value) {
      case String _ -> Type.TEXT;
      case Numeral number -> number.isLong() ? Type.INTEGER : Type.DECIMAL;
      case Long _, Integer _, Short _, Byte _ -> Type.INTEGER;
      case Double _, Float _ -> Type.REAL;
      case Number _ -> Type.DECIMAL;
      case Boolean _ -> Type.BOOLEAN;
      case LocalDate _ -> Type.DATE;
      case Instant _, LocalDateTime _, OffsetDateTime _, ZonedDateTime _ -> Type.TIMESTAMP;
      case Map<?, ?> _, Collection<?> _ -> Type.JSON;
      default -> Type.TEXT;
    };
  }
}
