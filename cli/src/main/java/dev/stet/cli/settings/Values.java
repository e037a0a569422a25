package dev.stet.cli.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values from the text that people write for them. */
final class Values {
  private Values() {}

  static boolean truth(String text) {
    return switch (plain(text)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new BadValue(quoted(text) + " is neither true nor false");
    };
  }

  static int count(String text) {
    try {
      return Integer.parseInt(text.strip());
    } catch (NumberFormatException e) {
      throw new BadValue(quoted(text) + " is not a whole number, such as 4");
    }
  }

  static double share(String text) {
    String number = text.strip();
    if (!number.matches("-?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE]-?[0-9]+)? ?%?")) {
      throw new BadValue(quoted(text) + " is not a share from 0 to 1, such as 0.5");
    }
    return Double.parseDouble(number.replace("%", "")) / (number.endsWith("%") ? 100 : 1);
  }

  static <E extends Enum<E>> E choice(String text, E[] choices) {
    List<String> names = new ArrayList<>();
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(text.strip())) {
        return choice;
      }
      names.add(plain(choice.name()));
    }
    throw new BadValue(quoted(text) + " is not one of " + String.join(", ", names));
  }

  static boolean isOff(String text) {
    return List.of("off", "none", "never", "false").contains(plain(text));
  }

  /** Such as 90s, 1h30m or "2 days". A bare number is refused: it could be in any unit. */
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
      throw new BadValue(
          quoted(text)
              + " is not a time with its unit, such as \"90s\", \"30m\", \"2h\" or \"7d\"");
    }
    return Duration.ofMillis((long) Math.ceil(millis));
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

  /** Splits a command that was written as one string, unless only a shell could mean it. */
  static List<String> words(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean inWord = false;
    char quote = 0;
    for (int i = 0; i <= line.length(); i++) {
      char c = i < line.length() ? line.charAt(i) : ' ';
      String special = quote == 0 ? "|&;<>()*?$`\\" : quote == '"' ? "$`\\" : "";
      if (special.indexOf(c) >= 0) {
        throw new BadValue(
            "no shell reads a command, so "
                + c
                + " would not work. Name the key shell instead,"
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
      throw new BadValue("a " + quote + " in it is never closed");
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
