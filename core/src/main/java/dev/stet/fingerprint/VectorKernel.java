package dev.stet.fingerprint;

import static dev.stet.fingerprint.Compression.IV;
import static dev.stet.fingerprint.Compression.TURNS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.LongVector.broadcast;
import static jdk.incubator.vector.LongVector.fromArray;
import static jdk.incubator.vector.LongVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.ROR;
import static jdk.incubator.vector.VectorOperators.XOR;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.LongBuffer;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * All eight lanes at once in 512-bit vectors, or four at a time in 256-bit ones. Only {@link
 * Kernels} may name this class, since the Vector API may be absent.
 *
 * <p>The loop holds half a round, which halves the time that C2 takes to compile it. Each pass
 * mixes the four columns and then swaps words so that the diagonals become columns. The same swaps
 * turn them back.
 *
 * <p>C2 moves no step past a later bounds check, so the order here decides how the four mixes
 * overlap, and what AVX2 spills. Of all orders of the mixes, 1, 3, 0, 2 was the quickest on Zen 3.
 * Time both widths after any change to it, or to the JVM's flags.
 */
final class VectorKernel implements Kernel {
  /** C2 needs the width as a constant, so a loaded copy of this class has only one. */
  private static final VectorSpecies<Long> SPECIES =
      Integer.getInteger(Kernels.BITS_PROPERTY, widestBits()) >= 512
          ? LongVector.SPECIES_512
          : LongVector.SPECIES_256;

  private static final boolean NARROW = SPECIES.length() < LANES;

  /**
   * Mappings and buffers have different lifetime checks, and C2 would compile the kernel again for
   * each kind. Reads through this constant need no such check, so the caller must keep its memory
   * alive.
   */
  @SuppressWarnings("restricted")
  private static final @Nullable MemorySegment ALL_MEMORY =
      VectorKernel.class.getModule().isNativeAccessEnabled()
          ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE)
          : null;

  /** The byte of a stripe at which each turn's message word starts. */
  private static final long[] PLACES = new long[TURNS];

  static {
    for (int turn = 0; turn < TURNS; turn++) {
      PLACES[turn] = (long) Compression.wordWithSwaps(turn) * LANES * Long.BYTES;
    }
  }

  static int bits() {
    return SPECIES.vectorBitSize();
  }

  static int widestBits() {
    return LongVector.SPECIES_PREFERRED.vectorBitSize();
  }

  @Override
  public void compress(long[] state, LongBuffer stripes, long before, long last) {
    MemorySegment segment = MemorySegment.ofBuffer(stripes);
    long start = ALL_MEMORY == null ? 0 : segment.address();
    int count = stripes.limit() / STRIPE_WORDS;
    try {
      for (int done = 1; done <= count; done++) {
        long length = before + (long) done * Blake2b.BLOCK_BYTES;
        for (int lane = 0; lane < LANES; lane += SPECIES.length()) {
          long at = start + (done - 1L) * STRIPE_BYTES + (long) lane * Long.BYTES;
          compressLanes(state, lane, segment, at, length, done == count ? last : 0);
        }
      }
    } finally {
      Reference.reachabilityFence(stripes);
    }
  }

  /**
   * The launcher has the JIT compile this method early, by name. It must call no helper: C2 would
   * not inline one that it had seen so little of, and every vector would be spilled around the
   * call.
   */
  private static void compressLanes(
      long[] state, int firstLane, MemorySegment stripes, long at, long length, long last) {
    // C2 folds both choices, and then has constants to work with.
    MemorySegment memory = ALL_MEMORY == null ? stripes : ALL_MEMORY;
    int lane = NARROW ? firstLane : 0;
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
    for (int turn = 0; turn < TURNS; turn += 8) {
      LongVector word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 2], LITTLE_ENDIAN);
      a1 = a1.lanewise(ADD, word).lanewise(ADD, b1);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 6], LITTLE_ENDIAN);
      a3 = a3.lanewise(ADD, word).lanewise(ADD, b3);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn], LITTLE_ENDIAN);
      a0 = a0.lanewise(ADD, word).lanewise(ADD, b0);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 4], LITTLE_ENDIAN);
      a2 = a2.lanewise(ADD, word).lanewise(ADD, b2);
      d1 = d1.lanewise(XOR, a1).lanewise(ROR, 32);
      d3 = d3.lanewise(XOR, a3).lanewise(ROR, 32);
      d0 = d0.lanewise(XOR, a0).lanewise(ROR, 32);
      d2 = d2.lanewise(XOR, a2).lanewise(ROR, 32);
      c1 = c1.lanewise(ADD, d1);
      c3 = c3.lanewise(ADD, d3);
      c0 = c0.lanewise(ADD, d0);
      c2 = c2.lanewise(ADD, d2);
      // ReadPath.IN_PLACE needs a scalar read in the loop. Its bounds check also stops C2 from
      // finishing one mix before it starts the next. Each width has its own best place for that.
      if (!NARROW) {
        var _ = memory.get(JAVA_BYTE, at + PLACES[turn + 1]);
      }
      b1 = b1.lanewise(XOR, c1).lanewise(ROR, 24);
      b3 = b3.lanewise(XOR, c3).lanewise(ROR, 24);
      b0 = b0.lanewise(XOR, c0).lanewise(ROR, 24);
      b2 = b2.lanewise(XOR, c2).lanewise(ROR, 24);
      if (NARROW) {
        var _ = memory.get(JAVA_BYTE, at + PLACES[turn + 1]);
      }

      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 3], LITTLE_ENDIAN);
      a1 = a1.lanewise(ADD, word).lanewise(ADD, b1);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 7], LITTLE_ENDIAN);
      a3 = a3.lanewise(ADD, word).lanewise(ADD, b3);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 1], LITTLE_ENDIAN);
      a0 = a0.lanewise(ADD, word).lanewise(ADD, b0);
      word = fromMemorySegment(SPECIES, memory, at + PLACES[turn + 5], LITTLE_ENDIAN);
      a2 = a2.lanewise(ADD, word).lanewise(ADD, b2);
      d1 = d1.lanewise(XOR, a1).lanewise(ROR, 16);
      d3 = d3.lanewise(XOR, a3).lanewise(ROR, 16);
      d0 = d0.lanewise(XOR, a0).lanewise(ROR, 16);
      d2 = d2.lanewise(XOR, a2).lanewise(ROR, 16);
      c1 = c1.lanewise(ADD, d1);
      c3 = c3.lanewise(ADD, d3);
      c0 = c0.lanewise(ADD, d0);
      c2 = c2.lanewise(ADD, d2);
      b1 = b1.lanewise(XOR, c1).lanewise(ROR, 63);
      b3 = b3.lanewise(XOR, c3).lanewise(ROR, 63);
      b0 = b0.lanewise(XOR, c0).lanewise(ROR, 63);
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
