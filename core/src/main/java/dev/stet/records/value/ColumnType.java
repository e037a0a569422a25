package dev.stet.records.value;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a column holds, and the one Java class that stands for its values. */
public enum ColumnType {
  /** {@code String} */
  TEXT,
  /** {@code Long} */
  INTEGER,
  /** {@code BigDecimal} */
  DECIMAL,
  /** {@code Double} */
  REAL,
  /** {@code Boolean} */
  BOOLEAN,
  /** {@code LocalDate} */
  DATE,
  /** {@code Instant} */
  TIMESTAMP,
  /** {@code String}, which holds JSON */
  JSON;

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static ColumnType named(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  /** What a column of this SQL type takes. A type that stet does not know is given text. */
  public static ColumnType ofSql(String sqlType) {
    String name = sqlType.toLowerCase(Locale.ROOT);
    if (name.endsWith("]")) {
      return TEXT;
    }
    return switch (name.replaceFirst("(?s)\\W.*", "")) {
      case "bool", "boolean" -> BOOLEAN;
      case "tinyint" -> name.equals("tinyint(1)") ? BOOLEAN : INTEGER;
      case "smallint", "mediumint", "int", "integer", "bigint" -> INTEGER;
      case "numeric", "decimal" -> DECIMAL;
      case "real", "float", "double" -> REAL;
      case "date" -> DATE;
      case "timestamp", "datetime" -> TIMESTAMP;
      case "json", "jsonb" -> JSON;
      default -> TEXT;
    };
  }

  /** The value whose {@code toString} gave this text. */
  public Object restore(String text) {
    return switch (this) {
      case TEXT, JSON -> text;
      case INTEGER -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case REAL -> Double.valueOf(text);
      case BOOLEAN -> Boolean.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> Instant.parse(text);
    };
  }

  /** Whether two values mean the same, however a database has spelled them. */
  public boolean same(@Nullable Object a, @Nullable Object b) {
    if (Objects.equals(a, b)) {
      return true;
    }
    if (a instanceof BigDecimal x && b instanceof BigDecimal y) {
      return x.compareTo(y) == 0;
    }
    return this == JSON && a instanceof String x && b instanceof String y && JsonValues.same(x, y);
  }

  /** One text for all the values that are the {@link #same}. */
  public String canonical(Object value) {
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toString();
    }
    return this == JSON && value instanceof String text
        ? JsonValues.canonical(text)
        : value.toString();
  }
}
