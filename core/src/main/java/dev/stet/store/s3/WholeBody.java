package dev.stet.store.s3;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.RetryableException;

/** The body of an answer. If it breaks off, the SDK is told to ask again. */
final class WholeBody extends FilterInputStream {
  /** Says that an answer is whole, but does not hold the bytes that are stored. */
  static final class NotAsStoredException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final @Nullable Long size;
  private long done;

  /** The size is null if no listing has given one. */
  WholeBody(InputStream body, @Nullable Long size) {
    super(body);
    this.size = size;
  }

  @Override
  public int read() throws NotAsStoredException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int from, int most) throws NotAsStoredException {
    int count;
    try {
      count = in.read(into, from, most);
    } catch (IOException e) {
      throw RetryableException.create("the body broke off", e);
    }
    done += Math.max(0, count);
    if (size != null && (done > size || (count < 0 && done < size))) {
      throw new NotAsStoredException();
    }
    return count;
  }
}
