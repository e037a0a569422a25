package dev.stet.records.read;

import dev.stet.records.value.BadRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The names of a file's columns, and how its rows are cut.
 *
 * @param written the names as the file has them, where one may stand twice
 * @param padded whether spaces stand around its separators, which they then do in every row
 * @param lacking the needed fields that it does not name
 */
record CsvHeader(
    CellSplitter cells,
    List<String> written,
    List<String> names,
    boolean padded,
    List<String> lacking,
    long line) {
  private static final int MAX_SHOWN = 200;
  private static final Pattern NUMBER = Pattern.compile("-?\\d[\\d.,:/ -]*");

  /** Reads a line as a header, with the separator that finds the most names in it. */
  static CsvHeader of(String text, long line, List<CellSplitter> splitters, List<String> needed) {
    CsvHeader best = null;
    for (CellSplitter splitter : splitters) {
      List<String> cells = cut(text, splitter);
      CsvHeader header = cells.isEmpty() ? null : named(cells, splitter, line, needed);
      best = header != null && (best == null || header.isBetterThan(best)) ? header : best;
    }
    List<String> whole = List.of(text.strip());
    return best != null
        ? best
        : new CsvHeader(splitters.getFirst(), whole, whole, false, needed, line);
  }

  /** The header that the job declares. The first row shows the separator. */
  static CsvHeader declared(
      List<String> names, String firstRow, long line, List<CellSplitter> splitters) throws BadFile {
    List<CellSplitter> fitting =
        splitters.stream().filter(each -> cut(firstRow, each).size() == names.size()).toList();
    if (fitting.size() > 1 && names.size() > 1) {
      throw new BadFile(
          line,
          "it has %d cells with either of two separators. Say which it is, such as separator = \"%s\""
              .formatted(names.size(), fitting.getLast().separator()));
    }
    CellSplitter splitter =
        fitting.isEmpty()
            ? Collections.max(
                splitters,
                Comparator.comparingLong(
                    each -> firstRow.chars().filter(c -> c == each.separator()).count()))
            : fitting.getFirst();
    return named(names, splitter, line, List.of());
  }

  /** The list is empty if the text cannot be cut. */
  static List<String> cut(String text, CellSplitter splitter) {
    try {
      return splitter.of(text);
    } catch (BadRecord e) {
      return List.of();
    }
  }

  private static CsvHeader named(
      List<String> cells, CellSplitter splitter, long line, List<String> needed) {
    List<String> written = cells.stream().map(String::strip).toList();
    List<String> names = numbered(written);
    boolean padded =
        cells.size() > 1 && cells.stream().skip(1).allMatch(name -> name.startsWith(" "));
    return new CsvHeader(splitter, written, names, padded, RawRecord.lacking(names, needed), line);
  }

  /** A name that stands twice becomes name_1 and name_2, so that neither is taken for the other. */
  private static List<String> numbered(List<String> written) {
    Map<String, Long> counts =
        written.stream().collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    Map<String, Integer> turns = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (String name : written) {
      boolean repeats = !name.isEmpty() && counts.getOrDefault(name, 0L) > 1;
      names.add(repeats ? name + "_" + turns.merge(name, 1, Integer::sum) : name);
    }
    return List.copyOf(names);
  }

  /** Whether a quote is open at the end of this text, under any separator. */
  static boolean isOpen(String text, List<CellSplitter> splitters) {
    return text.replace("\\\"", "").chars().filter(c -> c == '"').count() % 2 == 1
        && splitters.stream().anyMatch(splitter -> splitter.endsInQuotes(text, false));
  }

  boolean isBetterThan(CsvHeader other) {
    if (lacking.size() != other.lacking.size()) {
      return lacking.size() < other.lacking.size();
    }
    return width() != other.width()
        ? width() > other.width()
        : written.size() > other.written.size();
  }

  /** The same header with an unnamed first column, for the row names that R writes. */
  CsvHeader withRowNames() {
    return new CsvHeader(
        cells,
        written,
        Stream.concat(Stream.of(""), names.stream()).toList(),
        padded,
        lacking,
        line);
  }

  boolean holdsNumber() {
    return written.stream().anyMatch(CsvHeader::isNumber);
  }

  /** A date or a time counts too. */
  static boolean isNumber(String cell) {
    return NUMBER.matcher(cell.strip()).matches();
  }

  long width() {
    return names.stream().filter(name -> !name.isEmpty()).count();
  }

  String problem() {
    String shown = String.join(", ", names);
    return "the header lacks the column "
        + String.join(", ", lacking)
        + ". It has: "
        + (shown.length() > MAX_SHOWN ? shown.substring(0, MAX_SHOWN) + "..." : shown)
        + ". Correct the file, or the column's from."
        + (width() == 1 ? " If another character separates the cells, set separator." : "")
        + " If the file has no header row, name its fields with the key header";
  }
}
