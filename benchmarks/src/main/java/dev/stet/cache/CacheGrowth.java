package dev.stet.cache;

import dev.stet.dependency.ResultOrigin;
import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.report.Usage;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Fills a cache, looks up each result, and evicts. It is not a JMH benchmark, since each phase
 * needs what the one before has left, and a million results are too slow to make for each round.
 */
public final class CacheGrowth {
  private static final long FIRST_STORED = 1_700_000_000_000L;
  private static final int FILE_MODE = 0100644;
  private static final byte[] CONTENT = new byte[100];

  @FunctionalInterface
  private interface Phase {
    void run() throws IOException;
  }

  private final int count;
  private final Path output;
  private final CachedFile file;
  private final FolderStore store;
  private final CacheRecords records;

  private CacheGrowth(Path folder, int count) throws IOException {
    this.count = count;
    output = Files.write(folder.resolve("output"), CONTENT);
    file = new CachedFile("a", FILE_MODE, CONTENT.length, 0, Fingerprinter.ofBytes(CONTENT), "");
    store = new FolderStore(folder.resolve("cache"), List.of());
    records = new CacheRecords(store, eviction(false));
  }

  /**
   * Takes a scratch folder, and the number of results of each cache. For each cache and phase it
   * prints that number, the phase, the nanoseconds for each result, and the heap's peak in bytes.
   */
  public static void main(String[] args) throws IOException {
    for (String count : List.of(args).subList(1, args.length)) {
      Path folder = Files.createTempDirectory(Path.of(args[0]), "cache");
      new CacheGrowth(folder, Integer.parseInt(count)).run();
    }
  }

  private void run() throws IOException {
    measure("store", count, this::storeAll);
    spreadLastUses();
    measure("hit", count, () -> check(hitsFrom(0) == count, "A result was not found"));
    measure("miss", count, () -> check(hitsFrom(count) == 0, "A missing result was found"));
    // Both kinds of cache have the same files, so one evicts from what the other has left.
    evict("shared", eviction(false));
    evict("private", eviction(true));
  }

  private void storeAll() throws IOException {
    for (int n = 0; n < count; n++) {
      CachedResult result = result(n);
      String list = CacheKeys.nameOf(result.key());
      store.put(result.nameOf(list, file), output);
      records.add(list, records.read(list), result, result::hasSameCauses);
    }
  }

  /** Eviction adds up the bytes of each millisecond, so its worst case is that none is shared. */
  private void spreadLastUses() throws IOException {
    for (int n = 0; n < count; n++) {
      CachedResult result = result(n);
      String list = CacheKeys.nameOf(result.key());
      for (String name : List.of(list, result.nameOf(list, file))) {
        Files.setLastModifiedTime(store.locate(name), FileTime.fromMillis(result.storedAt()));
      }
    }
  }

  private int hitsFrom(int first) throws IOException {
    int hits = 0;
    for (int n = first; n < first + count; n++) {
      hits += holds(n) ? 1 : 0;
    }
    return hits;
  }

  private void evict(String phase, Eviction eviction) throws IOException {
    long had = eviction.count().entries();
    measure(phase, had, () -> eviction.trim(all -> all.bytes() * 9 / 10, Long.MIN_VALUE));
    long left = eviction.count().entries();
    check(left < had && left > had * 3 / 4, "Eviction left " + left + " results of " + had);
    check(!holds(0) && holds(count - 1), "Eviction did not take the longest unused");
  }

  private boolean holds(int n) throws IOException {
    Digest key = key(n);
    return records.read(CacheKeys.nameOf(key)).stream().anyMatch(each -> each.key().equals(key));
  }

  private Eviction eviction(boolean isPrivate) {
    return new Eviction(store, isPrivate, InstantSource.system(), Long.MIN_VALUE);
  }

  private CachedResult result(int n) {
    String item = "region-" + n / 1000 + "/sheet-" + n + ".gpkg";
    long at = FIRST_STORED + n * 1000L;
    return new CachedResult(
        key(n),
        n,
        at,
        item,
        file.name(),
        at,
        800,
        Usage.NONE,
        "",
        List.of(file),
        List.of(),
        "",
        ResultOrigin.HERE);
  }

  private static Digest key(int n) {
    return Ids.digestOf(List.of(Integer.toString(n)));
  }

  private void measure(String name, long results, Phase phase) throws IOException {
    List<MemoryPoolMXBean> heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();
    ManagementFactory.getMemoryMXBean().gc();
    heap.forEach(MemoryPoolMXBean::resetPeakUsage);
    long began = busyNanos();
    phase.run();
    long each = (busyNanos() - began) / results;
    long peak = heap.stream().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
    System.out.println(count + " " + name + " " + each + " " + peak);
  }

  /** This thread's CPU time, in the kernel too, and the pauses of the collector. */
  private static long busyNanos() {
    long pauses =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .sum();
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()
        + TimeUnit.MILLISECONDS.toNanos(pauses);
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
