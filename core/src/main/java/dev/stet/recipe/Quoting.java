package dev.stet.recipe;

import java.util.List;

/** Writes text so that {@code sh} reads it back unchanged. */
public final class Quoting {
  private Quoting() {}

  public static String quote(String word) {
    for (int i = 0; i < word.length(); i++) {
      char each = word.charAt(i);
      if (each > 'z' || !(Character.isLetterOrDigit(each) || "_-./:,+@%".indexOf(each) >= 0)) {
        return "'" + word.replace("'", "'\\''") + "'";
      }
    }
    return word.isEmpty() ? "''" : word;
  }

  public static String quote(List<String> words) {
    StringBuilder line = new StringBuilder();
    for (String word : words) {
      line.append(line.isEmpty() ? "" : " ").append(quote(word));
    }
    return line.toString();
  }
}
