package dev.stet.cli.text;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** Counts, sizes and times as a person reads them. */
public final class Amounts {
  private static final List<String> UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB", "EB");

  private Amounts() {}

  /** Such as "1 input" or "900 inputs". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Such as "999 B", "4.2 MB" or "41 GB". */
  public static String bytes(long bytes) {
    int unit = unitOf(bytes);
    return scaled(bytes, unit) + " " + UNITS.get(unit);
  }

  /** Such as "1.2/3.6 GB". */
  public static String bytes(long done, long total) {
    return scaled(done, unitOf(total)) + "/" + bytes(total);
  }

  /** Such as "3.1 s", "4 min 20 s" or "2 h 5 min". */
  public static String time(Duration time) {
    long millis = time.toMillis();
    long seconds = (millis + 500) / 1000;
    if (millis < 1000) {
      return millis + " ms";
    }
    if (millis < 9_950) {
      return tenths((millis + 50) / 100) + " s";
    }
    if (seconds < 60) {
      return seconds + " s";
    }
    if (seconds < 3600) {
      return pair(seconds / 60, " min", seconds % 60, " s");
    }
    long minutes = (seconds + 30) / 60;
    return minutes < 48 * 60
        ? pair(minutes / 60, " h", minutes % 60, " min")
        : pair(minutes / 1440, " d", minutes % 1440 / 60, " h");
  }

  /** To the minute, in the machine's time zone. */
  public static String date(Instant instant) {
    return date(instant, "uuuu-MM-dd HH:mm");
  }

  public static String date(Instant instant, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH)
        .format(instant.atZone(ZoneId.systemDefault()));
  }

  /** An enum constant as output spells it. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static int unitOf(long bytes) {
    int unit = 0;
    for (double left = (double) bytes; left >= 999.5; left /= 1000) {
      unit++;
    }
    return unit;
  }

  private static String scaled(long bytes, int unit) {
    double value = (double) bytes / Math.pow(1000, unit);
    return unit > 0 && value < 9.95
        ? tenths(Math.round(value * 10))
        : Long.toString(Math.round(value));
  }

  private static String tenths(long tenths) {
    return tenths / 10 + "." + tenths % 10;
  }

  private static String pair(long large, String largeUnit, long small, String smallUnit) {
    return large + largeUnit + (small == 0 ? "" : " " + small + smallUnit);
  }
}
