package dev.stet.records.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.stet.records.value.BadRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts a record of a CSV or TSV file into cells. */
final class CellSplitter {
  static final String QUOTE_ADVICE = "If quotes are plain text in this file, set quote = \"\"";
  private static final int NONE = -1;
  private static final char HIDDEN = '\uFFFE';
  private static final Pattern ANY_HIDDEN = Pattern.compile(String.valueOf(HIDDEN));

  private final char separator;
  private final int quote;
  private final int escape;
  private final CsvReader.CsvReaderBuilder quoted;

  /** The quote is one character, or the empty string for none. */
  CellSplitter(char separator, String quote, @Nullable Character escape) {
    this.separator = separator;
    this.quote = quote.isEmpty() ? NONE : quote.charAt(0);
    // A quote that escapes a quote is what the library does anyway.
    this.escape = escape == null || escape == this.quote ? NONE : escape;
    quoted =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quote.isEmpty() ? '"' : quote.charAt(0))
            // No line is a comment, but the library refuses a separator that would start one.
            .commentCharacter('\uFFFF')
            .trimWhitespacesAroundQuotes(separator != '\t' && separator != ' ');
  }

  char separator() {
    return separator;
  }

  List<String> of(String record) {
    return hasEscape(record) ? ofEscaped(record) : ofPlain(record);
  }

  /**
   * The library knows no escapes, so each is hidden from it behind a character that no text has. An
   * escape before any other character stays, as in \N or a path.
   */
  private List<String> ofEscaped(String record) {
    StringBuilder hidden = new StringBuilder();
    Queue<String> meant = new ArrayDeque<>();
    for (int i = 0; i < record.length(); i++) {
      int length = escapedLength(record, i);
      if (length > 0 || record.charAt(i) == HIDDEN) {
        meant.add(record.substring(length > 0 ? i + 1 : i, i + 1 + length));
        hidden.append(HIDDEN);
        i += length;
      } else {
        hidden.append(record.charAt(i));
      }
    }
    return ofPlain(hidden.toString()).stream()
        .map(
            cell ->
                ANY_HIDDEN.matcher(cell).replaceAll(_ -> Matcher.quoteReplacement(meant.remove())))
        .toList();
  }

  /** How many characters an escape at this place makes plain text, if one stands there. */
  private int escapedLength(String text, int at) {
    if (text.charAt(at) != escape || at + 1 == text.length()) {
      return 0;
    }
    if (text.startsWith("\r\n", at + 1)) {
      return 2;
    }
    char next = text.charAt(at + 1);
    return next == quote || next == separator || next == escape || next == '\n' || next == '\r'
        ? 1
        : 0;
  }

  private List<String> ofPlain(String record) {
    if (hasQuote(record)) {
      try {
        return quoted.ofSingleCsvRecord(record).getFields().stream()
            .map(CellSplitter::withoutFormula)
            .toList();
      } catch (CsvParseException e) {
        throw new BadRecord(
            "text follows a closing quote, or there are too many cells. Write a quote inside quotes as \"\", or for \\\" set escape = '\\'. "
                + QUOTE_ADVICE);
      }
    }
    List<String> cells = new ArrayList<>();
    int from = 0;
    for (int to = record.indexOf(separator); to >= 0; to = record.indexOf(separator, from)) {
      cells.add(record.substring(from, to));
      from = to + 1;
    }
    cells.add(record.substring(from));
    return cells;
  }

  /** Whether a quote is open at the end of this line, so that the record goes on after it. */
  boolean endsInQuotes(String line, boolean startsInQuotes) {
    boolean inside = startsInQuotes;
    if (!hasQuote(line)) {
      return inside;
    }
    boolean mayOpen = !inside;
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (c == escape && escapedLength(line, i) > 0) {
        i++;
        mayOpen = false;
      } else if (c == quote && (inside || mayOpen)) {
        inside = !inside;
        mayOpen = true;
      } else if (!inside) {
        mayOpen = c == separator || (mayOpen && c == ' ' && separator != '\t');
      }
    }
    return inside;
  }

  /** Whether the line ends in an escape, which makes its line end a part of the cell. */
  boolean endsInEscape(String line) {
    int count = 0;
    while (count < line.length() && line.charAt(line.length() - 1 - count) == escape) {
      count++;
    }
    return count % 2 == 1;
  }

  boolean startsWithQuote(String text) {
    return !text.isEmpty() && text.charAt(0) == quote;
  }

  private boolean hasEscape(String text) {
    return escape != NONE && text.indexOf(escape) >= 0;
  }

  private boolean hasQuote(String text) {
    return quote != NONE && text.indexOf(quote) >= 0;
  }

  /** Exports write ="001" so that a spreadsheet keeps the zeros. The value is 001. */
  private static String withoutFormula(String cell) {
    return cell.startsWith("=\"") && cell.indexOf('"', 2) == cell.length() - 1
        ? cell.substring(2, cell.length() - 1)
        : cell;
  }
}
