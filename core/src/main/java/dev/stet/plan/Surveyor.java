package dev.stet.plan;

import static java.util.Objects.requireNonNullElse;

import dev.stet.files.Names;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.job.Check;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.SettledEntries;
import dev.stet.report.Progress;
import dev.stet.store.Found;
import dev.stet.store.Input;
import dev.stet.store.Selection;
import dev.stet.store.UnreadableFolder;
import dev.stet.store.Upstream;
import dev.stet.store.Walk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Merges the sorted walk of the source with the sorted manifest, and has each pair examined. */
public final class Surveyor {
  private final InputScope scope;
  private final Selection selection;
  private final ItemCheck check;

  private final @Nullable MadePathCheck paths;
  private final Reporter reporter;
  private final Durations durations = new Durations();
  private final List<Entry> leftOut = new ArrayList<>();
  private @Nullable FreshShortcut shortcut;
  private long examined;
  private long selected;
  private long members;
  private long recorded;
  private long dueBeyondOnly;
  private boolean hasWarnedOfStrays;

  /** {@code paths} is null unless each item's paths must be checked. */
  public Surveyor(
      InputScope scope, ItemCheck check, @Nullable MadePathCheck paths, Reporter reporter) {
    this.paths = paths;
    this.scope = scope;
    selection = scope.selection();
    this.check = check;

    this.reporter = reporter;
  }

  /** Surveys once. Without a {@code bulkReader}, all inputs are read on this machine. */
  public Survey survey(Manifest manifest, @Nullable BulkReader bulkReader)
      throws IOException, InterruptedException {
    CheckPolicy policy = check.policy();
    RunOptions options = policy.options();
    JobRecord job = manifest.jobRecord();
    long bytes = manifest.roughBytes();
    if (policy.check() == Check.HASH && !selection.isLimited()) {
      Fingerprinter.expect(bytes);
    }
    reporter.meter().begin(Progress.Phase.EXAMINING, manifest.roughCount(), bytes);
    boolean audits = policy.check() != Check.HASH && !selection.isLimited();
    Audit audit =
        new Audit(
            manifest.roughCount(),
            audits ? policy.auditMillis() : 0,
            job.auditedAt(),
            policy.now());
    ParallelChecks checks =
        new ParallelChecks(check, scope.readers(), bulkReader, audit, reporter.meter());
    MissingInputs missing =
        new MissingInputs(scope, job.mounts(), options.allowDeletes(), reporter::problem);
    boolean readsElsewhere = policy.check() == Check.HASH && bulkReader != null;
    SettledEntries settled =
        (check.allowsShortcut() && paths == null && !selection.isLimited() && !readsElsewhere)
            ? manifest.settling()
            : null;
    shortcut = settled == null ? null : new FreshShortcut(settled, check, audit, reporter.meter());
    Walk walk = scope.walk(selection, options.allowDeletes() ? Set.of() : job.mounts(), shortcut);
    merge(
        walk,
        settled == null ? manifest.entries() : settled.rest(),
        checks,
        missing,
        options.yes() || options.force() || !manifest.exists());
    checks.finish();
    countSettled();
    if (scope.source().isGrouped()) {
      noteLostMembers(checks.due, missing);
    }

    Set<String> mounts = new HashSet<>(missing.mounts(walk.mounts()));
    mounts.addAll(selection.isLimited() ? job.mounts() : Set.of());
    List<Entry> gone = selection.isLimited() ? List.of() : missing.gone();
    for (Entry entry : gone) {
      recorded += inputsOf(entry);
    }
    String unseen = scope.source().isGrouped() ? missing.anyUnseen() : null;
    if (unseen != null) {
      // Any group may have members there, so none is known to be whole.
      checks.due.replaceAll(
          item ->
              item.waitingFor(
                  new Upstream("", "", scope.source().describe(unseen) + " cannot be read", true)));
    }
    checks.due.sort(DueItem::inOrderOfWork);
    if (checks.untraced > 0) {
      reporter.warn(
          checks.untraced
              + " of the items were processed without a whole trace. stet does not know all files that their command read, so it may miss a change to one. `stet lineage` shows these items. List those files in depends and set trace = false, or redo the items on a machine where tracing works.");
    }
    return new Survey(
        checks.due,
        gone,
        checks.refreshed,
        selection.isLimited() || !check.earlier().areComplete()
            ? List.of()
            : missing.unselectedAndGone(),
        leftOut,
        new Survey.InputCounts(examined, selected, members, recorded, dueBeyondOnly),
        durations,
        mounts,
        audit.until(),
        checks.doubted,
        Survey.Rejection.NONE);
  }

  /**
   * Examines a few inputs of a step again. What {@code whole} says of the step as a whole stays.
   */
  public Survey examine(List<Input> inputs, Manifest manifest, Survey whole)
      throws IOException, InterruptedException {
    ParallelChecks checks =
        new ParallelChecks(
            check, scope.readers(), null, new Audit(0, 0, 0, 0), new ProgressMeter());
    for (Input input : inputs) {
      checkPaths(input);
      checks.add(input, requireNonNullElse(manifest.find(input.key()), Entry.waiting(input.key())));
    }
    checks.finish();
    return new Survey(
        checks.due,
        List.of(),
        checks.refreshed,
        List.of(),
        List.of(),
        whole.counts(),
        whole.durations(),
        whole.mounts(),
        whole.auditedAt(),
        checks.doubted,
        Survey.Rejection.NONE);
  }

  private void merge(
      Walk walk, Entries entries, ParallelChecks checks, MissingInputs missing, boolean accepting)
      throws IOException, InterruptedException {
    Entry entry = entries.next();
    for (Found found = walk.next(); found != null; found = walk.next()) {
      if (found instanceof UnreadableFolder folder && scope.source().isGrouped()) {
        missing.enter(folder);
        continue;
      }
      String key = found.key();
      for (;
          entry != null && Names.PATH_ORDER.compare(entry.key(), key) < 0;
          entry = entries.next()) {
        notFound(entry, missing);
      }
      if (found instanceof UnreadableFolder folder) {
        missing.enter(folder);
      } else if (entry != null && entry.key().equals(key)) {
        add((Input) found, entry, checks, accepting);
        entry = entries.next();
      } else {
        add((Input) found, Entry.waiting(key), checks, accepting);
      }
    }
    for (; entry != null; entry = entries.next()) {
      notFound(entry, missing);
    }
  }

  /** An item that waits for its input may turn out to be gone. */
  private void checkPaths(Input input) {
    if (paths != null && check.earlier().writerOf(input) == null) {
      paths.claim(input);
    }
  }

  /** How many inputs the last good run of an item had. */
  private static int inputsOf(Entry entry) {
    return entry.made() == null ? 0 : Math.max(1, entry.made().reading().groupMembers().size());
  }

  private static void noteLostMembers(List<DueItem> due, MissingInputs missing) {
    due.forEach(item -> item.lostMembers().forEach(missing::missingMember));
  }

  private void countSettled() {
    if (shortcut != null) {
      long count = shortcut.count();
      examined += count;
      selected += count;
      members += count;
      recorded += count;
      durations.add(shortcut.durations);
    }
  }

  /** The pass reads a little ahead, so an entry may have been settled since. */
  private void notFound(Entry entry, MissingInputs missing) throws IOException {
    if (entry.status() != Entry.Status.KEPT
        && (shortcut == null || !shortcut.hasSettled(entry.key()))) {
      missing.missing(entry);
    }
  }

  private void add(Input input, Entry entry, ParallelChecks checks, boolean accepting)
      throws IOException, InterruptedException {
    checkPaths(input);
    String strays = paths == null || hasWarnedOfStrays ? null : paths.straysOf(entry);
    if (strays != null) {
      hasWarnedOfStrays = true;
      reporter.warn(strays);
    }
    selected++;
    members += input.count();
    recorded += inputsOf(entry);
    durations.add(entry);
    if (selection.isWithinLimit(input.path())) {
      examined++;
      checks.add(input, entry);
      return;
    }
    dueBeyondOnly += check.isKnownDue(input, entry) ? 1 : 0;
    if (accepting && check.mayBeDue(input, entry)) {
      leftOut.add(entry);
    }
  }
}
