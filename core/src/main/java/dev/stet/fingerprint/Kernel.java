package dev.stet.fingerprint;

import java.nio.LongBuffer;

/**
 * Advances the eight BLAKE2b lanes of a chunk by one block a stripe. In the state and in a stripe,
 * word {@code w} of lane {@code i} is at {@code w * LANES + i}, which is the order of the file.
 */
interface Kernel {
  int LANES = 8;
  int STATE_WORDS = 8 * LANES;
  int STRIPE_WORDS = 16 * LANES;
  int STRIPE_BYTES = STRIPE_WORDS * Long.BYTES;

  /**
   * Mixes stripes into the state.
   *
   * @param stripes whole ones, from 0 to the limit of a direct, little-endian buffer
   * @param before the bytes of each lane ahead of these stripes
   * @param last {@link Compression#LAST} if they end the chunk, else 0
   */
  void compress(long[] state, LongBuffer stripes, long before, long last);
}
