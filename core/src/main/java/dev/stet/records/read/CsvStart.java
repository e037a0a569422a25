package dev.stet.records.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
    @Nullable String problem) {
  /**
   * The header is the first line that names the needed fields. Without any, {@link Titles} finds
   * it.
   */
  static CsvStart read(LineCursor cursor, List<String> needed, FileFormat format)
      throws IOException {
    FirstLines lines = new FirstLines(cursor, format, needed);
    if (!lines.has(0)) {
      return new CsvStart(null, null, 0, null);
    }
    if (!format.header().isEmpty()) {
      FirstLines.Line first = lines.get(0);
      CsvHeader header =
          CsvHeader.declared(format.header(), first.text(), first.number(), format.splitters());
      return withRows(header, first.before(), firstRows(lines, 0, header), false, format);
    }
    requireText(lines, 0);
    int index =
        !needed.isEmpty()
            ? indexOfBest(lines)
            : format.skip() == null ? new Titles(lines).indexOfHeader() : 0;
    requireText(lines, index);
    FirstLines.Line line = lines.get(index);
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
                && lines.has(index + 1)
                && header.cells().startsWithQuote(lines.get(index + 1).text()));
    return withRows(header, line.after(), firstRows(lines, index + 1, header), likeR, format);
  }

  private static int indexOfBest(FirstLines lines) throws IOException {
    int best = 0;
    for (int i = 1;
        i < FirstLines.MOST && !lines.get(best).asHeader().lacking().isEmpty() && lines.has(i);
        i++) {
      best = lines.get(i).asHeader().isBetterThan(lines.get(best).asHeader()) ? i : best;
    }
    return best;
  }

  /** A wrong charset in the header, or above it, is the fault of no one record. */
  private static void requireText(FirstLines lines, int last) throws BadFile {
    for (int i = 0; i <= last; i++) {
      String fault = lines.get(i).fault();
      if (fault != null) {
        throw new BadFile(lines.get(i).number(), fault);
      }
    }
  }

  /** Two rows decide, so that the answer stays the same as the file grows. */
  private static List<List<String>> firstRows(FirstLines lines, int from, CsvHeader header)
      throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int i = from; rows.size() < 2 && i < from + FirstLines.MOST && lines.has(i); i++) {
      List<String> cells = CsvHeader.cut(lines.get(i).text(), header.cells());
      boolean mayBeCut =
          !lines.get(i).terminated() && !rows.isEmpty() && cells.size() < rows.getFirst().size();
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
  private static CsvStart withRows(
      CsvHeader header,
      ResumePoint begin,
      List<List<String>> rows,
      boolean likeR,
      FileFormat format) {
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
}
