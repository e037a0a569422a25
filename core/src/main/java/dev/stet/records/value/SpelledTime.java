package dev.stet.records.value;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The common spellings of a date, each with or without a time of day and an offset. */
final class SpelledTime {
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?:T|,? +(?:at )?)(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)? *(?:([AP])\\.?M\\.?)?"
              + " *(Z|UTC|GMT)? *([-+]\\d\\d(?::?\\d\\d){0,2})?(?: UTC|\\[[\\w/+-]+])?$");
  private static final Pattern COMPACT =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:T(\\d\\d)(\\d\\d)(\\d\\d)(.*))?");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d{1,2})([-/.]) ?(\\d{1,2})\\2 ?(\\d{4}|\\d\\d)");
  private static final String WEEKDAY = "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?";
  private static final String DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th|\\.)?";
  private static final String MONTH = "(?<month>[a-z]{3,9})\\.?";
  private static final String YEAR = ",?[-/ ]+(?<year>\\d{4}|\\d\\d)";
  private static final List<Pattern> NAMED =
      List.of(
          Pattern.compile(WEEKDAY + DAY + "[-/ ]+" + MONTH + YEAR),
          Pattern.compile(WEEKDAY + MONTH + "[-/ ]+" + DAY + YEAR));

  private SpelledTime() {}

  /**
   * A local date and time, or one with its offset.
   *
   * @param format one that the text does not follow to the letter. It still orders day and month.
   */
  static TemporalAccessor parse(String written, @Nullable String format) {
    String text = written.replace('\u202F', ' ').replace('\u00A0', ' ');
    Matcher compact = COMPACT.matcher(text);
    if (format == null && compact.matches()) {
      text = compact.replaceFirst(compact.group(4) == null ? "$1-$2-$3" : "$1-$2-$3T$4:$5:$6$7");
    }
    Matcher clock = CLOCK.matcher(text);
    if (!clock.find()) {
      return date(text, written, format).atStartOfDay();
    }
    LocalDateTime local =
        date(text.substring(0, clock.start()), written, format).atTime(time(clock, written));
    if (clock.group(7) != null) {
      return local.atOffset(ZoneOffset.of(clock.group(7)));
    }
    return clock.group(6) == null ? local : local.atOffset(ZoneOffset.UTC);
  }

  private static LocalTime time(Matcher clock, String written) {
    int hour = Integer.parseInt(clock.group(1));
    if (clock.group(5) != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (clock.group(5).equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(clock.group(4), "") + "000000000";
    if (!fraction.substring(9).matches("0*")) {
      throw BadRecord.of(written, "is finer than a nanosecond");
    }
    return LocalTime.of(
        hour,
        Integer.parseInt(clock.group(2)),
        clock.group(3) == null ? 0 : Integer.parseInt(clock.group(3)),
        Integer.parseInt(fraction.substring(0, 9)));
  }

  private static LocalDate date(String text, String written, @Nullable String format) {
    Matcher date = YEAR_FIRST.matcher(text);
    if (date.matches() && (format == null || !format.matches("[yu]+\\W*d.*"))) {
      return LocalDate.of(number(date, 1), number(date, 2), number(date, 3));
    }
    date = YEAR_LAST.matcher(text);
    if (date.matches() && (format == null || format.matches("[dM].*"))) {
      int year = year(date.group(4), written, format, "dd/MM/yy");
      boolean dayFirst = format == null ? isDayFirst(date, written) : format.startsWith("d");
      return LocalDate.of(year, number(date, dayFirst ? 3 : 1), number(date, dayFirst ? 1 : 3));
    }
    for (Pattern named : NAMED) {
      date = named.matcher(text);
      Month month = date.matches() ? month(date.group("month")) : null;
      if (month != null) {
        int year = year(date.group("year"), written, format, "dd-MMM-yy");
        return LocalDate.of(year, month, Integer.parseInt(date.group("day")));
      }
    }
    throw BadRecord.of(
        written,
        format != null
            ? "does not fit the format " + format
            : "is not a date or a timestamp. If it is one, give its format, such as format = "
                + (text.matches("[0-9.]+") ? "\"epoch-seconds\"" : "\"dd/MM/yyyy HH:mm\""));
  }

  /** Where dates are written with points, the day comes first. */
  private static boolean isDayFirst(Matcher date, String written) {
    int first = number(date, 1);
    int second = number(date, 3);
    String sign = date.group(2);
    if (first > 12 || first == second || sign.equals(".")) {
      return true;
    }
    if (second > 12) {
      return false;
    }
    throw BadRecord.of(
        written,
        "is ambiguous: the day or the month may come first. Give it format = \"dd/MM/yyyy\" or format = \"MM/dd/yyyy\""
            .replace("/", sign));
  }

  private static int year(String digits, String written, @Nullable String format, String example) {
    if (digits.length() == 4) {
      return Integer.parseInt(digits);
    }
    if (format == null || format.contains("yyy") || format.contains("uuu")) {
      throw BadRecord.of(
          written,
          "is ambiguous: its year has two digits. Give it a format such as \"" + example + "\"");
    }
    return 2000 + Integer.parseInt(digits);
  }

  private static @Nullable Month month(String name) {
    for (Month month : Month.values()) {
      if (month.name().startsWith(name.toUpperCase(Locale.ROOT))) {
        return month;
      }
    }
    return null;
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(match.group(group));
  }
}
