package dev.stet.recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Text with placeholders. Values are filled in once, and never read as a template themselves. */
public final class Template {
  /** Placeholders made from an input's relative path. */
  static final List<String> NAME_PARTS = List.of("path", "dir", "name", "stem", "ext");

  /** All placeholders that differ from item to item. */
  static final List<String> PER_ITEM =
      List.of("in", "out", "outdir", "path", "dir", "name", "stem", "ext");

  /** Literal text, or the name of a placeholder. */
  record Piece(String text, boolean placeholder) {}

  private final List<Piece> pieces;

  private Template(List<Piece> pieces) {
    this.pieces = pieces;
  }

  static Template parse(String text) {
    List<Piece> pieces = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    int at = 0;
    while (at < text.length()) {
      int escaped = text.startsWith("{{", at) ? wordEnd(text, at + 2) : -1;
      int plain = text.charAt(at) == '{' ? wordEnd(text, at + 1) : -1;
      if (escaped > 0 && text.startsWith("}}", escaped)) {
        literal.append(text, at + 1, escaped + 1);
        at = escaped + 2;
      } else if (plain > 0 && !text.startsWith("$", at - 1)) {
        pieces.add(new Piece(literal.toString(), false));
        pieces.add(new Piece(text.substring(at + 1, plain), true));
        literal.setLength(0);
        at = plain + 1;
      } else {
        literal.append(text.charAt(at++));
      }
    }
    pieces.add(new Piece(literal.toString(), false));
    return new Template(pieces);
  }

  static Template literal(String text) {
    return new Template(List.of(new Piece(text, false)));
  }

  static Template of(List<Piece> pieces) {
    return new Template(List.copyOf(pieces));
  }

  /** The same template without so many characters of the text at its start. */
  Template without(int length) {
    List<Piece> rest = new ArrayList<>(pieces);
    rest.set(0, new Piece(pieces.getFirst().text.substring(length), false));
    return new Template(rest);
  }

  /** The same template with these texts in the place of their placeholders. */
  Template with(Map<String, String> texts) {
    List<Piece> filled = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    for (Piece piece : pieces) {
      if (piece.placeholder && !texts.containsKey(piece.text)) {
        filled.add(new Piece(literal.toString(), false));
        filled.add(piece);
        literal.setLength(0);
      } else {
        literal.append(piece.placeholder ? texts.get(piece.text) : piece.text);
      }
    }
    filled.add(new Piece(literal.toString(), false));
    return new Template(filled);
  }

  static boolean isWord(String name) {
    return wordEnd(name + "}", 0) == name.length();
  }

  /** The index of the closing brace after a word that starts at {@code from}, or -1. */
  private static int wordEnd(String text, int from) {
    for (int at = from; at < text.length(); at++) {
      char each = text.charAt(at);
      if (each == '}' && at > from) {
        return at;
      }
      if (!Character.isLetter(each)
          && each != '_'
          && (at == from || (each != '-' && !Character.isDigit(each)))) {
        return -1;
      }
    }
    return -1;
  }

  public String fill(UnaryOperator<String> values) {
    StringBuilder filled = new StringBuilder();
    for (Piece piece : pieces) {
      filled.append(piece.placeholder ? values.apply(piece.text) : piece.text);
    }
    return filled.toString();
  }

  /** The text with params filled in, unless it differs from item to item. */
  public Optional<String> constant(Map<String, String> params) {
    return params.keySet().containsAll(placeholders())
        ? Optional.of(fill(name -> params.getOrDefault(name, "")))
        : Optional.empty();
  }

  /** Whether it is <code>{in}</code> and nothing else. */
  boolean isOnlyInput() {
    return pieces.size() == 3
        && pieces.get(1).text.equals("in")
        && pieces.getFirst().text.isEmpty()
        && pieces.getLast().text.isEmpty();
  }

  List<Piece> pieces() {
    return pieces;
  }

  List<String> placeholders() {
    List<String> names = new ArrayList<>();
    for (Piece piece : pieces) {
      if (piece.placeholder && !names.contains(piece.text)) {
        names.add(piece.text);
      }
    }
    return names;
  }
}
