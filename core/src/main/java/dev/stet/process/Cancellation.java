package dev.stet.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries a caller's interrupt to the thread that runs an operation. An interrupt closes any
 * channel in use, so it is let in only where that thread writes no state.
 */
public final class Cancellation {
  /** Work that an interrupt may end. */
  @FunctionalInterface
  public interface Interruptible<T> {
    T run() throws IOException, InterruptedException;
  }

  /** The same, for work without a result. */
  @FunctionalInterface
  public interface Task {
    void run() throws IOException, InterruptedException;

    default Interruptible<Boolean> withResult() {
      return () -> {
        run();
        return true;
      };
    }
  }

  private final List<Cancellation> children = new ArrayList<>();
  private boolean cancelled;
  private @Nullable Thread interruptible;

  /** One for another thread, which is cancelled whenever this is. */
  public synchronized Cancellation child() {
    Cancellation child = new Cancellation();
    children.add(child);
    if (cancelled) {
      child.cancel();
    }
    return child;
  }

  public synchronized void cancel() {
    cancelled = true;
    children.forEach(Cancellation::cancel);
    if (interruptible != null) {
      interruptible.interrupt();
    }
  }

  public synchronized boolean isCancelled() {
    return cancelled;
  }

  public void check() throws InterruptedException {
    if (isCancelled()) {
      throw new InterruptedException();
    }
  }

  /** As {@link #interruptibly}, for work without a result. */
  public void run(Task step) throws IOException, InterruptedException {
    interruptibly(step.withResult());
  }

  public <T> T interruptibly(Interruptible<T> step) throws IOException, InterruptedException {
    synchronized (this) {
      check();
      interruptible = Thread.currentThread();
    }
    try {
      return step.run();
    } finally {
      synchronized (this) {
        interruptible = null;
        Thread.interrupted();
      }
    }
  }
}
