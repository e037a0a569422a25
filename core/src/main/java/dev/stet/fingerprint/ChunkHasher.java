package dev.stet.fingerprint;

import static dev.stet.fingerprint.Kernel.LANES;
import static dev.stet.fingerprint.Kernel.STRIPE_BYTES;
import static dev.stet.fingerprint.Kernel.STRIPE_WORDS;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** Turns chunks of content into their lane digests. Not thread-safe. */
final class ChunkHasher {
  static final int CHUNK_BYTES = 1 << 20;
  private static final int LANE_DIGEST_WORDS = Digest.BYTES / Long.BYTES;
  private static final long[] INITIAL = new long[Kernel.STATE_WORDS];

  static {
    for (int i = 0; i < INITIAL.length; i++) {
      INITIAL[i] = Compression.initial(i / LANES, Digest.BYTES);
    }
  }

  private final Kernel kernel;
  private final long[] state = new long[Kernel.STATE_WORDS];
  private final long[] stripe = new long[STRIPE_WORDS];

  ChunkHasher(Kernel kernel) {
    this.kernel = kernel;
  }

  /** The lane digests, in order, of the remaining bytes, which start where a chunk does. */
  byte[] laneDigests(ByteBuffer content) {
    int chunks = Math.ceilDiv(content.remaining(), CHUNK_BYTES);
    byte[] digests = new byte[chunks * LANES * Digest.BYTES];
    LongBuffer out = ByteBuffer.wrap(digests).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    for (int chunk = 0; chunk < chunks; chunk++) {
      int start = content.position() + chunk * CHUNK_BYTES;
      hash(content.slice(start, Math.min(CHUNK_BYTES, content.limit() - start)));
      for (int lane = 0; lane < LANES; lane++) {
        for (int word = 0; word < LANE_DIGEST_WORDS; word++) {
          out.put(state[word * LANES + lane]);
        }
      }
    }
    return digests;
  }

  private void hash(ByteBuffer chunk) {
    System.arraycopy(INITIAL, 0, state, 0, state.length);
    LongBuffer words = chunk.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    int stripes = Math.ceilDiv(chunk.limit(), STRIPE_BYTES);
    for (int done = 1; done < stripes; done++) {
      words.get(stripe);
      kernel.compress(state, stripe, (long) done * Blake2b.BLOCK_BYTES, 0);
    }
    int whole = words.remaining();
    words.get(stripe, 0, whole);
    Arrays.fill(stripe, whole, STRIPE_WORDS, 0);
    for (int at = words.limit() * Long.BYTES; at < chunk.limit(); at++) {
      stripe[whole] |= (chunk.get(at) & 0xffL) << (at % Long.BYTES * Byte.SIZE);
    }
    kernel.compress(state, stripe, (long) stripes * Blake2b.BLOCK_BYTES, Compression.LAST);
  }
}
