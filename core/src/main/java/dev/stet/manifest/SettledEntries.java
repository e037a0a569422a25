package dev.stet.manifest;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Lets several threads look up plain entries in the snapshot's own bytes, and mark those that need
 * no further look. A pass over the rest then skips them without decoding them. Nothing may be
 * recorded while it is in use.
 */
public final class SettledEntries {
  /** A block's bytes, and where each of its records starts. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record DecodedBlock(int number, byte[] bytes, int[] starts, boolean[] marks) {}

  private final Snapshot snapshot;
  private final Changes changes;
  private final Set<String> changed;
  private final String[] firstKeys;
  private final long[] positions;
  private final Object[] locks = new Object[16];

  /** Only the marks are kept for sure, so memory does not follow the size of the snapshot. */
  private final AtomicReferenceArray<@Nullable WeakReference<DecodedBlock>> recent;

  private final AtomicReferenceArray<boolean @Nullable []> marks;

  SettledEntries(Snapshot snapshot, Changes changes) {
    this.snapshot = snapshot;
    this.changes = changes;
    Arrays.setAll(locks, _ -> new Object());
    changed = new HashSet<>(changes.keys());
    firstKeys = snapshot.index().keySet().toArray(new String[0]);
    positions = new long[firstKeys.length];
    int number = 0;
    for (long position : snapshot.index().values()) {
      positions[number++] = position;
    }
    recent = new AtomicReferenceArray<>(firstKeys.length);
    marks = new AtomicReferenceArray<>(firstKeys.length);
  }

  public Cursor cursor() {
    return new Cursor();
  }

  /**
   * As {@link Manifest#entries}, without those that are marked by the time that the pass reaches
   * them.
   */
  public Entries rest() throws IOException {
    return changes.over(
        new Entries() {
          private @Nullable DecodedBlock block;
          private int number;
          private int index;

          @Override
          public @Nullable Entry next() throws IOException {
            for (; number < positions.length; number++, index = 0, block = null) {
              boolean[] settled = marks.get(number);
              while (settled != null && index < settled.length && settled[index]) {
                index++;
              }
              if (settled == null || index < settled.length) {
                block = block != null ? block : load(number);
                if (index < block.starts.length) {
                  Unpacker from = new Unpacker(block.bytes);
                  from.skipTo(block.starts[index++]);
                  return snapshot.nextEntry(from);
                }
              }
            }
            return null;
          }
        });
  }

  /** Threads that need the same block wait for the first, since all would take as long. */
  private DecodedBlock load(int number) throws IOException {
    synchronized (locks[number % locks.length]) {
      return loadOnce(number);
    }
  }

  private DecodedBlock loadOnce(int number) throws IOException {
    WeakReference<DecodedBlock> known = recent.get(number);
    DecodedBlock block = known == null ? null : known.get();
    if (block == null) {
      byte[] bytes = Lz4.decompress(snapshot.frame(positions[number]));
      int[] starts = new int[Byte.MAX_VALUE];
      int count = 0;
      for (Unpacker from = new Unpacker(bytes); from.hasMore(); from.skipTo(from.end())) {
        starts = count < starts.length ? starts : Arrays.copyOf(starts, 4 * count);
        starts[count++] = from.position();
        from.smallCount();
      }
      marks.compareAndSet(number, null, new boolean[count]);
      block =
          new DecodedBlock(
              number, bytes, Arrays.copyOf(starts, count), requireNonNull(marks.get(number)));
      recent.set(number, new WeakReference<>(block));
    }
    return block;
  }

  /** Finds entries for one thread. It is quickest for keys in order. */
  public final class Cursor {
    private final PlainEntry entry = new PlainEntry();
    private DecodedBlock block = new DecodedBlock(-1, new byte[0], new int[0], new boolean[0]);
    private Unpacker from = new Unpacker(new byte[0]);
    private int index;
    private int recordEnd;

    private Cursor() {}

    /**
     * The entry with this key if it is a plain one, and else null. It is valid until the next call.
     */
    public @Nullable PlainEntry find(String key, byte[] bytesOfKey) throws IOException {
      return (seek(key, bytesOfKey) && entry.read(from, recordEnd, bytesOfKey)) ? entry : null;
    }

    /** Marks the entry that was found last. */
    public void mark() {
      block.marks[index] = true;
    }

    public boolean isMarked(String key) throws IOException {
      return seek(key, Names.bytes(key)) && block.marks[index];
    }

    private boolean seek(String key, byte[] wanted) throws IOException {
      if (!changed.isEmpty() && changed.contains(key)) {
        return false;
      }

      return (++index < block.starts.length && compareWith(wanted) == 0) || search(key, wanted);
    }

    private boolean search(String key, byte[] wanted) throws IOException {
      int found = Arrays.binarySearch(firstKeys, key, Names.PATH_ORDER);
      int number = found >= 0 ? found : -found - 2;
      if (number < 0) {
        return false;
      }
      if (number != block.number) {
        block = load(number);
        from = new Unpacker(block.bytes);
      }
      for (int low = 0, high = block.starts.length; low < high; ) {
        index = (low + high) >>> 1;
        int order = compareWith(wanted);
        if (order == 0) {
          return true;
        }
        low = order < 0 ? index + 1 : low;
        high = order < 0 ? high : index;
      }
      return false;
    }

    /** Compares the key of the record at the index, and stops after that key. */
    private int compareWith(byte[] wanted) {
      from.skipTo(block.starts[index]);
      boolean isEntry = from.smallCount() == Format2.ENTRY;
      recordEnd = from.end();
      // A record of a later version is left for the pass, which refuses it.
      return isEntry ? from.compareText(wanted) : 1;
    }
  }
}
