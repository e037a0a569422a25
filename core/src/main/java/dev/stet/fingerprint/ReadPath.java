package dev.stet.fingerprint;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Supplier;

/** The ways to get a window of a file to a kernel. */
enum ReadPath {
  POSITIONAL,

  /** Copied out of a mapping. If the file is cut short meanwhile, any JVM throws. */
  MAPPED,

  /**
   * Read by the kernel from the mapping itself. If the file is cut short meanwhile, HotSpot throws
   * only in compiled code that also holds a scalar read of a segment, and otherwise crashes. {@link
   * VectorKernel} holds one, but the Vector API's own methods do not. So this is for a JVM that
   * keeps C2 off them, as the launcher's does unless the user adds flags.
   */
  IN_PLACE;

  /** The fastest way through a mapping that is safe in this JVM. */
  static final ReadPath SAFELY_MAPPED = Boolean.getBoolean("stet.hashInPlace") ? IN_PLACE : MAPPED;

  /**
   * The lane digests of a window that starts where a chunk does.
   *
   * @throws EOFException if the file ends within the window
   */
  byte[] laneDigests(FileChannel file, long start, int length, Supplier<Kernel> kernels)
      throws IOException {
    if (this == POSITIONAL) {
      return new Lanes(kernels, length).finish((buffer, at) -> read(file, start + at, buffer));
    }
    try (Arena arena = Arena.ofConfined()) {
      ByteBuffer window =
          file.map(FileChannel.MapMode.READ_ONLY, start, length, arena).asByteBuffer();
      Lanes lanes = new Lanes(kernels, length);
      if (this == IN_PLACE) {
        lanes.absorb(window);
      }
      return lanes.finish((buffer, at) -> buffer.put(0, window, at, buffer.limit()));
    } catch (IOException | UnsupportedOperationException | InternalError e) {
      // The file cannot be mapped, or a page of it is gone. A read either works or says why not.
      return POSITIONAL.laneDigests(file, start, length, kernels);
    }
  }

  private static void read(FileChannel file, long start, ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      if (file.read(buffer, start + buffer.position()) < 0) {
        throw new EOFException();
      }
    }
  }
}
