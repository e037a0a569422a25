package dev.stet.records.value;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the common spellings of a date, each with or without a time of day and a zone. */
final class SpelledTime {
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[-/.年년] ?(\\d\\d?)[-/.月월] ?(\\d\\d?)[.日일]?");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d\\d?)([-/.]) ?(\\d\\d?)\\2 ?(\\d{4}|\\d\\d)");
  private static final Pattern COMPACT =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:T(\\d\\d)(\\d\\d)(\\d\\d)(.*))?");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?:T|,? +(?:at )?)(?<hour>\\d{1,2}):(?<minute>\\d\\d)"
              + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)? *(?:(?<half>[AP])\\.?M\\.?)?"
              + " *(?<utc>Z|UTC|GMT)? *(?<offset>[-+]\\d\\d(?::?\\d\\d){0,2})?"
              + "(?: UTC|\\[[\\w/+-]+]| *(?<name>[A-Z]{3,5}))?$");

  /** A spreadsheet counts days, so its numbers have five digits until the year 2173. */
  private static final int DIGITS_OF_A_SERIAL_DATE = 5;

  private static final int DIGITS_OF_EPOCH_SECONDS = 11;

  private final Notation notation;
  private final @Nullable String format;
  private final ColumnReading reading;

  /** These two are slow to make, and most columns need neither. */
  private @Nullable DateWords words;

  private @Nullable ZoneNames zoneNames;

  /** The format is one that a text does not follow exactly. It still orders day and month. */
  SpelledTime(Notation notation, @Nullable String format, ColumnReading reading) {
    this.notation = notation;
    this.format = format;
    this.reading = reading;
  }

  /** Returns a local date and time, or one with its offset. */
  TemporalAccessor parse(String written) {
    String text = written.replace('\u202F', ' ').replace('\u00A0', ' ');
    Matcher compact = COMPACT.matcher(text);
    if (format == null && compact.matches()) {
      text = compact.replaceFirst(compact.group(4) == null ? "$1-$2-$3" : "$1-$2-$3T$4:$5:$6$7");
    }
    Matcher clock = CLOCK.matcher(text);
    if (!clock.find()) {
      return date(text, written).atStartOfDay();
    }
    LocalDateTime local =
        date(text.substring(0, clock.start()), written).atTime(time(clock, written));
    if (clock.group("offset") != null) {
      return local.atOffset(ZoneOffset.of(clock.group("offset")));
    }
    if (clock.group("name") != null) {
      zoneNames = zoneNames == null ? new ZoneNames(notation.zone()) : zoneNames;
      return zoneNames.place(local, clock.group("name"), written);
    }
    return clock.group("utc") == null ? local : local.atOffset(ZoneOffset.UTC);
  }

  private static LocalTime time(Matcher clock, String written) {
    int hour = Integer.parseInt(clock.group("hour"));
    if (clock.group("half") != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (clock.group("half").equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(clock.group("fraction"), "") + "000000000";
    if (!fraction.substring(9).matches("0*")) {
      throw BadRecord.of(written, "is finer than a nanosecond");
    }
    return LocalTime.of(
        hour,
        Integer.parseInt(clock.group("minute")),
        Integer.parseInt(Objects.requireNonNullElse(clock.group("second"), "0")),
        Integer.parseInt(fraction.substring(0, 9)));
  }

  private LocalDate date(String text, String written) {
    Matcher date = YEAR_FIRST.matcher(text);
    if (date.matches() && (format == null || !format.matches("[yu]+\\W*d.*"))) {
      return LocalDate.of(number(date, 1), number(date, 2), number(date, 3));
    }
    if (date.usePattern(YEAR_LAST).reset().matches()
        && (format == null || format.matches("[dM].*"))) {
      int year = year(date.group(4), written, "dd/MM/yy".replace("/", date.group(2)));
      int first = number(date, 1);
      int second = number(date, 3);
      boolean dayFirst = isDayFirst(first, second, date.group(2), written);
      LocalDate read = LocalDate.of(year, dayFirst ? second : first, dayFirst ? first : second);
      if (first != second && format == null && notation.dayFirst() == null) {
        reading.order(written, dayFirst);
      }
      return read;
    }
    words = words == null ? new DateWords(notation.locale()) : words;
    DateWords.Parts parts = words.read(text);
    if (parts == null) {
      throw unreadable(text, written);
    }
    return LocalDate.of(year(parts.year(), written, "dd-MMM-yy"), parts.month(), parts.day());
  }

  private static int number(Matcher date, int group) {
    return Integer.parseInt(date.group(group));
  }

  private BadRecord unreadable(String text, String written) {
    if (text.matches("(?i)[-+]?infinity|0000-00-00")) {
      return BadRecord.of(
          written,
          "is not a day of the calendar. Load it as NULL with null = [\"%s\"], or use type text"
              .formatted(written));
    }
    if (format != null) {
      return BadRecord.unreadable(written, "does not fit the format " + format);
    }
    String advice = "dd/MM/yyyy HH:mm\", or for names of months " + Notation.LOCALE_ADVICE;
    if (text.matches("\\d+([.,]\\d+)?")) {
      int digits = text.split("[.,]", 2)[0].length();
      String epoch = digits <= DIGITS_OF_EPOCH_SECONDS ? "epoch-seconds\"" : "epoch-millis\"";
      advice =
          digits <= DIGITS_OF_A_SERIAL_DATE ? "excel\" for a spreadsheet's count of days" : epoch;
    }
    return BadRecord.unreadable(
        written,
        "is not a date or a timestamp. If it is one, give its format, such as format = \""
            + advice);
  }

  /** Where dates are written with points, the day comes first. */
  private boolean isDayFirst(int first, int second, String separator, String written) {
    if (format != null) {
      return format.startsWith("d");
    }
    Boolean declared = notation.dayFirst();
    if (declared != null) {
      return declared;
    }
    if (first > 12 || first == second || separator.equals(".")) {
      return true;
    }
    if (second > 12) {
      return false;
    }
    throw BadRecord.of(
            written,
            "is ambiguous: the day or the month may come first. Give it format = \"dd/MM/yyyy\" or format = \"MM/dd/yyyy\", or set locale"
                .replace("/", separator))
        .needingKey();
  }

  private int year(String digits, String written, String example) {
    if (digits.length() == 4) {
      return Integer.parseInt(digits);
    }
    if (format == null || format.contains("yyy") || format.contains("uuu")) {
      throw BadRecord.of(
              written,
              "is ambiguous: its year has two digits. Give it a format such as \"" + example + "\"")
          .needingKey();
    }
    int first = notation.firstYear();
    return notation.requireLikely(
        first + Math.floorMod(Integer.parseInt(digits) - first, 100), written);
  }
}
