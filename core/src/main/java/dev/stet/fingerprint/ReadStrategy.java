package dev.stet.fingerprint;

import static dev.stet.fingerprint.Lanes.CHUNK_BYTES;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * How one file is read. Every strategy gives the same digest.
 *
 * @param windowChunks the chunks that one thread takes at a time
 * @param threads the windows in flight on virtual threads, or 0 to stay on the caller's
 */
record ReadStrategy(ReadPath path, int windowChunks, int threads) {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Below this, setting up a mapping or a thread costs more than it saves. */
  private static final long SMALL_BYTES = 2L << 20;

  /**
   * A larger file may outlast the others that are being read, so it always gets threads of its own.
   */
  private static final long HUGE_BYTES = 64L << 20;

  /** Larger windows are faster, but mapped pages count as the process's memory. */
  private static final int MOST_WINDOW_CHUNKS = Math.clamp(128 / CORES, 4, 32);

  /** Bounds the mappings of the whole process, however many files are being read. */
  private static final Semaphore MAPPINGS = new Semaphore(Math.max(8, CORES));

  /** The fastest way to read a file, while {@code callers} threads in all are reading one each. */
  static ReadStrategy of(Volume volume, long size, int callers) {
    if (size <= SMALL_BYTES) {
      return new ReadStrategy(ReadPath.POSITIONAL, 2, 0);
    }
    if (volume == Volume.SHARE) {
      // A virtual thread that waits for the network holds one of few carriers.
      return new ReadStrategy(ReadPath.POSITIONAL, 4, callers == 1 ? 2 * CORES : 0);
    }
    if (size <= HUGE_BYTES && callers >= CORES) {
      return new ReadStrategy(ReadPath.SAFELY_MAPPED, MOST_WINDOW_CHUNKS, 0);
    }
    int chunks = Math.clamp(size / CHUNK_BYTES / (2L * CORES), 2, MOST_WINDOW_CHUNKS);
    return new ReadStrategy(ReadPath.SAFELY_MAPPED, chunks, 2 * CORES);
  }

  /**
   * The digest of the first {@code size} bytes. After a failure, closing the file ends the other
   * reads.
   */
  Digest digest(FileChannel file, long size, Supplier<Kernel> kernels, LongConsumer bytesRead)
      throws IOException {
    RootHash root = new RootHash();
    Queue<FutureTask<byte[]>> inFlight = new ArrayDeque<>(threads);
    long started = 0;
    try {
      for (long done = 0; done < size; done += lengthAt(done, size)) {
        while (started < size && inFlight.size() < threads) {
          long start = started;
          var task = new FutureTask<>(() -> window(file, start, size, kernels));
          Thread.startVirtualThread(task);
          inFlight.add(task);
          started += lengthAt(start, size);
        }
        root.add(threads == 0 ? window(file, done, size, kernels) : inFlight.remove().get());
        bytesRead.accept(lengthAt(done, size));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the read was interrupted");
    } catch (ExecutionException e) {
      throw failure(e);
    }
    return root.finish(size);
  }

  /** Unwraps the failure of another thread. */
  private static IOException failure(ExecutionException e) {
    return switch (e.getCause()) {
      case IOException cause -> cause;
      case RuntimeException cause -> throw cause;
      case Error cause -> throw cause;
      case null, default -> new IOException(e);
    };
  }

  private int lengthAt(long start, long size) {
    return (int) Math.min((long) windowChunks * CHUNK_BYTES, size - start);
  }

  private byte[] window(FileChannel file, long start, long size, Supplier<Kernel> kernels)
      throws IOException, InterruptedException {
    if (path == ReadPath.POSITIONAL) {
      return path.laneDigests(file, start, lengthAt(start, size), kernels);
    }
    MAPPINGS.acquire();
    try {
      return path.laneDigests(file, start, lengthAt(start, size), kernels);
    } finally {
      MAPPINGS.release();
    }
  }
}
