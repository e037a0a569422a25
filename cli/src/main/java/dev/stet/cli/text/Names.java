package dev.stet.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * File names, which are bytes, as text. As in the API, a byte that is not UTF-8 is the lone
 * surrogate U+DC00 plus its value.
 */
public final class Names {
  private static final int RAW_BYTE = 0xDC00;

  private Names() {}

  public static String decode(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (RAW_BYTE + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  public static byte[] encode(String name) {
    if (isText(name)) {
      return name.getBytes(UTF_8);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int c : name.codePoints().toArray()) {
      if (isRawByte(c)) {
        bytes.write(c - RAW_BYTE);
      } else {
        bytes.writeBytes(Character.toString(c).getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  /** The path with exactly this name's bytes. It is relative if the name is. */
  public static Path path(String name) {
    if (isText(name)) {
      return Path.of(name);
    }
    // Only a URI carries bytes that are not text into a Path.
    StringBuilder uri = new StringBuilder(name.startsWith("/") ? "file://" : "file:///");
    for (byte b : encode(name)) {
      uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
    }
    Path rooted = Path.of(URI.create(uri.toString()));
    return name.startsWith("/") ? rooted : rooted.subpath(0, rooted.getNameCount());
  }

  /** One line for a person: nothing in it can move the cursor or pass for another line. */
  public static String shown(String text) {
    return escape(text, false);
  }

  /** As {@link #shown}, but line ends and tabs stay. */
  public static String shownLines(String text) {
    return escape(text.replace("\r\n", "\n"), true);
  }

  private static String escape(String text, boolean keepLayout) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      i += Character.charCount(c);
      if (c == '\n' || c == '\t') {
        shown.append(keepLayout ? Character.toString(c) : c == '\n' ? "\\n" : "\\t");
      } else if (c < ' ' || c == 0x7F || isRawByte(c)) {
        shown.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
      } else if (c > 0x7F && disturbsLayout(c)) {
        shown.append("\\u").append(HexFormat.of().toHexDigits((char) c));
      } else {
        shown.appendCodePoint(c);
      }
    }
    return shown.toString();
  }

  /** Controls, stray surrogates, line separators and overrides of the writing direction. */
  private static boolean disturbsLayout(int c) {
    return Character.isISOControl(c)
        || Character.getType(c) == Character.SURROGATE
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }

  private static boolean isText(String name) {
    for (int i = 0; i < name.length(); ) {
      int c = name.codePointAt(i);
      if (isRawByte(c)) {
        return false;
      }
      i += Character.charCount(c);
    }
    return true;
  }

  private static boolean isRawByte(int c) {
    return c >= RAW_BYTE + 0x80 && c <= RAW_BYTE + 0xFF;
  }
}
