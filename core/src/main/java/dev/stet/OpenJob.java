package dev.stet;

import dev.stet.apply.After;
import dev.stet.apply.Apply;
import dev.stet.apply.OutputOwners;
import dev.stet.apply.PlanJournal;
import dev.stet.apply.Pruner;
import dev.stet.apply.Recorder;
import dev.stet.apply.Replacement;
import dev.stet.apply.Reuse;
import dev.stet.apply.adopt.Adopter;
import dev.stet.apply.adopt.AdoptionCheck;
import dev.stet.apply.adopt.ImportedManifest;
import dev.stet.apply.adopt.PublishedValidator;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.JobDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.ItemAttempt;
import dev.stet.execute.ItemCommands;
import dev.stet.execute.LocalExecutor;
import dev.stet.execute.Slots;
import dev.stet.execute.slurm.ResultCheck;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Readers;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.ItemLookup;
import dev.stet.inspect.Reports;
import dev.stet.job.Runner;
import dev.stet.manifest.FailureLogs;
import dev.stet.manifest.History;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.AfterCheck;
import dev.stet.plan.BulkReader;
import dev.stet.plan.CheckPolicy;
import dev.stet.plan.CurrentRecipe;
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
import dev.stet.process.Launcher;
import dev.stet.process.Shell;
import dev.stet.process.TraceSupport;
import dev.stet.recipe.AfterLine;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.RecipeWatch;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ListedSource;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.bucket.Buckets;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Wires the packages together for one operation on a job. This is the one class that chooses the
 * executor.
 */
final class OpenJob implements AutoCloseable {
  private final Settings job;
  private final Templates templates;
  private final Reporter reporter;
  private final RecipeWatch watch;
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

  private OpenJob(
      CheckedJob checked, ListedSource.Catalogue earlier, Buckets buckets, Reporter reporter)
      throws IOException, InterruptedException {
    this.reporter = reporter;
    job = checked.settings();
    templates = checked.templates();
    RecipeFiles files = new RecipeFiles(job, templates, checked.folders().fenced());
    watch = new RecipeWatch(job, files, reporter::warn);
    recipe =
        new CurrentRecipe(
            Recipe.of(job, templates, watch.digests(), probe(job, templates.probe())),
            watch.newestAddedFile());
    stores = new Stores(checked, earlier, buckets, reporter);
    source = stores.source;
    destination = stores.destination;
    readers = stores.readers;
    scope = stores.scope;
    reporter.started(recipe.recipe().hex());
    rules = InputRules.of(job);
    dependencies = JobDependencies.of(job, checked.folders(), templates, files);
    tracing =
        dependencies.isTraced()
            ? new TraceSupport(dependencies.files()::isKnownSystemRead, reporter::warn)
            : null;
    AfterLine line = job.get(Keys.AFTER).map(text -> new AfterLine(job, text, files)).orElse(null);
    after =
        new AfterCheck(
            line,
            scope,
            destination,
            recipe,
            dependencies,
            () -> History.read(job.state(), _ -> {}).runs());
  }

  /** Works out the recipe, which runs the probe, and starts the readers. */
  static OpenJob open(
      CheckedJob checked, ListedSource.Catalogue earlier, Buckets buckets, Reporter reporter)
      throws IOException, InterruptedException {
    return new OpenJob(checked, earlier, buckets, reporter);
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
  WorkPlan plan(Manifest manifest, Request request, EarlierSteps earlier, boolean again)
      throws IOException, InterruptedException {
    RunOptions options = request.options();
    StateOwner owner = new StateOwner(job);
    owner.check(manifest.jobRecord(), manifest.recipe(recipe.version()).isPresent());
    destination.expectChecks();
    stores.followOut(manifest, owner);
    // An executor's tasks need files, and an operation without the lock writes none.
    BulkReader bulkReader =
        manifest.isWritable() && !source.hasExactStamps()
            ? executor(new Slots()).bulkReader()
            : null;
    Surveyor surveyor =
        new Surveyor(
            scope,
            itemCheck(manifest, options, earlier, request.purpose() == Request.Purpose.APPLY),
            reporter);
    Survey survey = surveyor.survey(manifest, bulkReader);
    owner.checkGone(manifest.jobRecord(), options.allowDeletes() ? List.of() : survey.gone());
    return new Planner(job, surveyor, destination, after, reporter)
        .plan(
            manifest,
            survey,
            options,
            request.isGuarded()
                ? new Guard(
                    job, recipe(), source, new Surprises(job, recipe(), again), earlier.deletions())
                : null,
            List.copyOf(watch.digests().keySet()));
  }

  /** Returns the keys of the due items that are current now. */
  Set<String> apply(Manifest manifest, WorkPlan plan, Slots slots, Cancellation cancellation)
      throws IOException, InterruptedException {
    if (!plan.survey().due().isEmpty() && templates.command() != null) {
      Launcher.prepare();
    }
    try (Staging staging = destination.staging(reporter::warn)) {
      PlanJournal.record(plan, manifest, recipe(), jobRecord(manifest, plan));
      Set<String> current = new HashSet<>();
      boolean finished =
          plan.survey().isIdle() || work(manifest, plan, staging, slots, cancellation, current);
      if (finished && templates.after() != null) {
        new After(
                job, templates.after(), after, destination, dependencies.files(), tracing, reporter)
            .runIfDue(manifest, plan, staging, cancellation);
      }
      UndeclaredNeeds.warn(job, watch, dependencies.files(), reporter);
      return current;
    }
  }

  /** Returns the keys of the items that it adopted. */
  Set<String> adopt(
      Manifest manifest,
      WorkPlan plan,
      @Nullable ImportedManifest imported,
      Cancellation cancellation)
      throws IOException, InterruptedException {
    if (plan.survey().due().isEmpty()) {
      return Set.of();
    }
    boolean firstRecords = manifest.roughCount() == 0;
    manifest.put(jobRecord(manifest, plan));
    AdoptionCheck check =
        new AdoptionCheck(
            source,
            destination,
            itemCheck(manifest, RunOptions.NONE, EarlierSteps.NONE, false),
            rules,
            imported,
            AdoptionCheck.lastRun(manifest, destination));
    Set<String> adopted =
        new Adopter(
                manifest,
                check,
                validator(),
                new OutputOwners(manifest, destination, plan, recipe),
                watch.mtimes(),
                dependencies.isTraced(),
                reporter)
            .adopt(plan, readers, cancellation);
    if (firstRecords && after.line() != null) {
      // Whoever made the outputs is taken to have run the final step too.
      manifest.put(after.done(manifest.jobRecord(), after.outputs(manifest)));
    }
    return adopted;
  }

  Explainer explainer(Manifest manifest, EarlierSteps earlier, Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    StateOwner owner = new StateOwner(job);
    owner.check(manifest.jobRecord(), manifest.recipe(recipe.version()).isPresent());
    stores.followOut(manifest, owner);
    return new Explainer(
        new ItemLookup(scope, destination, manifest),
        itemCheck(manifest, RunOptions.NONE, earlier, false),
        new Reports(manifest, job.state(), job.get(Keys.STEP)),
        dependencies.isTraced(),
        earlierItems);
  }

  LocalExecutor localExecutor(Slots slots) {
    return new LocalExecutor(
        job.get(Keys.JOBS),
        slots,
        new ItemAttempt(
            job,
            templates,
            source,
            destination,
            rules,
            reporter::warn,
            ConcurrentHashMap.newKeySet()),
        () -> new ItemCommands(job, templates, tracing, reporter::warn),
        watch,
        dependencies,
        reporter.meter());
  }

  private Executor executor(Slots slots) {
    return job.get(Keys.RUNNER) == Runner.SLURM
        ? new SlurmExecutor(
            job,
            new ResultCheck(source, destination, dependencies.files()),
            recipe(),
            watch,
            readers,
            reporter)
        : localExecutor(slots);
  }

  /**
   * Adds the keys of the finished items to {@code current}. Returns false if a change of the recipe
   * stopped the work.
   */
  private boolean work(
      Manifest manifest,
      WorkPlan plan,
      Staging staging,
      Slots slots,
      Cancellation cancellation,
      Set<String> current)
      throws IOException, InterruptedException {
    Replacement replacement =
        new Replacement(
            destination,
            destination.publisher(),
            new OutputOwners(manifest, destination, plan, recipe),
            reporter::warn);
    Recorder recorder =
        new Recorder(
            manifest,
            replacement,
            new FailureLogs(job.state()),
            recipe.version(),
            job.clock(),
            reporter);
    Apply apply =
        new Apply(
            job,
            recorder,
            new Pruner(job, templates, source, replacement, recorder, cancellation),
            new Reuse(manifest, source, destination, recipe, plan.dependencies(), rules, readers),
            executor(slots),
            cancellation);
    boolean finished = apply.run(plan.survey(), manifest.dependencySets(), staging, reporter);
    DependencySet ownWrites = plan.dependencies().ownWrites();
    if (ownWrites != null) {
      manifest.put(ownWrites);
    }
    current.addAll(recorder.finished());
    return finished;
  }

  private ItemCheck itemCheck(
      Manifest manifest, RunOptions options, EarlierSteps earlier, boolean applying) {
    return new ItemCheck(
        source,
        destination,
        recipe,
        dependencies.check(manifest.dependencySets(), options.readAll()),
        CheckPolicy.of(job, source, options, applying),
        rules,
        earlier);
  }

  /** What to record of the job as a whole, before any entry changes. */
  private JobRecord jobRecord(Manifest manifest, WorkPlan plan) throws IOException {
    return new StateOwner(job).claim(after.upgraded(manifest, plan.survey().isIdle()));
  }

  private Adopter.Validator validator() {
    return new PublishedValidator(job, templates, source, destination, reporter::warn);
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
