package dev.stet.recipe;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/**
 * Rewrites the pipelines of one list of commands, so that a command which SIGPIPE ends has not
 * failed. Under bash's pipefail, {@code sort | head} would fail, and {@code if cat | grep -q} would
 * take the wrong branch.
 *
 * <p>Each command before a pipe runs in a subshell anyway, and gets traps there that turn that one
 * status into 0. The lexer reports the tokens, and this class finds where such a command starts.
 */
final class PipeRewriter {
  /** The second trap is for a builtin such as echo, where the subshell itself gets the signal. */
  private static final String FORGIVE_SIGPIPE =
      " { trap '[ $? != 141 ] || exit 0' EXIT; trap 'exit 0' PIPE; ";

  private static final Set<String> OPENERS =
      Set.of("if", "while", "until", "for", "select", "case", "{", "[[");
  private static final Set<String> CLOSERS = Set.of("fi", "done", "esac", "}");
  private static final Set<String> BEFORE_A_COMMAND =
      Set.of("if", "while", "until", "{", "then", "elif", "else", "do", "!", "time");

  /** A compound command that is open, and where the command that holds it starts. */
  private record Compound(String opener, int start) {}

  /** What the next word is. */
  private enum NextWord {
    COMMAND,
    ARGUMENT,
    FUNCTION_NAME,
    CASE_SUBJECT,
    PATTERN,
    TEST
  }

  private final StringBuilder script;
  private final Deque<Compound> open = new ArrayDeque<>();
  private NextWord next = NextWord.COMMAND;

  /** Where the current command starts in the script, or -1 between commands. */
  private int start = -1;

  PipeRewriter(StringBuilder script) {
    this.script = script;
  }

  /** Takes a word that is about to be added to the script, as it is written. */
  void word(String word) {
    switch (next) {
      case COMMAND -> firstWord(word);
      case FUNCTION_NAME -> next = NextWord.COMMAND;
      case CASE_SUBJECT -> next = word.equals("in") ? NextWord.PATTERN : next;
      case PATTERN, TEST -> {
        if (word.equals(next == NextWord.TEST ? "]]" : "esac")) {
          close();
        }
      }
      case ARGUMENT -> {}
    }
  }

  /** Takes a redirection or a bracket, which may start a command too. */
  void begin() {
    if (next == NextWord.COMMAND && start < 0) {
      start = script.length();
    }
  }

  /** Takes the end of brackets. A function's body or a reserved word may follow. */
  void closeBrackets(boolean endsCommand) {
    if (next == NextWord.PATTERN) {
      next = NextWord.COMMAND;
      start = -1;
    } else if (endsCommand && next == NextWord.ARGUMENT) {
      next = NextWord.COMMAND;
    }
  }

  /** Takes a line break, a semicolon, or an operator that joins pipelines. */
  void endCommand() {
    if (next == NextWord.COMMAND || next == NextWord.ARGUMENT) {
      next = NextWord.COMMAND;
      start = -1;
    }
  }

  /** Takes the two semicolons, or their like, that end a branch of a case. */
  void endBranch() {
    if (!open.isEmpty() && open.element().opener.equals("case")) {
      next = NextWord.PATTERN;
      start = -1;
    }
  }

  /** Takes a bar that has just been added to the script. */
  void pipe() {
    if (start >= 0 && (next == NextWord.COMMAND || next == NextWord.ARGUMENT)) {
      script.insert(script.length() - 1, "; } ").insert(start, FORGIVE_SIGPIPE);
    }
  }

  /** Whether this is the pattern of a case, or a test in double square brackets. */
  boolean holdsNoCommands() {
    return next == NextWord.PATTERN || next == NextWord.TEST;
  }

  private void firstWord(String word) {
    if (CLOSERS.contains(word) && !open.isEmpty()) {
      close();
      return;
    }
    begin();
    if (OPENERS.contains(word)) {
      open.push(new Compound(word, start));
    }
    if (BEFORE_A_COMMAND.contains(word)) {
      start = -1;
      return;
    }
    next =
        switch (word) {
          case "case" -> NextWord.CASE_SUBJECT;
          case "[[" -> NextWord.TEST;
          case "function" -> NextWord.FUNCTION_NAME;
          default -> NextWord.ARGUMENT;
        };
  }

  private void close() {
    start = open.pop().start;
    next = NextWord.COMMAND;
  }
}
