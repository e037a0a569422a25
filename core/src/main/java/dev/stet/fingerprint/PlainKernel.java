package dev.stet.fingerprint;

import java.nio.LongBuffer;

/** Advances one ordinary BLAKE2b message by many blocks. */
interface PlainKernel {
  int BLOCK_WORDS = Blake2b.BLOCK_BYTES / Long.BYTES;

  /**
   * Mixes the first blocks of {@code words} into the state. None of them ends the message.
   *
   * @param before the bytes of the message ahead of these blocks
   */
  void compress(long[] state, LongBuffer words, int blocks, long before);
}
