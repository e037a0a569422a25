package dev.stet.fingerprint;

import java.nio.LongBuffer;

/** One lane after another: the reference for the vector kernels, and their fallback. */
record ScalarKernel(Rounds rounds) implements Kernel {
  @Override
  public void compress(long[] state, LongBuffer stripes, long before, long last) {
    Compression compression = new Compression(rounds);
    // The CPU fetches the next stripe while it mixes this one. Copying more at once is slower.
    long[] stripe = new long[STRIPE_WORDS];
    int count = stripes.limit() / STRIPE_WORDS;
    for (int done = 1; done <= count; done++) {
      stripes.get((done - 1) * STRIPE_WORDS, stripe);
      long length = before + (long) done * Blake2b.BLOCK_BYTES;
      for (int lane = 0; lane < LANES; lane++) {
        compression.compress(state, stripe, lane, LANES, length, done == count ? last : 0);
      }
    }
  }
}
