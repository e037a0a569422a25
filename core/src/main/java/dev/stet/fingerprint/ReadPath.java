package dev.stet.fingerprint;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Supplier;

/** The two ways to get a window of a file to a kernel. */
enum ReadPath {
  POSITIONAL,
  MAPPED;

  /** Small enough to stay in a core's own cache between the read and the kernel. */
  private static final int BUFFER_BYTES = 256 << 10;

  private static final Queue<ByteBuffer> SPARE_BUFFERS = new ArrayBlockingQueue<>(256);

  /**
   * The lane digests of a window that starts where a chunk does.
   *
   * @throws EOFException if the file ends within the window
   */
  byte[] laneDigests(FileChannel file, long start, int length, Supplier<Kernel> kernels)
      throws IOException {
    if (this == POSITIONAL) {
      return read(file, start, length, kernels);
    }
    try (Arena arena = Arena.ofConfined()) {
      ByteBuffer window =
          file.map(FileChannel.MapMode.READ_ONLY, start, length, arena).asByteBuffer();
      return new Lanes(kernels, length).absorb(window).digests();
    } catch (IOException | UnsupportedOperationException | InternalError e) {
      // The file cannot be mapped, or a page of it is gone. A read either works or says why not.
      return read(file, start, length, kernels);
    }
  }

  private static byte[] read(FileChannel file, long start, int length, Supplier<Kernel> kernels)
      throws IOException {
    ByteBuffer spare = SPARE_BUFFERS.poll();
    ByteBuffer buffer = spare != null ? spare : ByteBuffer.allocateDirect(BUFFER_BYTES);
    try {
      Lanes lanes = new Lanes(kernels, length);
      for (int done = 0; done < length; done += BUFFER_BYTES) {
        buffer.clear().limit(Math.min(BUFFER_BYTES, length - done));
        while (buffer.hasRemaining()) {
          if (file.read(buffer, start + done + buffer.position()) < 0) {
            throw new EOFException();
          }
        }
        lanes.absorb(buffer);
      }
      return lanes.digests();
    } finally {
      SPARE_BUFFERS.offer(buffer);
    }
  }
}
