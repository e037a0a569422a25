package dev.stet.files;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.CodingErrorAction;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one place where a user's bytes become text. A byte order mark decides the charset, or else a
 * declared one, or else it is UTF-8. Nothing is guessed, and a byte that does not fit is an error.
 */
public final class TextFile {
  private static final int MARK_BYTES = 4;
  private static final String MARK = "\uFEFF";

  /** The mark of UTF-16LE is the start of that of UTF-32LE, so it comes later. */
  private static final List<Charset> WITH_MARKS =
      List.of(UTF_8, UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE);

  /** No text has this character, so it can stand for a byte that does not fit. */
  private static final String MISFIT = "\uFFFF";

  private final InputStream bytes;
  private final Charset written;
  private final Charset charsetOfBytes;

  private TextFile(InputStream in, Charset written) {
    this.written = written;
    boolean endsLinesAsAscii = new String(new byte[] {'\n'}, written).equals("\n");
    bytes = endsLinesAsAscii ? in : new Utf8Transcoder(in, written);
    charsetOfBytes = endsLinesAsAscii ? written : UTF_8;
  }

  /** Opens a file that the user has named. A pipe or a device could keep stet waiting for ever. */
  public static InputStream openRegular(Path file) throws IOException {
    if (Files.readAttributes(file, BasicFileAttributes.class).isOther()) {
      throw new FileSystemException(
          file.toString(),
          null,
          "it is a pipe, a socket or a device. Save the text in a regular file, and name that");
    }
    return Files.newInputStream(file);
  }

  /**
   * Decodes the whole of a small file for which no charset can be declared, and leaves out its byte
   * order mark.
   *
   * @throws IOException naming the first line with a byte that does not fit
   */
  public static String read(byte[] content) throws IOException {
    Charset charset = charsetOf(content, null);
    String text = markingMisfits(charset).decode(ByteBuffer.wrap(content)).toString();
    if (text.contains(MISFIT)) {
      long line = text.substring(0, text.indexOf(MISFIT) + 1).lines().count();
      throw new CharConversionException(
          "line " + line + " is not " + charset + ". Save the file as UTF-8.");
    }
    return text.startsWith(MARK) ? text.substring(1) : text;
  }

  /** Opens a file for a caller that cuts {@link #bytes} into lines, and decodes each of them. */
  public static TextFile open(InputStream source, @Nullable Charset declared) throws IOException {
    PushbackInputStream in = new PushbackInputStream(source, MARK_BYTES);
    byte[] head = in.readNBytes(MARK_BYTES);
    in.unread(head);
    return new TextFile(in, charsetOf(head, declared));
  }

  private static Charset charsetOf(byte[] head, @Nullable Charset declared) {
    for (Charset charset : WITH_MARKS) {
      byte[] mark = MARK.getBytes(charset);
      if (Arrays.equals(head, 0, Math.min(mark.length, head.length), mark, 0, mark.length)) {
        return charset;
      }
    }
    return declared == null ? UTF_8 : declared;
  }

  private static CharsetDecoder markingMisfits(Charset charset) {
    return charset
        .newDecoder()
        .replaceWith(MISFIT)
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE);
  }

  /** The charset in which the file is read. */
  public Charset charset() {
    return written;
  }

  /** The file in a form in which a line ends at the byte of an ASCII line end. */
  public InputStream bytes() {
    return bytes;
  }

  /** Whether a line with no byte above 127 is sure to be ASCII. In ISO-2022-JP it is not. */
  public boolean extendsAscii() {
    return charsetOfBytes.equals(UTF_8);
  }

  /** Decodes a part of {@link #bytes} that cuts no character. */
  public String decode(byte[] part, int from, int length) throws CharacterCodingException {
    String text = show(part, from, length);
    return text.indexOf('\uFFFD') < 0
        ? text
        : charsetOfBytes.newDecoder().decode(ByteBuffer.wrap(part, from, length)).toString();
  }

  /** The same for a message, with U+FFFD for any byte that does not fit. */
  public String show(byte[] part, int from, int length) {
    return new String(part, from, length, charsetOfBytes);
  }

  /** Reads the rest as text. It fails only once all that precedes a misfit has been read. */
  public Reader reader() {
    return new FilterReader(new InputStreamReader(bytes, markingMisfits(charsetOfBytes))) {
      private boolean atMisfit;

      @Override
      public int read(char[] into, int from, int length) throws IOException {
        int count = atMisfit ? 0 : in.read(into, from, length);
        for (int i = 0; i < count; i++) {
          if (into[from + i] == MISFIT.charAt(0)) {
            atMisfit = true;
            count = i;
          }
        }
        if (atMisfit && count == 0) {
          throw new CharacterCodingException();
        }
        return count;
      }
    };
  }

  /** Turns a charset into UTF-8. It holds back half a last character, since the file may grow. */
  private static final class Utf8Transcoder extends InputStream {
    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer undecoded = ByteBuffer.allocate(1 << 16);
    private ByteBuffer ready = ByteBuffer.allocate(0);

    Utf8Transcoder(InputStream in, Charset charset) {
      this.in = in;
      decoder = charset.newDecoder();
    }

    @Override
    public int read() throws IOException {
      return fill() ? ready.get() & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      if (length > 0 && !fill()) {
        return -1;
      }
      int count = Math.min(length, ready.remaining());
      ready.get(into, from, count);
      return count;
    }

    private boolean fill() throws IOException {
      while (!ready.hasRemaining()) {
        int count = in.read(undecoded.array(), undecoded.position(), undecoded.remaining());
        if (count < 0) {
          return false;
        }
        undecoded.position(undecoded.position() + count).flip();
        CharBuffer text = CharBuffer.allocate(undecoded.remaining());
        ByteArrayOutputStream utf8 = new ByteArrayOutputStream();
        CoderResult result;
        do {
          result = decoder.decode(undecoded, text.clear(), false);
          utf8.writeBytes(text.flip().toString().getBytes(UTF_8));
          if (result.isError()) {
            // No UTF-8 has this byte, so only its own line is found not to fit.
            utf8.write(0xFF);
            // Only one code unit is skipped, since a newline may follow half a surrogate pair.
            undecoded.position(
                undecoded.position() + Math.round(1 / decoder.averageCharsPerByte()));
          }
        } while (result.isError());
        undecoded.compact();
        ready = ByteBuffer.wrap(utf8.toByteArray());
      }
      return true;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
