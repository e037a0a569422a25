package dev.stet.fingerprint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Objects;

/** Ordinary unkeyed BLAKE2b (RFC 7693) of one message. Not thread-safe. */
public final class Blake2b {
  static final int BLOCK_BYTES = 128;
  private static final int PERSONAL_BYTES = 16;

  /** A message of this length is likely to go on, and repay the compiling of a quicker kernel. */
  static final int LONG_BYTES = 8 << 20;

  private final int outputBytes;
  private final long[] state = new long[8];
  private final byte[] block = new byte[BLOCK_BYTES];
  private final LongBuffer blockAsWords = littleEndian(block, 0);
  private final Compression compression = new Compression(Rounds.LOOPED);
  private int filled;
  private long length;

  public Blake2b(int outputBytes) {
    this(outputBytes, "");
  }

  public Blake2b(int outputBytes, String personal) {
    byte[] name = personal.getBytes(UTF_8);
    if (outputBytes < 1 || outputBytes > 64) {
      throw new IllegalArgumentException("BLAKE2b gives 1 to 64 bytes, not " + outputBytes);
    }
    if (name.length > PERSONAL_BYTES) {
      throw new IllegalArgumentException("a personalisation has at most 16 bytes: " + personal);
    }
    this.outputBytes = outputBytes;
    for (int word = 0; word < 8; word++) {
      state[word] = Compression.initial(word, outputBytes);
    }
    LongBuffer padded = littleEndian(Arrays.copyOf(name, PERSONAL_BYTES), 0);
    state[6] ^= padded.get(0);
    state[7] ^= padded.get(1);
  }

  public Blake2b update(byte[] bytes) {
    return update(bytes, 0, bytes.length);
  }

  public Blake2b update(byte[] bytes, int offset, int count) {
    Objects.checkFromIndexSize(offset, count, bytes.length);
    int done = 0;
    while (done < count) {
      // A full block waits for more input, since the last one is compressed differently.
      if (filled == BLOCK_BYTES) {
        compress(0);
      }
      if (length >= LONG_BYTES && filled == 0 && count - done > BLOCK_BYTES) {
        done += compressInPlace(bytes, offset + done, (count - done - 1) / BLOCK_BYTES);
      }
      int step = Math.min(count - done, BLOCK_BYTES - filled);
      System.arraycopy(bytes, offset + done, block, filled, step);
      filled += step;
      done += step;
    }
    return this;
  }

  /** Adds a number as 8 little-endian bytes. */
  Blake2b updateLong(long number) {
    byte[] bytes = new byte[Long.BYTES];
    littleEndian(bytes, 0).put(number);
    return update(bytes);
  }

  /** Returns the digest. No method may be called after this one. */
  public byte[] finish() {
    Arrays.fill(block, filled, BLOCK_BYTES, (byte) 0);
    compress(Compression.LAST);
    blockAsWords.put(0, state);
    return Arrays.copyOf(block, outputBytes);
  }

  private void compress(long last) {
    length += filled;
    compression.compress(state, blockAsWords, 0, length, last);
    filled = 0;
  }

  /** Takes whole blocks of a long message that are not the last, and returns their bytes. */
  private int compressInPlace(byte[] bytes, int offset, int blocks) {
    PlainKernels.fastest().compress(state, littleEndian(bytes, offset), blocks, length);
    length += (long) blocks * BLOCK_BYTES;
    return blocks * BLOCK_BYTES;
  }

  private static LongBuffer littleEndian(byte[] bytes, int offset) {
    return ByteBuffer.wrap(bytes).position(offset).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }
}
