package dev.stet.fingerprint;

import static dev.stet.fingerprint.Compression.IV;
import static jdk.incubator.vector.LongVector.broadcast;
import static jdk.incubator.vector.LongVector.fromArray;
import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.ROR;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * All eight lanes at once in 512-bit vectors, or four at a time in 256-bit ones. Only {@link
 * Kernels} may name this class, since the Vector API may be absent.
 *
 * <p>The loop holds half a round, which halves the time that C2 takes to compile it. Each pass
 * mixes the four columns and then swaps words so that the diagonals become columns. The same swaps
 * turn them back.
 *
 * <p>AVX2 has no register to spare, so the order of the steps decides what is spilled, and C2 moves
 * no step past a later bounds check. This order was the fastest of about a hundred that were timed.
 */
final class VectorKernel implements Kernel {
  /** C2 needs the width as a constant, so a loaded copy of this class has only one. */
  private static final VectorSpecies<Long> SPECIES =
      Integer.getInteger(Kernels.BITS_PROPERTY, widestBits()) >= 512
          ? LongVector.SPECIES_512
          : LongVector.SPECIES_256;

  private static final int TURNS = Compression.ORDER.length;

  /**
   * Where in the stripe each turn's message word is, for the vector that starts at lane 0 and then
   * for the one at lane 4. Working that out in the loop took a third of its instructions.
   */
  private static final char[] PLACES = new char[2 * TURNS];

  static {
    for (int turn = 0; turn < TURNS; turn++) {
      // The swaps leave the diagonals in the order 0, 3, 2, 1.
      int mix = turn % 16 < 8 ? turn % 8 / 2 : 4 + (4 - turn % 8 / 2) % 4;
      int word = Compression.ORDER[turn - turn % 16 + 2 * mix + turn % 2];
      PLACES[turn] = (char) (word * LANES);
      PLACES[TURNS + turn] = (char) (word * LANES + LANES / 2);
    }
  }

  static int bits() {
    return SPECIES.vectorBitSize();
  }

  static int widestBits() {
    return LongVector.SPECIES_PREFERRED.vectorBitSize();
  }

  @Override
  public void compress(long[] state, long[] stripe, long length, long last) {
    for (int lane = 0; lane < LANES; lane += SPECIES.length()) {
      compressLanes(state, stripe, lane, length, last);
    }
  }

  /**
   * The launcher has the JIT compile this method early, by name. It must call no helper: C2 would
   * not inline one that it had seen so little of, and every vector would be spilled around the
   * call.
   */
  private static void compressLanes(long[] state, long[] stripe, int lane, long length, long last) {
    LongVector a0 = fromArray(SPECIES, state, lane);
    LongVector a1 = fromArray(SPECIES, state, lane + LANES);
    LongVector a2 = fromArray(SPECIES, state, lane + 2 * LANES);
    LongVector a3 = fromArray(SPECIES, state, lane + 3 * LANES);
    LongVector b0 = fromArray(SPECIES, state, lane + 4 * LANES);
    LongVector b1 = fromArray(SPECIES, state, lane + 5 * LANES);
    LongVector b2 = fromArray(SPECIES, state, lane + 6 * LANES);
    LongVector b3 = fromArray(SPECIES, state, lane + 7 * LANES);
    LongVector c0 = broadcast(SPECIES, IV[0]);
    LongVector c1 = broadcast(SPECIES, IV[1]);
    LongVector c2 = broadcast(SPECIES, IV[2]);
    LongVector c3 = broadcast(SPECIES, IV[3]);
    LongVector d0 = broadcast(SPECIES, IV[4] ^ length);
    LongVector d1 = broadcast(SPECIES, IV[5]);
    LongVector d2 = broadcast(SPECIES, IV[6] ^ last);
    LongVector d3 = broadcast(SPECIES, IV[7]);
    int first = lane == 0 ? 0 : TURNS;
    for (int turn = first; turn < first + TURNS; turn += 8) {
      a0 = a0.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn])).lanewise(ADD, b0);
      a1 = a1.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 2])).lanewise(ADD, b1);
      a3 = a3.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 6])).lanewise(ADD, b3);
      a2 = a2.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 4])).lanewise(ADD, b2);
      d0 = d0.lanewise(XOR, a0).lanewise(ROR, 32);
      a0 = a0.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 1]));
      d1 = d1.lanewise(XOR, a1).lanewise(ROR, 32);
      a1 = a1.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 3]));
      d3 = d3.lanewise(XOR, a3).lanewise(ROR, 32);
      a3 = a3.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 7]));
      d2 = d2.lanewise(XOR, a2).lanewise(ROR, 32);
      a2 = a2.lanewise(ADD, fromArray(SPECIES, stripe, PLACES[turn + 5]));
      c0 = c0.lanewise(ADD, d0);
      c1 = c1.lanewise(ADD, d1);
      c3 = c3.lanewise(ADD, d3);
      c2 = c2.lanewise(ADD, d2);
      b0 = b0.lanewise(XOR, c0).lanewise(ROR, 24);
      b1 = b1.lanewise(XOR, c1).lanewise(ROR, 24);
      b3 = b3.lanewise(XOR, c3).lanewise(ROR, 24);
      b2 = b2.lanewise(XOR, c2).lanewise(ROR, 24);

      a0 = a0.lanewise(ADD, b0);
      a1 = a1.lanewise(ADD, b1);
      a3 = a3.lanewise(ADD, b3);
      a2 = a2.lanewise(ADD, b2);
      d0 = d0.lanewise(XOR, a0).lanewise(ROR, 16);
      d1 = d1.lanewise(XOR, a1).lanewise(ROR, 16);
      d3 = d3.lanewise(XOR, a3).lanewise(ROR, 16);
      d2 = d2.lanewise(XOR, a2).lanewise(ROR, 16);
      c0 = c0.lanewise(ADD, d0);
      c1 = c1.lanewise(ADD, d1);
      c3 = c3.lanewise(ADD, d3);
      c2 = c2.lanewise(ADD, d2);
      b0 = b0.lanewise(XOR, c0).lanewise(ROR, 63);
      b1 = b1.lanewise(XOR, c1).lanewise(ROR, 63);
      b3 = b3.lanewise(XOR, c3).lanewise(ROR, 63);
      b2 = b2.lanewise(XOR, c2).lanewise(ROR, 63);

      LongVector held = a1;
      a1 = a3;
      a3 = held;
      held = b0;
      b0 = b1;
      b1 = held;
      held = b2;
      b2 = b3;
      b3 = held;
      held = c0;
      c0 = c2;
      c2 = held;
      held = d0;
      d0 = d3;
      d3 = held;
      held = d1;
      d1 = d2;
      d2 = held;
    }
    fromArray(SPECIES, state, lane).lanewise(XOR, a0).lanewise(XOR, c0).intoArray(state, lane);
    fromArray(SPECIES, state, lane + LANES)
        .lanewise(XOR, a1)
        .lanewise(XOR, c1)
        .intoArray(state, lane + LANES);
    fromArray(SPECIES, state, lane + 2 * LANES)
        .lanewise(XOR, a2)
        .lanewise(XOR, c2)
        .intoArray(state, lane + 2 * LANES);
    fromArray(SPECIES, state, lane + 3 * LANES)
        .lanewise(XOR, a3)
        .lanewise(XOR, c3)
        .intoArray(state, lane + 3 * LANES);
    fromArray(SPECIES, state, lane + 4 * LANES)
        .lanewise(XOR, b0)
        .lanewise(XOR, d0)
        .intoArray(state, lane + 4 * LANES);
    fromArray(SPECIES, state, lane + 5 * LANES)
        .lanewise(XOR, b1)
        .lanewise(XOR, d1)
        .intoArray(state, lane + 5 * LANES);
    fromArray(SPECIES, state, lane + 6 * LANES)
        .lanewise(XOR, b2)
        .lanewise(XOR, d2)
        .intoArray(state, lane + 6 * LANES);
    fromArray(SPECIES, state, lane + 7 * LANES)
        .lanewise(XOR, b3)
        .lanewise(XOR, d3)
        .intoArray(state, lane + 7 * LANES);
  }
}
