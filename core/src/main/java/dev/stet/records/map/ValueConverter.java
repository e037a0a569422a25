package dev.stet.records.map;

import dev.stet.records.read.RawRecord.Origin;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.BrokenText;
import dev.stet.records.value.ColumnReading;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.JsonValues;
import dev.stet.records.value.Notation;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Numbers.Mark;
import dev.stet.records.value.Times;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a source's values to one column's type. A value that would change is refused. */
public final class ValueConverter {

  private final ColumnType type;
  private final @Nullable Integer places;
  private final int scale;
  private final @Nullable Mark mark;
  private final Times times;
  private final boolean key;

  private final Notation notation;
  private final ColumnReading reading;

  public ValueConverter(ColumnSpec column, Notation notation, ColumnReading reading, boolean key) {
    this.key = key;
    this.notation = notation;
    this.reading = reading;
    type = column.type();
    places = column.scale();
    scale = places == null ? 0 : places;
    boolean time = type == ColumnType.DATE || type == ColumnType.TIMESTAMP;
    mark = time || column.format() == null ? notation.mark() : Numbers.markOf(column.format());
    times = new Times(notation, time ? column.format() : null, reading);
  }

  public @Nullable Object convert(@Nullable Object value, Origin origin) {
    if (value == null) {
      return null;
    }
    if (value instanceof BrokenText broken) {
      throw broken.refusal();
    }
    if (type == ColumnType.TEXT) {
      return storable(text(value));
    }
    if (type == ColumnType.JSON) {
      boolean written = origin != Origin.JSON && value instanceof String;
      return storable(JsonValues.write(written ? JsonValues.parse(value.toString()) : value));
    }
    if (isNull(value)) {
      return null;
    }
    return switch (type) {
      case INTEGER -> integer(value, origin);
      case DECIMAL -> decimal(value, origin);
      case REAL -> real(value, origin);
      case DATE -> times.date(value);
      case TIMESTAMP -> times.instant(value);
      default -> notation.requireTruth(value);
    };
  }

  /** Whether it is blank, or a database's word for NULL. A text column keeps such values. */
  public static boolean isNull(@Nullable Object value) {
    return value == null
        || (value instanceof String text
            && (text.isBlank() || text.equalsIgnoreCase("null") || text.equals("\\N")));
  }

  public static String text(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof BigDecimal number) {
      return Numbers.bounded(number, number).toPlainString();
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    return value instanceof Map || value instanceof Collection
        ? JsonValues.write(value)
        : value.toString();
  }

  /** Refuses a lone surrogate, for which a driver would store a question mark. */
  private static String storable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new BadRecord(
            "the text holds half of a \\u surrogate pair, which is not a valid character");
      }
    }
    return text;
  }

  private Long integer(Object value, Origin origin) {
    if (mark != Mark.COMMA || !(value instanceof String)) {
      long plain = Numbers.plainScaled(value.toString(), scale);
      if (plain != Numbers.NOT_PLAIN) {
        return plain;
      }
    }
    BigDecimal scaled = fitting(number(value, origin), value).movePointRight(scale);
    try {
      return scaled.longValueExact();
    } catch (ArithmeticException e) {
      throw BadRecord.of(value, "does not fit an integer of 64 bits. Use type decimal or text");
    }
  }

  private BigDecimal decimal(Object value, Origin origin) {
    BigDecimal number = number(value, origin);
    BigDecimal fitted = places == null ? number : fitting(number, value);
    return key ? fitted.stripTrailingZeros() : fitted;
  }

  private BigDecimal fitting(BigDecimal number, Object written) {
    try {
      return number.setScale(scale, RoundingMode.UNNECESSARY);
    } catch (ArithmeticException e) {
      throw BadRecord.of(
          written,
          (scale == 0 ? "is not a whole number" : "has more than " + scale + " decimal places")
              + ", and is never rounded. Correct it, or raise the column's scale");
    }
  }

  private Double real(Object value, Origin origin) {
    BigDecimal number = number(value, origin);
    double real = number.doubleValue();
    if (Double.isInfinite(real) || (real == 0 && number.signum() != 0)) {
      throw BadRecord.of(value, "does not fit a real. Use type decimal");
    }
    return real;
  }

  private BigDecimal number(Object value, Origin origin) {
    if (value instanceof BigDecimal number) {
      return Numbers.bounded(number, number);
    }
    if (!(value instanceof String text)) {
      return Numbers.parse(text(value), Mark.POINT, Notation.PLAIN, reading);
    }
    if ((key || type == ColumnType.INTEGER) && Numbers.isShortened(text)) {
      throw BadRecord.of(
          text,
          "is a long number that has lost its last digits in a spreadsheet. Export the column as text, or use type real");
    }
    // In a column of whole numbers, 12.000 is at least as likely to be twelve thousand.
    boolean whole = type == ColumnType.INTEGER && scale == 0 && origin != Origin.DATABASE;
    Mark likely = origin == Origin.SEMICOLON_CSV || whole ? Mark.UNKNOWN : Mark.LIKELY_POINT;
    return Numbers.parse(text, mark == null ? likely : mark, notation, reading);
  }
}
