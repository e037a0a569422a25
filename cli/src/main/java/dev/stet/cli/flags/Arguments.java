package dev.stet.cli.flags;

import dev.stet.FileNames;
import dev.stet.cli.text.Home;
import java.nio.file.Path;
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
 * @param rest what follows {@code --}, for a command that takes a job
 */
public record Arguments(
    Syntax syntax, Map<String, List<String>> values, List<String> operands, List<String> rest) {
  /** Parses the words after a command's name. */
  public static Arguments parse(Syntax syntax, List<String> words) {
    int dashes = words.indexOf("--");
    List<String> rest = dashes < 0 ? List.of() : words.subList(dashes + 1, words.size());
    List<String> own = spelledOut(syntax, dashes < 0 ? words : words.subList(0, dashes));
    Arguments plain = parsePlain(syntax, own, rest);
    Arguments parsed = plain != null ? plain : Picocli.parse(syntax, own, rest);
    return syntax.takesJob() ? parsed : parsed.withRestAsOperands();
  }

  private Arguments withRestAsOperands() {
    List<String> all = new ArrayList<>(operands);
    all.addAll(rest);
    if (all.size() > syntax.mostOperands()) {
      throw syntax.unexpected(all.get(syntax.mostOperands()));
    }
    return new Arguments(syntax, values, all, List.of());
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

  /**
   * The values given for a setting. A command's own flag of that name, as adopt's --from, is none.
   */
  public List<String> setting(Flag flag) {
    return has(flag) && syntax.hasSetting(flag.name()) ? all(flag) : List.of();
  }

  /** The file or folder that a flag names. */
  public Optional<Path> path(Flag flag) {
    String text = value(flag).orElse(null);
    if (text != null && text.isEmpty()) {
      throw new UsageException(flag.spelling() + ": it is empty. Give a path.");
    }
    return text == null ? Optional.empty() : Optional.of(FileNames.path(Home.expand(text)));
  }

  /** Joins each flag to its value, so that no value can be taken for a flag. */
  static List<String> spelledOut(Syntax syntax, List<String> words) {
    List<String> plain = new ArrayList<>(words.size());
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      Flag flag = word.startsWith("-") ? syntax.find(word) : null;
      Flag negated = word.startsWith("--no-") ? syntax.find("--" + word.substring(5)) : null;
      if (flag != null && flag.form() == Flag.Form.VALUE) {
        plain.add(flag.spelling() + "=" + valueAt(syntax, words, ++i, flag));
      } else if (flag != null && flag.form() != Flag.Form.SWITCH) {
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

  /** One of the command's own flags in a value's place more likely means that it was forgotten. */
  private static String valueAt(Syntax syntax, List<String> words, int at, Flag flag) {
    String next = at < words.size() ? words.get(at) : null;
    if (next != null && !(next.startsWith("-") && syntax.find(nameOf(next)) != null)) {
      return next;
    }
    String way =
        next == null ? "" : " If that is " + next + ", write " + flag.spelling() + "=" + next;
    throw new UsageException(flag.spelling() + " needs a value: " + flag.label() + "." + way);
  }

  private static String nameOf(String word) {
    int equals = word.indexOf('=');
    return equals < 0 ? word : word.substring(0, equals);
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
   * the rest: joined short flags, and mistakes.
   */
  static @Nullable Arguments parsePlain(Syntax syntax, List<String> words, List<String> rest) {
    Map<String, List<String>> values = new HashMap<>();
    List<String> operands = new ArrayList<>();
    for (String word : words) {
      if (!word.startsWith("-") || word.equals("-")) {
        operands.add(word);
        continue;
      }
      int equals = word.indexOf('=');
      Flag flag = syntax.find(nameOf(word));
      if (flag == null || (flag.form() == Flag.Form.SWITCH) != (equals < 0)) {
        return null;
      }
      String value = equals < 0 ? flag.implied() : word.substring(equals + 1);
      values.computeIfAbsent(flag.name(), _ -> new ArrayList<>()).add(value);
    }
    return operands.size() > syntax.mostOperands()
        ? null
        : new Arguments(syntax, values, operands, rest);
  }
}
