package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependency;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.manifest.DependencyCodec;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The small files of a cache. Each starts with a checksum of its name and content, and reads as
 * empty if that is wrong. It is thread-safe.
 *
 * <pre>
 * ID                a list of results, the latest first
 * ID.TIME.DIGEST    the content of a file of the result that was stored at that time
 * ID.set            dependencies that many results share
 * ID.items          in a private cache, under reuse, the items that have a result with this key
 * </pre>
 *
 * <p>Two machines that change one list at once may lose a result, which is then made again.
 */
final class CacheRecords {
  private static final int MOST_IN_LIST = 32;

  /** Puts recorded facts into the form that a cache holds. It returns null if they have none. */
  @FunctionalInterface
  interface Conversion {
    @Nullable List<Dependency> of(List<Dependency> recorded);
  }

  final CacheStore store;
  final Eviction eviction;

  /** The sets that this run has stored or read, by their names. */
  private final Map<String, List<Dependency>> sets = new ConcurrentHashMap<>();

  private final Set<String> usedSets = ConcurrentHashMap.newKeySet();

  CacheRecords(CacheStore store, Eviction eviction) {
    this.store = store;
    this.eviction = eviction;
  }

  List<CachedResult> read(String list) throws IOException {
    return read(list, from -> from.list(() -> CachedResult.read(from)));
  }

  /** Adds a result to those that a list has. The ones that it replaces go, with their files. */
  void add(
      String list, List<CachedResult> had, CachedResult result, Predicate<CachedResult> replaces)
      throws IOException {
    List<CachedResult> kept = new ArrayList<>(List.of(result));
    List<CachedResult> leaving = new ArrayList<>();
    for (CachedResult other : had) {
      (kept.size() < MOST_IN_LIST && !replaces.test(other) ? kept : leaving).add(other);
    }
    for (CachedResult other : leaving) {
      if (other.storedAt() != result.storedAt()) {
        deleteFiles(list, other, other.files());
      }
    }
    write(list, kept);
  }

  /** Deletes what a result holds of these files. */
  void deleteFiles(String list, CachedResult holder, List<CachedFile> files) throws IOException {
    for (CachedFile file : files) {
      if (file.isFile()) {
        store.delete(holder.nameOf(list, file));
      }
    }
  }

  void write(String list, List<CachedResult> results) throws IOException {
    if (results.isEmpty()) {
      store.delete(list);
      return;
    }
    Packer to = new Packer();
    write(list, to.list(results, result -> result.write(to)));
  }

  List<String> itemsWith(Digest key) throws IOException {
    return read(CacheKeys.nameOf(key) + ".items", Unpacker::names);
  }

  void addItemWith(Digest key, String item) throws IOException {
    Stream<String> items = Stream.concat(Stream.of(item), itemsWith(key).stream());
    write(
        CacheKeys.nameOf(key) + ".items",
        new Packer().names(items.distinct().limit(MOST_IN_LIST).toList()));
  }

  /** Returns null if the set is lost. */
  @Nullable List<Dependency> set(String name) throws IOException {
    List<Dependency> facts = name.isEmpty() ? List.of() : sets.get(name);
    if (facts != null) {
      return facts;
    }
    List<Dependency> read = read(name, DependencyCodec::list);
    return read.isEmpty() ? null : sets.computeIfAbsent(name, _ -> read);
  }

  /** Stores a set once a run, and returns its name. */
  synchronized String putSet(List<Dependency> facts) throws IOException {
    if (facts.isEmpty()) {
      return "";
    }
    List<Dependency> sorted =
        facts.stream()
            .sorted(Comparator.comparing(Dependency::name).thenComparing(Dependency::kind))
            .toList();
    String name = CacheKeys.nameOf(Fingerprinter.ofBytes(packed(sorted).take())) + ".set";
    if (!usedSets.contains(name)) {
      write(name, packed(sorted));
      sets.put(name, sorted);
      usedSets.add(name);
    }
    return name;
  }

  void noteUsed(CachedResult result) {
    if (!result.set().isEmpty()) {
      usedSets.add(result.set());
    }
  }

  /** Writes the sets that were used again, so that eviction takes them after their results. */
  void renewSets() throws IOException {
    for (String name : usedSets) {
      write(name, packed(requireNonNull(sets.get(name))));
    }
  }

  private static Packer packed(List<Dependency> facts) {
    Packer to = new Packer();
    DependencyCodec.write(to, facts);
    return to;
  }

  private <T> List<T> read(String name, Function<Unpacker, List<T>> decoder) throws IOException {
    byte[] bytes = store.read(name);
    if (bytes == null || bytes.length <= Integer.BYTES) {
      return List.of();
    }
    byte[] content = Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length);
    try {
      return Arrays.equals(bytes, sealed(name, content))
          ? decoder.apply(new Unpacker(content))
          : List.of();
    } catch (IndexOutOfBoundsException _) {
      // A later version has stored a kind of dependency that this one cannot compare.
      return List.of();
    }
  }

  private void write(String name, Packer content) throws IOException {
    byte[] bytes = sealed(name, content.take());
    store.write(name, bytes);
    eviction.noteAdded(bytes.length);
  }

  private static byte[] sealed(String name, byte[] content) {
    CRC32C checksum = new CRC32C();
    checksum.update(Names.bytes(name));
    checksum.update(content);
    return ByteBuffer.allocate(Integer.BYTES + content.length)
        .putInt((int) checksum.getValue())
        .put(content)
        .array();
  }
}
