package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.job.StetException;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Row;
import dev.stet.records.sql.OpenTransactions;
import dev.stet.records.store.StateTables;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.Notation;
import dev.stet.records.value.Numbers;
import dev.stet.records.value.Times;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How far a database has been read.
 *
 * <p>An integer cursor does not tell when its transaction began, and nor does a time without a
 * zone, which is that of its writer's session. So while any transaction is open, the greatest
 * cursor read is only a candidate. It becomes the checkpoint once all transactions that were open
 * at that time have ended.
 */
public record Checkpoint(
    @Nullable ColumnType type, @Nullable Long position, @Nullable String candidate) {
  /** The checkpoint of a source from which nothing has been read. */
  public static final Checkpoint NONE = new Checkpoint(null, null, null);

  private static final String POSITION = "checkpoint";
  private static final String CANDIDATE = "candidate";
  private static final Duration USUAL_OVERLAP = Duration.ofMinutes(15);
  private static final Duration LONGEST_CLOCK_CHANGE = Duration.ofHours(2);

  private static final int FIRST_HOUR_OF_NIGHT = 21;
  private static final int LAST_HOUR_OF_NIGHT = 6;

  /** The clocks of two zones are never further apart. */
  private static final Duration WIDEST_ZONE_GAP = Duration.ofHours(26);

  public static Checkpoint of(Map<String, String> properties) {
    String word = properties.get(StateTables.CURSOR_TYPE);
    String stored = properties.get(POSITION);
    return new Checkpoint(
        word == null ? null : ColumnType.named(word),
        stored == null ? null : parse(stored),
        properties.get(CANDIDATE));
  }

  private static long parse(String text) {
    return Numbers.isLong(text) ? Long.parseLong(text) : Row.micros(Instant.parse(text));
  }

  private static String show(long cursor, @Nullable ColumnType type) {
    return type == ColumnType.INTEGER ? Long.toString(cursor) : Row.instant(cursor).toString();
  }

  public Optional<String> shown() {
    return Optional.ofNullable(position).map(cursor -> show(cursor, type));
  }

  /** The least cursor that a run must read, or null for all. */
  @Nullable Long since(SourceTable source, Mapping mapping) {
    ColumnType kind = source.cursorType();
    if (kind == null) {
      return null;
    }
    long overlap = overlap(source.query().overlap(), kind);
    Long asked =
        source.query().since() == null ? null : asked(source.query().since(), kind, mapping);
    if (position == null) {
      return null;
    }
    long since = position < Long.MIN_VALUE + overlap ? Long.MIN_VALUE : position - overlap;
    // When clocks go back, later rows repeat earlier local times.
    if (kind == ColumnType.TIMESTAMP
        && !source.cursorIsInstant()
        && isNearClockChange(Row.instant(position), mapping.notation())) {
      since -= TimeUnit.MICROSECONDS.convert(LONGEST_CLOCK_CHANGE);
    }

    return asked == null ? since : Math.min(since, asked);
  }

  /** A time whose zone the job does not name may be that of any zone. */
  private static boolean isNearClockChange(Instant at, Notation notation) {
    if (notation.declaresZone()) {
      ZoneOffsetTransition change =
          notation.zone().getRules().nextTransition(at.minus(LONGEST_CLOCK_CHANGE));
      return change != null && change.getInstant().isBefore(at.plus(LONGEST_CLOCK_CHANGE));
    }
    LocalDateTime local = LocalDateTime.ofInstant(at, ZoneOffset.UTC);
    // Clocks change at night, and loading every zone takes a while.
    return (local.getHour() < LAST_HOUR_OF_NIGHT || local.getHour() >= FIRST_HOUR_OF_NIGHT)
        && ZoneId.getAvailableZoneIds().stream()
            .map(zone -> ZoneId.of(zone).getRules())
            .anyMatch(
                rules ->
                    rules.getValidOffsets(local).size() > 1
                        || rules
                                .getValidOffsets(local.minus(LONGEST_CLOCK_CHANGE.dividedBy(2)))
                                .size()
                            > 1);
  }

  private static long overlap(@Nullable Object stated, ColumnType kind) {
    if (stated instanceof Long count && (kind == ColumnType.INTEGER || count == 0)) {
      return count;
    }
    if (kind == ColumnType.INTEGER) {
      throw StetException.invalid(
          "overlap",
          "an integer cursor must state how far back to read, as a number, because a row with a lower number can be committed later. For example: overlap = 1000");
    }
    if (stated instanceof Long) {
      throw StetException.invalid(
          "overlap", "the cursor is a timestamp, so give a time with its unit, such as \"15m\"");
    }
    return TimeUnit.MICROSECONDS.convert(stated instanceof Duration time ? time : USUAL_OVERLAP);
  }

  private static long asked(String since, ColumnType kind, Mapping mapping) {
    try {
      if (kind == ColumnType.INTEGER) {
        return Long.parseLong(since.strip());
      }
      Times times =
          since.matches("\\d{4}-.*") ? new Times(mapping.notation(), null) : mapping.cursorTimes();
      return Row.micros(times.instant(since));
    } catch (NumberFormatException | BadRecord e) {
      throw StetException.invalid(
          "--since",
          "\""
              + since
              + "\" is not "
              + (kind == ColumnType.INTEGER ? "an integer" : "a time such as 2026-03-01T10:00:00Z")
              + ", as the cursor is");
    }
  }

  /** Moves the checkpoint up to a loaded cursor, as far as open transactions allow. */
  void advance(StateTables state, long greatest, SourceTable source, OpenTransactions open)
      throws SQLException {
    ColumnType kind = requireNonNull(source.cursorType());
    long reached = Row.NO_CURSOR;
    String waits = candidate;
    if (open.anyHidden()) {
      return;
    } else if (source.cursorIsInstant()) {
      reached = Math.min(greatest, open.oldestStart());
    } else if (open.oldestStart() == OpenTransactions.NONE) {
      reached = greatest;
      waits = null;
    } else if (candidate == null || parse(candidate.split(" ", 2)[1]) < open.oldestStart()) {
      reached = candidate == null ? reached : Math.min(greatest, parse(candidate.split(" ", 2)[0]));
      waits = greatest + " " + Row.instant(open.now());
    }
    if (kind == ColumnType.TIMESTAMP) {
      reached =
          Math.max(
              reached,
              Math.min(
                  greatest, open.oldestStart() - TimeUnit.MICROSECONDS.convert(WIDEST_ZONE_GAP)));
    }
    if (reached != Row.NO_CURSOR && (position == null || reached > position)) {
      state.setProperty(POSITION, show(reached, kind));
    }
    if (waits != null || candidate != null) {
      state.setProperty(CANDIDATE, waits);
    }
    state.setProperty(StateTables.CURSOR_TYPE, kind.word());
  }

  /** Stores this checkpoint after a full reading. Unlike {@link #advance}, it may go back. */
  public void saveTo(StateTables state) throws SQLException {
    state.setProperty(POSITION, shown().orElse(null));
    state.setProperty(CANDIDATE, candidate);
    state.setProperty(StateTables.CURSOR_TYPE, type == null ? null : type.word());
  }
}
