package dev.stet.records.read;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a job declares of its files. A null or an empty list stands for what it leaves open.
 *
 * @param quote one character, or the empty string if quotes are plain text
 * @param header the names of the fields, if the files have no header row
 * @param footer how many rows at the end are no records
 * @param skip how many lines at the start are neither header nor records
 * @param comment the text that starts a line which is no record
 * @param escape the character that makes a quote, a separator or a line end plain text
 * @param extraCells whether any row may have empty cells beyond the header's
 */
public record FileFormat(
    @Nullable Charset encoding,
    @Nullable Character separator,
    @Nullable String quote,
    List<String> header,
    @Nullable Integer footer,
    @Nullable Integer skip,
    @Nullable String comment,
    @Nullable Character escape,
    boolean extraCells) {
  private static final List<Character> USUAL_SEPARATORS = List.of(',', ';', '\t', '|');

  /** A splitter for each separator that a file may have. */
  List<CellSplitter> splitters() {
    String used = Objects.requireNonNullElse(quote, "\"");
    return (separator == null ? USUAL_SEPARATORS : List.of(separator))
        .stream()
            .filter(each -> used.indexOf(each) < 0)
            .map(each -> new CellSplitter(each, used, escape))
            .toList();
  }

  boolean isDelimited() {
    return separator != null || !header.isEmpty();
  }

  int skipped() {
    return skip == null ? 0 : skip;
  }

  /** Whether the current line is a comment, or one of those to skip. */
  boolean passesOver(LineCursor line) {
    return line.number() <= skipped() || (comment != null && isComment(line.anyText()));
  }

  boolean isComment(String line) {
    return comment != null && line.startsWith(comment);
  }
}
