package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.After;
import dev.stet.apply.Doubts;
import dev.stet.apply.OutputComparison;
import dev.stet.apply.OutputOwners;
import dev.stet.apply.PlanJournal;
import dev.stet.apply.Pruner;
import dev.stet.apply.Recorder;
import dev.stet.apply.Replacement;
import dev.stet.apply.Reuse;
import dev.stet.apply.Trials;
import dev.stet.apply.adopt.Adopter;
import dev.stet.apply.adopt.AdoptionCheck;
import dev.stet.apply.adopt.ImportedManifest;
import dev.stet.apply.adopt.PublishedValidator;
import dev.stet.dependency.DependencyInference;
import dev.stet.dependency.JobDependencies;
import dev.stet.execute.Batches;
import dev.stet.execute.Executor;
import dev.stet.execute.HeldPaths;
import dev.stet.execute.ItemAttempt;
import dev.stet.execute.ItemCommands;
import dev.stet.execute.LocalExecutor;
import dev.stet.execute.Outcome;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Names;
import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.plan.EarlierSteps;
import dev.stet.plan.Finding;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.plan.WorkPlan;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.process.Launcher;
import dev.stet.recipe.Templates;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.InPlace;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Wires together the parts that do the work which an {@link OpenJob} has planned. This is the one
 * class that chooses the executor.
 */
final class JobWork {
  private final OpenJob open;
  private final JobContext context;
  private final Settings job;
  private final Templates templates;
  private final Manifest manifest;
  private final Source source;
  private final Destination destination;
  private final JobDependencies dependencies;
  private final Reporter reporter;
  private final Cancellation cancellation;
  private final OutputOwners owners;
  private @Nullable Replacement replacement;
  private @Nullable Recorder recorder;
  private @Nullable Executor executor;

  JobWork(OpenJob open, CheckedJob checked, JobContext context, Reporter reporter) {
    this.open = open;
    this.context = context;
    this.reporter = reporter;
    job = checked.settings();
    templates = checked.templates();
    manifest = context.manifest();
    source = context.stores().source;
    destination = context.stores().destination;
    dependencies = open.dependencies();
    cancellation = context.cancellation();
    owners =
        new OutputOwners(
            manifest, destination, open.names, open.recipe::matches, checked.folders());
  }

  /** What reads inputs on other machines for a survey, or null. */
  @Nullable BulkReader bulkReader() throws IOException {
    // An executor's tasks need files, and an operation without the lock writes none.
    return manifest.isWritable() && !source.hasExactStamps() && job.get(Keys.RUNNER) == Runner.SLURM
        ? executor().bulkReader()
        : null;
  }

  /**
   * Gets ready for fresh items that run because their temporary outputs are needed. Other bytes
   * from one that is in doubt are a real change.
   */
  void expectRemakes(List<DueItem> items, Predicate<String> isInDoubt) {
    owners.expect(items);
    items.stream().map(DueItem::key).filter(isInDoubt.negate()).forEach(recorder()::expectRemake);
  }

  /** Removes an item's temporary outputs, and keeps its record. */
  void removeOutputs(Entry entry) {
    replacement().removeTemporary(entry);
  }

  /**
   * Records what a run that is cut off must remember of a plan. It comes before the plan's work.
   */
  void journal(WorkPlan plan) throws IOException {
    Survey survey = plan.survey();
    if (open.notServed(survey.due()).size() + survey.doubted().size() > 0
        && templates.command() != null) {
      Launcher.prepare();
    }
    if (!manifest.exists() && !survey.isIdle()) {
      open.cache().replaced.noteNewState();
    }
    boolean prunesForReal = templates.undo() != null || job.deletesGone();
    PlanJournal.record(plan, manifest, open.recipe(), jobRecord(), prunesForReal);
    expect(survey.due());
  }

  private void expect(List<DueItem> items) throws IOException {
    owners.expect(items);
    for (DueItem item : items) {
      InPlace.noteFolders(
          destination, item.key(), item.entry().outputs(), item.entry().failures() != null);
    }
  }

  Doubts.Settled settle(List<Finding.Fresh> doubted, Staging staging, Deadline maxTime)
      throws IOException, InterruptedException {
    manifest.put(open.recipe());

    return new Doubts(job, trials(), inference(), manifest, reporter)
        .settle(doubted, open.durations(), staging, maxTime);
  }

  /** Stages a copy of existing outputs for those of the items that can have one. */
  List<Outcome.Made> stageCopies(List<DueItem> items, Staging staging, Deadline maxTime)
      throws IOException, InterruptedException {
    Reuse reuse =
        new Reuse(
            manifest,
            source,
            destination,
            open.recipe,
            inference(),
            open.rules,
            context.stores().readers);
    return job.get(Keys.REUSE)
        ? cancellation.interruptibly(() -> reuse.stage(items, staging, maxTime))
        : List.of();
  }

  void prune(List<Entry> gone, Deadline maxTime) throws IOException, InterruptedException {
    if (!gone.isEmpty()) {
      new Pruner(job, templates, source, replacement(), recorder(), context.slots(), cancellation)
          .prune(gone, maxTime);
    }
  }

  Executor.Attempts start(List<DueItem> items, Staging staging, Deadline maxTime)
      throws IOException {
    return open.cache()
        .before(executor())
        .start(new Executor.Workload(items, staging, open.durations(), maxTime, !job.canBeTried()));
  }

  Recorder record(List<? extends Outcome> batch) throws IOException {
    manifest.put(dependencies.ownWritesWhileRunning());
    recorder().record(batch);
    return recorder();
  }

  Recorder recorder() {
    if (recorder == null) {
      recorder =
          new Recorder(
              manifest,
              replacement(),
              open.cache(),
              new ItemLogs(job.state(), manifest.stateCopy(), reporter::warn),
              open.recipe().id(),
              job.clock(),
              reporter);
    }
    return recorder;
  }

  /**
   * Records how the commands left the files that they wrote. {@code finished} is false after a
   * stop.
   */
  void storeOwnWrites(boolean finished) throws IOException {
    Summary counts = reporter.summary();
    boolean reachedAll =
        finished
            && counts.deferred() + counts.blocked() == 0
            && !context.stores().scope.selection().isLimited();
    manifest.put(dependencies.ownWritesAfterItems(reachedAll));
  }

  void runAfter(
      Survey survey,
      boolean idleAndDone,
      @Nullable Upstream unknownItems,
      Staging staging,
      After.Gathering gathering)
      throws IOException, InterruptedException {
    // The line may move or change the outputs.
    open.awaitStored();
    new After(
            job,
            requireNonNull(templates.after()),
            open.after,
            destination,
            dependencies,
            open.tracing,
            context.slots(),
            gathering,
            reporter)
        .runIfDue(manifest, survey, idleAndDone, unknownItems, staging, cancellation);
  }

  /** Tries so many of these items, as {@code stet try} asks. */
  void tryItems(List<DueItem> items, int count) throws IOException, InterruptedException {
    if (!items.isEmpty()) {
      try (Staging staging = destination.staging(reporter::warn)) {
        trials().onRequest(items, count, open.durations(), staging);
        storeOwnWrites(false);
      }
    }
  }

  /** Returns the keys of the items that it adopted. */
  Set<String> adopt(WorkPlan plan, @Nullable ImportedManifest imported)
      throws IOException, InterruptedException {
    if (plan.survey().due().isEmpty()) {
      return Set.of();
    }
    boolean firstRecords = manifest.roughCount() == 0;
    manifest.put(jobRecord());
    expect(plan.survey().due());
    AdoptionCheck adoption =
        new AdoptionCheck(
            source,
            destination,
            open.plainCheck(EarlierSteps.NONE),
            open.rules,
            imported,
            AdoptionCheck.lastRun(manifest, destination));
    Set<String> adopted =
        new Adopter(
                manifest,
                adoption,
                new PublishedValidator(job, templates, source, destination, reporter::warn),
                owners,
                dependencies.recipeFiles().mtimes(),
                inference(),
                reporter)
            .adopt(plan, context.stores().readers, cancellation);
    if (firstRecords && open.after.line() != null) {
      // Whoever made the outputs is taken to have run the final step too.
      manifest.put(open.after.done(manifest.jobRecord(), open.after.outputs(manifest)));
    }
    return adopted;
  }

  StetException fullDisk() {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "a disk is full (No space left on device): items failed while writing for "
            + Names.whole(job.out().orElse(job.directory()).normalize())
            + ". Their last good outputs are kept. Make room, and run again."
            + (context.stores().neighbours != null || destination.isRemote()
                ? " A bucket's objects are copied to "
                    + Names.whole(job.scratch())
                    + ", and scratch can name a larger folder."
                : ""));
  }

  LocalExecutor localExecutor() throws IOException {
    return new LocalExecutor(
        context.slots(),
        new ItemAttempt(
            job,
            templates,
            source,
            destination,
            open.rules,
            new HeldPaths(job, dependencies, reporter::warn),
            reporter::warn,
            ConcurrentHashMap.newKeySet(),
            new Batches(job, templates, destination)),
        () -> new ItemCommands(job, templates, open.tracing, reporter.meter(), reporter::warn),
        dependencies,
        reporter.meter());
  }

  private Executor executor() throws IOException {
    if (executor == null) {
      executor =
          job.get(Keys.RUNNER) == Runner.SLURM
              ? new SlurmExecutor(
                  job,
                  source,
                  destination,
                  dependencies,
                  open.recipe(),
                  context.stores().readers,
                  reporter)
              : localExecutor();
      executor =
          context.gate() == null
              ? executor
              : new Gate.Gated(executor, context.gate(), dependencies, source, destination);
    }
    return executor;
  }

  private Trials trials() throws IOException {
    return new Trials(
        executor(),
        new OutputComparison(job, templates, destination, job.clock().instant()),
        reporter,
        cancellation);
  }

  private Replacement replacement() {
    if (replacement == null) {
      replacement = new Replacement(destination, destination.publisher(), owners, reporter::warn);
    }
    return replacement;
  }

  private DependencyInference inference() {
    return new DependencyInference(dependencies, open.check().dependencies());
  }

  /** What to record of the job as a whole, before any entry changes. */
  private JobRecord jobRecord() throws IOException {
    return new StateOwner(job).claim(manifest.jobRecord());
  }
}
