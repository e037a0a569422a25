package dev.stet.settings;

import dev.stet.files.Names;
import dev.stet.job.Spelling;
import dev.stet.job.TraceMode;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values from the text that people write for them. */
final class ValueParser {
  private ValueParser() {}

  static boolean truth(String text) {
    return switch (plain(text)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new BadValueException(quoted(text) + " is neither true nor false");
    };
  }

  static TraceMode traceMode(String text) {
    if (plain(text).equals("all")) {
      return TraceMode.ALL;
    }
    try {
      return truth(text) ? TraceMode.ON : TraceMode.OFF;
    } catch (BadValueException _) {
      throw new BadValueException(quoted(text) + " is not one of true, false, \"all\"");
    }
  }

  static String traceText(TraceMode mode) {
    return mode == TraceMode.ALL ? "all" : String.valueOf(mode == TraceMode.ON);
  }

  static int count(String text) {
    try {
      return Integer.parseInt(text.strip());
    } catch (NumberFormatException e) {
      throw new BadValueException(quoted(text) + " is not a whole number, such as 4");
    }
  }

  static double share(String text) {
    String number = text.strip();
    if (!number.matches("-?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE]-?[0-9]+)? ?%?")) {
      throw new BadValueException(quoted(text) + " is not a share from 0 to 1, such as 0.5");
    }
    return Double.parseDouble(number.replace("%", "")) / (number.endsWith("%") ? 100 : 1);
  }

  static List<String> lowerCase(Object[] choices) {
    List<String> words = new ArrayList<>();
    for (Object choice : choices) {
      words.add(plain(choice.toString()));
    }
    return words;
  }

  static int indexIn(List<String> choices, String text) {
    int index = choices.indexOf(plain(text));
    if (index < 0) {
      throw new BadValueException(
          "%s is not one of %s.%s"
              .formatted(
                  quoted(text), String.join(", ", choices), Spelling.suggest(text, choices)));
    }
    return index;
  }

  static boolean isOff(String text) {
    return List.of("off", "none", "never", "false").contains(plain(text));
  }

  /** Reads a time such as 90s, 1h30m or "2 days". A bare number is refused: it has no unit. */
  static Duration duration(String text) {
    String time = plain(text);
    if (time.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = Pattern.compile("([0-9]+(?:\\.[0-9]+)?) *([a-z]+) *").matcher(time);
    double millis = 0;
    int end = 0;
    while (part.region(end, time.length()).lookingAt() && unitMillis(part.group(2)) > 0) {
      millis += Double.parseDouble(part.group(1)) * unitMillis(part.group(2));
      end = part.end();
    }
    if (end == 0 || end < time.length()) {
      throw new BadValueException(
          quoted(text)
              + " is not a time with its unit, such as \"90s\", \"30m\", \"2h\" or \"7d\"");
    }
    return Duration.ofMillis((long) Math.ceil(millis));
  }

  /** Rounds up to whole milliseconds, as {@link #duration} does. */
  static String durationText(Duration time) {
    return time.plusNanos(999_999).toMillis() + "ms";
  }

  private static double unitMillis(String unit) {
    return switch (unit) {
      case "ms" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1e3;
      case "m", "min", "mins", "minute", "minutes" -> 60e3;
      case "h", "hr", "hrs", "hour", "hours" -> 3600e3;
      case "d", "day", "days" -> 86_400e3;
      case "w", "week", "weeks" -> 604_800e3;
      default -> 0;
    };
  }

  /** Reads a size such as 8G or "1.5 GiB". Each unit is 1,024 of the one before, as in Slurm. */
  static long size(String text) {
    Matcher size =
        Pattern.compile("([0-9]+(?:\\.[0-9]+)?) *(?:([kmgt])(?:i?b)?|b)").matcher(plain(text));
    if (!size.matches()) {
      throw new BadValueException(
          quoted(text) + " is not a size with its unit, such as \"500M\" or \"8G\"");
    }
    int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
    return (long) Math.ceil(Math.scalb(Double.parseDouble(size.group(1)), 10 * power));
  }

  static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.strip()).normalized();
    } catch (DateTimeException e) {
      throw new BadValueException(
          quoted(name) + " is not a time zone, such as UTC, Europe/Berlin or +02:00");
    }
  }

  static Charset charset(String name) {
    try {
      return Charset.forName(name.strip());
    } catch (IllegalArgumentException e) {
      throw new BadValueException(
          quoted(name) + " is not a known charset, such as UTF-8, windows-1250 or Shift_JIS");
    }
  }

  static Locale locale(String tag) {
    Locale locale = Locale.forLanguageTag(tag.strip().replaceAll("\\..*", "").replace('_', '-'));
    if (locale.getLanguage().isEmpty() || Locale.availableLocales().noneMatch(locale::equals)) {
      throw new BadValueException(quoted(tag) + " is not a known locale, such as de-DE or en-US");
    }
    return locale;
  }

  /** Reads one character, or none. A tab is hard to type in a flag, so it has two names. */
  static String character(String text) {
    if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
      return "\t";
    }
    if (text.length() > 1 || text.equals("\n") || text.equals("\r")) {
      throw new BadValueException(quoted(text) + " is not one character within a line");
    }
    return text;
  }

  /** Reads a whole number as a {@code Long}, and anything else as a {@code Duration}. */
  static Object numberOrDuration(String text) {
    return text.strip().matches("-?\\d{1,18}") ? Long.valueOf(text.strip()) : duration(text);
  }

  /** The path is relative if the text is. It keeps bytes that are not UTF-8. */
  static Path folder(String text) {
    if (text.isEmpty()) {
      throw new BadValueException("it is empty. Name a folder, or . for this one.");
    }
    if (text.contains("://") && text.matches("(?s)(?!s3:)\\w+://.*")) {
      throw new BadValueException(
          quoted(text)
              + " is neither a folder nor s3://BUCKET/PREFIX. Other stores work through their S3 interface, with AWS_ENDPOINT_URL.");
    }
    return Names.path(Names.withHome(text));
  }

  static Location cache(String text) {
    if (List.of("true", "yes", "on").contains(plain(text))) {
      throw new BadValueException(
          quoted(text)
              + " is not a folder. A job has a private cache by default. Name a folder or a bucket to share results, or give \"off\".");
    }
    return Location.of(folder(text));
  }

  /** Reads texts of the form NAME=VALUE. Of two with one name, the last holds. */
  static Map<String, String> entries(List<String> texts) {
    Map<String, String> entries = new TreeMap<>();
    for (String entry : texts) {
      int equals = entry.indexOf('=');
      if (equals < 1) {
        throw new BadValueException(quoted(entry) + " is not NAME=VALUE");
      }
      entries.put(entry.substring(0, equals), entry.substring(equals + 1));
    }
    return Collections.unmodifiableMap(entries);
  }

  /** Reads texts of the form NAME=VALUE. The values of one name make a list. */
  static Map<String, List<String>> lists(List<String> texts) {
    Map<String, List<String>> lists = new TreeMap<>();
    for (String text : texts) {
      entries(List.of(text))
          .forEach((name, value) -> lists.computeIfAbsent(name, _ -> new ArrayList<>()).add(value));
    }
    return Collections.unmodifiableMap(lists);
  }

  static List<String> listTexts(Map<String, List<String>> lists) {
    List<String> texts = new ArrayList<>();
    lists.forEach((name, values) -> values.forEach(value -> texts.add(name + "=" + value)));
    return texts;
  }

  static List<String> entryTexts(Map<String, String> entries) {
    List<String> texts = new ArrayList<>();
    entries.forEach((name, value) -> texts.add(name + "=" + value));
    return texts;
  }

  /** Splits texts such as "-p long --mem 8G" into words. A value after = keeps its spaces. */
  static List<String> sbatchWords(List<String> texts) {
    List<String> words = new ArrayList<>();
    for (String text : texts) {
      for (String flag : text.strip().split("\\s+(?=--?[A-Za-z])", -1)) {
        boolean valueAfterSpace = flag.matches("(?s)-[^\\s=]+\\s.*");
        words.addAll(valueAfterSpace ? List.of(flag.split("\\s+", 2)) : List.of(flag));
      }
    }
    words.removeIf(String::isEmpty);
    return List.copyOf(words);
  }

  /** Splits a command that was written as one string. It refuses one that needs a shell. */
  static List<String> words(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean inWord = false;
    char quote = 0;
    for (int i = 0; i <= line.length(); i++) {
      char c = i < line.length() ? line.charAt(i) : ' ';
      String special = quote == 0 ? "|&;<>()*?$`\\" : quote == '"' ? "$`\\" : "";
      if (special.indexOf(c) >= 0) {
        throw new BadValueException(
            "no shell reads a command, so "
                + c
                + " would not work. Use the key shell in place of command,"
                + " or list the words: [\"program\", \"{in}\", \"{out}\"]");
      } else if (quote == 0 && Character.isWhitespace(c)) {
        if (inWord) {
          words.add(word.toString());
        }
        word.setLength(0);
        inWord = false;
      } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : 0;
        inWord = true;
      } else {
        word.append(c);
        inWord = true;
      }
    }
    if (quote != 0) {
      throw new BadValueException("a " + quote + " in it is never closed");
    }
    return words;
  }

  private static String plain(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }

  private static String quoted(String text) {
    return "\"" + text + "\"";
  }
}
