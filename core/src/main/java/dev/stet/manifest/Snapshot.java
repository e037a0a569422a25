package dev.stet.manifest;

import dev.stet.fingerprint.Digest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All entries as of one generation, in blocks on disk. In each format the file ends with a pointer
 * to a summary, which starts with the digest's name, the count of entries and their bytes.
 */
abstract sealed class Snapshot implements Closeable permits Format1, IndexedSnapshot {
  static final String NAME = "manifest.snapshot";
  static final String KIND = "stetsnap";

  private static final int POINTER = FramedFile.FRAMING + Long.BYTES;

  final FramedFile file;
  final long count;
  final long bytes;
  final long summaryAt;

  /** The rest of the summary, which the format's own constructor reads. */
  final Unpacker summary;

  private final long size;
  private long cachedAt = -1;
  private Map<String, Entry> cached = Map.of();

  Snapshot(FramedFile file) throws IOException {
    this.file = file;
    size = file.size();
    byte[] pointer = frame(size - POINTER);
    if (pointer.length != Long.BYTES) {
      throw StateErrors.damaged(file.path(), "it has been cut short");
    }
    summaryAt = new Unpacker(pointer).word();
    summary = new Unpacker(frame(summaryAt));
    String algorithm = summary.text();
    if (!algorithm.equals(Digest.ALGORITHM)) {
      throw StateErrors.tooNew(file.path(), "holds " + algorithm + " digests");
    }
    count = summary.count();
    bytes = summary.count();
  }

  /** Opens the snapshot, and loads its job record and recipes. Returns null if there is none. */
  static @Nullable Snapshot open(Path state, Changes into) throws IOException {
    FramedFile file = FramedFile.open(state.resolve(NAME), KIND, Format2.VERSION, false);
    if (file == null) {
      return null;
    }
    try {
      return file.version() == Format1.VERSION
          ? new Format1(file, into)
          : new IndexedSnapshot(file, into);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** Starts a pass over the entries, in the byte order of their paths. */
  abstract Entries entries();

  /** As {@link #entries}, but it may leave out those whose inputs have other sizes. */
  Entries entriesOfSizes(Set<Long> sizes) {
    return entries();
  }

  /** The first path and the position of the only block that can hold this path, if one can. */
  abstract Map.@Nullable Entry<String, Long> blockOf(String path);

  abstract Entry nextEntry(Unpacker block);

  /** Reads at most one block. The last one is kept, so finds in path order read each block once. */
  final @Nullable Entry find(String path) throws IOException {
    Map.Entry<String, Long> block = blockOf(path);
    if (block == null) {
      return null;
    }
    if (block.getValue() != cachedAt) {
      Map<String, Entry> entries = new HashMap<>();
      decode(frame(block.getValue())).forEach(entry -> entries.put(entry.key(), entry));
      cached = entries;
      cachedAt = block.getValue();
    }
    return cached.get(path);
  }

  final List<Entry> decode(byte[] frame) {
    return decode(frame, _ -> false);
  }

  /** {@code skips} may move past the block's next entry, and says whether it has. */
  final List<Entry> decode(byte[] frame, Predicate<Unpacker> skips) {
    List<Entry> entries = new ArrayList<>();
    for (Unpacker block = new Unpacker(Lz4.decompress(frame)); block.hasMore(); ) {
      if (!skips.test(block)) {
        entries.add(nextEntry(block));
      }
    }
    return entries;
  }

  final byte[] frame(long position) throws IOException {
    byte[] frame = file.frame(position, size);
    if (frame == null) {
      throw StateErrors.damaged(file.path(), "a checksum fails, or it has been cut short");
    }
    return frame;
  }

  @Override
  public final void close() throws IOException {
    file.close();
  }
}
