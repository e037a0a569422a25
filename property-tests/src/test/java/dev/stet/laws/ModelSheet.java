package dev.stet.laws;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A sheet as its user sees it: rows of cells, and the way in which an editor saves them. */
final class ModelSheet {
  static final String KEY = "sample";
  static final List<String> COLUMNS = List.of("fastq", "score", "note", "owner");

  /** How a file is saved. No part of it changes a cell. */
  record Style(boolean quotesAll, String lineEnd, boolean endsLastLine, boolean hasMark) {}

  private final char separator;
  private final List<String> columns = new ArrayList<>(COLUMNS);
  private final List<Map<String, String>> rows = new ArrayList<>();
  Style style = new Style(false, "\n", true, false);

  ModelSheet(char separator) {
    this.separator = separator;
  }

  List<Map<String, String>> rows() {
    return rows;
  }

  /** Sets one cell, and first adds its row if that is missing. */
  void set(String key, String column, String text) {
    if (rows.stream().noneMatch(row -> row.get(KEY).equals(key))) {
      Map<String, String> row = new HashMap<>(Map.of(KEY, key));
      columns.forEach(each -> row.put(each, "1"));
      rows.add(row);
    }
    rows.stream().filter(row -> row.get(KEY).equals(key)).forEach(row -> row.put(column, text));
  }

  /** The last row stays, because stet refuses a source that has become empty. */
  void remove(String key) {
    if (rows.size() > 1) {
      rows.removeIf(row -> row.get(KEY).equals(key));
    }
  }

  void shuffleRows(Random random) {
    Collections.shuffle(rows, random);
  }

  /** The first column names the items, so it stays first. */
  void shuffleColumns(Random random) {
    Collections.shuffle(columns, random);
  }

  /** The whole file, in the current style. */
  String text() {
    String lines =
        Stream.concat(Stream.of(header()), rows.stream().map(this::cells))
            .map(cells -> line(cells, style.quotesAll))
            .collect(Collectors.joining(style.lineEnd));
    return (style.hasMark ? Character.toString(0xFEFF) : "")
        + lines
        + (style.endsLastLine ? style.lineEnd : "");
  }

  /** The header and one row, with no trace of the style. */
  String alone(Map<String, String> row) {
    return line(header(), false) + "\n" + line(cells(row), false) + "\n";
  }

  private List<String> header() {
    return Stream.concat(Stream.of(KEY), columns.stream()).toList();
  }

  private List<String> cells(Map<String, String> row) {
    return header().stream().map(row::get).toList();
  }

  private String line(List<String> cells, boolean quotesAll) {
    return cells.stream()
        .map(cell -> quotesAll || needsQuotes(cell) ? '"' + cell.replace("\"", "\"\"") + '"' : cell)
        .collect(Collectors.joining(String.valueOf(separator)));
  }

  private boolean needsQuotes(String cell) {
    return cell.indexOf(separator) >= 0
        || cell.contains("\n")
        || (separator == '\t' ? cell.startsWith("\"") : cell.contains("\""));
  }
}
