package dev.stet.records.read;

import static java.util.Objects.requireNonNull;

import dev.stet.records.read.HeaderSearch.CsvStart;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV or TSV file. */
final class DelimitedReader extends RecordReader {

  private static final String NEVER_CLOSED =
      "a quote opens here and is never closed. " + CellSplitter.QUOTE_ADVICE;
  private static final Pattern ONE_WORD = Pattern.compile("[\\p{L}\\p{N}_.@/-]+");
  private static final Pattern TOTALS =
      Pattern.compile(
          "(?iu)\\s*(grand |sub)?(totals?|sum|summe|gesamt(summe|ergebnis)?|total général|total general"
              + "|totale|totaal|summa|razem|celkem|итого|合計|合计|总计)\\s*:?\\s*");
  private static final int LONGEST_TOTALS = 20;
  private static final String STRAY = "Put a cell that holds the separator in quotes";

  private final FileFormat format;
  private final CsvStart start;
  private final @Nullable CsvHeader header;
  private final Set<String> headerWords = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private String text = "";
  private List<String> cells = List.of();
  private @Nullable BadRecord error;
  private ResumePoint before = ResumePoint.START;
  private boolean sawTotals;

  DelimitedReader(LineCursor lines, CsvStart start, FileFormat format, ResumePoint from)
      throws IOException {
    super(lines);
    this.format = format;
    this.start = start;
    header = start.header();
    ResumePoint rows = start.rows();
    if (header == null || rows == null) {
      unfinished = ResumePoint.START;
    } else {
      headerWords.addAll(header.written());
      lines.skipTo(from.offset() > rows.offset() ? from : rows);
    }
  }

  @Override
  boolean nextRow() throws IOException {
    while (header != null && lines.next()) {
      if (format.passesOver(lines)) {
        unfinished = lines.isTerminated() ? null : lines.before();
        continue;
      }
      readRecord(header.cells());
      if (error != null || !(isBlank() || repeatsHeader(header))) {
        return true;
      }
    }
    return false;
  }

  private void readRecord(CellSplitter splitter) throws IOException {
    before = lines.before();
    error = null;
    text = decoded();
    boolean open = splitter.endsInQuotes(text, false);
    boolean spansLines = open;
    boolean escaped = splitter.endsInEscape(text);
    if (open || escaped) {
      StringBuilder whole = new StringBuilder(text);
      while ((open || escaped) && lines.isTerminated()) {
        whole.append(lines.terminator());
        if (!lines.next()) {
          throw new BadFile(line(), open ? NEVER_CLOSED : "the file ends in an escaped line end");
        }
        if (lines.endOffset() - start() > LineCursor.MAX_LENGTH) {
          throw LineCursor.tooLong(line());
        }
        String more = decoded();
        open = splitter.endsInQuotes(more, open);
        escaped = splitter.endsInEscape(more);
        whole.append(more);
      }
      text = whole.toString();
    }

    if (!lines.isTerminated()) {
      unfinished = before;
    }
    try {
      cells = splitter.of(text);
      error = open ? new BadRecord(NEVER_CLOSED) : error;
    } catch (BadRecord e) {
      cells = List.of(text);
      error = e;
    }
    if (spansLines && splitter.separator() == '\t' && format.quote() == null) {
      refuseSwallowedRows();
    }
  }

  /** Many programs write TSV without any quoting, so a quote there may be part of the text. */
  private void refuseSwallowedRows() throws BadFile {
    if (cells.stream().anyMatch(cell -> cell.contains("\t") && cell.lines().count() > 1)) {
      throw new BadFile(
          line(),
          "a quote opens here, and takes in tabs and line ends up to line %d. %s. If that is one cell, set quote = '\"'"
              .formatted(lines.number(), CellSplitter.QUOTE_ADVICE));
    }
  }

  private String decoded() {
    try {
      return lines.text();
    } catch (BadRecord e) {
      error = e;
      return lines.anyText();
    }
  }

  private boolean isBlank() {
    for (String cell : cells) {
      if (!cell.isBlank()) {
        return false;
      }
    }
    return true;
  }

  /** Files that were joined have a header each. One in another order would shift all after it. */
  private boolean repeatsHeader(CsvHeader known) throws BadFile {
    if (cells.size() != known.written().size() || cells.size() == 1) {
      return false;
    }
    boolean inOrder = true;
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i).strip();
      if (!headerWords.contains(cell)) {
        return false;
      }
      inOrder &= cell.equalsIgnoreCase(known.written().get(i));
    }
    if (!inOrder && cells.stream().distinct().count() == headerWords.size()) {
      throw new BadFile(
          line(), "the header appears here again, in another order. Split the file here");
    }
    return inOrder;
  }

  @Override
  public RawRecord parse() {
    if (error != null) {
      throw error;
    }
    CsvHeader known = requireNonNull(header);
    List<String> names = known.names();
    if (cells.size() != names.size() || start.cellsInEachRow() > 0) {
      checkWidth(names.size());
    }
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < Math.min(cells.size(), names.size()); i++) {
      String cell = known.padded() ? cells.get(i).strip() : cells.get(i);
      values[i] = cell.isEmpty() ? null : cell;
    }
    boolean semicolons = known.cells().separator() == ';';
    return new RawRecord(
        names, values, semicolons ? RawRecord.Origin.SEMICOLON_CSV : RawRecord.Origin.CSV);
  }

  /** Some programs leave out the empty cells that end a row. A sentence alone is no such row. */
  private void checkWidth(int names) {
    if (cells.size() < start.cellsInEachRow()) {
      BadRecord fault =
          new BadRecord(
              "the row has %d cells, but the first rows have %d, which is more than the header. Give every row the header's cells. If rows may end in a separator, set %s"
                  .formatted(cells.size(), start.cellsInEachRow(), Accepted.EXTRA_CELLS.setting()));
      throw isTerminated() ? fault.spoilingFile() : fault;
    }
    for (int i = names; i < cells.size(); i++) {
      if (!cells.get(i).isBlank()) {
        throw wrongWidth(
            i,
            STRAY
                + ". If the header is another line, set skip. If each row starts with a name, put a separator before the header");
      }
    }
    if (cells.size() > Math.max(names, start.cellsInEachRow()) && !format.extraCells()) {
      throw wrongWidth(
          names, STRAY + ". If rows may end in a separator, set " + Accepted.EXTRA_CELLS.setting());
    }
    if (cells.size() == 1 && isShort() && !ONE_WORD.matcher(cells.getFirst()).matches()) {
      throw wrongWidth(1, "If it is a record, add the missing separators");
    }
  }

  @Override
  public boolean isShort() {
    List<String> names = requireNonNull(header).names();
    return cells.size() < names.size()
        && names.subList(cells.size(), names.size()).stream().anyMatch(name -> !name.isEmpty());
  }

  @Override
  public int cells() {
    return cells.size();
  }

  @Override
  public Optional<Header> header() {
    return Optional.ofNullable(header)
        .map(known -> new Header(known.names(), known.line(), known.cells().separator()));
  }

  private BadRecord wrongWidth(int index, String advice) {
    return new BadRecord(
        "column %d: the row has %d cells, and the header %d. %s"
            .formatted(index + 1, cells.size(), requireNonNull(header).names().size(), advice));
  }

  @Override
  public boolean looksLikeTotals() {
    for (int i = 0; i < cells.size() && !sawTotals; i++) {
      String cell = cells.get(i);
      if (!cell.isBlank()) {
        sawTotals =
            cell.length() <= LONGEST_TOTALS && !hasDigit(cell) && TOTALS.matcher(cell).matches();
        return sawTotals;
      }
    }
    return false;
  }

  /** Most first cells have one, and this is far quicker than the pattern. */
  private static boolean hasDigit(String cell) {
    for (int i = cell.length() - 1; i >= 0; i--) {
      if (Character.isDigit(cell.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Optional<String> headerProblem() {
    return Optional.ofNullable(start.problem());
  }

  @Override
  public String text() {
    return text;
  }

  @Override
  public long line() {
    return before.lines() + 1;
  }

  @Override
  ResumePoint before() {
    return before;
  }

  @Override
  public boolean hasEndMarker() {
    return false;
  }
}
