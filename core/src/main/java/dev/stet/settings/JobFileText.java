package dev.stet.settings;

import dev.stet.files.Causes;
import dev.stet.files.TextFile;
import dev.stet.job.StetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** The text of a job file, with one kind of line end. It can quote a line in a message. */
record JobFileText(Path file, String text) {
  private static final int MOST_BYTES = 1 << 20;
  private static final int LONGEST_QUOTE = 200;
  private static final String PASSWORD = "(?i)((?:password|pwd)=)[^&]*|(://[^/:@]+:).*(?=@)";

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
}
