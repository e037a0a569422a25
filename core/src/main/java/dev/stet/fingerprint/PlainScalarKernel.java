package dev.stet.fingerprint;

import java.nio.LongBuffer;

/** The reference for {@link PlainVectorKernel}, and its fallback. */
record PlainScalarKernel(Rounds rounds) implements PlainKernel {
  @Override
  public void compress(long[] state, LongBuffer words, int blocks, long before) {
    Compression compression = new Compression(rounds);
    for (int block = 0; block < blocks; block++) {
      long length = before + (block + 1L) * Blake2b.BLOCK_BYTES;
      compression.compress(state, words, block * BLOCK_WORDS, length, 0);
    }
  }
}
