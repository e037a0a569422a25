package dev.stet.records.read;

import static dev.stet.settings.RecordKeys.refuseIf;

import dev.stet.records.value.Accepted;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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

  private static final int MAX_FOOTER = 10_000;

  /** Takes the values of the {@link RecordKeys} that describe a file. */
  public static FileFormat of(Settings job) {
    return new FileFormat(
        job.get(RecordKeys.ENCODING).orElse(null),
        character(job.get(RecordKeys.SEPARATOR)),
        job.get(RecordKeys.QUOTE).orElse(null),
        job.get(RecordKeys.HEADER),
        job.get(RecordKeys.FOOTER).orElse(null),
        job.get(RecordKeys.SKIP).orElse(null),
        job.get(RecordKeys.COMMENT).orElse(null),
        character(job.get(RecordKeys.ESCAPE)),
        job.get(RecordKeys.ACCEPT).stream()
            .map(Accepted::named)
            .anyMatch(Accepted.EXTRA_CELLS::equals));
  }

  /** Refuses values of those keys that no file could have. */
  public static void check(Settings job) {
    String separator = job.get(RecordKeys.SEPARATOR).orElse(null);
    refuseIf("".equals(separator), "separator", "it is empty. Give one character, such as \";\"");
    refuseIf(
        job.get(RecordKeys.QUOTE).orElse("\"").equals(separator),
        "separator",
        "it is the same character as quote");
    String escape = job.get(RecordKeys.ESCAPE).orElse(null);
    refuseIf(
        escape != null && (escape.isEmpty() || escape.equals(separator)),
        "escape",
        "give one character that is not the separator, such as '\\'");
    refuseIf(
        job.get(RecordKeys.COMMENT).filter(String::isBlank).isPresent(),
        "comment",
        "it is empty. Give the text that starts a comment, such as \"#\"");
    refuseIf(job.get(RecordKeys.SKIP).orElse(0) < 0, "skip", "it cannot be negative");
    int footer = job.get(RecordKeys.FOOTER).orElse(0);
    refuseIf(
        footer < 0 || footer > MAX_FOOTER, "footer", "it is from 0 to " + MAX_FOOTER + " rows");
  }

  private static @Nullable Character character(Optional<String> given) {
    return given.filter(text -> !text.isEmpty()).map(text -> text.charAt(0)).orElse(null);
  }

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
