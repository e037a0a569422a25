package dev.stet.fingerprint;

/**
 * Advances the eight BLAKE2b lanes of a chunk by one block each. In both arrays, word {@code w} of
 * lane {@code i} is at {@code w * LANES + i}, which is the order of the file itself.
 */
interface Kernel {
  int LANES = 8;
  int STATE_WORDS = 8 * LANES;
  int STRIPE_WORDS = 16 * LANES;
  int STRIPE_BYTES = STRIPE_WORDS * Long.BYTES;

  /**
   * Mixes one stripe into the state.
   *
   * @param length the bytes of each lane up to the end of this stripe
   * @param last {@link Compression#LAST} for the chunk's last stripe, else 0
   */
  void compress(long[] state, long[] stripe, long length, long last);
}
