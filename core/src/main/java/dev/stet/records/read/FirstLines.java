package dev.stet.records.read;

import dev.stet.records.value.BadRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a CSV or TSV file that are neither blank nor passed over. They are read on
 * demand.
 */
final class FirstLines {
  static final int MOST = 100;

  /** So many rows show what a table is like. */
  private static final int SAMPLE = 20;

  /**
   * One line, or several if a quoted cell holds a line end.
   *
   * @param asHeader what it says if it is taken for the header
   * @param fault why its bytes are no text, or null
   */
  record Line(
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

  private final LineCursor cursor;
  private final FileFormat format;
  private final List<CellSplitter> splitters;
  private final List<String> needed;
  private final List<Line> lines = new ArrayList<>();
  private long characters;

  FirstLines(LineCursor cursor, FileFormat format, List<String> needed) {
    this.cursor = cursor;
    this.format = format;
    this.needed = needed;
    splitters = format.splitters();
  }

  boolean has(int index) throws IOException {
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
  Line get(int index) {
    return lines.get(index);
  }

  /** The cells of the next few rows, as a header in this line would have them cut. */
  List<List<String>> rowsAfter(int index, int count) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (int i = index + 1; rows.size() < count && i <= index + SAMPLE && has(i); i++) {
      List<String> cells = CsvHeader.cut(get(i).text, get(index).asHeader.cells());
      if (!cells.stream().allMatch(String::isBlank)) {
        rows.add(cells);
      }
    }
    return rows;
  }

  List<List<String>> rowsAfter(int index) throws IOException {
    return rowsAfter(index, SAMPLE);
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
