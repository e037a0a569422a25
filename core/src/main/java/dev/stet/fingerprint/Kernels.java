package dev.stet.fingerprint;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the kernel. Until C2 has compiled it, vector code is far slower than scalar code. So
 * every process starts scalar, warms up the vector kernel on another thread once there is enough to
 * hash, and changes over when that has become fast. Without one it changes to the scalar rounds
 * that suit a long run.
 */
final class Kernels {
  /** Overrides the CPU's vector width, for tests and benchmarks: 512, 256, or 0 for none. */
  static final String BITS_PROPERTY = "stet.vectorBits";

  static final Kernel SCALAR = new ScalarKernel(Rounds.LOOPED);

  /** The scalar kernel, itself cold, hashes this much in about the time that the warm-up takes. */
  private static final long WORTH_WARMING_BYTES = 64L << 20;

  /**
   * With few cores, scalar hashing during the warm-up delays the compiler by more than it gains.
   */
  private static final boolean FEW_CORES = Runtime.getRuntime().availableProcessors() <= 4;

  private static final long MOST_WAIT_MILLIS = 1_000;
  private static final CountDownLatch WARM_UP_OVER = new CountDownLatch(1);
  private static final AtomicLong HASHED = new AtomicLong();
  private static final AtomicBoolean WARM_UP_BEGUN = new AtomicBoolean();
  private static volatile Kernel fastest = SCALAR;

  private Kernels() {}

  /** The fastest kernel at this moment. All of them keep the same state. */
  static Kernel fastest() {
    if (FEW_CORES && WARM_UP_BEGUN.get()) {
      makeWayForWarmUp();
    }
    return fastest;
  }

  /** Adds bytes that are about to be hashed to those that have been. */
  static void count(long bytes) {
    if (!WARM_UP_BEGUN.get()) {
      expect(HASHED.addAndGet(bytes));
    }
  }

  /** Begins the warm-up if a total of this size repays it. */
  static void expect(long total) {
    if (total >= WORTH_WARMING_BYTES && !WARM_UP_BEGUN.getAndSet(true)) {
      WarmUp.inBackground(Kernels::warmUp);
    }
  }

  /** The vector kernel, or null if the JVM lacks its API or the CPU's vectors are too narrow. */
  static @Nullable Kernel vector() {
    return hasWideVectors() ? new VectorKernel() : null;
  }

  static boolean hasWideVectors() {
    return !"0".equals(System.getProperty(BITS_PROPERTY))
        && hasVectorApi()
        && Integer.getInteger(BITS_PROPERTY, VectorKernel.widestBits()) >= 256;
  }

  /** The Vector API comes from --add-modules, or from the launcher's boot class path. */
  private static boolean hasVectorApi() {
    try {
      Class.forName("jdk.incubator.vector.LongVector", false, Kernels.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  private static void warmUp() {
    Kernel chosen = new ScalarKernel(Rounds.WRITTEN_OUT);
    try {
      Kernel vector = vector();
      if (vector != null && becomesFast(vector) && agreesWithScalar(vector)) {
        chosen = vector;
      }
    } catch (LinkageError _) {
      // The Vector API is not final, and this JDK's differs from the one that stet was built for.
    } finally {
      fastest = chosen;
      WARM_UP_OVER.countDown();
    }
  }

  private static boolean becomesFast(Kernel kernel) {
    long[] state = new long[Kernel.STATE_WORDS];
    LongBuffer stripe = newStripes(1);
    return WarmUp.becomesFast(() -> kernel.compress(state, stripe, 0, 0));
  }

  /** A fault in the JIT's vector code would otherwise give digests that miss changes. */
  static boolean agreesWithScalar(Kernel kernel) {
    LongBuffer stripes = newStripes(2);
    for (int word = 0; word < stripes.limit(); word++) {
      stripes.put(word, Compression.IV[word % Compression.IV.length] * (word + 1));
    }
    long[] state = new long[Kernel.STATE_WORDS];
    stripes.get(0, state);
    long[] expected = state.clone();
    kernel.compress(state, stripes, Blake2b.BLOCK_BYTES, Compression.LAST);
    SCALAR.compress(expected, stripes, Blake2b.BLOCK_BYTES, Compression.LAST);
    return Arrays.equals(state, expected);
  }

  private static LongBuffer newStripes(int count) {
    return ByteBuffer.allocateDirect(count * Kernel.STRIPE_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer();
  }

  private static void makeWayForWarmUp() {
    try {
      if (!WARM_UP_OVER.await(MOST_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        WARM_UP_OVER.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
