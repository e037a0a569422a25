package dev.stet.cli;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Asks for a full collection whenever the heap has doubled. JDK 25's serial collector starts none
 * before the heap reaches its limit, so items and rows that were in flight during a young
 * collection would pile up until they took half of the machine's memory.
 */
final class HeapCollector implements AutoCloseable {
  private static final long LEAST_BYTES = 96L << 20;
  private static final Duration POLL = Duration.ofMillis(100);

  private final Thread thread =
      Thread.ofPlatform().name("stet-heap").daemon().start(HeapCollector::watch);

  private static void watch() {
    // Thread.sleep would load classes that the start-up cache cannot hold.
    for (long limit = LEAST_BYTES; !Thread.interrupted(); LockSupport.parkNanos(POLL.toNanos())) {
      if (usedBytes() > limit) {
        System.gc();
        limit = Math.max(LEAST_BYTES, 2 * usedBytes());
      }
    }
  }

  private static long usedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
