package dev.stet.records.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Names;
import java.net.URLDecoder;
import java.util.stream.Collectors;

/** Turns paths and messages into text that every database can hold. */
final class StoredText {
  private StoredText() {}

  /** Writes the percent sign, and each byte of a name that is not UTF-8, as %XX. */
  static String escaped(String path) {
    return path.codePoints()
        .mapToObj(
            c ->
                c == '%' || (c >= 0xDC80 && c <= 0xDCFF)
                    ? "%%%02X".formatted(c & 0xFF)
                    : Character.toString(c))
        .collect(Collectors.joining());
  }

  static String unescaped(String stored) {
    String latin1 = new String(stored.replace("+", "%2B").getBytes(UTF_8), ISO_8859_1);
    byte[] bytes = URLDecoder.decode(latin1, ISO_8859_1).getBytes(ISO_8859_1);
    return Names.decode(bytes, 0, bytes.length);
  }

  /** PostgreSQL's text cannot hold a NUL character. */
  static String withoutNul(String text) {
    return text.replace("\0", "\\u0000");
  }
}
