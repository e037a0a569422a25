package dev.stet.recipe;

import dev.stet.job.StetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Follows the quoting of a shell line, and puts a reference to a variable in each placeholder's
 * place. A value is thus never part of the script: a slip here could split a name at its spaces,
 * but never run it.
 */
final class ShellLexer {
  private static final int END = Integer.MIN_VALUE;

  private record HereDocument(String delimiter, boolean quoted) {}

  private final String setting;
  private final Map<String, String> params;
  private final List<String> placeholders;

  /** Characters, and -1 - n for the nth placeholder. */
  private final int[] codes;

  private final StringBuilder script = new StringBuilder();
  private final List<ShellWords.Word> words = new ArrayList<>();
  private final List<HereDocument> pending = new ArrayList<>();
  private int at;

  ShellLexer(
      String setting, Template line, Map<String, String> params, Map<String, String> variables) {
    this.setting = setting;
    this.params = params;
    placeholders = line.placeholders();
    codes =
        line.pieces().stream()
            .flatMapToInt(
                piece ->
                    piece.placeholder()
                        ? IntStream.of(-1 - placeholders.indexOf(piece.text()))
                        : piece.text().chars())
            .toArray();
    commands(new ShellWords(words, new HashMap<>(variables)), END);
  }

  static String variable(int placeholder) {
    return "STET_ARG_" + placeholder;
  }

  String script() {
    return script.toString();
  }

  List<ShellWords.Word> words() {
    return words;
  }

  private void commands(ShellWords into, int closer) {
    while (peek(0) != END && peek(0) != closer) {
      if (peek(0) < 0) {
        placeholder(into, "\"", "\"");
      } else if (!expansion(into, false)) {
        unquoted(into, take());
      }
    }
    into.end();
    take();
  }

  private void unquoted(ShellWords into, String character) {
    switch (character) {
      case "'" -> singleQuoted(into);
      case "\"" -> expanding(into, '"');
      case " ", "\t", ";", "&", "|", ")" -> into.end();
      case ">" -> into.expectTarget();
      case "(" -> commands(into, ')');
      case "<" -> {
        into.end();
        if (peek(0) == '<') {
          hereDelimiter();
        }
      }
      case "\n" -> {
        into.end();
        hereDocuments(into);
      }
      default -> {
        if (character.equals("#") && into.isBetweenWords()) {
          comment();
        } else if (character.equals("~") && into.isBetweenWords() && peek(0) == '/') {
          into.addVariable("~", "HOME");
        } else {
          into.add(character);
        }
      }
    }
  }

  private void singleQuoted(ShellWords into) {
    into.add("");
    while (peek(0) != END && peek(0) != '\'') {
      if (peek(0) < 0) {
        placeholder(into, "'\"", "\"'");
      } else {
        into.add(take());
      }
    }
    take();
  }

  /** Text in double quotes, or one line of a here-document. */
  private void expanding(ShellWords into, char closer) {
    into.add("");
    while (peek(0) != END && peek(0) != closer) {
      if (peek(0) < 0) {
        placeholder(into, "", "");
      } else if (!expansion(into, true)) {
        into.add(take());
      }
    }
    take();
  }

  /** Takes what means the same with and without double quotes, and says whether there was any. */
  private boolean expansion(ShellWords into, boolean quoted) {
    if (peek(0) == '\\' && peek(1) < 0 && peek(1) != END) {
      // The backslash would otherwise escape the start of the reference.
      at++;
      script.append(quoted ? "\\\\" : "");
    } else if (peek(0) == '\\') {
      take();
      String escaped = take();
      if (!escaped.equals("\n")) {
        into.add(escaped);
      }
    } else if (peek(0) == '`') {
      take();
      commands(into.nested(), '`');
    } else if (peek(0) == '$') {
      take();
      dollar(into);
    } else {
      return false;
    }
    return true;
  }

  private void dollar(ShellWords into) {
    if (peek(0) == '(' && peek(1) == '(') {
      arithmetic(into);
    } else if (peek(0) == '(') {
      take();
      commands(into.nested(), ')');
    } else {
      String open = peek(0) == '{' ? take() : "";
      StringBuilder name = new StringBuilder();
      while (peek(0) == '_' || (peek(0) > 0 && Character.isLetterOrDigit(peek(0)))) {
        name.append(take());
      }
      String close = !open.isEmpty() && peek(0) == '}' ? take() : "";
      into.addVariable("$" + open + name + close, name.toString());
    }
  }

  private void arithmetic(ShellWords into) {
    into.addUnknown();
    int depth = 0;
    do {
      if (peek(0) >= 0) {
        depth += peek(0) == '(' ? 1 : peek(0) == ')' ? -1 : 0;
        take();
      } else if (params.containsKey(nextPlaceholder())) {
        placeholder(into, "", "");
      } else {
        throw refusal(
            "inside $(( )), where some shells would run a file's name as code. Use expr.");
      }
    } while (depth > 0 && peek(0) != END);
  }

  private void comment() {
    while (peek(0) != END && peek(0) != '\n') {
      at++;
    }
  }

  private void hereDelimiter() {
    while (peek(0) == '<' || peek(0) == '-' || peek(0) == ' ' || peek(0) == '\t') {
      take();
    }
    StringBuilder word = new StringBuilder();
    while (peek(0) >= 0 && " \t\n;&|<>()".indexOf(peek(0)) < 0) {
      word.append(take());
    }
    String delimiter = word.toString().replaceAll("['\"\\\\]", "");
    pending.add(new HereDocument(delimiter, delimiter.length() < word.length()));
  }

  private void hereDocuments(ShellWords into) {
    List<HereDocument> documents = List.copyOf(pending);
    pending.clear();
    for (HereDocument document : documents) {
      boolean ended = false;
      while (!ended && peek(0) != END) {
        int start = script.length();
        if (document.quoted) {
          literalLine();
        } else {
          expanding(new ShellWords(words, new HashMap<>()), '\n');
        }
        ended = script.substring(start).strip().equals(document.delimiter);
      }
    }
    into.end();
  }

  private void literalLine() {
    while (peek(0) != END && peek(0) != '\n') {
      if (peek(0) < 0) {
        throw refusal(
            "in a here-document with a quoted delimiter, where nothing is filled in. Remove those quotes.");
      }
      take();
    }
    take();
  }

  private void placeholder(ShellWords into, String before, String after) {
    into.addPlaceholder(params.get(nextPlaceholder()));
    script.append(before).append("${").append(variable(-1 - codes[at++])).append('}').append(after);
  }

  private String nextPlaceholder() {
    return placeholders.get(-1 - peek(0));
  }

  private StetException refusal(String where) {
    return StetException.invalid(setting, "{" + nextPlaceholder() + "} stands " + where);
  }

  private int peek(int ahead) {
    return at + ahead < codes.length ? codes[at + ahead] : END;
  }

  /** Copies one character to the script, and returns it. Empty at the end. */
  private String take() {
    String character = peek(0) == END ? "" : String.valueOf((char) codes[at++]);
    script.append(character);
    return character;
  }
}
