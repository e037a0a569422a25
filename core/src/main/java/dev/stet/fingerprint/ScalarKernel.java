package dev.stet.fingerprint;

/** One lane after another: the reference for the vector kernels, and their fallback. */
final class ScalarKernel implements Kernel {
  @Override
  public void compress(long[] state, long[] stripe, long length, long last) {
    long[] laneState = new long[8];
    long[] block = new long[16];
    for (int lane = 0; lane < LANES; lane++) {
      for (int word = 0; word < 8; word++) {
        laneState[word] = state[word * LANES + lane];
      }
      for (int word = 0; word < 16; word++) {
        block[word] = stripe[word * LANES + lane];
      }
      Compression.compress(laneState, block, length, last);
      for (int word = 0; word < 8; word++) {
        state[word * LANES + lane] = laneState[word];
      }
    }
  }
}
