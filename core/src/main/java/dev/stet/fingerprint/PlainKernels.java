package dev.stet.fingerprint;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;

/** Chooses the kernel for long messages of ordinary BLAKE2b, as {@link Kernels} does for chunks. */
final class PlainKernels {
  static final PlainKernel SCALAR = new PlainScalarKernel(Rounds.LOOPED);

  /** With more, the interpreted loop around compiled blocks would make the kernel seem slow. */
  private static final int TRIAL_BLOCKS = 2;

  private static final AtomicBoolean WARM_UP_BEGUN = new AtomicBoolean();
  private static volatile PlainKernel fastest = SCALAR;

  private PlainKernels() {}

  /** The fastest kernel at this moment. The first call begins the warm-up of a quicker one. */
  static PlainKernel fastest() {
    if (!WARM_UP_BEGUN.getAndSet(true)) {
      WarmUp.inBackground(() -> fastest = warmUp());
    }
    return fastest;
  }

  /** Returns the kernel that suits a long run, once it is ready. */
  static PlainKernel warmUp() {
    try {
      // Its vectors are narrow, but it has only been timed on CPUs that have wide ones too.
      if (Kernels.hasWideVectors()) {
        PlainKernel vector = new PlainVectorKernel();
        if (becomesFast(vector) && agreesWithScalar(vector)) {
          return vector;
        }
      }
    } catch (LinkageError _) {
      // The Vector API is not final, and this JDK's differs from the one that stet was built for.
    }
    return new PlainScalarKernel(Rounds.WRITTEN_OUT);
  }

  private static boolean becomesFast(PlainKernel kernel) {
    long[] state = new long[8];
    LongBuffer words = trialWords();
    return WarmUp.becomesFast(() -> kernel.compress(state, words, TRIAL_BLOCKS, 0));
  }

  /** A fault in the JIT's vector code would otherwise give wrong digests. */
  static boolean agreesWithScalar(PlainKernel kernel) {
    LongBuffer words = trialWords();
    long[] state = Compression.IV.clone();
    long[] expected = state.clone();
    kernel.compress(state, words, TRIAL_BLOCKS, Blake2b.BLOCK_BYTES);
    SCALAR.compress(expected, words, TRIAL_BLOCKS, Blake2b.BLOCK_BYTES);
    return Arrays.equals(state, expected);
  }

  private static LongBuffer trialWords() {
    long[] words = new long[TRIAL_BLOCKS * PlainKernel.BLOCK_WORDS];
    for (int word = 0; word < words.length; word++) {
      words[word] = Compression.IV[word % Compression.IV.length] * (word + 1);
    }
    return LongBuffer.wrap(words);
  }
}
