package dev.stet.files;

import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that list, stamp and read. They are platform threads, because a virtual thread keeps
 * its carrier while it waits for a share.
 */
public final class Readers implements AutoCloseable {
  private final ExecutorService pool;
  private final int count;
  private final int grain;

  /** With a {@code count} of 0 the volume decides. */
  public Readers(Volume volume, int count) {
    this.count = count == 0 ? volume.readers() : count;
    this.grain = volume == Volume.LOCAL ? 256 : 4;
    this.pool =
        Executors.newFixedThreadPool(
            this.count, Thread.ofPlatform().daemon().name("stet-reader").factory());
  }

  public int count() {
    return count;
  }

  /**
   * The number of files that one task stamps. A local disk gets many, to outweigh the cost of a
   * task. A share gets few, so that its waits overlap.
   */
  public int grain() {
    return grain;
  }

  public <T> Future<T> submit(Callable<T> task) {
    return pool.submit(task);
  }

  /**
   * Calls {@code action} for 0 to {@code size - 1} in parallel. After the first failure no further
   * call begins, and that failure is thrown once the calls under way have ended. A reader thread
   * may call this method too.
   */
  public void forEach(int size, int step, IntConsumer action) throws InterruptedException {
    int slices = Math.ceilDiv(size, step);
    AtomicInteger next = new AtomicInteger();
    CountDownLatch done = new CountDownLatch(slices);
    AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
    Runnable work =
        () -> {
          Thread thread = Thread.currentThread();
          for (int slice = next.getAndIncrement(); slice < slices; slice = next.getAndIncrement()) {
            try {
              int end = (int) Math.min(size, (slice + 1L) * step);
              for (int i = slice * step;
                  i < end && fault.get() == null && !thread.isInterrupted();
                  i++) {
                action.accept(i);
              }
            } catch (RuntimeException | Error e) {
              fault.compareAndSet(null, e);
            } finally {
              done.countDown();
            }
          }
        };
    // The caller works too, so a pool whose threads all wait here still makes progress.
    for (int helpers = Math.min(slices, count) - 1; helpers > 0; helpers--) {
      pool.execute(work);
    }
    work.run();
    done.await();
    Throwable thrown = fault.get();
    if (thrown != null) {
      throw Faults.unchecked(thrown);
    }
  }

  /** Work on the element with this index. */
  @FunctionalInterface
  public interface IndexedWork {
    void on(int index) throws IOException;
  }

  /** As {@link #forEach}, for work that may fail. An interrupt is a failure too, and stays set. */
  public void forEachOrFail(int size, int step, IndexedWork work) throws IOException {
    try {
      forEach(
          size,
          step,
          i -> {
            try {
              work.on(i);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
