package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.dependency.CachedFacts;
import dev.stet.dependency.ResultOrigin;
import dev.stet.files.Causes;
import dev.stet.files.Ids;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stat;
import dev.stet.job.OnDelete;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.report.Reason;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Output;
import dev.stet.store.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step's part of the {@link PrivateCache}. It is told of each change before that happens, moves
 * the files that are about to go into the cache, and notes what a rollback needs. Only {@link
 * #resultsOf} and {@link #filesOf} may be called from other threads than the step's own.
 *
 * <p>The results of one item are in one list, so that they can be forgotten together. A file that
 * stays in {@code out} is not held as well, so a result takes each file from wherever it is now.
 */
public final class ReplacedOutputs {
  private final PrivateCache cache;
  private final Settings job;
  private final @Nullable Source source;
  private final Destination destination;
  private final Manifest manifest;
  private final ResultWriter writer;
  private final Consumer<String> warn;
  private final String out;
  private final boolean isForced;
  private boolean hasNotes;
  private boolean changesOutputs;
  private @Nullable String obstacle;

  ReplacedOutputs(
      PrivateCache cache,
      Settings job,
      @Nullable Source source,
      Destination destination,
      Manifest manifest,
      CacheRecords.Conversion facts,
      boolean isForced,
      Consumer<String> warn) {
    this.cache = cache;
    this.job = job;
    this.source = source;
    this.destination = destination;
    this.manifest = manifest;
    this.isForced = isForced;
    this.warn = warn;
    writer = new ResultWriter(job, cache.records, manifest.dependencySets(), facts);
    out = cache.nameOfOut(job);
  }

  /** For a rollback, which has neither a recipe nor inputs. */
  public ReplacedOutputs(
      PrivateCache cache, Settings job, Destination destination, Manifest manifest) {
    this(cache, job, null, destination, manifest, CachedFacts::unstamped, false, _ -> {});
  }

  /** Notes an entry that is about to change, without the marks that this run has put on it. */
  public void remember(Entry entry) {
    if (destination.hasOutputs() && cache.isInUse()) {
      cache.notesOf(job).entries().add(entry.marked(entry.forced() && !isForced, 0), manifest);
      hasNotes = true;
    }
  }

  /** The same for an item that ran. If it was forced, none of its earlier results may be served. */
  public void remember(DueItem item) {
    remember(item.entry());
    if (item.reason() == Reason.FORCED) {
      forget(item.key());
    }
  }

  /**
   * Takes in what an item is about to replace.
   *
   * @param coming the new outputs that differ from what is published
   * @param leaving the outputs that the item no longer makes
   */
  public void replace(DueItem item, Entry before, List<Output> coming, List<Output> leaving) {
    if (!destination.hasOutputs() || !cache.isInUse()) {
      return;
    }
    remember(item);
    Map<String, List<Output>> changes = new TreeMap<>();
    leaving.forEach(output -> changes.put(output.name(), List.of()));
    coming.forEach(output -> changes.put(output.name(), List.of(output)));
    changesOutputs |= !changes.isEmpty() && !job.get(Keys.TEMPORARY);
    if (cameFromGoneInput(item, before) && discard(before)) {
      return;
    }
    String main = destination.mainOutput(item.key());
    try {
      Map<String, UndoLog.FileChange> held =
          PrivateCache.takesOutputsOf(job)
              ? hold(before, changes.keySet(), item.reason() != Reason.FORCED)
              : Map.of();
      changes.forEach((name, after) -> note(name, main, held.get(name), after));
    } catch (IOException e) {
      if (!changes.isEmpty()) {
        obstacle =
            "what it replaced in "
                + destination.describe("")
                + " could not be moved to "
                + cache.store.describe()
                + ": "
                + Causes.of(e)
                + ". Both must be on one file system that has hard links.";
      }
    }
  }

  /**
   * Takes in the result of an input that is gone, or under {@code on-delete = "delete"} forgets
   * all.
   */
  public void prune(Entry entry) {
    if (!destination.hasOutputs() || !cache.isInUse()) {
      return;
    }
    remember(entry);
    if (!discard(entry) && PrivateCache.takesOutputsOf(job)) {
      try {
        hold(entry, Set.of(), true);
      } catch (IOException _) {
        // The result is made again if the input comes back.
      }
    }
  }

  /** Writes what was noted. It comes before the changes themselves. */
  public void flush() {
    if (!hasNotes) {
      return;
    }
    if (changesOutputs && !PrivateCache.takesOutputsOf(job)) {
      obstacle =
          destination.isRemote()
              ? "it changed "
                  + destination.describe("")
                  + ", and outputs in a bucket have no private cache."
              : "it changed " + destination.describe("") + " with cache = \"off\".";
    }
    cache.log(job, changesOutputs, obstacle);
    cache.makeRoom();
    hasNotes = false;
    changesOutputs = false;
  }

  /**
   * Moves an item's files with these names into the cache, as far as a rename over each completes
   * that. The cache records them as one result.
   *
   * @param mayServe false if only a rollback may use them
   * @return the files that have those names, with their names in the cache
   */
  public Map<String, UndoLog.FileChange> hold(Entry entry, Set<String> names, boolean mayServe)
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
    boolean isServed = mayServe && PrivateCache.serves(job);
    if (going.isEmpty() && (made == null || !isServed)) {
      return Map.of();
    }
    cache.create();
    List<CachedFile> whole =
        made == null ? null : CachedFile.allOf(destination, made.output(), entry.outputs());
    for (CachedFile file : whole == null || going.isEmpty() ? List.<CachedFile>of() : whole) {
      if (file.isFolder()) {
        cache.notesOf(job).folders().put(file.name(), file);
      }
    }
    CachedResult served =
        whole != null
                && isServed
                && going.stream().allMatch(file -> recorded.containsKey(file.name()))
            ? writer.describe(entry, whole, ResultOrigin.HERE)
            : null;
    if (served == null && going.isEmpty()) {
      return Map.of();
    }
    String list = listOf(entry.key());
    List<CachedResult> had = cache.records.read(list);
    CachedResult result =
        (served != null ? served : CachedResult.of(entry, going))
            .stored(
                Math.max(cache.clock.millis(), had.isEmpty() ? 1 : had.getFirst().storedAt() + 1));
    // The list comes first, so that no kill leaves a file that cannot be forgotten.
    cache.records.add(list, had, result, _ -> false);
    if (served != null && job.get(Keys.REUSE)) {
      cache.records.addItemWith(served.key(), entry.key());
    }
    Map<String, UndoLog.FileChange> held = new HashMap<>();
    Set<String> linked = new HashSet<>();
    for (CachedFile file : going) {
      String name = file.isFile() ? result.nameOf(list, file) : "";
      if (file.isFile() && linked.add(name)) {
        cache.store.link(name, destination.locate(file.name()));
        cache.records.eviction.noteAdded(file.size());
      }
      Output output = recorded.get(file.name());
      boolean isAsRecorded =
          output != null
              && entry.status() != Entry.Status.DAMAGED
              && output.digest().equals(file.digest())
              && output.mtime() == file.mtime();
      held.put(
          file.name(),
          new UndoLog.FileChange(file.name(), "", file, name, isAsRecorded, List.of()));
    }
    return held;
  }

  /** The earlier results of an item, the latest first. */
  List<CachedResult> resultsOf(String item) throws IOException {
    return cache.exists() ? cache.records.read(listOf(item)) : List.of();
  }

  /**
   * Finds the content of each file of a result, in the cache or in {@code out}. Returns null if one
   * is in neither.
   *
   * @param all the results of the same item
   * @param asker the record of the item that asks. The result's own item gets its files, and no
   *     copies.
   */
  Restorer.@Nullable Content filesOf(CachedResult result, List<CachedResult> all, Entry asker) {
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
                .filter(each -> hasSize(cache.locate(each), file))
                .findFirst();
        boolean mayBePublished = !isOwn || file.digest().equals(published.get(file.name()));
        if (name.isEmpty() && !(mayBePublished && hasSize(destination.locate(file.name()), file))) {
          return null;
        }
        name.ifPresent(found -> held.put(file.digest(), found));
      }
    }
    return (file, to) -> {
      String name = held.get(file.digest());
      if (name == null) {
        Files.copy(destination.locate(file.name()), to);
      } else if (isOwn) {
        cache.takeOut(name, to, cache.now());
      } else {
        cache.store.fetch(name, to);
      }
    };
  }

  /** Takes a result out of the cache, now that its files are in {@code out} again. */
  void release(CachedResult restored) {
    String list = listOf(restored.item());
    try {
      List<CachedResult> all = new ArrayList<>(cache.records.read(list));
      for (CachedResult holder : all) {
        Set<Digest> its =
            holder.files().stream().map(CachedFile::digest).collect(Collectors.toSet());
        // The latest result is the one that was just replaced. A rollback needs all its files.
        if (holder.storedAt() == restored.storedAt() || !holder.equals(all.getFirst())) {
          cache.records.deleteFiles(
              list,
              holder,
              restored.files().stream().filter(file -> its.contains(file.digest())).toList());
        }
      }
      all.removeIf(result -> result.storedAt() == restored.storedAt());
      cache.records.write(list, all);
    } catch (IOException _) {
      // Eviction takes what is left.
    }
  }

  private void note(
      String name, String main, UndoLog.@Nullable FileChange held, List<Output> after) {
    cache
        .notesOf(job)
        .files()
        .merge(
            name,
            held == null
                ? new UndoLog.FileChange(name, main, null, "", false, after)
                : new UndoLog.FileChange(
                    name, main, held.before(), held.held(), held.isAsRecorded(), after),
            UndoLog.FileChange::followedBy);
  }

  /** A group that has lost a member was made from that too, and so was what came from the group. */
  private boolean cameFromGoneInput(DueItem item, Entry before) {
    return before.made() != null
        && source != null
        && (item.lostMembers().stream().anyMatch(source::lacks)
            || (cache.knowsGoneInputs()
                && before.inputs().stream().map(source::locate).anyMatch(cache::isOfGoneInput)));
  }

  /**
   * Deals with outputs that came from a gone input. Returns whether the job keeps nothing of those.
   */
  private boolean discard(Entry entry) {
    entry.outputs().forEach(output -> cache.noteOfGoneInput(destination.locate(output.name())));
    if (job.get(Keys.ON_DELETE) != OnDelete.DELETE || job.get(Keys.TEMPORARY)) {
      return false;
    }
    forget(entry.key());
    if (!entry.outputs().isEmpty()) {
      changesOutputs = true;
      obstacle =
          "it removed results of inputs that are gone from "
              + destination.describe("")
              + ", and on-delete = \"delete\" keeps no copy of those.";
    }
    return true;
  }

  private void forget(String item) {
    String list = listOf(item);
    try {
      List<CachedResult> all = resultsOf(item);
      for (CachedResult result : all) {
        cache.records.deleteFiles(list, result, result.files());
      }
      if (!all.isEmpty()) {
        cache.records.write(list, List.of());
      }
    } catch (IOException e) {
      warn.accept(
          "earlier results cannot be removed from the cache: "
              + Causes.describe(e)
              + ". Run `stet cache --clear`.");
    }
  }

  private static boolean hasSize(Path path, CachedFile file) {
    Stat stat = Stat.ifReachable(path, NOFOLLOW_LINKS);
    return stat != null && stat.isFile() && stat.stamp().size() == file.size();
  }

  private String listOf(String item) {
    return CacheKeys.nameOf(Ids.digestOf(List.of(out, item)));
  }
}
