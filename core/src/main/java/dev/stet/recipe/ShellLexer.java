package dev.stet.recipe;

import dev.stet.job.StetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the quoting of a shell line, and puts a reference to a variable in each placeholder's
 * place. A value is thus never part of the script: a slip here could split a name at its spaces,
 * but never run it.
 *
 * <p>The words that it finds decide which files are in the recipe. So it follows bash's own syntax
 * only for a strict line, and the ids of other recipes stay as they were released.
 */
final class ShellLexer {
  private static final int END = Integer.MIN_VALUE;

  /** Each level takes a few frames of the stack. */
  private static final int DEEPEST = 100;

  private static final String IN_ARITHMETIC =
      "where the shell evaluates arithmetic or a variable's name, and could run a file's name as code. Use expr, or [ ] with single brackets.";

  private static final Set<String> COMPARISONS = Set.of("-eq", "-ne", "-lt", "-le", "-gt", "-ge");
  private static final Set<String> TAKE_NAME = Set.of("[[", "[", "test", "!", "printf");
  private static final Set<String> DECLARE = Set.of("declare", "typeset", "local");

  /**
   * Bash drops the status of a {@code <(...)} or {@code >(...)}, so a failure there signals the
   * line's own shell. The signal leaves before the pipe closes, and so before its reader can end.
   */
  private static final String REPORT_FAILURE =
      "trap 'case $? in 0 | 141) ;; *) echo \"a command in <(...) or >(...) exited with status $?\" >&2;"
          + " kill -USR1 $$; esac' EXIT; ( :; ";

  private record HereDocument(String delimiter, boolean quoted) {}

  private final String setting;
  private final Map<String, String> params;
  private final List<String> placeholders;
  private final boolean bash;

  /** What <code>{in}</code> stands for if that is several paths, or else null. */
  private final @Nullable String several;

  /** The line's characters, with -1 - n for the nth placeholder. */
  private final int[] codes;

  private final StringBuilder script = new StringBuilder();
  private final List<ShellWords.Word> words = new ArrayList<>();
  private final List<HereDocument> pending = new ArrayList<>();
  private int at;
  private int nesting;
  private int wordsOfFirstCommand;
  private boolean substitutes;
  private boolean evaluates;
  private boolean substitutesProcess;
  private boolean writesToProcess;

  ShellLexer(
      String setting,
      Template line,
      Map<String, String> params,
      Map<String, String> variables,
      boolean bash,
      @Nullable String several) {
    this.several = several;
    this.bash = bash;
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

  /**
   * Bash does not wait for the process of a {@code >(...)}, which would be ended with its output
   * half written. So in such a script every process inherits a pipe, and a last one reads its end.
   */
  String script() {
    String whole =
        several != null && bash ? "STET_MEMBERS=(\"$@\"); set --; " + script : script.toString();
    if (writesToProcess) {
      whole = "{ { " + whole + "\n} 99>&1 >&98 98>&- | { read -r _ || :; }; } 98>&1";
    }
    // The line gets a subshell, so that an exec in it does not take the trap away.
    return substitutesProcess ? "trap 'exit 1' USR1; ( :; " + whole + "\n)" : whole;
  }

  List<ShellWords.Word> words() {
    return words;
  }

  /** Commands that only {@code &&} or {@code ||} join count as one, since no failure is lost. */
  boolean hasSeveralCommands() {
    return substitutes || (wordsOfFirstCommand > 0 && words.size() > wordsOfFirstCommand);
  }

  /** Whether bash evaluates any value of the line as arithmetic, or as a variable's name. */
  boolean evaluates() {
    return bash && evaluates;
  }

  private void commands(ShellWords into, int closer) {
    requireShallow(nesting++);
    PipeRewriter pipes = new PipeRewriter(script);
    while (peek(0) != END
        && (peek(0) != closer || (bash && closer == ')' && pipes.holdsNoCommands()))) {
      announce(into, pipes);
      if (peek(0) < 0) {
        placeholder(into, "\"", "\"");
      } else if (!expansion(into, false)) {
        unquoted(into, take(), pipes);
      }
    }
    nesting--;
    into.end();
    take();
    if (bash) {
      checkEvaluation(into.ownWords());
    }
  }

  /**
   * Finds the words that bash evaluates as arithmetic or as a variable's name. There it runs a
   * command substitution in an array subscript, however well the value was quoted.
   *
   * @param own the words of one list of commands, without those of its command substitutions
   */
  private void checkEvaluation(List<ShellWords.Word> own) {
    boolean inTest = false;
    for (int i = 0; i + 1 < own.size(); i++) {
      String word = own.get(i).written();
      String before = i == 0 ? "" : own.get(i - 1).written();
      inTest = word.equals("[[") || (inTest && !word.equals("]]"));
      boolean compares = inTest && COMPARISONS.contains(word);
      if (compares
          || word.equals("let")
          || (word.equals("-v") && (inTest || TAKE_NAME.contains(before)))
          || (DECLARE.contains(before) && word.matches("-\\w*[in]\\w*"))) {
        evaluates = true;
        if (own.get(i + 1).holdsItem() || (compares && own.get(i - 1).holdsItem())) {
          throw StetException.invalid(setting, "a placeholder stands " + IN_ARITHMETIC);
        }
      }
    }
  }

  private void requireShallow(int depth) {
    if (depth > DEEPEST) {
      throw StetException.invalid(
          setting,
          "its brackets and substitutions are nested more than "
              + DEEPEST
              + " deep. Close them, or move the line into a script.");
    }
  }

  /** Tells {@code pipes} of a word or a command that starts here. */
  private void announce(ShellWords into, PipeRewriter pipes) {
    if (peek(0) == '(' || peek(0) == '<' || peek(0) == '>') {
      pipes.begin();
    } else if (into.isBetweenWords()
        && !endsWord(peek(0))
        && peek(0) != '#'
        && !(peek(0) == '\\' && peek(1) == '\n')) {
      StringBuilder word = new StringBuilder();
      for (int ahead = 0; !endsWord(peek(ahead)); ahead++) {
        word.append(peek(ahead) < 0 ? '$' : (char) peek(ahead));
      }
      pipes.word(word.toString());
    }
  }

  private static boolean endsWord(int code) {
    return code == END || (code >= 0 && " \t\n;&|<>()".indexOf(code) >= 0);
  }

  private void unquoted(ShellWords into, String character, PipeRewriter pipes) {
    switch (character) {
      case "'" -> singleQuoted(into);
      case "\"" -> expanding(into, '"');
      case " ", "\t" -> into.end();
      case ")" -> {
        into.end();
        pipes.closeBrackets(false);
      }
      case ";" -> {
        endCommand(into);
        pipes.endCommand();
        if (peek(0) == ';' || peek(0) == '&') {
          pipes.endBranch();
        }
      }
      case "&", "|" -> operator(into, character.charAt(0), pipes);
      case ">", "<" -> redirection(into, character.charAt(0));
      case "(" -> {
        boolean startsWord = into.isBetweenWords();
        boolean definesFunction = peek(0) == ')';
        if (bash && peek(0) == '(') {
          arithmetic(into, '(', ')');
        } else if (bash && pipes.holdsNoCommands()) {
          // The brackets of a pattern or a test hold no commands.
          into.end();
          return;
        } else {
          commands(into, ')');
        }
        pipes.closeBrackets(startsWord || definesFunction);
      }
      case "\n" -> {
        endCommand(into);
        pipes.endCommand();
        hereDocuments(into);
      }
      default -> {
        if (bash && character.equals("[") && assignsElement()) {
          arithmetic(into, '[', ']');
        } else if (character.equals("#") && into.isBetweenWords()) {
          comment();
        } else if (character.equals("~") && into.isBetweenWords() && peek(0) == '/') {
          into.addVariable("~", "HOME");
        } else {
          into.add(character);
        }
      }
    }
  }

  private void endCommand(ShellWords into) {
    into.end();
    if (wordsOfFirstCommand == 0) {
      wordsOfFirstCommand = words.size();
    }
  }

  private void operator(ShellWords into, char first, PipeRewriter pipes) {
    into.end();
    boolean redirects = peek(-2) == '>' || peek(-2) == '<' || (first == '&' && peek(0) == '>');
    if (peek(0) == first) {
      take();
      pipes.endCommand();
    } else if (!redirects) {
      endCommand(into);
      if (bash && first == '|') {
        pipes.pipe();
      }
      pipes.endCommand();
    }
  }

  private void redirection(ShellWords into, char direction) {
    if (bash && peek(0) == '(') {
      substitutesProcess = true;
      writesToProcess |= direction == '>';
      take();
      script.append(REPORT_FAILURE);
      commands(into.nested(), ')');
      script.append(')');
    } else if (direction == '>') {
      into.expectTarget();
    } else {
      into.end();
      if (bash && peek(0) == '<' && peek(1) == '<') {
        // A here-string is followed by an ordinary word.
        take();
        take();
      } else if (peek(0) == '<') {
        hereDelimiter();
      }
    }
  }

  /** Whether the bracket just taken is a subscript, as in {@code a[1]=x}, and no glob or test. */
  private boolean assignsElement() {
    int ahead = 0;
    for (int depth = 1; depth > 0 && peek(ahead) != END; ahead++) {
      depth += peek(ahead) == '[' ? 1 : peek(ahead) == ']' ? -1 : 0;
      requireShallow(depth);
    }
    return peek(ahead) == '=' || (peek(ahead) == '+' && peek(ahead + 1) == '=');
  }

  /** Follows {@code $'...'}, in which a backslash escapes a quote. */
  private void escapeQuoted(ShellWords into) {
    into.add("");
    while (peek(0) != END && peek(0) != '\'') {
      if (peek(0) < 0) {
        placeholder(into, "'\"", "\"$'");
      } else if (peek(0) == '\\') {
        into.addUnknown();
        take();
        script.append(peek(0) < 0 ? "\\" : String.valueOf((char) codes[at++]));
      } else {
        into.add(take());
      }
    }
    take();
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

  /** Follows text in double quotes, or one line of a here-document. */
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
      substitutes = true;
      commands(into.nested(), '`');
    } else if (peek(0) == '$') {
      take();
      dollar(into, quoted);
    } else {
      return false;
    }
    return true;
  }

  private void dollar(ShellWords into, boolean quoted) {
    if (peek(0) == '(' && peek(1) == '(') {
      take();
      arithmetic(into, '(', ')');
    } else if (peek(0) == '(') {
      take();
      substitutes = true;
      commands(into.nested(), ')');
    } else if (bash && peek(0) == '[') {
      take();
      arithmetic(into, '[', ']');
    } else if (bash && !quoted && peek(0) == '\'') {
      take();
      escapeQuoted(into);
    } else {
      parameter(into);
    }
  }

  private void parameter(ShellWords into) {
    String open = peek(0) == '{' ? take() : "";
    boolean bashBraces = bash && !open.isEmpty();
    StringBuilder name = new StringBuilder();
    if (bashBraces && "!#@*".indexOf(peek(0)) >= 0) {
      evaluates |= peek(0) == '!';
      name.append(take());
    }
    while (peek(0) == '_' || (peek(0) > 0 && Character.isLetterOrDigit(peek(0)))) {
      name.append(take());
    }
    if (bashBraces && peek(0) == '[') {
      take();
      arithmetic(into, '[', ']');
    }
    if (bashBraces && peek(0) == ':' && "-=?+".indexOf(peek(1)) < 0) {
      arithmetic(into, '{', '}');
      return;
    }
    evaluates |= bashBraces && peek(0) == '@' && peek(1) == 'P';
    String close = !open.isEmpty() && peek(0) == '}' ? take() : "";
    into.addVariable("$" + open + name + close, name.toString());
  }

  /** Follows arithmetic up to the bracket that closes the one just taken. */
  private void arithmetic(ShellWords into, char opener, char closer) {
    into.addUnknown();
    evaluates = true;
    int depth = 1;
    while (depth > 0 && peek(0) != END) {
      if (peek(0) >= 0) {
        depth += peek(0) == opener ? 1 : peek(0) == closer ? -1 : 0;
        take();
      } else if (params.containsKey(nextPlaceholder())) {
        placeholder(into, "", "");
      } else {
        throw refusal(IN_ARITHMETIC);
      }
    }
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

  /** A group's members, or a batch's inputs, reach the shell as its arguments. */
  private void members(ShellWords into, boolean unquoted) {
    if (!unquoted
        || !into.isBetweenWords()
        || (peek(1) != END && " \t\n;&|<>)`".indexOf(peek(1)) < 0)) {
      throw refusal("for " + several + ", so it must be a word of its own, without quotes.");
    }
    into.addUnknown();
    script.append(bash ? "\"${STET_MEMBERS[@]}\"" : "\"$@\"");
    at++;
  }

  private void placeholder(ShellWords into, String before, String after) {
    if (several != null && nextPlaceholder().equals("in")) {
      members(into, before.equals("\""));
      return;
    }
    into.addPlaceholder(nextPlaceholder(), params.get(nextPlaceholder()));
    script.append(before).append("${").append(variable(-1 - codes[at++])).append('}').append(after);
  }

  private String nextPlaceholder() {
    return placeholders.get(-1 - peek(0));
  }

  private StetException refusal(String where) {
    return StetException.invalid(setting, "{" + nextPlaceholder() + "} stands " + where);
  }

  private int peek(int ahead) {
    return at + ahead >= 0 && at + ahead < codes.length ? codes[at + ahead] : END;
  }

  /** Copies one character to the script, and returns it. Empty at the end. */
  private String take() {
    String character = peek(0) == END ? "" : String.valueOf((char) codes[at++]);
    script.append(character);
    return character;
  }
}
