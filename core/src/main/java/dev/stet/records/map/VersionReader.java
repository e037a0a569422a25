package dev.stet.records.map;

import dev.stet.records.read.RawRecord;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnReading;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a record's cursor, and whether it is deleted. */
public final class VersionReader {
  private final Mapping mapping;
  private final Times times;
  private final List<Times> deletionTimes;
  private final Set<String> notes;
  private final FieldLookup.Cache lookups;
  private @Nullable ColumnType kind;
  private long cursor;
  private int nanos;

  /**
   * Starts on one file, or one reading of a database.
   *
   * @param kind the type of the cursors so far, integer or timestamp, or null before any
   * @param notes what the columns have shown so far of how they are written. It is added to.
   */
  public VersionReader(Mapping mapping, @Nullable ColumnType kind, Set<String> notes) {
    this.mapping = mapping;
    this.kind = kind;
    this.notes = notes;
    String field = Objects.requireNonNullElse(mapping.cursor(), "");
    times = mapping.cursorTimes(reading(field));
    deletionTimes = List.of(new Times(mapping.notation(), null), mapping.cursorTimes());
    lookups =
        new FieldLookup.Cache(List.of(field, Objects.requireNonNullElse(mapping.deleted(), "")));
  }

  public Set<String> notes() {
    return notes;
  }

  ColumnReading reading(String field) {
    return new ColumnReading(notes, field, mapping.accepts(Accepted.MIXED_CURRENCIES));
  }

  public @Nullable ColumnType kind() {
    return kind;
  }

  /** The record's cursor, to the microsecond. */
  public long cursorOf(RawRecord raw) {
    cursor = Row.NO_CURSOR;
    nanos = 0;
    if (mapping.cursor() != null) {
      try {
        read(lookups.of(raw.names()).value(raw, 0), raw.origin());
      } catch (BadRecord e) {
        throw e.inColumn(mapping.cursor());
      }
    }
    return cursor;
  }

  /** The nanoseconds that the last cursor had beyond its microseconds. */
  int nanos() {
    return nanos;
  }

  private void read(@Nullable Object value, RawRecord.Origin origin) {
    if (value == null || ValueConverter.isNull(value) || mapping.isNullWord(value)) {
      if (origin == RawRecord.Origin.DATABASE) {
        return;
      }
      throw new BadRecord("the cursor is empty, so this version cannot be ordered");
    }
    String digits = value instanceof TemporalAccessor ? "" : ValueConverter.text(value).strip();
    ColumnType seen =
        !times.hasFormat() && Numbers.isLong(digits) ? ColumnType.INTEGER : ColumnType.TIMESTAMP;
    if (seen == ColumnType.INTEGER) {
      cursor = Long.parseLong(digits);
    } else {
      Instant instant = times.instant(value);
      cursor = Row.micros(instant);
      nanos = instant.get(ChronoField.NANO_OF_SECOND) % 1000;
    }
    if (kind != null && kind != seen) {
      throw BadRecord.of(
          value, "cannot be ordered among the earlier cursors, which are of type " + kind.word());
    }
    kind = seen;
  }

  boolean isDeleted(RawRecord raw) {
    if (mapping.deleted() == null) {
      return false;
    }
    try {
      Object value = lookups.of(raw.names()).value(raw, 1);
      if (value == null || ValueConverter.isNull(value) || mapping.isNullWord(value)) {
        return false;
      }
      Boolean truth = mapping.notation().truth(value);
      if (truth == null && deletionTimes.stream().noneMatch(each -> isTime(each, value))) {
        throw BadRecord.of(
            ValueConverter.text(value),
            "is not true, false or a timestamp. For the words of another language, set locale");
      }
      return truth == null || truth;
    } catch (BadRecord e) {
      throw e.inColumn(mapping.deleted());
    }
  }

  private static boolean isTime(Times times, Object value) {
    try {
      times.instant(value);
      return true;
    } catch (BadRecord e) {
      return false;
    }
  }
}
