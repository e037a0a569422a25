package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.cache.StepCache;
import dev.stet.dependency.SetSharing;
import dev.stet.execute.Outcome;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.Reporter;
import dev.stet.process.Effort;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.store.Output;
import dev.stet.store.Publisher;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of the manifest while items run. It takes outcomes in batches, which share their
 * syncs: it writes intents, syncs, renames, syncs, and writes entries. A crash in between means a
 * retry.
 */
public final class Recorder {
  private static final int LONGEST_ERROR = 500;

  /** An item that is current now, with its entry from before it ran. */
  public record Finished(Entry before, Entry now) {}

  /** An item whose outputs may be published, and its entry from before that. */
  private record Admitted(Outcome.Made made, Entry before) {}

  private final Manifest manifest;
  private final Replacement replacement;
  private final StepCache cache;
  private final ItemLogs logs;
  private final long recipe;
  private final InstantSource clock;
  private final Reporter reporter;
  private final SetSharing sharing;
  private final List<Item> unannounced = new ArrayList<>();
  private final Map<String, Finished> finished = new LinkedHashMap<>();

  /** For each finished item whose command has run, whether it was forced to. */
  private final Map<String, Boolean> commanded = new HashMap<>();

  private final Set<String> undone = new HashSet<>();
  private final Set<String> remakes = new HashSet<>();
  private boolean diskFull;
  private boolean intentsPending;

  public Recorder(
      Manifest manifest,
      Replacement replacement,
      StepCache cache,
      ItemLogs logs,
      long recipe,
      InstantSource clock,
      Reporter reporter) {
    this.manifest = manifest;
    this.replacement = replacement;
    this.cache = cache;
    this.logs = logs;
    this.recipe = recipe;
    this.clock = clock;
    this.reporter = reporter;
    sharing = new SetSharing(manifest.dependencySets(), manifest::put);
  }

  /** Returns the items that have become current since the last call. */
  public List<Finished> takeFinished() {
    List<Finished> items = List.copyOf(finished.values());
    finished.clear();
    for (Finished item : items) {
      Boolean wasForced = commanded.remove(item.now.key());
      if (wasForced != null) {
        cache.share(item.now, wasForced);
      }
    }
    return items;
  }

  /** Notes a fresh item that runs only because its temporary outputs were removed. */
  public void expectRemake(String key) {
    remakes.add(key);
  }

  /** The keys of the items that have failed or were deferred. */
  public Set<String> undone() {
    return undone;
  }

  public void blocked(List<DueItem> items) throws IOException {
    items.forEach(
        item ->
            unannounced.add(
                item.report(Result.BLOCKED, List.of(), requireNonNull(item.waitsFor()).note())));
    announce();
  }

  /** Whether an item has failed because a disk was full. */
  public boolean sawFullDisk() {
    return diskFull;
  }

  public void record(List<? extends Outcome> batch) throws IOException {
    List<Admitted> admitted = new ArrayList<>();
    for (Outcome outcome : batch) {
      switch (outcome) {
        case Outcome.Intent intent -> {
          cache.replaced.remember(intent.item().entry());
          intend(manifest.latest(intent.item().entry()), List.of());
        }
        case Outcome.Made made -> admit(made, admitted);
        case Outcome.Unchanged same -> unchanged(same);
        case Outcome.Failed failed -> fail(failed);
        case Outcome.Deferred deferred -> {
          undone.add(deferred.item().key());
          unannounced.add(deferred.item().report(Result.DEFERRED, List.of(), deferred.why()));
        }
        case Outcome.WorkerFailed _,
            Outcome.Voided _,
            Outcome.Waiting _,
            Outcome.Stopped _,
            Outcome.End _ -> {}
      }
    }
    syncIntents();
    // A bucket takes its time, so all changes are begun before the first is waited for.
    List<Publisher.Published> begun = new ArrayList<>();
    for (Admitted item : admitted) {
      begun.add(publish(item));
    }
    List<Optional<List<Output>>> published = new ArrayList<>();
    for (int i = 0; i < admitted.size(); i++) {
      published.add(await(admitted.get(i), begun.get(i)));
    }
    replacement.publisher().sync();
    cache.replaced.settle();
    for (int i = 0; i < admitted.size(); i++) {
      if (published.get(i).isPresent()) {
        done(admitted.get(i), published.get(i).orElseThrow());
      }
    }
    replacement.owners().endBatch();
    for (Outcome outcome : batch) {
      if (outcome instanceof Outcome.WorkerFailed worker) {
        takeBack(worker);
      }
    }
    announce();
    for (Outcome outcome : batch) {
      if (outcome instanceof Outcome.Intent intent) {
        intent.recorded().countDown();
      } else if (outcome instanceof Outcome.Made made && made.folder() != null) {
        Staging.discard(made.folder());
      }
    }
  }

  /** Ends an entry's freshness, and lists the outputs to come. {@link #syncIntents} must follow. */
  void intend(Entry entry, List<Output> coming) throws IOException {
    manifest.put(entry.unfinished(coming));
    intentsPending = true;
  }

  void syncIntents() throws IOException {
    cache.replaced.flush();
    if (intentsPending) {
      manifest.sync();
      intentsPending = false;
    }
  }

  /** Tells the cache of a gone input. {@link #syncIntents} must follow. */
  void willPrune(Entry entry) {
    cache.replaced.prune(entry);
  }

  /** Tells the cache that the outputs of those inputs have been dealt with. */
  void havePruned() {
    cache.replaced.settle();
  }

  /** Forgets the outputs that an earlier run deleted, so that their records do not pile up. */
  void forgetDeleted() throws IOException {
    for (Entry kept : manifest.select(entry -> entry.status() == Entry.Status.KEPT)) {
      if (kept.outputs().stream().map(Output::name).noneMatch(replacement.destination()::exists)) {
        manifest.remove(kept.key());
      }
    }
  }

  /**
   * Forgets a gone input. Outputs that were not deleted are remembered for {@code clean}. In a
   * step, deleted ones are remembered too, for the guards of later steps.
   */
  void pruned(Entry entry, boolean deleted, boolean inStep) throws IOException {
    if ((deleted && !inStep) || entry.outputs().isEmpty()) {
      manifest.remove(entry.key());
    } else {
      manifest.put(entry.kept());
    }
    logs.gone(entry.key());
    String note = deleted ? Reporter.DELETED : Reporter.KEPT;
    unannounced.add(
        DueItem.reportGone(entry, Result.PRUNED, entry.outputs().isEmpty() ? null : note, null));
  }

  void failedToPrune(Entry entry, Failure failure) throws IOException {
    noteFailure(entry, failure, "", null);
    unannounced.add(DueItem.reportGone(entry, Result.FAILED, null, failure));
  }

  void deferredPruning(Entry entry) {
    unannounced.add(DueItem.reportGone(entry, Result.DEFERRED, null, null));
  }

  /** Tells the listener of results, once a kill can no longer lose them. */
  void announce() throws IOException {
    cache.replaced.flush();
    logs.flush();
    manifest.flush();
    List<Item> recorded = List.copyOf(unannounced);
    unannounced.clear();
    recorded.forEach(reporter::item);
  }

  private void admit(Outcome.Made staged, List<Admitted> admitted) throws IOException {
    Entry before = manifest.latest(staged.item().entry());
    if (staged.folder() == null) {
      admitted.add(new Admitted(staged, before));
      return;
    }
    Entry unclaimed = before;
    Outcome.Made made;
    try {
      made = replacement.checkAgain(staged);
      before = replacement.owners().claim(before, made.outputs(), cache.replaced::remember);
    } catch (IOException e) {
      fail(Outcome.Failed.by(staged.item(), "cannot publish", e));
      return;
    }
    List<Output> coming =
        made.files().stream().filter(file -> !file.unchanged()).map(StagedFile::output).toList();
    List<Output> leaving = replacement.obsolete(before, made);
    cache.replaced.replace(made.item(), unclaimed, coming, leaving);
    if (!coming.isEmpty() || !leaving.isEmpty()) {
      intend(before, made.outputs());
    } else {
      // No file will move, but later items of this batch must see whose files these are.
      manifest.put(before.unfinished(made.outputs()));
    }
    admitted.add(new Admitted(made, before));
  }

  private Publisher.Published publish(Admitted item) {
    try {
      // The entry is read again, since a later item of the batch may have taken some of its files.
      return item.made.folder() == null
          ? List::of
          : replacement.carryOut(manifest.latest(item.before), item.made);
    } catch (IOException e) {
      return () -> {
        throw e;
      };
    }
  }

  private Optional<List<Output>> await(Admitted item, Publisher.Published change)
      throws IOException {
    try {
      return Optional.of(change.await());
    } catch (IOException e) {
      fail(Outcome.Failed.by(item.made.item(), "cannot publish", e));
      return Optional.empty();
    }
  }

  private void unchanged(Outcome.Unchanged same) throws IOException {
    Entry entry = same.item().entry().with(same.reading()).marked(false, 0);
    manifest.put(entry);
    finished.put(entry.key(), new Finished(entry, entry));
    reporter.unchanged(same.item());
  }

  private void done(Admitted item, List<Output> outputs) throws IOException {
    Outcome.Made made = item.made;
    String key = made.item().key();
    String main = replacement.destination().mainOutput(key);

    long now = clock.millis();
    Entry entry =
        Entry.done(
            key,
            new Entry.Made(
                    recipe,
                    made.reading(),
                    main,
                    now,
                    made.millis(),
                    made.effort().usage(),
                    made.facts(),
                    made.result(),
                    sharing.share(made.dependencies()))
                .forCache(cache.ignored(), cache.noteRecorded(made, now))
                .knownAs(KnownOutputs.after(item.before, outputs, isSameWork(item))),
            outputs);
    manifest.put(entry);
    finished.put(key, new Finished(item.before, entry));
    if (made.result() == Result.PROCESSED) {
      commanded.put(key, made.item().reason() == Reason.FORCED);
    } else if (made.result() == Result.RESTORED) {
      reporter.saved(made.millis());
    }
    logs.succeeded(key, made.effort().log(), made.effort().wroteErrors());
    reporter.retime(item.before, entry);
    unannounced.add(
        made.item()
            .report(
                made.result(),
                entry.outputNames(),
                made.result() == Result.PROCESSED ? made.millis() : 0,
                made.result() == Result.RESTORED ? Effort.NONE : made.effort(),
                made.item().note(),
                null));
  }

  /** Whether an item ran only to bring its temporary outputs back, and from the same things. */
  private boolean isSameWork(Admitted item) {
    Entry.Made was = item.before.made();
    return remakes.remove(item.before.key())
        && was != null
        && item.made.reading().sameContent(was.reading())
        && !item.made.dependencies().contradicts(was.dependencies().all(manifest.dependencySets()));
  }

  /** A worker may commit or flush only at its end, so its items are due again if it fails there. */
  private void takeBack(Outcome.WorkerFailed worker) throws IOException {
    Failure failure = worker.failure();
    for (DueItem item : worker.items()) {
      noteFailure(item.entry(), failure, "", null);
      finished.remove(item.key());
    }
    manifest.sync();
    reporter.problem(
        new Failure(
            failure.error()
                + (worker.items().isEmpty() ? "" : ". The next run does its items again."),
            failure.command(),
            failure.log()));
  }

  private void fail(Outcome.Failed failed) throws IOException {
    diskFull |= failed.diskFull();
    cache.replaced.fail(failed.item());
    Digest rewritten = failed.rewritten();
    noteFailure(
        failed.item().entry(),
        failed.failure(),
        failed.effort().log(),
        rewritten == null ? null : new Entry.Rewrite(recipe, rewritten));
    unannounced.add(
        failed
            .item()
            .report(
                Result.FAILED,
                List.of(),
                failed.millis(),
                failed.effort(),
                null,
                failed.failure()));
  }

  private void noteFailure(
      Entry entry, Failure failure, String printed, Entry.@Nullable Rewrite rewrite)
      throws IOException {
    undone.add(entry.key());
    String error = failure.error();
    manifest.put(
        manifest
            .latest(entry)
            .failed(
                clock.millis(),
                error.substring(0, Math.min(error.length(), LONGEST_ERROR)),
                rewrite));
    logs.failed(entry.key(), printed, failure);
  }
}
