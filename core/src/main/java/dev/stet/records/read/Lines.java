package dev.stet.records.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.stet.records.read.Position.Encoding;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.JsonText;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The lines of a text, each a stretch of one buffer, with the place at which it starts. */
final class Lines implements Closeable {
  static final int LONGEST = 16 << 20;
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
  private static final byte DOS_END_OF_FILE = 0x1A;

  private final InputStream in;
  private byte[] buffer = new byte[1 << 16];
  private long bufferOffset;
  private int filled;
  private int start;
  private int from;
  private int to;
  private int next;
  private boolean exhausted;
  private boolean ascii;
  private long number;
  private Encoding encoding = Encoding.ASCII;
  private Encoding encodingBefore = Encoding.ASCII;

  Lines(InputStream in) {
    this.in = in;
  }

  boolean next() throws IOException {
    start = next;
    int at = start;
    int bits = 0;
    while (true) {
      byte[] bytes = buffer;
      int end = filled;
      for (; at < end && bytes[at] != '\n' && bytes[at] != '\r'; at++) {
        bits |= bytes[at];
      }
      if (at - start > LONGEST) {
        throw tooLong(number + 1);
      }
      // A carriage return needs the byte after it.
      if (exhausted || at + 1 < end || (at < end && bytes[at] == '\n')) {
        break;
      }
      at -= refill();
    }
    if (start == filled) {
      return false;
    }
    from = start;
    to = at;
    next =
        Math.min(
            filled, at + (at + 1 < filled && buffer[at] == '\r' && buffer[at + 1] == '\n' ? 2 : 1));
    ascii = bits >= 0;
    number++;
    encodingBefore = encoding;
    trimMarks();
    return true;
  }

  /** Files that were joined have their byte order marks in the middle. */
  private void trimMarks() {
    while (!ascii
        && to - from >= 3
        && Arrays.equals(buffer, from, from + 3, BYTE_ORDER_MARK, 0, 3)) {
      from += 3;
      encoding = Encoding.UTF8;
    }
    if (to > from && to == filled && buffer[to - 1] == DOS_END_OF_FILE) {
      to--;
    }
  }

  static BadFile tooLong(long line) {
    return new BadFile(
        line,
        "the record is longer than "
            + (LONGEST >> 20)
            + " MiB. Is a quote left open, or is all on one line?");
  }

  /** Moves the current line to the buffer's start, reads more, and gives the distance moved. */
  private int refill() throws IOException {
    int shift = start;
    System.arraycopy(buffer, shift, buffer, 0, filled - shift);
    filled -= shift;
    bufferOffset += shift;
    start = 0;
    next = 0;
    if (filled == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * filled, LONGEST + 4));
    }
    int count = in.read(buffer, filled, buffer.length - filled);
    exhausted = count < 0;
    filled += Math.max(count, 0);
    return shift;
  }

  /** Goes on at a place that an earlier reading reached, unless this one is past it. */
  void skipTo(Position position) throws IOException {
    long ahead = position.offset() - bufferOffset;
    if (ahead < next) {
      return;
    }
    if (ahead <= filled) {
      next = (int) ahead;
    } else {
      in.skipNBytes(ahead - filled);
      bufferOffset = position.offset();
      filled = 0;
      next = 0;
    }
    number = position.lines();
    encoding = position.encoding();
  }

  long number() {
    return number;
  }

  long startOffset() {
    return bufferOffset + start;
  }

  long endOffset() {
    return bufferOffset + to;
  }

  Position before() {
    return new Position(startOffset(), number - 1, encodingBefore);
  }

  Position after() {
    return new Position(bufferOffset + next, number, encoding);
  }

  boolean isTerminated() {
    return next > to && buffer[next - 1] != DOS_END_OF_FILE;
  }

  /** The line's end, with a Windows one as a plain newline. */
  char terminator() {
    return (char) buffer[next - 1];
  }

  /** The first byte that is not a space, or -1 in a blank line. */
  int firstByte() {
    for (int i = from; i < to; i++) {
      if (buffer[i] != ' ' && buffer[i] != '\t') {
        return buffer[i] & 0xFF;
      }
    }
    return -1;
  }

  JsonParser json() throws IOException {
    return ascii
        ? JsonText.FACTORY.createParser(buffer, from, to - from)
        : JsonText.FACTORY.createParser(text());
  }

  /** UTF-8 if it is that, else Windows-1252. A file that holds both is damaged. */
  String text() {
    if (ascii) {
      return new String(buffer, from, to - from, ISO_8859_1);
    }
    String text = utf8();
    Encoding shown = text == null ? Encoding.WINDOWS_1252 : Encoding.UTF8;
    if (encoding != Encoding.ASCII && encoding != shown) {
      throw new BadRecord("the file mixes UTF-8 with another encoding. Save all of it as UTF-8");
    }
    if (text == null) {
      text = anyText();
      if (text.indexOf(0xFFFD) >= 0) {
        throw new BadRecord("it is neither UTF-8 nor Windows-1252. Save the file as UTF-8");
      }
    }
    encoding = shown;
    return text;
  }

  /** The line as well as it can be read. */
  String anyText() {
    String text = utf8();
    return text != null
        ? text
        : new String(buffer, from, to - from, Charset.forName("windows-1252"));
  }

  private @Nullable String utf8() {
    String text = new String(buffer, from, to - from, UTF_8);
    if (text.indexOf(0xFFFD) < 0) {
      return text;
    }
    byte[] again = text.getBytes(UTF_8);
    return Arrays.equals(again, 0, again.length, buffer, from, to) ? text : null;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
