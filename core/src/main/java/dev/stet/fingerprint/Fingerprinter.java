package dev.stet.fingerprint;

import static dev.stet.fingerprint.Lanes.CHUNK_BYTES;

import dev.stet.system.FileCalls;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Takes the content digests of files. Thread-safe. */
public final class Fingerprinter {
  /** A file of a set, under its relative name. */
  @SuppressWarnings("ArrayRecordComponent") // Names are bytes, and members are never compared.
  public record NamedDigest(byte[] name, Digest digest) {}

  private final AtomicInteger callers = new AtomicInteger();
  private final Volume volume;
  private final LongConsumer bytesRead;

  /**
   * {@code bytesRead} is told of each further stretch that has been read, on the caller's thread.
   */
  public Fingerprinter(Volume volume, LongConsumer bytesRead) {
    this.volume = volume;
    this.bytesRead = bytesRead;
  }

  /**
   * The digest of a file that the caller has just stamped.
   *
   * @throws ChangedWhileReadException if the file no longer has that stamp once it has been read
   */
  public Digest digest(Path file, Stamp before) throws IOException {
    boolean small = volume == Volume.LOCAL && before.size() <= FileCalls.MOST_READ_BYTES;
    byte[] content = small ? readAtOnce(file, (int) before.size()) : null;
    Digest digest = content != null ? ofBytes(content) : throughChannel(file, before.size());
    Stamp after = (small ? Stat.of(file) : Stat.throughJdk(file)).stamp();
    // A share may invent ctimes and inodes. Where it does not, the next stamp shows the change.
    if (volume == Volume.LOCAL ? !after.sameStat(before) : !after.sameMtime(before)) {
      throw new ChangedWhileReadException(file);
    }
    return digest;
  }

  /** Null if one read does not give the file. A channel then says why. */
  private byte @Nullable [] readAtOnce(Path file, int size) {
    FileCalls calls = FileCalls.at(file);
    byte[] path = FileCalls.bytesOf(file);
    byte[] content = (calls == null || path == null) ? null : calls.read(path, size);
    if (content != null) {
      bytesRead.accept(size);
    }
    return content;
  }

  private Digest throughChannel(Path file, long size) throws IOException {
    Kernels.count(size);
    ReadStrategy strategy = ReadStrategy.of(volume, size, callers.incrementAndGet());
    try (FileChannel channel = FileChannel.open(file)) {
      return strategy.digest(channel, size, Kernels::fastest, bytesRead);
    } catch (EOFException e) {
      throw new ChangedWhileReadException(file);
    } finally {
      callers.decrementAndGet();
    }
  }

  /** Says that about this much is going to be read, so that the vector kernel can warm up first. */
  public static void expect(long bytes) {
    Kernels.expect(bytes);
  }

  /** The width of the kernel that large reads use: 512, 256, or 0 for the scalar one. */
  public static int vectorBits() {
    return Kernels.vector() == null ? 0 : VectorKernel.bits();
  }

  public static Digest ofBytes(byte[] content) {
    return new RootHash().add(laneDigests(content, content.length)).finish(content.length);
  }

  /** The digest of all that is left in a stream, which stays open. */
  public static Digest ofStream(InputStream in) throws IOException {
    RootHash root = new RootHash();
    // The first chunk is only as long as it needs to be, since most streams are short.
    byte[] chunk = in.readNBytes(CHUNK_BYTES);
    long length = 0;
    for (int count = chunk.length;
        count > 0;
        count = count < CHUNK_BYTES ? 0 : in.readNBytes(chunk, 0, CHUNK_BYTES)) {
      root.add(laneDigests(chunk, count));
      length += count;
    }
    return root.finish(length);
  }

  /** The digest of an input of several files, given in any order. */
  public static Digest ofSet(List<NamedDigest> members) {
    List<NamedDigest> sorted = new ArrayList<>(members);
    sorted.sort((a, b) -> Arrays.compareUnsigned(a.name(), b.name()));
    Blake2b set = new Blake2b(Digest.BYTES, "stet.set.1");
    for (NamedDigest member : sorted) {
      set.updateLong(member.name().length).update(member.name()).update(member.digest().bytes());
    }
    return Digest.of(set.finish());
  }

  /** Ordinary BLAKE2b of a file, as {@code b2sum} gives it. */
  public static byte[] plain(Path file, int outputBytes) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return plain(in, outputBytes);
    }
  }

  /** Ordinary BLAKE2b of all that is left in a stream, which stays open. */
  public static byte[] plain(InputStream in, int outputBytes) throws IOException {
    Blake2b hash = new Blake2b(outputBytes);
    byte[] buffer = new byte[1 << 16];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      hash.update(buffer, 0, count);
    }
    return hash.finish();
  }

  private static byte[] laneDigests(byte[] content, int length) {
    Kernels.count(length);
    return new Lanes(Kernels::fastest, length)
        .finish((buffer, at) -> buffer.put(0, content, at, buffer.limit()));
  }
}
