package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.dependency.CachedFacts;
import dev.stet.dependency.ResultOrigin;
import dev.stet.files.Causes;
import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stat;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Output;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step's results in the {@link PrivateCache}. Only {@link #of} and {@link #filesOf} may be
 * called from other threads than the step's own.
 *
 * <p>The results of one item are in one list, so that they can be forgotten together. A file that
 * stays in {@code out} is not held as well, so a result takes each file from wherever it is now.
 */
public final class EarlierResults {
  /** So many characters at the end of a list's name say whose step it is. */
  private static final int STEP_CHARS = 8;

  /**
   * A file in {@code out}, and the name of its content in the cache. That is empty unless it is a
   * file.
   */
  public record Held(CachedFile file, String name) {}

  private final String stepId;

  private final PrivateCache cache;
  private final Settings job;
  private final Destination destination;
  private final ResultWriter writer;

  EarlierResults(
      PrivateCache cache,
      Settings job,
      Destination destination,
      Manifest manifest,
      CacheRecords.Conversion facts) {
    this.cache = cache;
    this.job = job;
    this.destination = destination;
    writer = new ResultWriter(job, cache.records, manifest.dependencySets(), facts);
    stepId = idOfStep(cache, job);
  }

  /** For an operation that works out no recipe. */
  public EarlierResults(
      PrivateCache cache, Settings job, Destination destination, Manifest manifest) {
    this(cache, job, destination, manifest, CachedFacts::unstamped);
  }

  /**
   * Records an item's outputs as one result, and moves the files with these names into the cache,
   * as far as a rename over each completes that.
   *
   * @param mayServe false if only a rollback may use them
   */
  public List<Held> hold(Entry entry, Collection<String> names, boolean mayServe)
      throws IOException {
    Map<String, Output> recorded = new HashMap<>();
    entry.outputs().forEach(output -> recorded.put(output.name(), output));
    List<CachedFile> going = new ArrayList<>();
    for (String name : names) {
      CachedFile file = CachedFile.at(destination, name, recorded.get(name));
      if (file != null && (!file.isFolder() || recorded.containsKey(name))) {
        going.add(file);
      }
    }
    Entry.Made made = entry.made();
    boolean isServable =
        mayServe
            && PrivateCache.serves(job)
            && going.stream().allMatch(file -> recorded.containsKey(file.name()));
    List<CachedFile> whole =
        made == null || !isServable
            ? null
            : CachedFile.allOf(destination, made.output(), entry.outputs());
    if (whole != null || !going.isEmpty()) {
      cache.create();
    }
    CachedResult served = whole == null ? null : writer.describe(entry, whole, ResultOrigin.HERE);
    if (served == null && going.isEmpty()) {
      return List.of();
    }
    String list = listOf(entry.key());
    List<CachedResult> had = cache.records.read(list);
    CachedResult result =
        (served != null ? served : CachedResult.of(entry, going))
            .stored(
                Math.max(cache.clock.millis(), had.isEmpty() ? 1 : had.getFirst().storedAt() + 1));
    // The list comes first, so that no kill leaves a file that cannot be forgotten.
    cache.records.add(list, had, result, result::hasSameCauses);
    if (served != null && job.get(Keys.REUSE)) {
      cache.records.addItemWith(served.key(), entry.key());
    }
    List<Held> held = new ArrayList<>();
    Set<String> linked = new HashSet<>();
    try {
      for (CachedFile file : going) {
        held.add(new Held(file, file.isFile() ? result.nameOf(list, file) : ""));
        if (file.isFile() && linked.add(held.getLast().name)) {
          cache.store.link(held.getLast().name, destination.locate(file.name()));
          cache.records.eviction.noteAdded(file.size());
        }
      }
    } catch (IOException e) {
      cache.records.deleteFiles(list, result, going);
      cache.records.write(list, had);
      throw e;
    }
    return held;
  }

  /** Removes all earlier results of an item. */
  public void forget(String item, Consumer<String> warn) {
    try {
      if (cache.isShut()) {
        throw new AccessDeniedException(cache.store.describe());
      }
      List<CachedResult> all = of(item);
      for (CachedResult result : all) {
        cache.records.deleteFiles(listOf(item), result, result.files());
      }
      if (!all.isEmpty()) {
        cache.records.write(listOf(item), List.of());
      }
    } catch (IOException e) {
      warn.accept(
          "earlier results cannot be removed from the private cache: "
              + Causes.of(e)
              + ". Delete the folder "
              + cache.store.describe());
    }
  }

  /** Keeps an item's earlier results from being served. Their files stay, for a rollback. */
  void withdraw(String item, Consumer<String> warn) {
    try {
      List<CachedResult> all = of(item);
      if (all.stream().anyMatch(result -> !result.key().equals(CachedResult.UNSERVED))) {
        cache.records.write(listOf(item), all.stream().map(CachedResult::unserved).toList());
      }
    } catch (IOException _) {
      forget(item, warn);
    }
  }

  /** The earlier results of an item, the latest first. */
  List<CachedResult> of(String item) throws IOException {
    return cache.exists() ? cache.records.read(listOf(item)) : List.of();
  }

  /**
   * Finds the content of each file of a result, in the cache or in {@code out}. Returns null if one
   * is in neither, or is about to be evicted for its age.
   *
   * @param all the results of the same item
   * @param asker the record of the item that asks. The result's own item gets its files, and no
   *     copies.
   */
  Restorer.@Nullable Content filesOf(CachedResult result, List<CachedResult> all, Entry asker) {
    if (result.storedAt() < cache.expiredBefore) {
      return null;
    }
    boolean isOwn = asker.key().equals(result.item());
    Map<String, Digest> published = new HashMap<>();
    asker.outputs().forEach(output -> published.put(output.name(), output.digest()));
    String list = listOf(result.item());
    Map<Digest, String> held = new HashMap<>();
    for (CachedFile file : result.files()) {
      if (file.isFile()) {
        Optional<String> name =
            Stream.concat(Stream.of(result), all.stream())
                .map(holder -> holder.nameOf(list, file))
                .filter(each -> cache.store.mayHold(each, file.size()))
                .findFirst();
        boolean mayBePublished = !isOwn || file.digest().equals(published.get(file.name()));
        if (name.isEmpty() && !(mayBePublished && isPublished(file))) {
          return null;
        }
        name.ifPresent(found -> held.put(file.digest(), found));
      }
    }
    Map<Digest, Path> taken = new HashMap<>();
    return (file, to) -> {
      String name = held.get(file.digest());
      if (name == null) {
        Files.copy(destination.locate(file.name()), to);
      } else if (!isOwn) {
        cache.store.fetch(name, to);
      } else if (taken.containsKey(file.digest())) {
        Files.copy(taken.get(file.digest()), to);
      } else {
        // The name goes before the digest is checked, or a write to it could still reach the
        // output. The record stays, and finds the file in `out` from now on.
        cache.takeOut(name, to, cache.now());
        cache.store.delete(name);
        cache.records.eviction.noteRemoved(file.size());
        taken.put(file.digest(), to);
      }
    };
  }

  private boolean isPublished(CachedFile file) {
    Stat stat = Stat.ifReachable(destination.locate(file.name()), NOFOLLOW_LINKS);
    return stat != null && stat.isFile() && stat.stamp().size() == file.size();
  }

  private String listOf(String item) {
    return listOf(item, stepId);
  }

  static String listOf(String item, String step) {
    return CacheKeys.nameOf(Ids.digestOf(List.of(item))).substring(STEP_CHARS) + step;
  }

  static String stepOf(String list) {
    return list.substring(list.length() - STEP_CHARS);
  }

  static String idOfStep(PrivateCache cache, Settings job) {
    return Ids.hexOf(cache.nameOfOut(job)).substring(0, STEP_CHARS);
  }
}
