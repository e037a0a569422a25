package dev.stet.records.read;

import dev.stet.files.IoSupplier;
import dev.stet.files.Names;
import dev.stet.records.read.HeaderSearch.CsvStart;
import dev.stet.records.value.BadRecord;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Steps through a file's records. It finds one before it parses it, so a bad one can be kept. */
public abstract sealed class RecordReader implements Closeable
    permits JsonLinesReader, JsonArrayReader, DelimitedReader {
  private static final Pattern ARRAY_START = Pattern.compile("\\[\\s*([{\\]]|$)");

  /**
   * UTF-16 and UTF-32 have zeros beside ASCII's characters. A log that was truncated under its
   * writer has only zeros.
   */
  private static final Pattern WIDE_START = Pattern.compile("\0{0,3}[^\0]\0");

  private static final Pattern JSON_NAME = Pattern.compile("(?is).*\\.(jsonl?|ndjson)(\\.gz)?");
  private static final Pattern CSV_NAME = Pattern.compile("(?is).*\\.(csv|tsv)(\\.gz)?");

  final LineCursor lines;

  /** The start of the last record, if that has no newline. */
  @Nullable ResumePoint unfinished;

  private @Nullable ResumePoint footer;

  /** Opens the file once more, if it may have a footer that the job does not declare. */
  private @Nullable IoSupplier<RecordReader> again;

  private @Nullable ResumePoint lastRow;

  /** The names of a file's columns, the number of their line, and what stands between them. */
  public record Header(List<String> names, long line, char separator) {}

  @FunctionalInterface
  private interface Kind {
    RecordReader read(LineCursor lines) throws IOException;
  }

  RecordReader(LineCursor lines) {
    this.lines = lines;
  }

  /**
   * Opens a file's first {@code length} bytes.
   *
   * @param needed the fields that a header must name
   */
  public static RecordReader open(
      Path file, long length, ResumePoint from, List<String> needed, FileFormat format)
      throws IOException {
    Kind kind = kindOf(file, length, from, needed, format);
    IoSupplier<RecordReader> opener =
        () -> {
          LineCursor lines = LineCursor.open(file, length, format.encoding());
          try {
            return kind.read(lines);
          } catch (IOException | RuntimeException e) {
            lines.close();
            throw e;
          }
        };

    Integer rows = format.footer();
    ResumePoint footer = rows == null || rows == 0 ? null : lastRows(opener, rows);
    RecordReader reader = opener.get();
    reader.footer = footer;
    reader.again = rows == null && reader instanceof DelimitedReader ? opener : null;
    return reader;
  }

  /** Where the last few rows start. It takes a reading of its own, so that no row is held back. */
  private static @Nullable ResumePoint lastRows(IoSupplier<RecordReader> opener, int count)
      throws IOException {
    Deque<ResumePoint> last = new ArrayDeque<>();
    try (RecordReader reader = opener.get()) {
      while (reader.nextRow()) {
        last.addLast(reader.before());
        if (last.size() > count) {
          last.removeFirst();
        }
      }
    }
    return last.peekFirst();
  }

  private static Kind kindOf(
      Path file, long length, ResumePoint from, List<String> needed, FileFormat format)
      throws IOException {
    String start;
    try (LineCursor lines = LineCursor.open(file, length, format.encoding())) {
      start = lines.start();
    }
    if (WIDE_START.matcher(start).lookingAt()) {
      throw new BadFile(
          1,
          "it holds NUL characters, as UTF-16 without a byte order mark does. Save the file as UTF-8, or name its charset, such as encoding = \"UTF-16LE\"");
    }
    String first =
        start
            .lines()
            .skip(format.skipped())
            .filter(line -> !line.isBlank() && !format.isComment(line))
            .findFirst()
            .orElse("")
            .strip();
    String name = Names.last(file);
    boolean isArray = ARRAY_START.matcher(first).lookingAt();
    if (JSON_NAME.matcher(name).matches()
        || (!CSV_NAME.matcher(name).matches()
            && !format.isDelimited()
            && (isArray || first.startsWith("{")))) {
      return isArray
          ? lines -> new JsonArrayReader(lines, format, from)
          : lines -> new JsonLinesReader(lines, format, from);
    }
    try (LineCursor top = LineCursor.open(file, length, format.encoding())) {
      CsvStart csv = new HeaderSearch(top, format, needed).find();
      return lines -> new DelimitedReader(lines, csv, format, from);
    }
  }

  /** Moves to the next record, past blank lines. */
  public boolean next() throws IOException {
    if (!nextRow()) {
      return false;
    }
    if (footer != null && start() >= footer.offset()) {
      unfinished = footer;
      return false;
    }
    return true;
  }

  abstract boolean nextRow() throws IOException;

  /** The place just before the current record. */
  abstract ResumePoint before();

  /** Whether the current record is the last row of a file whose footer the job leaves open. */
  public boolean mayBeFooter() throws IOException {
    if (again != null) {
      lastRow = lastRows(again, 1);
      again = null;
    }
    return lastRow != null && start() == lastRow.offset();
  }

  /** Whether the current record is the first to start with a word such as Total. */
  public boolean looksLikeTotals() {
    return false;
  }

  /** The header of a CSV or TSV file, if it has one yet. */
  public Optional<Header> header() {
    return Optional.empty();
  }

  /** Whether the current record is a row that ends before its header does. */
  public boolean isShort() {
    return false;
  }

  /** How many cells the current record has, if it is a row. */
  public int cells() {
    return Integer.MAX_VALUE;
  }

  /** A failure that names the place of the current record. */
  public BadFile fault(String reason) {
    return new BadFile(line(), reason);
  }

  /** The current record. Throws {@link BadRecord} if it is malformed. */
  public abstract RawRecord parse();

  /** The current record as it was written. */
  public abstract String text();

  /** The number of its first line, or in an array its own number. No two records have the same. */
  public abstract long line();

  /** The offset of its first byte. */
  public long start() {
    return before().offset();
  }

  /** Whether a record that parses is sure to be complete, as a closing brace shows. */
  public abstract boolean hasEndMarker();

  /** Why the file's header is not usable yet, if it may still be growing. */
  public Optional<String> headerProblem() {
    return Optional.empty();
  }

  /** The offset after the record's last byte, without the newline. */
  public long end() {
    return lines.endOffset();
  }

  /**
   * Whether the file's last line has no line end. Call it after the last record of a whole reading.
   */
  public boolean endsInMidLine() throws IOException {
    boolean more = footer != null;
    while (more) {
      more = lines.next();
    }
    return lines.wasCutOff() || ResumePoint.START.equals(unfinished);
  }

  public boolean isTerminated() {
    return unfinished == null;
  }

  /** Where to go on when the file has grown. Call it after the last record. */
  public ResumePoint resume() {
    return unfinished != null ? unfinished : lines.after();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
