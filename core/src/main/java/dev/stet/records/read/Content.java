package dev.stet.records.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A file's first bytes, and the text that they hold. */
public final class Content {
  private static final int BUFFER = 1 << 16;

  private Content() {}

  /** Exactly the first {@code length} bytes, though the file may be growing. */
  public static InputStream prefix(Path file, long length) throws IOException {
    return new Prefix(FileChannel.open(file), length);
  }

  /** Unzips, and turns UTF-16 and UTF-32 into UTF-8. Other bytes pass as they are. */
  static InputStream text(InputStream bytes) throws IOException {
    InputStream in = new BufferedInputStream(bytes, BUFFER);
    try {
      if (isZipped(in)) {
        in = new BufferedInputStream(new GZIPInputStream(in, BUFFER), BUFFER);
      }
      String head = head(in);
      if (head.matches("504b0304|d0cf11e0|50415231|28b52ffd|fd377a58")) {
        throw new BadFile(
            "it is a workbook, an archive or Parquet. Save it as CSV or JSON Lines, gzipped or not");
      }
      String wide = wideCharset(head);
      return wide == null ? in : new AsUtf8(in, Charset.forName(wide));
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private static boolean isZipped(InputStream in) throws IOException {
    return head(in).startsWith("1f8b");
  }

  private static String head(InputStream in) throws IOException {
    in.mark(4);
    byte[] head = in.readNBytes(4);
    in.reset();
    return HexFormat.of().formatHex(head);
  }

  /** Without a byte order mark, the zeros beside a first ASCII letter tell. */
  private static @Nullable String wideCharset(String head) {
    if (head.matches("fffe0000|(?!00)..000000")) {
      return "UTF-32LE";
    } else if (head.matches("0000feff|000000(?!00)..")) {
      return "UTF-32BE";
    } else if (head.matches("fffe.*|(?!00)..00.*")) {
      return "UTF-16LE";
    }
    return head.matches("feff.*|00(?!00)..+") ? "UTF-16BE" : null;
  }

  private abstract static class InBlocks extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public abstract int read(byte[] into, int from, int length) throws IOException;
  }

  private static final class Prefix extends InBlocks {
    private final FileChannel channel;
    private final long end;
    private long position;

    Prefix(FileChannel channel, long end) {
      this.channel = channel;
      this.end = end;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      if (position == end) {
        return -1;
      }
      int count =
          channel.read(
              ByteBuffer.wrap(into, from, (int) Math.min(length, end - position)), position);
      if (count < 0) {
        throw new BadFile("it shrank while it was read");
      }
      position += count;
      return count;
    }

    @Override
    public long skip(long count) {
      long step = Math.clamp(count, 0, end - position);
      position += step;
      return step;
    }

    /** By this, gzip's reader knows that a further member follows. */
    @Override
    public int available() {
      return (int) Math.min(end - position, Integer.MAX_VALUE);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  /** Half a character at the end is left for the time when the file has grown. */
  private static final class AsUtf8 extends InBlocks {
    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer wide = ByteBuffer.allocate(BUFFER);
    private ByteBuffer ready = ByteBuffer.allocate(0);

    AsUtf8(InputStream in, Charset charset) {
      this.in = in;
      decoder = charset.newDecoder();
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      while (!ready.hasRemaining()) {
        int count = in.read(wide.array(), wide.position(), wide.remaining());
        if (count < 0) {
          return -1;
        }
        wide.position(wide.position() + count).flip();
        CharBuffer text = CharBuffer.allocate(wide.remaining());
        if (decoder.decode(wide, text, false).isError()) {
          throw new BadFile("it starts as " + decoder.charset() + " text, but does not go on so");
        }
        wide.compact();
        ready = UTF_8.encode(text.flip());
      }
      int count = Math.min(length, ready.remaining());
      ready.get(into, from, count);
      return count;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
