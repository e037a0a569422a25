package dev.stet.fingerprint;

import java.util.concurrent.locks.LockSupport;

/** Has the JIT compile vector code, which until then is far slower than scalar code. */
final class WarmUp {
  /** A trial takes 0.2 to 1.5 microseconds once compiled, and tens of them with boxed vectors. */
  private static final long COMPILED_NANOS = 4_000;

  private static final int EAGER_TRIALS = 1_500;
  private static final int MOST_TRIALS = 10_000;
  private static final long PAUSE_NANOS = 1_000_000;

  private WarmUp() {}

  static void inBackground(Runnable warmUp) {
    Thread.ofPlatform().daemon().name("stet-kernel-warm-up").start(warmUp);
  }

  /** Repeats a trial until it is compiled, or gives up: a JVM may have no C2. */
  static boolean becomesFast(Runnable trial) {
    for (int done = 0; done < MOST_TRIALS; done++) {
      long start = System.nanoTime();
      trial.run();
      if (System.nanoTime() - start < COMPILED_NANOS) {
        return true;
      }
      if (done >= EAGER_TRIALS) {
        // By now the code is queued for C2, so this thread leaves the core to the compiler.
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
    return false;
  }
}
