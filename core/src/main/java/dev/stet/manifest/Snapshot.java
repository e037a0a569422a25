package dev.stet.manifest;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.recipe.Recipe;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All entries as of one generation, sorted by the bytes of their paths, as the walk is.
 *
 * <pre>
 * header block... index summary pointer
 * block    a frame of LZ4: entries
 * index    a frame: the first path and the position of each block
 * summary  a frame: the digest's name, count, bytes, the index's position, the job, recipes, sets
 * pointer  a frame: the summary's position
 * </pre>
 */
final class Snapshot implements Closeable {
  static final String NAME = "manifest.snapshot";

  private static final String KIND = "stetsnap";
  private static final int POINTER = FramedFile.FRAMING + Long.BYTES;

  /** LZ4 looks no further back than this, so a larger block would only slow a find. */
  private static final int BLOCK_BYTES = 1 << 16;

  final FramedFile file;
  final long count;
  final long bytes;
  final long indexAt;

  private final long size;
  private final Unpacker unreadIndex;
  private final NavigableMap<String, Long> index = new TreeMap<>(Names.PATH_ORDER);
  private long cachedAt = -1;
  private Map<String, Entry> cached = Map.of();

  private Snapshot(FramedFile file, Changes into) throws IOException {
    this.file = file;
    size = file.size();
    byte[] pointer = frame(size - POINTER);
    if (pointer.length != Long.BYTES) {
      throw StateErrors.damaged(file.path(), "it has been cut short");
    }
    long summaryAt = new Unpacker(pointer).word();
    Unpacker summary = new Unpacker(frame(summaryAt));
    String algorithm = summary.text();
    if (!algorithm.equals(Digest.ALGORITHM)) {
      throw StateErrors.tooNew(file.path(), "holds " + algorithm + " digests");
    }
    count = summary.count();
    bytes = summary.count();
    if (file.version() == OldRecords.FORMAT_1) {
      // Its entries are in another order, so they all become changes over no blocks.
      OldRecords.load(new BlockPass(this, summaryAt, OldRecords::decodeBlock), summary, into);
      indexAt = FramedFile.HEADER;
      unreadIndex = new Unpacker(new byte[0]);
    } else {
      indexAt = summary.count();
      unreadIndex = new Unpacker(frame(indexAt));
      Format2.replay(file.path(), summary, into);
    }
  }

  /** Opens the snapshot, and loads its job record and recipes. Returns null if there is none. */
  static @Nullable Snapshot open(Path state, Changes into) throws IOException {
    FramedFile file = FramedFile.open(state.resolve(NAME), KIND, Format2.VERSION, false);
    if (file == null) {
      return null;
    }
    try {
      return new Snapshot(file, into);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** Writes the entries, with the job record and those recipes and sets that an entry uses. */
  static void write(Path state, long generation, Entries entries, Changes changes)
      throws IOException {
    FramedFile.replace(
        state.resolve(NAME),
        KIND,
        Format2.VERSION,
        generation,
        file -> writeBody(file, entries, changes));
  }

  private static void writeBody(FramedFile file, Entries entries, Changes changes)
      throws IOException {
    Packer block = new Packer();
    Packer index = new Packer();
    Set<Long> recipesInUse = new TreeSet<>();
    Set<Long> setsInUse = new TreeSet<>(DependencySet.OF_JOB);
    long position = FramedFile.HEADER;
    long count = 0;
    long bytes = 0;
    for (Entry entry = entries.next(); entry != null; ) {
      index.text(entry.key()).count(position);
      for (; entry != null && block.size() < BLOCK_BYTES; entry = entries.next()) {
        Format2.write(block, entry);
        count++;
        bytes += entry.size();
        if (entry.made() != null) {
          recipesInUse.add(entry.made().recipe());
          setsInUse.add(entry.dependencies().shared());
          addTexts(entry.dependencies().own(), setsInUse);
        }
      }
      position = file.writeFrame(position, Lz4.compress(block.take()));
    }
    Packer summary = new Packer().text(Digest.ALGORITHM).count(count).count(bytes).count(position);
    Format2.write(summary, changes.job());
    for (long id : recipesInUse) {
      Recipe recipe = changes.recipe(id);
      if (recipe != null) {
        Format2.write(summary, recipe);
      }
    }
    Set<Long> written = new HashSet<>();
    for (Deque<Long> ids = new ArrayDeque<>(setsInUse); !ids.isEmpty(); ) {
      DependencySet set = changes.sets().get(ids.remove());
      if (set != null && written.add(set.id())) {
        Format2.write(summary, set);
        ids.add(set.parent());
        addTexts(set.members(), ids);
      }
    }
    long summaryAt = file.writeFrame(position, index.take());
    long pointerAt = file.writeFrame(summaryAt, summary.take());
    file.writeFrame(pointerAt, new Packer().word(summaryAt).take());
  }

  private static void addTexts(List<Dependency> facts, Collection<Long> ids) {
    for (Dependency fact : facts) {
      if (fact.isList()) {
        ids.add(DependencySet.idOfTexts(fact));
      }
    }
  }

  /** Starts a pass over the entries, in the byte order of their paths. */
  Entries entries() {
    return new BlockPass(this, indexAt, frame -> decode(frame, null));
  }

  /** As {@link #entries}, but it may leave out those whose inputs have other sizes. */
  Entries entriesOfSizes(Set<Long> sizes) {
    return new BlockPass(this, indexAt, frame -> decode(frame, sizes));
  }

  /** The position of each block by its first path. It is decoded when it is first needed. */
  NavigableMap<String, Long> index() {
    while (unreadIndex.hasMore()) {
      index.put(unreadIndex.text(), unreadIndex.count());
    }
    return index;
  }

  Entry nextEntry(Unpacker block) {
    return Format2.entry(file.path(), block);
  }

  /** Reads at most one block. The last one is kept, so finds in path order read each block once. */
  @Nullable Entry find(String path) throws IOException {
    Map.Entry<String, Long> block = index().floorEntry(path);
    if (block == null) {
      return null;
    }
    if (block.getValue() != cachedAt) {
      Map<String, Entry> entries = new HashMap<>();
      decode(frame(block.getValue()), null).forEach(entry -> entries.put(entry.key(), entry));
      cached = entries;
      cachedAt = block.getValue();
    }
    return cached.get(path);
  }

  /** With {@code sizes}, it leaves out the plain entries whose inputs have other sizes. */
  private List<Entry> decode(byte[] frame, @Nullable Set<Long> sizes) {
    PlainEntry plain = new PlainEntry();
    List<Entry> entries = new ArrayList<>();
    for (Unpacker block = new Unpacker(Lz4.decompress(frame)); block.hasMore(); ) {
      if (sizes == null || !plain.skipsUnlessSizeIn(block, sizes)) {
        entries.add(nextEntry(block));
      }
    }
    return entries;
  }

  byte[] frame(long position) throws IOException {
    byte[] frame = file.frame(position, size);
    if (frame == null) {
      throw StateErrors.damaged(file.path(), "a checksum fails, or it has been cut short");
    }
    return frame;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
