package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.After;
import dev.stet.apply.Apply;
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
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.Renewal;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Executor;
import dev.stet.execute.HeldPaths;
import dev.stet.execute.ItemAttempt;
import dev.stet.execute.ItemCommands;
import dev.stet.execute.LocalExecutor;
import dev.stet.execute.Outcome;
import dev.stet.execute.Slots;
import dev.stet.execute.slurm.ResultCheck;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Readers;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.ItemLookup;
import dev.stet.inspect.Reports;
import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.manifest.FailureLogs;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.AfterCheck;
import dev.stet.plan.BulkReader;
import dev.stet.plan.CheckPolicy;
import dev.stet.plan.CurrentRecipe;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.plan.EarlierSteps;
import dev.stet.plan.Guard;
import dev.stet.plan.InputRules;
import dev.stet.plan.InputScope;
import dev.stet.plan.ItemCheck;
import dev.stet.plan.Planner;
import dev.stet.plan.Reporter;
import dev.stet.plan.RunOptions;
import dev.stet.plan.Surprises;
import dev.stet.plan.Survey;
import dev.stet.plan.Surveyor;
import dev.stet.plan.WorkPlan;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.process.Launcher;
import dev.stet.process.Shell;
import dev.stet.process.TraceSupport;
import dev.stet.recipe.AfterLine;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.JobFolders;
import dev.stet.store.ListedSource;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.bucket.Buckets;
import dev.stet.upgrade.Upgrade;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Wires the packages together for one operation on a job. This is the one class that chooses the
 * executor.
 */
final class OpenJob implements AutoCloseable {
  /**
   * What a job gets from the operation around it.
   *
   * @param earlier lists the inputs of a step that has {@code from}
   * @param isKept whether an absolute path is an output whose input is gone
   */
  record Context(
      Manifest manifest,
      ListedSource.Catalogue earlier,
      Buckets buckets,
      SharedFiles shared,
      Predicate<String> isKept,
      boolean readAll) {}

  /**
   * What {@link #apply} did.
   *
   * @param plan with the items that trials made due
   * @param finished the keys of the due items that are current now
   */
  record Applied(WorkPlan plan, Set<String> finished) {}

  /** Makes the plan for a survey, and asks the guard. */
  @FunctionalInterface
  private interface Planning {
    WorkPlan of(Survey survey) throws IOException;
  }

  private final Settings job;
  private final Templates templates;
  private final JobFolders folders;
  private final Manifest manifest;
  private final Reporter reporter;
  private final CurrentRecipe recipe;
  private final Stores stores;
  private final Source source;
  private final Destination destination;
  private final Readers readers;
  private final InputScope scope;
  private final InputRules rules;
  private final JobDependencies dependencies;
  private final @Nullable TraceSupport tracing;
  private final AfterCheck after;
  private @Nullable Planning planning;

  /** Works out the recipe, which runs the probe, and starts the readers. */
  OpenJob(CheckedJob checked, Context context, Reporter reporter)
      throws IOException, InterruptedException {
    this.reporter = reporter;
    job = checked.settings();
    templates = checked.templates();
    folders = checked.folders();
    manifest = context.manifest;
    String probed = probe(job, templates.probe());
    stores = new Stores(checked, context.earlier, context.buckets, reporter);
    source = stores.source;
    destination = stores.destination;
    readers = stores.readers;
    scope = stores.scope;
    RecipeFiles files = new RecipeFiles(job, templates, folders.fenced());
    try {
      dependencies =
          new JobDependencies(
              job,
              templates,
              files,
              probed,
              new JobDependencies.Surroundings(
                  folders,
                  checked.selection(),
                  stores.neighbours,
                  manifest.dependencySets(),
                  context.shared,
                  context.isKept,
                  context.readAll),
              reporter::warn);
    } catch (IOException | RuntimeException e) {
      stores.close();
      throw e;
    }
    recipe = new CurrentRecipe(dependencies, manifest);
    reporter.started(recipe.recipe().hex());
    rules = InputRules.of(job);
    tracing =
        dependencies.isTraced() ? new TraceSupport(dependencies::newLog, reporter::warn) : null;
    AfterLine line = job.get(Keys.AFTER).map(text -> new AfterLine(job, text, files)).orElse(null);
    after = new AfterCheck(line, scope, destination, recipe, dependencies);
  }

  Stores stores() {
    return stores;
  }

  Recipe recipe() {
    return recipe.recipe();
  }

  /**
   * With {@code again}, all but the inputs have passed the guard in an earlier plan of this run.
   */
  WorkPlan plan(Request request, EarlierSteps earlier, boolean again)
      throws IOException, InterruptedException {
    RunOptions options = request.options();
    destination.expectChecks();
    StateOwner owner = openRecords();
    // An executor's tasks need files, and an operation without the lock writes none.
    BulkReader bulkReader =
        manifest.isWritable() && !source.hasExactStamps() && job.get(Keys.RUNNER) == Runner.SLURM
            ? executor(new Slots()).bulkReader()
            : null;
    Surveyor surveyor =
        new Surveyor(
            scope,
            itemCheck(options, earlier, request.purpose() == Request.Purpose.APPLY),
            reporter);
    Survey survey = surveyor.survey(manifest, bulkReader);
    owner.checkGone(manifest.jobRecord(), options.allowDeletes() ? List.of() : survey.gone());
    Guard guard =
        request.isGuarded()
            ? new Guard(
                job, recipe(), source, new Surprises(job, recipe(), again), earlier.deletions())
            : null;
    List<String> tracked = List.copyOf(dependencies.recipeFiles().digests().keySet());
    planning =
        found ->
            new Planner(job, surveyor, destination, after, reporter)
                .plan(manifest, found, options, guard, tracked);
    return planning.of(survey);
  }

  /** Settles the doubts of the last plan, does the work, and runs {@code after}. */
  Applied apply(WorkPlan first, Slots slots, Cancellation cancellation)
      throws IOException, InterruptedException {
    boolean tries = job.canBeTried() && !first.survey().doubted().isEmpty();
    if ((tries || !first.survey().due().isEmpty()) && templates.command() != null) {
      Launcher.prepare();
    }
    Deadline maxTime =
        Deadline.after(job.get(Keys.MAX_TIME).map(time -> time.minus(reporter.elapsed())));
    try (Staging staging = destination.staging(reporter::warn)) {
      PlanJournal.record(first, manifest, recipe(), jobRecord());
      Doubts.Settled settled =
          tries
              ? new Doubts(trials(slots, cancellation), renewal(first), manifest, reporter)
                  .settle(first.survey(), staging, maxTime)
              : Doubts.Settled.NOTHING;
      WorkPlan plan = settled.due().isEmpty() ? first : planWith(settled, first);
      Set<String> current = new HashSet<>();
      boolean finished =
          plan.survey().isIdle()
              || work(plan, settled.tried(), staging, slots, maxTime, cancellation, current);
      if (tries || !plan.survey().isIdle()) {
        Summary counts = reporter.summary();
        storeOwnWrites(
            finished
                && counts.deferred() + counts.blocked() == 0
                && !scope.selection().isLimited());
      }
      if (finished && templates.after() != null) {
        new After(job, templates.after(), after, destination, dependencies, tracing, reporter)
            .runIfDue(manifest, plan, staging, cancellation);
      }
      UndeclaredNeeds.warn(job, dependencies, reporter);
      return new Applied(plan, current);
    }
  }

  /** Tries so many of these items, as {@code stet try} asks. */
  void tryItems(
      List<DueItem> items, int count, Durations durations, Slots slots, Cancellation cancellation)
      throws IOException, InterruptedException {
    if (!items.isEmpty()) {
      try (Staging staging = destination.staging(reporter::warn)) {
        trials(slots, cancellation).onRequest(items, count, durations, staging);
        storeOwnWrites(false);
      }
    }
  }

  /** Returns the keys of the items that it adopted. */
  Set<String> adopt(WorkPlan plan, @Nullable ImportedManifest imported, Cancellation cancellation)
      throws IOException, InterruptedException {
    if (plan.survey().due().isEmpty()) {
      return Set.of();
    }
    boolean firstRecords = manifest.roughCount() == 0;
    manifest.put(jobRecord());
    AdoptionCheck check =
        new AdoptionCheck(
            source,
            destination,
            itemCheck(RunOptions.NONE, EarlierSteps.NONE, false),
            rules,
            imported,
            AdoptionCheck.lastRun(manifest, destination));
    Set<String> adopted =
        new Adopter(
                manifest,
                check,
                new PublishedValidator(job, templates, source, destination, reporter::warn),
                new OutputOwners(manifest, destination, plan, recipe, folders),
                dependencies.recipeFiles().mtimes(),
                renewal(plan),
                reporter)
            .adopt(plan, readers, cancellation);
    if (firstRecords && after.line() != null) {
      // Whoever made the outputs is taken to have run the final step too.
      manifest.put(after.done(manifest.jobRecord(), after.outputs(manifest)));
    }
    return adopted;
  }

  ItemLookup lookup() {
    return new ItemLookup(scope, destination, manifest);
  }

  Explainer explainer(EarlierSteps earlier, Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    openRecords();
    return new Explainer(
        lookup(),
        itemCheck(RunOptions.NONE, earlier, false),
        new Reports(manifest, job.state(), job.get(Keys.STEP)),
        dependencies.isTraced(),
        earlierItems);
  }

  LocalExecutor localExecutor(Slots slots) throws IOException {
    return new LocalExecutor(
        job.get(Keys.JOBS),
        slots,
        new ItemAttempt(
            job,
            templates,
            source,
            destination,
            rules,
            new HeldPaths(job, dependencies, reporter::warn),
            reporter::warn,
            ConcurrentHashMap.newKeySet()),
        () -> new ItemCommands(job, templates, tracing, reporter::warn),
        dependencies,
        reporter.meter());
  }

  private Executor executor(Slots slots) throws IOException {
    return job.get(Keys.RUNNER) == Runner.SLURM
        ? new SlurmExecutor(
            job, new ResultCheck(source, destination, dependencies), recipe(), readers, reporter)
        : localExecutor(slots);
  }

  private Trials trials(Slots slots, Cancellation cancellation) throws IOException {
    return new Trials(
        executor(slots),
        new OutputComparison(job, templates, destination, job.clock().instant()),
        reporter,
        cancellation);
  }

  private Renewal renewal(WorkPlan plan) {
    return new Renewal(dependencies, plan.dependencies());
  }

  /** Adds the work that trials have found to a plan, if the guard lets that pass. */
  private WorkPlan planWith(Doubts.Settled settled, WorkPlan first) throws IOException {
    WorkPlan plan =
        requireNonNull(planning).of(first.survey().afterTrials(settled.due(), settled.rejection()));
    Optional<String> objection = plan.report().guard();
    if (objection.isPresent()) {
      storeOwnWrites(false);
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
    PlanJournal.record(plan, manifest, recipe(), manifest.jobRecord());
    return plan;
  }

  /**
   * Adds the keys of the finished items to {@code current}. Returns false if a change of the recipe
   * stopped the work.
   */
  private boolean work(
      WorkPlan plan,
      List<Outcome> tried,
      Staging staging,
      Slots slots,
      Deadline maxTime,
      Cancellation cancellation,
      Set<String> current)
      throws IOException, InterruptedException {
    Replacement replacement =
        new Replacement(
            destination,
            destination.publisher(),
            new OutputOwners(manifest, destination, plan, recipe, folders),
            reporter::warn);
    Recorder recorder =
        new Recorder(
            manifest,
            replacement,
            new FailureLogs(job.state()),
            recipe.id(),
            job.clock(),
            reporter);
    Apply apply =
        new Apply(
            job,
            recorder,
            new Pruner(job, templates, source, replacement, recorder, cancellation),
            new Reuse(manifest, source, destination, recipe, renewal(plan), rules, readers),
            executor(slots),
            dependencies,
            cancellation);
    boolean finished = apply.run(plan.survey(), tried, staging, maxTime, reporter);
    current.addAll(recorder.finished());
    return finished;
  }

  private void storeOwnWrites(boolean reachedAll) throws IOException {
    DependencySet written = dependencies.ownWritesAfterItems(reachedAll);
    if (written != null) {
      manifest.put(written);
    }
  }

  private ItemCheck itemCheck(RunOptions options, EarlierSteps earlier, boolean applying) {
    return new ItemCheck(
        source,
        destination,
        recipe,
        dependencies.check(),
        CheckPolicy.of(job, source, options, applying),
        rules,
        earlier);
  }

  /** Fits the records to this version and this job. It comes before any use of them. */
  private StateOwner openRecords() throws IOException, InterruptedException {
    StateOwner owner = new StateOwner(job);
    owner.check(manifest.jobRecord(), manifest.recipe(recipe.id()).isPresent());
    new Upgrade(job, manifest, scope, dependencies, after).convert();
    stores.followOut(manifest, owner);
    return owner;
  }

  /** What to record of the job as a whole, before any entry changes. */
  private JobRecord jobRecord() throws IOException {
    return new StateOwner(job).claim(manifest.jobRecord());
  }

  private static @Nullable String probe(Settings job, @Nullable Invocation line)
      throws IOException, InterruptedException {
    if (line == null) {
      return null;
    }
    try (Shell shell = new Shell(job)) {
      return shell.probe(line);
    }
  }

  @Override
  public void close() {
    stores.close();
    if (tracing != null) {
      tracing.close();
    }
  }
}
