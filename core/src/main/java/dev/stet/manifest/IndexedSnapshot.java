package dev.stet.manifest;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencySet;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot of format 2. Its entries are sorted by the bytes of their paths, as the walk is.
 *
 * <pre>
 * header block... index summary pointer
 * block    a frame of LZ4: entries
 * index    a frame: the first path and the position of each block
 * summary  a frame: the digest's name, count, bytes, the index's position, the job, recipes, sets
 * pointer  a frame: the summary's position
 * </pre>
 */
final class IndexedSnapshot extends Snapshot {
  /** LZ4 looks no further back than this, so a larger block would only slow a find. */
  private static final int BLOCK_BYTES = 1 << 16;

  private final long indexAt;
  private final Unpacker unreadIndex;
  private final NavigableMap<String, Long> index = new TreeMap<>(Names.PATH_ORDER);

  IndexedSnapshot(FramedFile file, Changes into) throws IOException {
    super(file);
    indexAt = summary.count();
    unreadIndex = new Unpacker(frame(indexAt));
    Format2.replay(file.path(), summary, into);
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
    for (long version : recipesInUse) {
      Recipe recipe = changes.recipe(version);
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

  @Override
  Entries entries() {
    return new BlockPass(this, indexAt, this::decode);
  }

  @Override
  Entries entriesOfSizes(Set<Long> sizes) {
    return new BlockPass(this, indexAt, frame -> decodeOfSizes(frame, sizes));
  }

  private List<Entry> decodeOfSizes(byte[] frame, Set<Long> sizes) {
    PlainEntry plain = new PlainEntry();
    return decode(frame, block -> plain.skipsUnlessSizeIn(block, sizes));
  }

  /** The position of each block by its first path. It is decoded when it is first needed. */
  NavigableMap<String, Long> index() {
    while (unreadIndex.hasMore()) {
      index.put(unreadIndex.text(), unreadIndex.count());
    }
    return index;
  }

  @Override
  Map.@Nullable Entry<String, Long> blockOf(String path) {
    return index().floorEntry(path);
  }

  @Override
  Entry nextEntry(Unpacker block) {
    return Format2.entry(file.path(), block);
  }
}
