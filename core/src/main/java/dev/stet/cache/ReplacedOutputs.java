package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Causes;
import dev.stet.files.Names;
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
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Is told of each change that a step makes, before it happens. It decides what becomes of the files
 * that are about to go, and notes what a rollback needs. The step's own thread uses it.
 */
public final class ReplacedOutputs {
  final EarlierResults results;

  private final PrivateCache cache;
  private final StepCache.Context step;
  private final Settings job;
  private final Destination destination;
  private final Manifest manifest;

  /** The changes of the batch that is being published. */
  private final List<UndoLog.FileChange> unsettled = new ArrayList<>();

  private boolean hasNotes;
  private boolean changesOutputs;
  private @Nullable String obstacle;

  ReplacedOutputs(PrivateCache cache, StepCache.Context step, CacheRecords.Conversion facts) {
    this.cache = cache;
    this.step = step;
    job = step.job();
    destination = step.destination();
    manifest = step.manifest();
    results = new EarlierResults(cache, job, destination, manifest, facts);
  }

  /** Notes that the step starts without a manifest. */
  public void noteNewState() {
    if (isInUse() && deletes() && cache.exists()) {
      cache.gone.noteNewState();
    }
  }

  /** Notes an entry that is about to change, without the marks that this run has put on it. */
  public void remember(Entry entry) {
    if (isInUse()) {
      cache
          .notesOf(job)
          .entries()
          .add(entry.marked(entry.forced() && !step.isForced(), 0), manifest);
      hasNotes = true;
    }
  }

  /**
   * The last good result of an item that fails stays in {@code out}, and serves if its job goes
   * back.
   */
  public void fail(DueItem item) {
    if (isInUse() && rememberAndKeep(item) && PrivateCache.serves(job)) {
      take(item.entry(), Map.of(), "", true);
    }
  }

  /**
   * Takes in what an item is about to replace.
   *
   * @param coming the new outputs that differ from what is published
   * @param leaving the outputs that the item no longer makes
   */
  public void replace(DueItem item, Entry before, List<Output> coming, List<Output> leaving) {
    if (!isInUse()) {
      return;
    }

    boolean mayServe = rememberAndKeep(item);
    Map<String, List<Output>> changes = new TreeMap<>();
    leaving.forEach(output -> changes.put(output.name(), List.of()));
    coming.forEach(output -> changes.put(output.name(), List.of(output)));
    boolean isDiscarded = discard(before, item.lostMembers());

    if (!isDiscarded) {
      // A trial that found a difference has marked the entry as forced, but its result is sound.
      take(before.marked(false, 0), changes, destination.mainOutput(item.key()), mayServe);
    }
  }

  /** Takes in the result of an item that is no longer there. */
  public void prune(Entry entry) {
    if (!isInUse()) {
      return;
    }
    remember(entry);
    Map<String, List<Output>> changes = new TreeMap<>();
    if (job.deletesGone()) {
      entry.outputs().forEach(output -> changes.put(output.name(), List.of()));
    }
    if (!discard(entry, entry.inputs())) {
      take(entry, changes, entry.made() == null ? "" : entry.made().output(), true);
    }
  }

  /** Writes what was noted. It comes before the changes themselves. */
  public void flush() {
    if (!hasNotes) {
      return;
    }
    if (changesOutputs && !PrivateCache.takesOutputsOf(job)) {
      obstruct(
          "it changed "
              + destination.describe("")
              + (destination.isRemote()
                  ? ", and stet keeps no private cache of earlier outputs in a bucket."
                  : " with cache = \"off\"."));
    }
    cache.log(job, changesOutputs, obstacle);
    try {
      cache.gone.flush();
    } catch (IOException _) {
      // This run still knows of those inputs.
    }
    cache.makeRoom();
    hasNotes = false;
    changesOutputs = false;
  }

  /** Follows a batch of changes. A file that was not replaced after all leaves the cache again. */
  public void settle() {
    for (UndoLog.FileChange change : unsettled) {
      if (!change.held().isEmpty() || !cache.hasChangedOutput()) {
        settle(change);
      }
    }
    cache.unsettledChanges.addAndGet(-unsettled.size());
    unsettled.clear();
  }

  private void settle(UndoLog.FileChange change) {
    try {
      Stat now = Stat.orNull(destination.locate(change.name()), NOFOLLOW_LINKS);
      Stat held = change.held().isEmpty() ? null : Stat.ifReachable(cache.locate(change.held()));
      if (now != null && held != null && now.stamp().sameStat(held.stamp())) {
        cache.store.delete(change.held());
      } else if (change.before() != null || now != null) {
        cache.noteChangedOutput();
      }
    } catch (IOException _) {
      cache.noteChangedOutput();
    }
  }

  private boolean isInUse() {
    return destination.hasOutputs() && cache.isInUse();
  }

  private boolean deletes() {
    return job.get(Keys.ON_DELETE) == OnDelete.DELETE && !job.get(Keys.TEMPORARY);
  }

  /** Returns false for a forced item, none of whose earlier results may be served any more. */
  private boolean rememberAndKeep(DueItem item) {
    remember(item.entry());
    if (item.reason() == Reason.FORCED) {
      results.withdraw(item.key(), step.warn());
    }
    return item.reason() != Reason.FORCED;
  }

  /** {@code changes} has what is to come under each name that changes. */
  private void take(Entry entry, Map<String, List<Output>> changes, String main, boolean mayServe) {
    changesOutputs |= !changes.isEmpty() && !job.get(Keys.TEMPORARY);
    Map<String, EarlierResults.Held> held = new HashMap<>();
    try {
      if (PrivateCache.takesOutputsOf(job)) {
        results
            .hold(entry, changes.keySet(), mayServe)
            .forEach(each -> held.put(each.file().name(), each));
        noteModes(entry, held.keySet());
      }
    } catch (IOException e) {
      if (!changes.isEmpty()) {
        obstruct(
            "what it replaced in "
                + destination.describe("")
                + " could not be moved to "
                + cache.store.describe()
                + ": "
                + Causes.of(e)
                + (e instanceof AccessDeniedException || Causes.isFullDisk(e)
                    ? "."
                    : ". Both must be on one file system that has hard links."));
      }
    }
    Set<Digest> recorded = entry.outputs().stream().map(Output::digest).collect(Collectors.toSet());
    changes.forEach(
        (name, after) -> {
          EarlierResults.Held was = held.get(name);
          UndoLog.FileChange change =
              was == null
                  ? new UndoLog.FileChange(name, main, null, "", false, after)
                  : new UndoLog.FileChange(
                      name,
                      main,
                      was.file(),
                      was.name(),
                      entry.status() != Entry.Status.DAMAGED
                          && recorded.contains(was.file().digest()),
                      after);
          cache.notesOf(job).files().merge(name, change, UndoLog.FileChange::followedBy);
          if (PrivateCache.takesOutputsOf(job)) {
            unsettled.add(change);
            cache.unsettledChanges.incrementAndGet();
          }
        });
  }

  /** A folder goes with its last file, and a folder output is exchanged with all its files. */
  private void noteModes(Entry entry, Set<String> going) throws IOException {
    Map<String, CachedFile> modes = cache.notesOf(job).modes();
    Entry.Made made = entry.made();
    for (Output output : going.isEmpty() ? List.<Output>of() : entry.outputs()) {
      boolean isInFolder = made != null && output.name().startsWith(made.output() + "/");
      String name =
          isInFolder && !going.contains(output.name())
              ? output.name()
              : Names.folder(output.name());
      for (; !name.isEmpty() && !modes.containsKey(name); name = Names.folder(name)) {
        CachedFile found = CachedFile.at(destination, name, null);
        if (found != null && !found.isLink()) {
          modes.put(name, found);
        }
      }
    }
  }

  /**
   * Under {@code on-delete = "delete"}, forgets an item whose result came from an input that is
   * gone. An input that an earlier step no longer makes, or a value that {@code each} has lost, is
   * not gone.
   *
   * @param lost the inputs that the item had, and has no more
   */
  private boolean discard(Entry entry, List<String> lost) {
    if (!cache.followsGoneInputs()) {
      return false;
    }
    boolean isGone = job.get(Keys.FROM).isEmpty() && lost.stream().anyMatch(step.source()::lacks);
    try {
      Entry.Made made = entry.made();
      isGone = isGone || (made != null && cache.gone.wentInto(made.at(), () -> filesBehind(entry)));
      if (isGone) {
        cache.gone.add(pathsOf(entry));
      }
    } catch (IOException _) {
      isGone = entry.made() != null;
    }
    if (!isGone || !deletes()) {
      return false;
    }
    results.forget(entry.key(), step.warn());
    if (!entry.outputs().isEmpty()) {
      changesOutputs = true;
      obstruct(
          "it removed results of inputs that are gone from "
              + destination.describe("")
              + ", and on-delete = \"delete\" keeps no copy of those.");
    }
    return true;
  }

  private void obstruct(String why) {
    obstacle = why;
    cache.noteChangedOutput();
  }

  /** The inputs of an entry, and the further files that its command read. */
  private Stream<Path> filesBehind(Entry entry) {
    return Stream.concat(
        entry.inputs().stream().map(step.source()::locate),
        step.dependencies().filesRead(entry.dependencies()).stream()
            .map(path -> Names.resolve(job.directory(), path)));
  }

  /** A later step may take a folder of the outputs as one input. */
  private List<Path> pathsOf(Entry entry) {
    Set<String> names = new HashSet<>();
    for (Output output : job.get(Keys.STEP).isEmpty() ? List.<Output>of() : entry.outputs()) {
      for (String name = output.name(); !name.isEmpty(); name = Names.folder(name)) {
        names.add(name);
      }
    }
    return names.stream().map(destination::locate).toList();
  }
}
