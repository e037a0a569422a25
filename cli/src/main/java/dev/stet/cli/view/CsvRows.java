package dev.stet.cli.view;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.stet.cli.text.SafeText;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Rows of CSV that are safe to open in a spreadsheet. */
final class CsvRows {
  private final StringWriter written = new StringWriter();
  private final CsvWriter csv =
      CsvWriter.builder()
          .lineDelimiter(LineDelimiter.LF)
          .quoteStrategy(new AllButNumbers())
          .build(written);
  private List<Object> cells = List.of();

  /** Quotes all text, so that a name stays whole in a sheet that splits at semicolons. */
  private final class AllButNumbers implements QuoteStrategy {
    @Override
    public boolean quoteEmpty(int line, int column) {
      return true;
    }

    @Override
    public boolean quoteValue(int line, int column, String text) {
      return !(cells.get(column) instanceof Number);
    }
  }

  /** One row, with its line end. */
  String row(List<?> values) {
    cells = values.stream().map(CsvRows::cell).toList();
    written.getBuffer().setLength(0);
    try {
      csv.writeRecord(cells.stream().map(Object::toString).toList()).flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return written.toString();
  }

  /** Text that a sheet would run as a formula gets an apostrophe before it. */
  private static Object cell(Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.isPresent() ? cell(optional.get()) : "";
    }
    if (value instanceof Number) {
      return value;
    }
    boolean nested = value instanceof List<?> || value instanceof Map<?, ?>;
    String text = SafeText.shownLines(nested ? JsonObject.text(value) : value.toString());
    String visible = text.stripLeading();
    boolean formula = !visible.isEmpty() && "=+-@＝＋－＠".indexOf(visible.charAt(0)) >= 0;
    return formula || text.startsWith("\t") ? "'" + text : text;
  }
}
