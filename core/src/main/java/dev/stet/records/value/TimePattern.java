package dev.stet.records.value;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Java pattern such as dd/MM/yyyy HH:mm, checked so that it loses no part of a time. */
final class TimePattern {
  private static final Pattern QUOTED_UTC = Pattern.compile(".*' ?(Z|UTC|GMT)'");

  private static final Pattern ABBREVIATION =
      Pattern.compile("(?<![\\p{L}/])[A-Za-z]{3,5}(?![\\p{L}/])");

  private static final Pattern QUOTED_OR_SHORT_YEAR =
      Pattern.compile("'[^']*'|(?<![yu])(yy|uu)(?![yu])");

  private final DateTimeFormatter formatter;
  private final @Nullable ZoneNames zoneNames;
  private final boolean hasOffset;
  private final boolean endsInUtc;
  private final boolean fullYear;
  private final boolean shortYear;
  private final Notation notation;

  /** Throws {@link IllegalArgumentException} for an invalid pattern, or one that would misread. */
  TimePattern(String format, Notation notation) {
    String letters = format.replaceAll("'[^']*'", " ");
    check(letters);
    formatter =
        builder(format, notation.firstYear())
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Objects.requireNonNullElse(notation.locale(), Locale.ENGLISH))
            .withResolverStyle(ResolverStyle.STRICT);
    hasOffset = has(letters, "XxZO");
    zoneNames =
        has(letters, "z") && !letters.contains("zzzz") ? new ZoneNames(notation.zone()) : null;
    endsInUtc = QUOTED_UTC.matcher(format).matches();
    fullYear = letters.contains("yyy") || letters.contains("uuu");
    shortYear = !fullYear && (letters.contains("yy") || letters.contains("uu"));
    this.notation = notation;
  }

  /** Java would put a year of two digits after 1999. */
  private static DateTimeFormatterBuilder builder(String format, int firstYear) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    int from = 0;
    for (Matcher part = QUOTED_OR_SHORT_YEAR.matcher(format); part.find(); ) {
      if (part.group(1) != null) {
        builder
            .appendPattern(format.substring(from, part.start()))
            .appendValueReduced(ChronoField.YEAR, 2, 2, firstYear);
        from = part.end();
      }
    }
    return builder.appendPattern(format.substring(from));
  }

  /** Java accepts a pattern such as HH:ss, and then parses no time of day at all. */
  private static void check(String letters) {
    require(
        has(letters, "yu") && has(letters, "M") && has(letters, "d"),
        "it needs a year (yyyy), a month (MM) and a day (dd)");
    require(!letters.matches("(?s).*[HhKk][:.]?M.*"), "MM is the month. Minutes are mm");
    require(
        !has(letters, "hK") || has(letters, "a"), "hh needs an a for AM or PM. HH counts to 23");
    require(!has(letters, "Sn") || has(letters, "s"), "SS is a fraction. Seconds are ss");
    require(!has(letters, "s") || has(letters, "m"), "seconds need minutes (mm)");
    require(!has(letters, "ma") || has(letters, "HhKk"), "its time of day needs an hour (HH)");
  }

  private static boolean has(String letters, String anyOf) {
    return anyOf.chars().anyMatch(letter -> letters.indexOf(letter) >= 0);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  /** A local date and time, or one with its zone. Null if the text does not follow the pattern. */
  @Nullable TemporalAccessor read(String text) {
    // Java would take any one of the zones that share an abbreviation, so it is shown UTC instead.
    Matcher word = ABBREVIATION.matcher(text);
    while (zoneNames != null && !hasOffset && word.find()) {
      String name = word.group();
      if (!name.matches("(?i)UTC|GMT")
          && ZoneNames.isKnown(name)
          && parse(text.substring(0, word.start()) + "UTC" + text.substring(word.end()))
              instanceof ZonedDateTime time) {
        return zoneNames.place(time.toLocalDateTime(), name, text);
      }
    }
    return parse(text);
  }

  private @Nullable TemporalAccessor parse(String text) {
    try {
      TemporalAccessor parsed = formatter.parse(text);
      LocalTime time = parsed.query(TemporalQueries.localTime());
      LocalDateTime local = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
      if (local.getYear() < 100 && !fullYear) {
        return null; // A lone y would take 26 for the year 26.
      }
      if (shortYear) {
        notation.requireLikely(local.getYear(), text);
      }
      if (parsed.query(TemporalQueries.zone()) == null) {
        return endsInUtc ? local.atZone(ZoneOffset.UTC) : local;
      }
      return time == null ? local.atZone(ZoneId.from(parsed)) : ZonedDateTime.from(parsed);
    } catch (DateTimeException e) {
      return null;
    }
  }
}
