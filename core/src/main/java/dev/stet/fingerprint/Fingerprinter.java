package dev.stet.fingerprint;

import static dev.stet.fingerprint.ChunkHasher.CHUNK_BYTES;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** Takes the content digests of files. Thread-safe. */
public final class Fingerprinter {
  /** A file of a set, under its relative name. */
  @SuppressWarnings("ArrayRecordComponent") // Names are bytes, and members are never compared.
  public record Member(byte[] name, Digest digest) {}

  private final Volume volume;
  private final LongConsumer bytesRead;

  /** {@code bytesRead} is told of each further stretch that has been read, from any thread. */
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
    Digest digest;
    try (InputStream in = Files.newInputStream(file)) {
      digest = ofStream(in);
    }
    bytesRead.accept(before.size());
    Stamp after = Stat.of(file).stamp();
    if (after.size() != before.size()
        || after.mtime() != before.mtime()
        || after.ctime() != before.ctime()
        || (volume == Volume.LOCAL && after.inode() != before.inode())) {
      throw new ChangedWhileReadException(file);
    }
    return digest;
  }

  public static Digest ofBytes(byte[] content) {
    byte[] lanes = new ChunkHasher(Kernels.SCALAR).laneDigests(ByteBuffer.wrap(content));
    return Digest.of(root().update(lanes).updateLong(content.length).finish());
  }

  /** The digest of all that is left in a stream, which stays open. */
  public static Digest ofStream(InputStream in) throws IOException {
    Blake2b root = root();
    ChunkHasher hasher = new ChunkHasher(Kernels.SCALAR);
    long length = 0;
    byte[] chunk;
    do {
      chunk = in.readNBytes(CHUNK_BYTES);
      root.update(hasher.laneDigests(ByteBuffer.wrap(chunk)));
      length += chunk.length;
    } while (chunk.length == CHUNK_BYTES);
    return Digest.of(root.updateLong(length).finish());
  }

  /** The digest of an input of several files, given in any order. */
  public static Digest ofSet(List<Member> members) {
    List<Member> sorted = new ArrayList<>(members);
    sorted.sort((a, b) -> Arrays.compareUnsigned(a.name(), b.name()));
    Blake2b set = new Blake2b(Digest.BYTES, "stet.set.1");
    for (Member member : sorted) {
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

  private static Blake2b root() {
    return new Blake2b(Digest.BYTES, "stet.root.1");
  }
}
