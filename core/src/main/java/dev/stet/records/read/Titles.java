package dev.stet.records.read;

import java.io.IOException;
import java.util.List;

/**
 * Tells the header of a file from the titles above it, for a job that names no field to look for.
 * Where either reading is likely, it asks for the key {@code skip}.
 */
record Titles(FirstLines lines) {
  /** Returns the index of the header among the lines, of which there must be one. */
  int indexOfHeader() throws IOException {
    int first = 0;
    while (first < FirstLines.MOST && lines.has(first) && !hasSeveralNames(header(first))) {
      first++;
    }
    int index =
        lines.has(first) && first < FirstLines.MOST && startsTable(first)
            ? widerOne(first)
            : ofOneColumn();
    if (header(index).holdsNumber()) {
      long line = lines.get(index).number();
      throw new BadFile(
          line,
          "it holds a number, so it may be a record and no header. If it is a record, name the fields with the key header. If it is the header, set skip = "
              + (line - 1));
    }
    return index;
  }

  /** pandas gives its index no name, so ",score" is a header too. */
  private static boolean hasSeveralNames(CsvHeader line) {
    return line.width() > 1 || (line.names().size() == 2 && !line.names().getLast().isEmpty());
  }

  /** Whether the lines of one cell above this line are titles, and no table of one column. */
  private boolean startsTable(int index) throws IOException {
    if (index == 0 || header(index - 1).names().size() > 1) {
      return true;
    }
    boolean hasRowNames =
        index == 1 && isQuoted(0) && header(1).names().size() == 2 && header(1).holdsNumber();
    boolean isProse = header(index).padded() && !standsOut(index);
    return !hasRowNames && !isProse && rowsReachBeyond(index, 1);
  }

  private int ofOneColumn() throws IOException {
    boolean mayBeTitle =
        lines.has(1) && isSentence(0) && !isSentence(1) && !header(1).holdsNumber();
    if (mayBeTitle && !standsOut(1)) {
      throw ambiguous(0, 1);
    }
    return mayBeTitle ? 1 : 0;
  }

  /** A title may hold a separator too. The header is then a later line with more names. */
  private int widerOne(int first) throws IOException {
    int filled = 1;
    for (int index = first + 1; index < first + FirstLines.MOST && lines.has(index); index++) {
      if (displaces(index, first)) {
        if (filled == 1 && (standsOut(index) || header(first).padded())) {
          return index;
        }
        if (index == first + 1
            && isQuoted(first)
            && header(index).width() == header(first).width() + 1) {
          return first;
        }
        throw ambiguous(first, index);
      }
      filled += header(index).width() > 1 ? 1 : 0;
    }
    return first;
  }

  /** Whether a later line would be a better header for the rows below it. */
  private boolean displaces(int index, int first) throws IOException {
    CsvHeader upper = header(first);
    CsvHeader lower = header(index);
    int reach = reachOf(upper.written());
    if (lower.holdsNumber() || lower.width() < reach) {
      return false;
    }
    if (lower.width() == reach) {
      return index == first + 1
          && !lower.padded()
          && hasNumbersBelow(index)
          && (upper.padded() || lines.get(index).followsBlank());
    }
    boolean isItsRow =
        lower.cells().separator() != upper.cells().separator()
            && CsvHeader.cut(lines.get(index).text(), upper.cells()).size()
                == upper.written().size();
    return !isItsRow
        && (index == first + 1 || lines.has(index + 1))
        && rowsReachBeyond(index, reach);
  }

  /** Whether a blank line above this one, or numbers below its words, mark it as a header. */
  private boolean standsOut(int index) throws IOException {
    return lines.get(index).followsBlank()
        || (!header(index).holdsNumber() && hasNumbersBelow(index));
  }

  private boolean hasNumbersBelow(int index) throws IOException {
    return lines.rowsAfter(index, 1).stream().flatMap(List::stream).anyMatch(CsvHeader::isNumber);
  }

  /** Whether at least half of the rows below a line have text beyond so many cells. */
  private boolean rowsReachBeyond(int index, int cells) throws IOException {
    List<List<String>> rows = lines.rowsAfter(index);
    int padding = header(Math.max(0, index - 1)).written().size();
    // A spreadsheet pads every row alike. Otherwise even an empty cell shows the table's width.
    return 2
            * rows.stream()
                .filter(row -> (padding > cells ? reachOf(row) : row.size()) > cells)
                .count()
        >= rows.size();
  }

  /** The number of cells up to the last that has text. */
  private static int reachOf(List<String> cells) {
    int reach = cells.size();
    while (reach > 0 && cells.get(reach - 1).isBlank()) {
      reach--;
    }
    return reach;
  }

  private boolean isSentence(int index) {
    return header(index).written().getFirst().matches("(?s).*[ =].*");
  }

  private boolean isQuoted(int index) {
    return header(index).cells().startsWithQuote(lines.get(index).text());
  }

  private CsvHeader header(int index) {
    return lines.get(index).asHeader();
  }

  private BadFile ambiguous(int upper, int lower) {
    long one = lines.get(upper).number();
    long other = lines.get(lower).number();
    return new BadFile(
        one,
        "either this line or line %d may be the header. Set skip = %d for this line, or skip = %d for the other"
            .formatted(other, one - 1, other - 1));
  }
}
