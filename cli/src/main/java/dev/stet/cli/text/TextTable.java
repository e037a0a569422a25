package dev.stet.cli.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Indented columns of text. A column that is empty throughout takes no room. */
public final class TextTable {
  private final String alignment;
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  /** The alignment has an {@code l} or an {@code r} for each column. */
  public TextTable(String alignment) {
    this.alignment = alignment;
    widths = new int[alignment.length()];
  }

  public void add(Object... cells) {
    List<String> row = Arrays.stream(cells).map(cell -> SafeText.shown(cell.toString())).toList();
    for (int i = 0; i < row.size(); i++) {
      widths[i] = Math.max(widths[i], row.get(i).length());
    }
    rows.add(row);
  }

  public void print(Console console) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        if (widths[i] == 0) {
          continue;
        }
        String gap = " ".repeat(widths[i] - row.get(i).length());
        line.append("  ").append(alignment.charAt(i) == 'r' ? gap + row.get(i) : row.get(i) + gap);
      }
      console.line(line.toString().stripTrailing());
    }
  }
}
