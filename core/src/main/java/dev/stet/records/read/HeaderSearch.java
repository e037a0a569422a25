package dev.stet.records.read;

import dev.stet.records.value.BadRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header of a CSV or TSV file among its first lines, which it reads on demand. Lines that
 * are blank or passed over do not count.
 */
final class HeaderSearch {
  private static final int MOST = 100;

  /** So many rows show what a table is like. */
  private static final int SAMPLE = 20;

  /**
   * One line, or several if a quoted cell holds a line end.
   *
   * @param asHeader what it says if it is taken for the header
   * @param fault why its bytes are no text, or null
   */
  private record Line(
      String text,
      CsvHeader asHeader,
      ResumePoint before,
      ResumePoint after,
      boolean terminated,
      boolean followsBlank,
      @Nullable String fault) {
    long number() {
      return before.lines() + 1;
    }
  }

  /**
   * What the first lines of a CSV or TSV file say of the rest.
   *
   * @param header null if the file has none yet
   * @param rows where its rows begin, or null if it ends within the header or above it
   * @param cellsInEachRow 0, unless the first rows have more cells than the header line. Every row
   *     must then have as many.
   * @param problem why no line is the header, if the last one may yet grow into it
   */
  record CsvStart(
      @Nullable CsvHeader header,
      @Nullable ResumePoint rows,
      int cellsInEachRow,
      @Nullable String problem) {}

  private final LineCursor cursor;
  private final FileFormat format;
  private final List<CellSplitter> splitters;
  private final List<String> needed;
  private final List<Line> lines = new ArrayList<>();
  private long characters;

  HeaderSearch(LineCursor cursor, FileFormat format, List<String> needed) {
    this.cursor = cursor;
    this.format = format;
    this.needed = needed;
    splitters = format.splitters();
  }

  /**
   * The header is the first line that names the needed fields. Without any, {@link
   * #indexBelowTitles} finds it.
   */
  CsvStart find() throws IOException {
    if (!has(0)) {
      return new CsvStart(null, null, 0, null);
    }
    if (!format.header().isEmpty()) {
      Line first = get(0);
      CsvHeader header =
          CsvHeader.declared(format.header(), first.text(), first.number(), splitters);
      return withRows(header, first.before(), firstRows(0, header), false);
    }
    requireText(0);
    int index = !needed.isEmpty() ? indexOfBest() : format.skip() == null ? indexBelowTitles() : 0;
    requireText(index);
    Line line = get(index);
    CsvHeader header = line.asHeader();
    if (!line.terminated()) {
      return new CsvStart(
          null,
          null,
          0,
          header.lacking().isEmpty() ? null : "line " + line.number() + ": " + header.problem());
    }
    if (!header.lacking().isEmpty()) {
      throw new BadFile(line.number(), header.problem());
    }
    boolean likeR =
        header.cells().separator() == '\t'
            || (header.cells().startsWithQuote(line.text())
                && has(index + 1)
                && header.cells().startsWithQuote(get(index + 1).text()));
    return withRows(header, line.after(), firstRows(index + 1, header), likeR);
  }

  private int indexOfBest() throws IOException {
    int best = 0;
    for (int i = 1; i < MOST && !header(best).lacking().isEmpty() && has(i); i++) {
      best = header(i).isBetterThan(header(best)) ? i : best;
    }
    return best;
  }

  /** A wrong charset in the header, or above it, is the fault of no one record. */
  private void requireText(int last) throws BadFile {
    for (int i = 0; i <= last; i++) {
      String fault = get(i).fault();
      if (fault != null) {
        throw new BadFile(get(i).number(), fault);
      }
    }
  }

  /** Two rows decide, so that the answer stays the same as the file grows. */
  private List<List<String>> firstRows(int from, CsvHeader header) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int i = from; rows.size() < 2 && i < from + MOST && has(i); i++) {
      List<String> cells = CsvHeader.cut(get(i).text(), header.cells());
      boolean mayBeCut =
          !get(i).terminated() && !rows.isEmpty() && cells.size() < rows.getFirst().size();
      if (!mayBeCut
          && !cells.stream().allMatch(String::isBlank)
          && !cells.equals(header.written())) {
        rows.add(cells);
      }
    }
    return rows;
  }

  /**
   * Some programs end each row with a separator, and R writes a name before each row. A stray
   * separator looks like either, so one row alone is no proof.
   *
   * @param likeR whether a stray separator is unlikely, since text is quoted or tabs part the cells
   */
  private CsvStart withRows(
      CsvHeader header, ResumePoint begin, List<List<String>> rows, boolean likeR) {
    int width = header.names().size();
    int cells = rows.isEmpty() ? 0 : rows.getFirst().size();
    if (cells <= width || rows.getLast().size() != cells) {
      return new CsvStart(header, begin, 0, null);
    }
    if (rows.stream()
        .allMatch(row -> row.subList(width, cells).stream().allMatch(String::isBlank))) {
      return new CsvStart(header, begin, rows.size() > 1 && !format.extraCells() ? cells : 0, null);
    }
    boolean rowNames =
        likeR && cells == width + 1 && (rows.size() > 1 || header.cells().separator() != '\t');
    return rowNames
        ? new CsvStart(header.withRowNames(), begin, cells, null)
        : new CsvStart(header, begin, 0, null);
  }

  /**
   * Tells the header from the titles above it, for a job that names no field to look for. Where
   * either reading is likely, it asks for the key {@code skip}. There must be a line.
   */
  private int indexBelowTitles() throws IOException {
    int first = 0;
    while (first < MOST && has(first) && !hasSeveralNames(header(first))) {
      first++;
    }
    int index = has(first) && first < MOST && startsTable(first) ? widerOne(first) : ofOneColumn();
    if (header(index).holdsNumber()) {
      long line = get(index).number();
      throw new BadFile(
          line,
          "it holds a number, so it may be a record and not a header. If it is a record, name the fields with the key header. If it is the header, set skip = "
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
    boolean mayBeTitle = has(1) && isSentence(0) && !isSentence(1) && !header(1).holdsNumber();
    if (mayBeTitle && !standsOut(1)) {
      throw ambiguous(0, 1);
    }
    return mayBeTitle ? 1 : 0;
  }

  /** A title may hold a separator too. The header is then a later line with more names. */
  private int widerOne(int first) throws IOException {
    int filled = 1;
    for (int index = first + 1; index < first + MOST && has(index); index++) {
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
          && (upper.padded() || get(index).followsBlank());
    }
    boolean isItsRow =
        lower.cells().separator() != upper.cells().separator()
            && CsvHeader.cut(get(index).text(), upper.cells()).size() == upper.written().size();
    return !isItsRow && (index == first + 1 || has(index + 1)) && rowsReachBeyond(index, reach);
  }

  /** Whether a blank line above this one, or numbers below its words, mark it as a header. */
  private boolean standsOut(int index) throws IOException {
    return get(index).followsBlank() || (!header(index).holdsNumber() && hasNumbersBelow(index));
  }

  private boolean hasNumbersBelow(int index) throws IOException {
    return rowsAfter(index, 1).stream().flatMap(List::stream).anyMatch(CsvHeader::isNumber);
  }

  /** Whether at least half of the rows below a line have text beyond so many cells. */
  private boolean rowsReachBeyond(int index, int cells) throws IOException {
    List<List<String>> rows = rowsAfter(index, SAMPLE);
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
    return header(index).cells().startsWithQuote(get(index).text());
  }

  private CsvHeader header(int index) {
    return get(index).asHeader();
  }

  private BadFile ambiguous(int upper, int lower) {
    long one = get(upper).number();
    long other = get(lower).number();
    return new BadFile(
        one,
        "either this line or line %d may be the header. Set skip = %d for this line, or skip = %d for the other"
            .formatted(other, one - 1, other - 1));
  }

  private boolean has(int index) throws IOException {
    boolean followsBlank = false;
    while (lines.size() <= index && characters < LineCursor.MAX_LENGTH && cursor.next()) {
      if (cursor.firstByte() < 0) {
        followsBlank = true;
      } else if (!format.passesOver(cursor)) {
        lines.add(readLine(followsBlank));
        followsBlank = false;
      }
    }
    return index < lines.size();
  }

  /** The line must be one that {@link #has} found. */
  private Line get(int index) {
    return lines.get(index);
  }

  /** The cells of the next few rows, as a header in this line would have them cut. */
  private List<List<String>> rowsAfter(int index, int count) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int i = index + 1; rows.size() < count && i <= index + SAMPLE && has(i); i++) {
      List<String> cells = CsvHeader.cut(get(i).text, get(index).asHeader.cells());
      if (!cells.stream().allMatch(String::isBlank)) {
        rows.add(cells);
      }
    }
    return rows;
  }

  private Line readLine(boolean followsBlank) throws IOException {
    ResumePoint before = cursor.before();
    StringBuilder whole = new StringBuilder();
    String fault = null;
    do {
      whole.append(whole.isEmpty() ? "" : " ");
      try {
        whole.append(cursor.text());
      } catch (BadRecord e) {
        fault = e.reason();
        whole.append(cursor.anyText());
      }
    } while (cursor.number() - before.lines() < MOST
        && whole.length() < LineCursor.MAX_LENGTH
        && cursor.isTerminated()
        && CsvHeader.isOpen(whole.toString(), splitters)
        && cursor.next());
    String text = whole.toString();
    characters += text.length();
    return new Line(
        text,
        CsvHeader.of(text, before.lines() + 1, splitters, needed),
        before,
        cursor.after(),
        !cursor.wasCutOff(),
        followsBlank,
        fault);
  }
}
