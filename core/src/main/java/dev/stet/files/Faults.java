package dev.stet.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Carries faults between threads, and through methods that may throw no checked exception. */
public final class Faults {
  private Faults() {}

  /** Waits for a task, and throws here what it threw there. */
  public static <T> T await(Future<T> task) throws IOException, InterruptedException {
    try {
      return task.get();
    } catch (ExecutionException e) {
      rethrow(e.getCause());
      throw new IllegalStateException(e);
    }
  }

  /** As {@link #await}. An interrupt is a failure too, and stays set. */
  public static <T> T awaitOrFail(Future<T> task) throws IOException {
    try {
      return await(task);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Throws a fault that another thread met, unless it is null. */
  public static void rethrow(@Nullable Throwable fault) throws IOException, InterruptedException {
    if (fault instanceof IOException e) {
      throw e;
    }
    if (fault instanceof InterruptedException e) {
      throw e;
    }
    if (fault != null) {
      throw unchecked(fault);
    }
  }

  public static RuntimeException unchecked(Throwable thrown) {
    return switch (thrown) {
      case Error error -> throw error;
      case RuntimeException exception -> exception;
      case IOException exception -> new UncheckedIOException(exception);
      default -> new IllegalStateException(thrown);
    };
  }

  /** Returns what the work gives. An operation unwraps the exception that this may throw. */
  public static <T> T getUnchecked(IoSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
