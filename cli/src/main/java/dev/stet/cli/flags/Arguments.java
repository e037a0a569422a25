package dev.stet.cli.flags;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A parsed command line.
 *
 * @param values those of each flag given, by its name
 * @param rest what follows {@code --}
 */
public record Arguments(
    Map<String, List<String>> values, List<String> operands, List<String> rest) {
  /** Parses the words after a command's name. */
  public static Arguments parse(Syntax syntax, List<String> words) {
    int dashes = words.indexOf("--");
    List<String> rest = dashes < 0 ? List.of() : words.subList(dashes + 1, words.size());
    List<String> own = spelledOut(syntax, dashes < 0 ? words : words.subList(0, dashes));
    Arguments plain = parsePlain(syntax, own, rest);
    return plain != null ? plain : Picocli.parse(syntax, own, rest);
  }

  public boolean has(Flag flag) {
    return values.containsKey(flag.name());
  }

  public List<String> all(Flag flag) {
    return values.getOrDefault(flag.name(), List.of());
  }

  /** A flag's value. Of several, the last wins. */
  public Optional<String> value(Flag flag) {
    return has(flag) ? Optional.of(all(flag).getLast()) : Optional.empty();
  }

  static List<String> spelledOut(Syntax syntax, List<String> words) {
    List<String> plain = new ArrayList<>(words.size());
    for (String word : words) {
      Flag flag = word.startsWith("--") ? syntax.find(word) : null;
      Flag negated = word.startsWith("--no-") ? syntax.find("--" + word.substring(5)) : null;
      if (flag != null && (flag.form() == Flag.Form.TOGGLE || flag.form() == Flag.Form.OPTIONAL)) {
        plain.add(word + "=" + flag.implied());
      } else if (negated != null && negated.form() == Flag.Form.TOGGLE) {
        plain.add(negated.spelling() + "=false");
      } else if (isShortWithNumber(syntax, word)) {
        plain.add(word.substring(0, 2) + "=" + word.substring(2));
      } else {
        plain.add(word);
      }
    }
    return plain;
  }

  /** As in -j4, which is too common to leave to the slow path. */
  private static boolean isShortWithNumber(Syntax syntax, String word) {
    boolean shaped =
        word.length() > 2 && word.charAt(0) == '-' && Character.isDigit(word.charAt(2));
    Flag flag = shaped ? syntax.find(word.substring(0, 2)) : null;
    return flag != null && flag.form() == Flag.Form.VALUE;
  }

  /**
   * Reads a line of exactly spelled flags, or gives null. Picocli's class files are too old for the
   * JVM's AOT cache, so loading it takes as long as a whole run with nothing to do. It is kept for
   * the rest: joined short flags, values that start with a dash, and every mistake.
   */
  static @Nullable Arguments parsePlain(Syntax syntax, List<String> words, List<String> rest) {
    Map<String, List<String>> values = new HashMap<>();
    List<String> operands = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      if (!word.startsWith("-") || word.equals("-")) {
        operands.add(word);
        continue;
      }
      int equals = word.indexOf('=');
      Flag flag = syntax.find(equals < 0 ? word : word.substring(0, equals));
      if (flag == null) {
        return null;
      }
      String value;
      if (flag.form() == Flag.Form.SWITCH) {
        value = equals < 0 && !values.containsKey(flag.name()) ? flag.implied() : null;
      } else if (equals >= 0) {
        value = word.substring(equals + 1);
      } else {
        value = ++i < words.size() ? words.get(i) : null;
      }
      if (value == null || value.startsWith("-")) {
        return null;
      }
      values.computeIfAbsent(flag.name(), _ -> new ArrayList<>()).add(value);
    }
    return operands.size() > syntax.mostOperands() ? null : new Arguments(values, operands, rest);
  }
}
