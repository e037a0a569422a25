package dev.stet.fingerprint;

import static dev.stet.fingerprint.Rounds.BLOCK_AT;

import java.nio.LongBuffer;

/**
 * BLAKE2b's constants, and its compression function on plain longs (RFC 7693, section 3). Each
 * thread needs its own.
 */
final class Compression {
  /** The flag of a message's last block. Every other block has 0. */
  static final long LAST = -1;

  static final long[] IV = {
    0x6a09e667f3bcc908L, 0xbb67ae8584caa73bL, 0x3c6ef372fe94f82bL, 0xa54ff53a5f1d36f1L,
    0x510e527fade682d1L, 0x9b05688c2b3e6c1fL, 0x1f83d9abfb41bd6bL, 0x5be0cd19137e2179L
  };

  /** The order in which each round takes the block's words: a hex digit each, from the left. */
  static final long[] SCHEDULE = {
    0x0123456789abcdefL, 0xea489fd61c02b753L, 0xb8c052fdae367194L, 0x7931dcbe265a40f8L,
    0x905724afe1bc683dL, 0x2c6a0b834d75fe19L, 0xc51fed4a0763928bL, 0xdb7ec13950f4862aL,
    0x6fe9b308c2d714a5L, 0xa2847615fb9e3cd0L, 0x0123456789abcdefL, 0xea489fd61c02b753L
  };

  /** How many times the rounds take a word of the block. */
  static final int TURNS = 16 * SCHEDULE.length;

  private final long[] work = new long[BLOCK_AT + 16];
  private final Rounds rounds;

  Compression(Rounds rounds) {
    this.rounds = rounds;
  }

  /** A word of the state before the first block, without key or personalisation. */
  static long initial(int word, int outputBytes) {
    return word == 0 ? IV[0] ^ 0x01010000 ^ outputBytes : IV[word];
  }

  /** The word that a vector kernel takes at a turn. Its diagonals are in the order 0, 3, 2, 1. */
  static int wordWithSwaps(int turn) {
    int mix = turn % 16 < 8 ? turn % 8 / 2 : 4 + (4 - turn % 8 / 2) % 4;
    return (int) (SCHEDULE[turn / 16] >>> (60 - 4 * (2 * mix + turn % 2))) & 15;
  }

  /**
   * Mixes a block of 16 words into a state of 8. In both, word {@code w} is at {@code w * lanes +
   * lane}.
   *
   * @param length the bytes of the message up to the end of this block
   */
  void compress(long[] state, long[] block, int lane, int lanes, long length, long last) {
    for (int word = 0; word < 16; word++) {
      work[BLOCK_AT + word] = block[word * lanes + lane];
    }
    mixInto(state, lane, lanes, length, last);
  }

  /** The same for a state of one lane, and the block that starts at the word {@code first}. */
  void compress(long[] state, LongBuffer words, int first, long length, long last) {
    words.get(first, work, BLOCK_AT, 16);
    mixInto(state, 0, 1, length, last);
  }

  private void mixInto(long[] state, int lane, int lanes, long length, long last) {
    for (int word = 0; word < 8; word++) {
      work[word] = state[word * lanes + lane];
      work[8 + word] = IV[word];
    }
    work[12] ^= length;
    work[14] ^= last;
    rounds.run(work);
    for (int word = 0; word < 8; word++) {
      state[word * lanes + lane] ^= work[word] ^ work[8 + word];
    }
  }
}
