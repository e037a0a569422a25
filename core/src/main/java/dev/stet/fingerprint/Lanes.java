package dev.stet.fingerprint;

import static dev.stet.fingerprint.Kernel.LANES;
import static dev.stet.fingerprint.Kernel.STRIPE_BYTES;
import static dev.stet.fingerprint.Kernel.STRIPE_WORDS;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * The lane digests of a stretch of content that starts where a chunk does. Not thread-safe.
 *
 * <p>Each stripe is copied before a kernel sees it. A copy from a mapping whose file was cut short
 * throws, where a vector load would crash the JVM.
 */
final class Lanes {
  static final int CHUNK_BYTES = 1 << 20;

  private static final long[] INITIAL = new long[Kernel.STATE_WORDS];

  static {
    for (int i = 0; i < INITIAL.length; i++) {
      INITIAL[i] = Compression.initial(i / LANES, Digest.BYTES);
    }
  }

  private final Supplier<Kernel> kernels;
  private final int length;
  private final ByteBuffer digests;
  private final long[] state = INITIAL.clone();
  private long[] stripe = new long[STRIPE_WORDS];
  private long[] nextStripe = new long[STRIPE_WORDS];
  private int absorbed;

  Lanes(Supplier<Kernel> kernels, int length) {
    this.kernels = kernels;
    this.length = length;
    this.digests =
        ByteBuffer.allocate(Math.ceilDiv(length, CHUNK_BYTES) * LANES * Digest.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Takes the next bytes, from 0 to the limit. All but the last piece must be whole stripes. */
  Lanes absorb(ByteBuffer piece) {
    int at = 0;
    while (at < piece.limit()) {
      int count = Math.min(piece.limit() - at, CHUNK_BYTES - absorbed % CHUNK_BYTES);
      absorbWithinChunk(piece.slice(at, count).order(ByteOrder.LITTLE_ENDIAN));
      at += count;
    }
    return this;
  }

  /** Each chunk's eight digests in order, once all of the stretch has been absorbed. */
  byte[] digests() {
    return digests.array();
  }

  private void absorbWithinChunk(ByteBuffer piece) {
    Kernel kernel = kernels.get();
    LongBuffer words = piece.asLongBuffer();
    int whole = piece.limit() / STRIPE_BYTES;
    long laneBytes = absorbed % CHUNK_BYTES / LANES;
    absorbed += piece.limit();
    boolean endsChunk = absorbed == length || absorbed % CHUNK_BYTES == 0;

    if (whole > 0) {
      words.get(stripe);
      compressAhead(kernel, words, whole - 1, laneBytes);
      laneBytes += (long) whole * Blake2b.BLOCK_BYTES;
    }
    if (piece.limit() % STRIPE_BYTES != 0) {
      if (whole > 0) {
        kernel.compress(state, stripe, laneBytes, 0);
      }
      copyPadded(piece, words);
      laneBytes += Blake2b.BLOCK_BYTES;
    }
    kernel.compress(state, stripe, laneBytes, endsChunk ? Compression.LAST : 0);
    if (endsChunk) {
      endChunk();
    }
  }

  /** Copies each stripe one turn early, so that the wait for memory hides behind the kernel. */
  private void compressAhead(Kernel kernel, LongBuffer words, int stripes, long laneBytes) {
    long[] current = stripe;
    long[] next = nextStripe;
    for (int done = 1; done <= stripes; done++) {
      words.get(next);
      kernel.compress(state, current, laneBytes + (long) done * Blake2b.BLOCK_BYTES, 0);
      long[] free = current;
      current = next;
      next = free;
    }
    stripe = current;
    nextStripe = next;
  }

  private void copyPadded(ByteBuffer piece, LongBuffer words) {
    int whole = words.remaining();
    words.get(stripe, 0, whole);
    Arrays.fill(stripe, whole, STRIPE_WORDS, 0);
    for (int at = words.limit() * Long.BYTES; at < piece.limit(); at++) {
      stripe[whole] |= (piece.get(at) & 0xffL) << (at % Long.BYTES * Byte.SIZE);
    }
  }

  private void endChunk() {
    for (int lane = 0; lane < LANES; lane++) {
      for (int word = 0; word < Digest.BYTES / Long.BYTES; word++) {
        digests.putLong(state[word * LANES + lane]);
      }
    }
    System.arraycopy(INITIAL, 0, state, 0, state.length);
  }
}
