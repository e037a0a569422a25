package dev.stet.recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects the words of a shell line as the shell would see them, where that is known beforehand.
 */
final class ShellWords {
  /**
   * One word.
   *
   * @param written with quotes removed and params filled in
   * @param value with variables filled in too; null if it depends on the item or on a command
   * @param target whether it follows {@code >} or {@code >>}
   * @param template gives the word for any item; null if it depends on a command
   */
  record Word(
      String written,
      @Nullable String value,
      boolean hasPlaceholder,
      boolean target,
      @Nullable Template template) {
    /** Whether the word may hold a part of an item's path. */
    boolean holdsItem() {
      return hasPlaceholder && value == null;
    }
  }

  /** No path or argument is longer, and a line that doubles a variable would fill the memory. */
  private static final int LONGEST_VARIABLE = 128 << 10;

  private final List<Word> words;
  private final List<Word> ownWords = new ArrayList<>();
  private final Map<String, String> variables;
  private final StringBuilder written = new StringBuilder();
  private final StringBuilder value = new StringBuilder();
  private final List<Template.Piece> pieces = new ArrayList<>();
  private int inPieces;
  private boolean differsByItem;
  private boolean started;
  private boolean unknown;
  private boolean hasPlaceholder;
  private boolean target;

  ShellWords(List<Word> words, Map<String, String> variables) {
    this.words = words;
    this.variables = variables;
  }

  /** A collector for a command that is substituted into the current word. */
  ShellWords nested() {
    addUnknown();
    return new ShellWords(words, variables);
  }

  /** The words so far, without those of substituted commands. */
  List<Word> ownWords() {
    return ownWords;
  }

  boolean isBetweenWords() {
    return !started;
  }

  void add(String text) {
    started = true;
    written.append(text);
    value.append(text);
  }

  void addPlaceholder(String name, @Nullable String param) {
    hasPlaceholder = true;
    if (param == null) {
      started = true;
      differsByItem = true;
      endPiece();
      pieces.add(new Template.Piece(name, true));
    } else {
      add(param);
    }
  }

  private void endPiece() {
    pieces.add(new Template.Piece(value.substring(inPieces), false));
    inPieces = value.length();
  }

  void addVariable(String asWritten, String name) {
    started = true;
    written.append(asWritten);
    value.append(variables.getOrDefault(name, ""));
    unknown |= !variables.containsKey(name);
  }

  void addUnknown() {
    started = true;
    unknown = true;
  }

  void expectTarget() {
    end();
    target = true;
  }

  void end() {
    if (!started) {
      return;
    }
    endPiece();
    boolean known = !unknown && !differsByItem;
    words.add(
        new Word(
            written.toString(),
            known ? value.toString() : null,
            hasPlaceholder,
            target,
            unknown ? null : Template.of(pieces)));
    ownWords.add(words.getLast());
    int equals = value.indexOf("=");
    if (known && equals > 0 && value.length() > LONGEST_VARIABLE) {
      variables.remove(value.substring(0, equals));
    } else if (known && equals > 0) {
      variables.put(value.substring(0, equals), value.substring(equals + 1));
    }
    written.setLength(0);
    value.setLength(0);
    pieces.clear();
    inPieces = 0;
    differsByItem = false;
    started = false;
    unknown = false;
    hasPlaceholder = false;
    target = false;
  }
}
