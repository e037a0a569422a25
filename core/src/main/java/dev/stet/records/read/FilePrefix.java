package dev.stet.records.read;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Reads exactly the first bytes of a file, which may be growing meanwhile. */
public final class FilePrefix extends InputStream {
  private final InputStream in;
  private long left;

  public FilePrefix(Path file, long length) throws IOException {
    this(Channels.newInputStream(FileChannel.open(file)), length);
  }

  /** The first bytes of a file's content as a stream gives it, such as one that unzips. */
  public FilePrefix(InputStream in, long length) {
    this.in = in;
    left = length;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int from, int length) throws IOException {
    if (left == 0) {
      return -1;
    }
    int count = in.read(into, from, (int) Math.min(length, left));
    if (count < 0) {
      throw new BadFile("it shrank while it was read");
    }
    left -= count;
    return count;
  }

  @Override
  public long skip(long count) throws IOException {
    long skipped = in.skip(Math.clamp(count, 0, left));
    left -= skipped;
    return skipped;
  }

  /** The gzip reader calls this to learn whether another member follows. */
  @Override
  public int available() {
    return (int) Math.min(left, Integer.MAX_VALUE);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
