package dev.stet.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.store.ListedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cache within its bounds. It goes by the names, sizes and times of the files, and reads
 * none. One pass adds up the bytes by their last use, and a second deletes up to a time. A large
 * cache has a tally, so that most runs need no pass. It is thread-safe.
 */
final class Eviction {
  private static final String TALLY = "0".repeat(CacheStore.ID_CHARS) + ".tally";
  private static final String DRAFT = ".tmp";
  private static final Pattern OWN_NAME = Pattern.compile("\\p{XDigit}{32}(\\.[.\\w]+)?");
  private static final int TIME_CHARS = 16;
  private static final int BLOCK_BYTES = 4096;

  /** A cache with fewer files is counted by each run that needs its size. */
  private static final int MANY_FILES = 200;

  /**
   * A tally misses what killed runs added, so it holds this long. No draft is in use for longer.
   */
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);

  /** What a pass has found. {@code byLastUse} has the bytes for each millisecond. */
  record Census(long entries, long files, long bytes, NavigableMap<Long, Long> byLastUse) {
    long bytesSince(long time) {
      return byLastUse.tailMap(time).values().stream().mapToLong(Long::longValue).sum();
    }
  }

  /** Files that go together. */
  private static final class Unit {
    final List<ListedFile> files = new ArrayList<>();
    final Set<Long> results = new HashSet<>();
    long lastUse = Long.MIN_VALUE;
    long bytes;
  }

  private final CacheStore store;
  private final boolean isPrivate;
  private final InstantSource clock;
  private final long expiredBefore;

  /** When the files were last counted, or 0 if this run does not know. */
  private long countedAt;

  private long files;
  private long bytes;

  /**
   * In a private cache, a list has all results of one item, so each result goes by the time in its
   * files' names. In a shared cache a list is touched at each hit, and goes with all its results.
   */
  Eviction(CacheStore store, boolean isPrivate, InstantSource clock, long expiredBefore) {
    this.store = store;
    this.isPrivate = isPrivate;
    this.clock = clock;
    this.expiredBefore = expiredBefore;
  }

  static String contentName(String list, long storedAt, Digest content) {
    return list + "." + Ids.hex(storedAt) + "." + CacheKeys.nameOf(content);
  }

  /** A name for a file that is still being written. */
  static String draftOf(String name) {
    return name + "." + Ids.randomHex() + DRAFT;
  }

  synchronized void noteAdded(long size) {
    files++;
    bytes += roomOf(size);
  }

  synchronized void noteRemoved(long size) {
    files--;
    bytes -= roomOf(size);
  }

  /** About how large the cache is. What this run has removed may still be counted. */
  synchronized long roughBytes() throws IOException {
    if (countedAt == 0 && !readTally()) {
      trim(_ -> Long.MAX_VALUE, expiredBefore);
    }
    return bytes;
  }

  /**
   * Deletes what was last used before a time, and then the longest unused until the rest fits.
   *
   * @param limit gives the bytes that may stay
   */
  synchronized void trim(Limit limit, long before) throws IOException {
    Census census = count();
    long allowed = limit.of(census);
    // A large cache gets some room, so that the next runs need no pass.
    long excess =
        census.bytes <= allowed
            ? 0
            : census.bytes - (census.files < MANY_FILES ? allowed : allowed - allowed / 10);
    long cut = Math.max(before, Math.max(expiredBefore, Long.MIN_VALUE + 1));
    excess -= census.bytes - census.bytesSince(cut);
    for (Map.Entry<Long, Long> time : census.byLastUse.tailMap(cut).entrySet()) {
      if (excess <= 0 || excess < time.getValue()) {
        cut = excess <= 0 ? cut : time.getKey();
        break;
      }
      excess -= time.getValue();
      cut = time.getKey() + 1;
    }
    countedAt = clock.millis();
    files = census.files;
    bytes = census.bytes;
    if (excess > 0 || !census.byLastUse.headMap(cut).isEmpty()) {
      deleteUpTo(cut, excess);
    }
  }

  /** The bytes that may stay of what a pass has found. */
  @FunctionalInterface
  interface Limit {
    long of(Census census) throws IOException;
  }

  Census count() throws IOException {
    long[] totals = new long[3];
    NavigableMap<Long, Long> byLastUse = new TreeMap<>();
    store.forEachShard(
        shard -> {
          for (Unit unit : unitsOf(shard)) {
            boolean isList = unit.files.getFirst().name().length() == CacheStore.ID_CHARS;
            totals[0] += isPrivate || isList ? unit.results.size() : 0;
            totals[1] += unit.files.size();
            totals[2] += unit.bytes;
            byLastUse.merge(unit.lastUse, unit.bytes, Long::sum);
          }
        });
    return new Census(totals[0], totals[1], totals[2], byLastUse);
  }

  synchronized void clear() throws IOException {
    deleteUpTo(Long.MAX_VALUE, 0);
    store.delete(TALLY);
    countedAt = clock.millis();
    files = 0;
    bytes = 0;
  }

  /** Stores the tally of a large cache, with what this run has added. */
  synchronized void save() throws IOException {
    if (countedAt == 0 && !readTally()) {
      return;
    }
    if (files < MANY_FILES) {
      store.delete(TALLY);
    } else {
      ByteBuffer tally = ByteBuffer.allocate(4 * Long.BYTES);
      tally.putLong(countedAt).putLong(files).putLong(bytes).putLong(countedAt ^ files ^ bytes);
      store.write(TALLY, tally.array());
    }
  }

  private boolean readTally() throws IOException {
    byte[] stored = store.read(TALLY);
    long[] tally = new long[4];
    if (stored != null && stored.length == tally.length * Long.BYTES) {
      ByteBuffer.wrap(stored).asLongBuffer().get(tally);
    }
    if (Math.abs(clock.millis() - tally[0]) >= DAY_MILLIS
        || (tally[0] ^ tally[1] ^ tally[2]) != tally[3]) {
      return false;
    }
    countedAt = tally[0];
    files += tally[1];
    bytes += tally[2];
    return true;
  }

  /** Deletes all from before this time, and so many bytes of what has just that time. */
  private void deleteUpTo(long time, long bytesAtTime) throws IOException {
    long[] owed = {bytesAtTime};
    store.forEachShard(
        shard -> {
          for (Unit unit : unitsOf(shard)) {
            if (unit.lastUse < time || (unit.lastUse == time && owed[0] > 0)) {
              owed[0] -= unit.lastUse == time ? unit.bytes : 0;
              for (ListedFile file : unit.files) {
                store.delete(file.name());
              }
              files -= unit.files.size();
              bytes -= unit.bytes;
            }
          }
        });
  }

  /** A list comes first in its unit, so that no kill leaves one whose files are gone. */
  private Collection<Unit> unitsOf(List<ListedFile> shard) {
    Map<String, Unit> units = new LinkedHashMap<>();
    shard.sort(Comparator.comparing(ListedFile::name));
    for (ListedFile file : shard) {
      String name = file.name();
      if (!OWN_NAME.matcher(name).matches() || name.equals(TALLY)) {
        continue;
      }
      String list = name.substring(0, CacheStore.ID_CHARS);
      long storedAt = storedAtOf(name);
      long written = NANOSECONDS.toMillis(file.mtime());
      String group =
          storedAt == 0 ? name : isPrivate ? name.substring(0, name.lastIndexOf('.')) : list;
      Unit unit = units.computeIfAbsent(group, _ -> new Unit());
      unit.files.add(file);
      unit.bytes += roomOf(file.size());
      if (storedAt != 0) {
        unit.results.add(storedAt);
        unit.lastUse = Math.max(unit.lastUse, isPrivate ? storedAt : written);
        // Only the list says whose files these are, so it stays while they do.
        Unit ofList = isPrivate ? units.get(list) : null;
        if (ofList != null) {
          ofList.lastUse = Math.max(ofList.lastUse, storedAt + 1);
        }
      } else if (name.endsWith(DRAFT)) {
        unit.lastUse = clock.millis() - written > DAY_MILLIS ? Long.MIN_VALUE : written;
      } else {
        // A set that was written in the same tick as a result outlasts it.
        unit.lastUse = name.equals(list) ? written : written + 1;
      }
    }
    return units.values();
  }

  /** The list that a file is, or that it holds content for. It is null for any other file. */
  static @Nullable String listOf(String name) {
    return name.length() == CacheStore.ID_CHARS || storedAtOf(name) != 0
        ? name.substring(0, CacheStore.ID_CHARS)
        : null;
  }

  /** The time in a {@link #contentName}, or 0 for any other name. */
  static long storedAtOf(String name) {
    int from = CacheStore.ID_CHARS + 1;
    boolean isContent =
        name.length() == from + TIME_CHARS + 1 + CacheStore.ID_CHARS
            && name.substring(from, from + TIME_CHARS).chars().allMatch(HexFormat::isHexDigit);
    return isContent ? HexFormat.fromHexDigitsToLong(name, from, from + TIME_CHARS) : 0;
  }

  /** A private cache is bounded by its disk, where a small file takes a whole block. */
  private long roomOf(long size) {
    return isPrivate ? Math.ceilDiv(size, BLOCK_BYTES) * BLOCK_BYTES : size;
  }
}
