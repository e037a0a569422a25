package dev.stet.fingerprint;

import static dev.stet.fingerprint.Compression.IV;
import static jdk.incubator.vector.LongVector.broadcast;
import static jdk.incubator.vector.LongVector.fromArray;
import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.AND;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.ROR;
import static jdk.incubator.vector.VectorOperators.XOR;

import java.nio.LongBuffer;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/**
 * Ordinary BLAKE2b with two mixes in each 128-bit vector: {@code a02} holds the word a of the mixes
 * 0 and 2. Only {@link PlainKernels} may name this class, since the Vector API may be absent.
 *
 * <p>Each step waits for the one before, so its delay is what counts. At this width a shuffle of
 * bytes takes one cycle, and at 256 bits a shuffle of words took eight on Zen 3. The loop holds
 * half a round, and swaps the same words as that of {@link VectorKernel}.
 */
final class PlainVectorKernel implements PlainKernel {
  private static final VectorSpecies<Long> PAIR = LongVector.SPECIES_128;

  // Joining two words with these masks was quicker on Zen 3 than inserting one.
  private static final LongVector FIRST = fromArray(PAIR, new long[] {-1, 0}, 0);
  private static final LongVector SECOND = fromArray(PAIR, new long[] {0, -1}, 0);

  private static final VectorShuffle<Byte> ROTATE_16 = rotateRight(16);
  private static final VectorShuffle<Byte> ROTATE_24 = rotateRight(24);
  private static final VectorShuffle<Byte> ROTATE_32 = rotateRight(32);
  private static final VectorShuffle<Byte> SWAP =
      VectorShuffle.fromOp(ByteVector.SPECIES_128, at -> at ^ Long.BYTES);

  /** The word of a block that each turn takes. */
  private static final int[] PLACES = new int[Compression.TURNS];

  static {
    for (int turn = 0; turn < PLACES.length; turn++) {
      PLACES[turn] = Compression.wordWithSwaps(turn);
    }
  }

  private static VectorShuffle<Byte> rotateRight(int bits) {
    return VectorShuffle.fromOp(
        ByteVector.SPECIES_128, at -> (at & Long.BYTES) + (at + bits / Byte.SIZE) % Long.BYTES);
  }

  @Override
  public void compress(long[] state, LongBuffer words, int blocks, long before) {
    long[] block = new long[BLOCK_WORDS];
    swapMiddleWords(state);
    for (int done = 1; done <= blocks; done++) {
      words.get((done - 1) * BLOCK_WORDS, block);
      compressBlock(state, block, before + (long) done * Blake2b.BLOCK_BYTES);
    }
    swapMiddleWords(state);
  }

  /** Puts the words that share a vector side by side, or back. */
  private static void swapMiddleWords(long[] state) {
    for (int word = 1; word < 8; word += 4) {
      long held = state[word];
      state[word] = state[word + 1];
      state[word + 1] = held;
    }
  }

  /** The launcher has the JIT compile this method early, by name, so it must call no helper. */
  private static void compressBlock(long[] state, long[] block, long length) {
    LongVector a02 = fromArray(PAIR, state, 0);
    LongVector a13 = fromArray(PAIR, state, 2);
    LongVector b02 = fromArray(PAIR, state, 4);
    LongVector b13 = fromArray(PAIR, state, 6);
    LongVector c02 = broadcast(PAIR, IV[0]).withLane(1, IV[2]);
    LongVector c13 = broadcast(PAIR, IV[1]).withLane(1, IV[3]);
    LongVector d02 = broadcast(PAIR, IV[4] ^ length).withLane(1, IV[6]);
    LongVector d13 = broadcast(PAIR, IV[5]).withLane(1, IV[7]);
    for (int turn = 0; turn < PLACES.length; turn += 8) {
      LongVector pair =
          broadcast(PAIR, block[PLACES[turn]])
              .lanewise(AND, FIRST)
              .lanewise(OR, broadcast(PAIR, block[PLACES[turn + 4]]).lanewise(AND, SECOND));
      a02 = a02.lanewise(ADD, pair).lanewise(ADD, b02);
      pair =
          broadcast(PAIR, block[PLACES[turn + 2]])
              .lanewise(AND, FIRST)
              .lanewise(OR, broadcast(PAIR, block[PLACES[turn + 6]]).lanewise(AND, SECOND));
      a13 = a13.lanewise(ADD, pair).lanewise(ADD, b13);
      d02 = d02.lanewise(XOR, a02).reinterpretAsBytes().rearrange(ROTATE_32).reinterpretAsLongs();
      d13 = d13.lanewise(XOR, a13).reinterpretAsBytes().rearrange(ROTATE_32).reinterpretAsLongs();
      c02 = c02.lanewise(ADD, d02);
      c13 = c13.lanewise(ADD, d13);
      b02 = b02.lanewise(XOR, c02).reinterpretAsBytes().rearrange(ROTATE_24).reinterpretAsLongs();
      b13 = b13.lanewise(XOR, c13).reinterpretAsBytes().rearrange(ROTATE_24).reinterpretAsLongs();

      pair =
          broadcast(PAIR, block[PLACES[turn + 1]])
              .lanewise(AND, FIRST)
              .lanewise(OR, broadcast(PAIR, block[PLACES[turn + 5]]).lanewise(AND, SECOND));
      a02 = a02.lanewise(ADD, pair).lanewise(ADD, b02);
      pair =
          broadcast(PAIR, block[PLACES[turn + 3]])
              .lanewise(AND, FIRST)
              .lanewise(OR, broadcast(PAIR, block[PLACES[turn + 7]]).lanewise(AND, SECOND));
      a13 = a13.lanewise(ADD, pair).lanewise(ADD, b13);
      d02 = d02.lanewise(XOR, a02).reinterpretAsBytes().rearrange(ROTATE_16).reinterpretAsLongs();
      d13 = d13.lanewise(XOR, a13).reinterpretAsBytes().rearrange(ROTATE_16).reinterpretAsLongs();
      c02 = c02.lanewise(ADD, d02);
      c13 = c13.lanewise(ADD, d13);
      b02 = b02.lanewise(XOR, c02).lanewise(ROR, 63);
      b13 = b13.lanewise(XOR, c13).lanewise(ROR, 63);

      a13 = a13.reinterpretAsBytes().rearrange(SWAP).reinterpretAsLongs();
      LongVector held = b02;
      b02 = b13;
      b13 = held;
      c02 = c02.reinterpretAsBytes().rearrange(SWAP).reinterpretAsLongs();
      held = d02;
      d02 = d13.reinterpretAsBytes().rearrange(SWAP).reinterpretAsLongs();
      d13 = held.reinterpretAsBytes().rearrange(SWAP).reinterpretAsLongs();
    }
    fromArray(PAIR, state, 0).lanewise(XOR, a02).lanewise(XOR, c02).intoArray(state, 0);
    fromArray(PAIR, state, 2).lanewise(XOR, a13).lanewise(XOR, c13).intoArray(state, 2);
    fromArray(PAIR, state, 4).lanewise(XOR, b02).lanewise(XOR, d02).intoArray(state, 4);
    fromArray(PAIR, state, 6).lanewise(XOR, b13).lanewise(XOR, d13).intoArray(state, 6);
  }
}
