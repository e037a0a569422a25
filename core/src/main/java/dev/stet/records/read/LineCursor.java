package dev.stet.records.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import dev.stet.files.Json;
import dev.stet.files.TextFile;
import dev.stet.records.read.ResumePoint.Encoding;
import dev.stet.records.value.BadRecord;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Steps through the lines of a file without copying them, and knows the offset of each. */
final class LineCursor implements Closeable {
  static final int MAX_LENGTH = 16 << 20;
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
  private static final byte DOS_END_OF_FILE = 0x1A;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final String GZIP = "1f8b";

  /** The first bytes of zip (so of xlsx), xls, Parquet, zstd, xz, bzip2, 7z, rar and lz4 files. */
  private static final Pattern NOT_TEXT =
      Pattern.compile(
          "504b0304|d0cf11e0|50415231|28b52ffd|fd377a58|425a683[1-9]|377abcaf|52617221|04224d18");

  private final TextFile file;
  private final InputStream in;
  private byte[] buffer = new byte[BUFFER_BYTES];
  private long bufferOffset;
  private int filled;
  private int start;
  private int from;
  private int to;
  private int next;
  private boolean exhausted;
  private boolean ascii;
  private boolean cutOff;
  private long number;
  private Encoding encoding = Encoding.ASCII;
  private Encoding encodingBefore = Encoding.ASCII;

  private LineCursor(TextFile file) {
    this.file = file;
    in = file.bytes();
  }

  /** Opens the first {@code length} bytes of a file, and unzips them if they are gzipped. */
  static LineCursor open(Path path, long length, @Nullable Charset declared) throws IOException {
    InputStream in = new BufferedInputStream(new FilePrefix(path, length), BUFFER_BYTES);
    try {
      if (signature(in).startsWith(GZIP)) {
        in = new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES), BUFFER_BYTES);
      }
      if (NOT_TEXT.matcher(signature(in)).matches()) {
        throw new BadFile(
            "it is a workbook, an archive or Parquet. Save it as CSV or JSON Lines, gzipped or not");
      }
      return new LineCursor(TextFile.open(in, declared));
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private static String signature(InputStream in) throws IOException {
    in.mark(4);
    byte[] head = in.readNBytes(4);
    in.reset();
    return HexFormat.of().formatHex(head);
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
      if (at - start > MAX_LENGTH) {
        throw tooLong(number + 1);
      }
      // After a carriage return, the next byte must be read to see whether it is a newline.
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
    ascii = bits >= 0 && file.extendsAscii();
    number++;
    encodingBefore = encoding;
    trimMarks();
    cutOff = !isTerminated();
    return true;
  }

  /** Files that were joined have their byte order marks in the middle. */
  private void trimMarks() {
    while (!ascii
        && to - from >= 3
        && Arrays.equals(buffer, from, from + 3, BYTE_ORDER_MARK, 0, 3)) {
      from += 3;
    }
    if (to > from && to == filled && buffer[to - 1] == DOS_END_OF_FILE) {
      to--;
    }
  }

  static BadFile tooLong(long line) {
    return new BadFile(
        line,
        "the record is longer than "
            + (MAX_LENGTH >> 20)
            + " MiB. Is a quote left open, or is all on one line?");
  }

  /** Moves the current line to the buffer's start, reads more, and returns the distance moved. */
  private int refill() throws IOException {
    int shift = start;
    System.arraycopy(buffer, shift, buffer, 0, filled - shift);
    filled -= shift;
    bufferOffset += shift;
    start = 0;
    next = 0;
    if (filled == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * filled, MAX_LENGTH + 4));
    }
    int count = in.read(buffer, filled, buffer.length - filled);
    exhausted = count < 0;
    filled += Math.max(count, 0);
    return shift;
  }

  /** Skips to where an earlier run stopped, unless reading the header has passed that. */
  void skipTo(ResumePoint position) throws IOException {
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

  ResumePoint before() {
    return new ResumePoint(startOffset(), number - 1, encodingBefore);
  }

  ResumePoint after() {
    return new ResumePoint(bufferOffset + next, number, encoding);
  }

  boolean isTerminated() {
    return next > to && buffer[next - 1] != DOS_END_OF_FILE;
  }

  /** The line end, as the file has it. */
  String terminator() {
    return new String(buffer, to, next - to, ISO_8859_1);
  }

  /** Whether the latest line has no line end. It still tells once there is no next line. */
  boolean wasCutOff() {
    return cutOff;
  }

  /** The start of a file of which no line has been read, however long its first line is. */
  String start() throws IOException {
    byte[] head = in.readNBytes(BUFFER_BYTES);
    return file.show(head, 0, head.length).replace("\uFEFF", "");
  }

  /** All the text of a file of which no line has been read. */
  Reader reader() {
    return file.reader();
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
        ? Json.EXACT.createParser(buffer, from, to - from)
        : Json.EXACT.createParser(text());
  }

  /** The line as text. Throws {@link BadRecord} if its bytes do not fit the file's charset. */
  String text() {
    if (ascii) {
      return new String(buffer, from, to - from, ISO_8859_1);
    }
    try {
      String text = file.decode(buffer, from, to - from);
      encoding = encoding == Encoding.ASCII ? Encoding.UTF8 : encoding;
      return text;
    } catch (CharacterCodingException _) {
      throw new BadRecord(misfit()).needingKey();
    }
  }

  /** What to say of a byte that does not fit the file's charset. */
  String misfit() {
    return "it is not "
        + file.charset()
        + ". Save the file as UTF-8, or name its charset with the key encoding, such as encoding = \"windows-1252\"";
  }

  /** The line as text, with U+FFFD for any byte that does not fit. */
  String anyText() {
    return file.show(buffer, from, to - from);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
