package dev.stet.cli.hash;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of a list of digests. As in b2sum, a line whose name holds a backslash or a line end
 * starts with a backslash, and has those escaped.
 */
record SumLine(String digest, String name) {
  private static final class Layout {
    static final Pattern LINE =
        Pattern.compile("\\s*(\\\\?)((?:\\p{XDigit}{2}){1,64})[ \\t][ *]?([^\\x00]+)");
    static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\nr])");
  }

  static Optional<SumLine> parse(String line) {
    Matcher parts = Layout.LINE.matcher(line);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String name = parts.group(1).isEmpty() ? parts.group(3) : unescape(parts.group(3));
    return Optional.of(new SumLine(parts.group(2).toLowerCase(Locale.ROOT), name));
  }

  String format() {
    return line(digest.concat("  "), name, "\n");
  }

  static String verdict(String name, String verdict) {
    return line("", name, ": " + verdict + "\n");
  }

  private static String line(String before, String name, String after) {
    String escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
    return String.join("", escaped.equals(name) ? "" : "\\", before, escaped, after);
  }

  private static String unescape(String name) {
    return Layout.ESCAPE
        .matcher(name)
        .replaceAll(
            escape ->
                switch (escape.group(1)) {
                  case "n" -> "\n";
                  case "r" -> "\r";
                  default -> "\\\\";
                });
  }
}
