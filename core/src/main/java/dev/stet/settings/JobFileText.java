package dev.stet.settings;

import dev.stet.files.Causes;
import dev.stet.files.TextFile;
import dev.stet.job.StetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/**
 * The text of a job file, with one kind of line end. It explains its syntax errors, and can quote a
 * line in a message.
 */
record JobFileText(Path file, String text) {
  private static final int MOST_BYTES = 1 << 20;
  private static final int LONGEST_QUOTE = 200;
  private static final int MOST_SYNTAX_ERRORS = 10;
  private static final String PASSWORD =
      "(?i)((?:password|pwd)=).*?(?=&[\\w.-]+=|$)|(://[^/:@]*:).*(?=@)";

  /** Old DOS editors end a file with this character. */
  private static final String END_MARK = "\u001A";

  static JobFileText read(Path file) {
    byte[] bytes;
    String text;
    try (InputStream in = TextFile.openRegular(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
      text = bytes.length > MOST_BYTES ? "" : TextFile.read(bytes);
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          "cannot read the job file " + file + ": " + Causes.of(e),
          e);
    }
    if (bytes.length > MOST_BYTES || text.indexOf(0) >= 0) {
      throw mistake(file + " is not a job file, which is text in UTF-8 of at most 1 MiB");
    }
    if (text.startsWith("{\\rtf")) {
      throw mistake(file + " was saved as rich text. Save it as plain text.");
    }
    String whole = text.endsWith(END_MARK) ? text.substring(0, text.length() - 1) : text;
    return new JobFileText(file, whole.replace("\r\n", "\n").replace('\r', '\n'));
  }

  static StetException mistake(String message) {
    return new StetException(StetException.Kind.INVALID_JOB, message);
  }

  /** The line with this number, counted from 1. */
  String line(int number) {
    return text.lines().skip(Math.max(0, number - 1)).findFirst().orElse("");
  }

  /** Puts the file and line before a message, and quotes the line without its passwords. */
  String at(int number, String message) {
    String line = line(number).stripTrailing().replaceAll(PASSWORD, "$1$2***");
    String quote = line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line;
    return "%s:%d: %s\n%6d | %s".formatted(file, number, message, number, quote);
  }

  TomlTable parse() {
    TomlParseResult result = Toml.parse(text, TomlParseOptions.sourceless());
    if (!result.hasErrors()) {
      return result;
    }
    Map<Integer, String> firstOfLine = new TreeMap<>();
    for (TomlParseError error : result.errors()) {
      TomlPosition where = error.position();
      if (firstOfLine.size() < MOST_SYNTAX_ERRORS && !firstOfLine.containsKey(where.line())) {
        String complaint = String.valueOf(error.getMessage());
        String advice = explain(complaint, line(where.line()), where.column());
        firstOfLine.put(where.line(), at(where.line(), advice));
      }
    }
    throw mistake(String.join("\n", firstOfLine.values()));
  }

  /** Gives advice for the parser's complaint about a column, counted from 1, or the complaint. */
  private static String explain(String complaint, String line, int column) {
    int[] characters = line.codePoints().toArray();
    int found = column >= 1 && column <= characters.length ? characters[column - 1] : ' ';
    if (complaint.contains("escape")) {
      return "a backslash inside \"...\" starts an escape, and this is not one. Write / between"
          + " folders, or put the text in single quotes: '...'";
    }
    if (isCurly(found)
        || (complaint.contains("end of") && line.chars().anyMatch(JobFileText::isCurly))) {
      return "this line has curly quotes, as a word processor makes them. Type straight ones: \"";
    }
    if (found != ' ' && (Character.isSpaceChar(found) || found == 0x200B || found == 0xFEFF)) {
      return "column %d holds an invisible character (U+%04X). Type an ordinary space there."
          .formatted(column, found);
    }
    if (complaint.contains("previously defined")) {
      return complaint + ". Keep one of the two.";
    }
    if (line.matches("(?i)[^=]*=\\s*(true|false|yes|no|on)\\s*(#.*)?")) {
      return "write true or false, in lower case";
    }
    if (line.matches("[^=]*=\\s*[0-9]*,[0-9]+\\s*(#.*)?")) {
      return "write a number with a decimal point and no commas, such as 0.5";
    }
    if (line.matches("[\\w\\s-]+=\\s*[^\"'\\[{\\s#][^\"']*")) {
      String[] sides = line.split("=", 2);
      String value = sides[1].replaceFirst("\\s#.*", "").strip();
      return "text needs quotes: %s = \"%s\"".formatted(sides[0].strip(), value);
    }
    if (line.matches("\\s*[\\w-]+\\s*:.*")) {
      return "write key = value, with = in place of the colon";
    }
    return complaint;
  }

  private static boolean isCurly(int c) {
    return (c >= 0x2018 && c <= 0x201F) || c == 0xAB || c == 0xBB;
  }
}
