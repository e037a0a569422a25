package dev.stet.store;

import dev.stet.files.Json;
import dev.stet.job.Spelling;
import dev.stet.job.StetException;
import dev.stet.records.read.BadFile;
import dev.stet.records.read.FileFormat;
import dev.stet.records.read.RawRecord;
import dev.stet.records.read.RecordReader;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.value.BadRecord;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a CSV, TSV or JSON Lines file as texts. It is read as a record job reads its files,
 * and has the same keys for what cannot be known of a file.
 */
final class SheetFile implements Closeable {
  private static final List<String> KEYS =
      List.of(
          "encoding",
          "separator",
          "quote",
          "escape",
          "comment",
          "skip",
          "header",
          "footer",
          "accept");

  private final RecordReader reader;
  private final RecordReader.@Nullable Header header;

  /** {@code needed} are columns that the header should name, which helps to find that line. */
  SheetFile(Path file, long length, Map<String, String> declared, List<String> needed)
      throws IOException {
    FileFormat format = formatOf(declared);
    RecordReader found;
    try {
      found = open(file, length, needed, format);
    } catch (BadFile lacking) {
      // The caller knows more spellings of a column, and has better advice for one that is missing.
      found = open(file, length, List.of(), format);
      if (found.header().isEmpty()) {
        found.close();
        throw lacking;
      }
    }
    reader = found;
    header = reader.header().orElse(null);
  }

  private static RecordReader open(Path file, long length, List<String> needed, FileFormat format)
      throws IOException {
    RecordReader reader = RecordReader.open(file, length, ResumePoint.START, needed, format);
    if (reader.headerProblem().isPresent()) {
      reader.close();
      throw new BadFile(reader.headerProblem().get());
    }
    return reader;
  }

  private static FileFormat formatOf(Map<String, String> declared) {
    Settings keys = Settings.DEFAULTS;
    for (Map.Entry<String, String> each : declared.entrySet()) {
      if (!KEYS.contains(each.getKey())) {
        throw StetException.invalid(
            "rows-format",
            "it has no key "
                + each.getKey()
                + "."
                + Spelling.suggest(each.getKey(), KEYS)
                + " It takes "
                + String.join(", ", KEYS)
                + ".");
      }
      List<String> texts =
          each.getKey().equals("header")
              ? List.of(each.getValue().split("\\s*,\\s*"))
              : List.of(each.getValue());
      keys = keys.withWritten(RecordKeys.TABLE.row(each.getKey()), texts);
    }
    FileFormat.check(keys);
    return FileFormat.of(keys);
  }

  /** Adds where a key goes, to a reader's complaint that names one. */
  static String advise(String complaint) {
    boolean namesKey =
        complaint.matches(
            "(?s).*(\\b[Ss]et |\\bas |\\bwith |\\bkey )(" + String.join("|", KEYS) + ")\\b.*");
    return namesKey
        ? complaint + ". Such a key goes into rows-format, as in rows-format = { skip = 2 }"
        : complaint;
  }

  /** The names of the columns. JSON Lines has none before its first row. */
  List<String> columns() {
    return header == null ? List.of() : header.names();
  }

  /** The cells of the next row by their columns, in the file's order. It is null at the end. */
  @Nullable Map<String, String> next() throws IOException {
    if (!reader.next()) {
      return null;
    }
    try {
      RawRecord row = reader.parse();
      if (reader.looksLikeTotals() && reader.mayBeFooter()) {
        throw BadRecord.of(
            reader.text(),
            "looks like a row of totals. If it is an item, set footer = 0. To skip it, set footer = 1");
      }
      Map<String, String> cells = new LinkedHashMap<>();
      for (int i = 0; i < row.values().length; i++) {
        cells.put(row.names().get(i), textOf(row.values()[i]));
      }
      return cells;
    } catch (BadRecord e) {
      throw reader.fault(e.reason());
    }
  }

  private String textOf(@Nullable Object value) throws BadFile {
    String text =
        value == null
            ? ""
            : value instanceof Map || value instanceof List ? Json.write(value) : value.toString();
    if (text.indexOf(0) >= 0) {
      throw reader.fault("a cell holds a NUL character, which no command can be given");
    }
    return text;
  }

  /** The number of the current row's line. */
  long line() {
    return reader.line();
  }

  /** A clean file of the same kind, with the header and the current row alone. */
  String alone(Map<String, String> cells) {
    if (header == null) {
      return reader.text().strip() + "\n";
    }
    return line(cells.keySet(), header.separator()) + line(cells.values(), header.separator());
  }

  /** Programs that read TSV mostly know no quotes, so it gets them only where it must. */
  private static String line(Collection<String> cells, char separator) {
    StringJoiner line = new StringJoiner(String.valueOf(separator), "", "\n");
    for (String cell : cells) {
      int quote = cell.indexOf('"');
      boolean isQuoted =
          cell.indexOf(separator) >= 0
              || cell.indexOf('\n') >= 0
              || cell.indexOf('\r') >= 0
              || quote == 0
              || (quote > 0 && separator != '\t');
      line.add(isQuoted ? '"' + cell.replace("\"", "\"\"") + '"' : cell);
    }
    return line.toString();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
