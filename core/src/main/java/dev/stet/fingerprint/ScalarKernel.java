package dev.stet.fingerprint;

import java.nio.LongBuffer;

/** One lane after another: the reference for the vector kernels, and their fallback. */
final class ScalarKernel implements Kernel {
  @Override
  public void compress(long[] state, LongBuffer stripes, long before, long last) {
    long[] stripe = new long[STRIPE_WORDS];
    int count = stripes.limit() / STRIPE_WORDS;
    for (int done = 1; done <= count; done++) {
      stripes.get((done - 1) * STRIPE_WORDS, stripe);
      compress(state, stripe, before + (long) done * Blake2b.BLOCK_BYTES, done == count ? last : 0);
    }
  }

  private static void compress(long[] state, long[] stripe, long length, long last) {
    long[] laneState = new long[8];
    long[] block = new long[16];
    for (int lane = 0; lane < LANES; lane++) {
      gather(state, lane, laneState);
      gather(stripe, lane, block);
      Compression.compress(laneState, block, length, last);
      scatter(laneState, lane, state);
    }
  }

  private static void gather(long[] lanes, int lane, long[] words) {
    for (int word = 0; word < words.length; word++) {
      words[word] = lanes[word * LANES + lane];
    }
  }

  private static void scatter(long[] words, int lane, long[] lanes) {
    for (int word = 0; word < words.length; word++) {
      lanes[word * LANES + lane] = words[word];
    }
  }
}
