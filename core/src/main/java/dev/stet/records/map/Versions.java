package dev.stet.records.map;

import dev.stet.records.read.Raw;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import dev.stet.records.value.Type;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a record's cursor, and whether it is deleted. */
public final class Versions {
  private final Rules rules;
  private final Times times;
  private final Times plainTimes;
  private final Bindings bindings;
  private @Nullable Type kind;
  private long cursor;
  private int nanos;

  /** The kind is that of the cursors so far, integer or timestamp, if there were any. */
  public Versions(Rules rules, @Nullable Type kind) {
    this.rules = rules;
    this.kind = kind;
    times = rules.cursorTimes();
    plainTimes = new Times(rules.zone(), null);
    bindings =
        new Bindings(
            List.of(
                Objects.requireNonNullElse(rules.cursor(), ""),
                Objects.requireNonNullElse(rules.deleted(), "")));
  }

  public @Nullable Type kind() {
    return kind;
  }

  /** The record's cursor, to the microsecond. */
  public long cursorOf(Raw raw) {
    cursor = Row.NO_CURSOR;
    nanos = 0;
    if (rules.cursor() != null) {
      try {
        read(bindings.of(raw).value(raw, 0), raw.origin());
      } catch (BadRecord e) {
        throw e.inColumn(rules.cursor());
      }
    }
    return cursor;
  }

  /** What the last cursor had beyond its microseconds. */
  int nanos() {
    return nanos;
  }

  private void read(@Nullable Object value, Raw.Origin origin) {
    if (value == null || Converter.isNothing(value)) {
      if (origin == Raw.Origin.DATABASE) {
        return;
      }
      throw new BadRecord("the cursor is empty, so this version cannot be ordered");
    }
    String digits = value instanceof TemporalAccessor ? "" : Converter.text(value).strip();
    Type seen = !times.hasFormat() && Numbers.isLong(digits) ? Type.INTEGER : Type.TIMESTAMP;
    if (seen == Type.INTEGER) {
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

  boolean isDeleted(Raw raw) {
    if (rules.deleted() == null) {
      return false;
    }
    try {
      Object value = bindings.of(raw).value(raw, 1);
      if (value == null || Converter.isNothing(value)) {
        return false;
      }
      Boolean truth = Converter.truth(value);
      if (truth == null && !isTime(plainTimes, value) && !isTime(times, value)) {
        throw BadRecord.of(Converter.text(value), "is not true, false or a timestamp");
      }
      return truth == null || truth;
    } catch (BadRecord e) {
      throw e.inColumn(rules.deleted());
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
