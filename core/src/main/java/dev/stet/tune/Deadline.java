package dev.stet.tune;

import dev.stet.scan.Readers;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A moment by {@link System#nanoTime}. */
record Deadline(long at) {
  static Deadline in(Duration time) {
    return new Deadline(System.nanoTime() + time.toNanos());
  }

  static double secondsSince(long nanoTime) {
    return (double) (System.nanoTime() - nanoTime) / 1e9;
  }

  boolean passed() {
    return System.nanoTime() - at >= 0;
  }

  /**
   * Runs work on a thread of its own, which is abandoned at the deadline: a call to a share may
   * never return.
   *
   * @return whether it finished
   */
  boolean allows(Callable<?> work) throws IOException, InterruptedException {
    FutureTask<?> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().name("stet-tune").start(task);
    try {
      task.get(at - System.nanoTime(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException _) {
      return false;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw Readers.unchecked(Objects.requireNonNull(e.getCause()));
    } finally {
      task.cancel(true);
    }
  }
}
