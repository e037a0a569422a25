package dev.stet.cli.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Faults;
import dev.stet.cli.text.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/** The text of a job file, however an editor saved it, and the way to point at one of its lines. */
record JobText(Path file, String text) {
  private static final int MOST_BYTES = 1 << 20;
  private static final int LONGEST_QUOTE = 200;
  private static final String PASSWORD = "(?i)((?:password|pwd)=)[^&]*|(://[^/:@]+:).*(?=@)";

  static JobText read(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (IOException e) {
      throw new UsageException("cannot read the job file " + file + ": " + Faults.reason(e), e);
    }
    String text = decode(bytes).replace("\r\n", "\n").replace('\r', '\n');
    if (bytes.length > MOST_BYTES || text.indexOf(0) >= 0) {
      throw new UsageException(file + " is not a job file, which is text of at most 1 MiB");
    }
    if (text.startsWith("{\\rtf")) {
      throw new UsageException(file + " was saved as rich text. Save it as plain text.");
    }
    int start = text.startsWith("\uFEFF") ? 1 : 0;
    int end = text.endsWith("\u001A") ? text.length() - 1 : text.length();
    return new JobText(file, text.substring(start, end));
  }

  private static String decode(byte[] bytes) {
    if (bytes.length >= 2) {
      char mark = ByteBuffer.wrap(bytes).getChar();
      if (mark == 0xFEFF || mark == 0xFFFE) {
        return new String(bytes, UTF_16);
      }
      // A job file starts with ASCII, so a zero beside it is UTF-16 without its mark.
      if (bytes[0] == 0 || bytes[1] == 0) {
        return new String(bytes, bytes[0] == 0 ? UTF_16BE : UTF_16LE);
      }
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notUtf8) {
      return new String(bytes, Charset.forName("windows-1252"));
    }
  }

  /** The line with this number, counted from 1. */
  String line(int number) {
    return text.lines().skip(Math.max(0, number - 1)).findFirst().orElse("");
  }

  /** A message that names a line, and quotes it below. */
  String at(int number, String message) {
    String line = line(number).stripTrailing().replaceAll(PASSWORD, "$1$2***");
    String quote = line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line;
    return "%s:%d: %s\n%6d | %s".formatted(file, number, message, number, Names.shown(quote));
  }
}
