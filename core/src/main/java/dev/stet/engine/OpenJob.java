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
import dev.stet.cache.StepCache;
import dev.stet.dependency.DependencyInference;
import dev.stet.dependency.JobDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.HeldPaths;
import dev.stet.execute.ItemAttempt;
import dev.stet.execute.ItemCommands;
import dev.stet.execute.LocalExecutor;
import dev.stet.execute.Outcome;
import dev.stet.execute.Slots;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.ItemLookup;
import dev.stet.inspect.Reports;
import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.AfterCheck;
import dev.stet.plan.BulkReader;
import dev.stet.plan.CheckPolicy;
import dev.stet.plan.CurrentRecipe;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.plan.EarlierSteps;
import dev.stet.plan.Finding;
import dev.stet.plan.Guard;
import dev.stet.plan.InputRules;
import dev.stet.plan.InputScope;
import dev.stet.plan.ItemCheck;
import dev.stet.plan.MadePathCheck;
import dev.stet.plan.OutputNames;
import dev.stet.plan.Planner;
import dev.stet.plan.Reporter;
import dev.stet.plan.RunOptions;
import dev.stet.plan.Survey;
import dev.stet.plan.Surveyor;
import dev.stet.plan.UnexpectedWork;
import dev.stet.plan.WorkPlan;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.process.Launcher;
import dev.stet.process.TraceSupport;
import dev.stet.recipe.AfterLine;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.report.Plan;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.InPlace;
import dev.stet.store.Input;
import dev.stet.store.JobFolders;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import dev.stet.upgrade.Upgrade;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Wires the packages together for one recipe of a job. This is the one class that chooses the
 * executor.
 */
final class OpenJob implements AutoCloseable {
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
  private final Slots.OfStep slots;
  private final Cancellation cancellation;
  private final OutputNames names = new OutputNames();
  private final OutputOwners owners;
  private final JobContext context;
  private Durations durations = new Durations();
  private @Nullable Planner planner;
  private @Nullable MadePathCheck paths;

  /** The check of the last examination. It is null until the survey. */
  private @Nullable ItemCheck check;

  private @Nullable Replacement replacement;
  private @Nullable Recorder recorder;
  private @Nullable Executor executor;
  private @Nullable StepCache cache;

  /** Works out the recipe. {@code probed} is what the probe printed, or null without one. */
  OpenJob(
      CheckedJob checked,
      @Nullable String probed,
      JobContext context,
      Reporter reporter,
      Consumer<String> warnOfRecipe)
      throws IOException {
    this.reporter = reporter;
    job = checked.settings();
    templates = checked.templates();
    folders = checked.folders();
    manifest = context.manifest();
    slots = context.slots();
    this.context = context;
    cancellation = context.cancellation();
    stores = context.stores();
    source = stores.source;
    destination = stores.destination;
    readers = stores.readers;
    scope = stores.scope;
    RecipeFiles files = checked.recipeFiles(context.others());
    JobDependencies.Surroundings around =
        new JobDependencies.Surroundings(
            folders,
            checked.selection(),
            stores.neighbours,
            manifest.dependencySets(),
            context.shared(),
            context.others(),
            context.options().readAll());
    dependencies = new JobDependencies(job, templates, files, probed, around, warnOfRecipe);
    recipe = new CurrentRecipe(dependencies, manifest);
    reporter.started(recipe.recipe().hex());
    rules = InputRules.of(job);
    tracing =
        dependencies.isTraced() ? new TraceSupport(dependencies::newLog, reporter::warn) : null;
    AfterLine line = job.get(Keys.AFTER).map(text -> new AfterLine(job, text, files)).orElse(null);
    after = new AfterCheck(line, scope, destination, recipe, dependencies);
    owners = new OutputOwners(manifest, destination, names, recipe::matches, folders);
  }

  Recipe recipe() {
    return recipe.recipe();
  }

  JobDependencies dependencies() {
    return dependencies;
  }

  Planner planner() {
    return requireNonNull(planner);
  }

  /**
   * Compares all inputs with the manifest.
   *
   * @param waitedSince null unless the job waits or has waited for other steps. A file that was
   *     written after this time is then taken to be their work, which the guard does not count.
   */
  Survey survey(
      Request request, RunOptions options, EarlierSteps earlier, @Nullable Instant waitedSince)
      throws IOException, InterruptedException {
    destination.expectChecks();
    StateOwner owner = openRecords();
    // An executor's tasks need files, and an operation without the lock writes none.
    BulkReader bulkReader =
        manifest.isWritable() && !source.hasExactStamps() && job.get(Keys.RUNNER) == Runner.SLURM
            ? executor().bulkReader()
            : null;
    UnexpectedWork unexpected =
        new UnexpectedWork(
            job,
            recipe(),
            name ->
                dependencies.isOfOtherStep(name)
                    || (waitedSince != null && dependencies.wasWrittenAfter(name, waitedSince)),
            waitedSince != null);
    Guard guard =
        request.isGuarded() ? new Guard(job, recipe(), source, unexpected, earlier) : null;
    planner = new Planner(job, scope, destination, manifest, names, guard, reporter);
    check =
        itemCheck(
            CheckPolicy.of(job, source, options, request.purpose() == Request.Purpose.APPLY),
            earlier);
    paths = MadePathCheck.begin(job, templates.made(), scope, destination, context.claims());
    Survey survey = new Surveyor(scope, check, paths, reporter).survey(manifest, bulkReader);
    if (request.isGuarded() && survey.due().size() + survey.doubted().size() > 0) {
      survey = cache().lookUp(survey);
    }
    owner.checkGone(manifest.jobRecord(), options.allowDeletes() ? List.of() : survey.gone());
    durations = survey.durations();
    reporter.compareRecipes(survey, recipe, manifest);
    return survey;
  }

  /** Examines a few inputs again, with what other steps have made since the survey. */
  Survey examine(List<Input> inputs, Survey whole) throws IOException, InterruptedException {
    check = itemCheck(check().policy(), check().earlier());
    Survey survey = new Surveyor(scope, check, paths, reporter).examine(inputs, manifest, whole);
    survey = survey.doubted().isEmpty() ? survey : cache().lookUp(survey);
    planner().warnOfDoubts(survey.doubted(), check.policy().options());
    return survey;
  }

  /** Examines an item as it is now, whatever the run was asked to force. */
  Finding examineAgain(Input input, Entry entry, EarlierSteps earlier) {
    return itemCheck(plainPolicy(), earlier, null)
        .examine(source.hasExactStamps() ? input : source.lookAgain(input), entry, null);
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

  /** Plans work that the guard has let pass already. */
  WorkPlan planPart(Survey survey) throws IOException {
    return planner().plan(survey, check(), false, _ -> true);
  }

  /**
   * Plans all the work that is left.
   *
   * @param countsWaiting whether the guard counts the waiting items that the cache may yet serve
   */
  WorkPlan plan(Survey survey, boolean countsWaiting) throws IOException {
    return planner()
        .plan(
            survey,
            check(),
            true,
            item -> cache().serves(item) || (!countsWaiting && cache().mayServeLater(item)));
  }

  /** Finds out which of these items the cache serves. */
  void lookUp(List<DueItem> items) throws IOException, InterruptedException {
    if (!items.isEmpty()) {
      cancellation.run(() -> cache().lookUp(items));
    }
  }

  List<DueItem> notServed(List<DueItem> items) {
    return items.stream().filter(item -> !cache().serves(item)).toList();
  }

  Plan report(WorkPlan plan, boolean afterDue) {
    List<String> tracked = List.copyOf(dependencies.recipeFiles().digests().keySet());
    return planner().report(plan, tracked, afterDue, item -> cache().serves(item));
  }

  boolean isAfterDue() throws IOException {
    return after.isDue(manifest);
  }

  /**
   * Records what a run that is cut off must remember of a plan. It comes before the plan's work.
   */
  void journal(WorkPlan plan) throws IOException {
    Survey survey = plan.survey();
    if (notServed(survey.due()).size() + survey.doubted().size() > 0
        && templates.command() != null) {
      Launcher.prepare();
    }
    if (!manifest.exists() && !survey.isIdle()) {
      cache().replaced.noteNewState();
    }
    boolean prunesForReal = templates.undo() != null || job.deletesGone();
    PlanJournal.record(plan, manifest, recipe(), jobRecord(), prunesForReal);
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
    manifest.put(recipe());

    return new Doubts(trials(), inference(), manifest, reporter)
        .settle(doubted, durations, staging, maxTime);
  }

  /** Stages a copy of existing outputs for those of the items that can have one. */
  List<Outcome.Made> stageCopies(List<DueItem> items, Staging staging, Deadline maxTime)
      throws IOException, InterruptedException {
    Reuse reuse = new Reuse(manifest, source, destination, recipe, inference(), rules, readers);
    return job.get(Keys.REUSE)
        ? cancellation.interruptibly(() -> reuse.stage(items, staging, maxTime))
        : List.of();
  }

  void prune(List<Entry> gone, Deadline maxTime) throws IOException, InterruptedException {
    if (!gone.isEmpty()) {
      new Pruner(job, templates, source, replacement(), recorder(), slots, cancellation)
          .prune(gone, maxTime);
    }
  }

  Executor.Attempts start(List<DueItem> items, Staging staging, Deadline maxTime)
      throws IOException {
    return cache()
        .before(executor())
        .start(new Executor.Workload(items, staging, durations, maxTime, !job.canBeTried()));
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
              cache(),
              new ItemLogs(job.state(), manifest.stateCopy(), reporter::warn),
              recipe.id(),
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
        finished && counts.deferred() + counts.blocked() == 0 && !scope.selection().isLimited();
    manifest.put(dependencies.ownWritesAfterItems(reachedAll));
  }

  void runAfter(
      Survey survey,
      boolean idleAndDone,
      @Nullable Upstream unknownItems,
      Staging staging,
      After.Gathering gathering)
      throws IOException, InterruptedException {
    if (cache != null) {
      // The line may move or change the outputs.
      cancellation.run(cache::awaitStored);
    }
    new After(
            job,
            requireNonNull(templates.after()),
            after,
            destination,
            dependencies,
            tracing,
            slots,
            gathering,
            reporter)
        .runIfDue(manifest, survey, idleAndDone, unknownItems, staging, cancellation);
  }

  /** Tries so many of these items, as {@code stet try} asks. */
  void tryItems(List<DueItem> items, int count) throws IOException, InterruptedException {
    if (!items.isEmpty()) {
      try (Staging staging = destination.staging(reporter::warn)) {
        trials().onRequest(items, count, durations, staging);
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
            itemCheck(plainPolicy(), EarlierSteps.NONE),
            rules,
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
            .adopt(plan, readers, cancellation);
    if (firstRecords && after.line() != null) {
      // Whoever made the outputs is taken to have run the final step too.
      manifest.put(after.done(manifest.jobRecord(), after.outputs(manifest)));
    }
    return adopted;
  }

  StetException fullDisk() {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "a disk is full (No space left on device): items failed while writing for "
            + Names.whole(job.out().orElse(job.directory()).normalize())
            + ". Their last good outputs are kept. Make room, and run again."
            + (stores.neighbours != null || destination.isRemote()
                ? " A bucket's objects are copied to "
                    + Names.whole(job.scratch())
                    + ", and scratch can name a larger folder."
                : ""));
  }

  ItemLookup lookup() {
    return new ItemLookup(scope, destination, manifest);
  }

  Explainer explainer(EarlierSteps earlier, Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    openRecords();
    return new Explainer(
        lookup(),
        itemCheck(plainPolicy(), earlier),
        new Reports(manifest, job.state(), job.get(Keys.STEP)),
        dependencies.isTraced(),
        earlierItems);
  }

  LocalExecutor localExecutor() throws IOException {
    return new LocalExecutor(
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
        () -> new ItemCommands(job, templates, tracing, reporter.meter(), reporter::warn),
        dependencies,
        reporter.meter());
  }

  private Executor executor() throws IOException {
    if (executor == null) {
      executor =
          job.get(Keys.RUNNER) == Runner.SLURM
              ? new SlurmExecutor(
                  job, source, destination, dependencies, recipe(), readers, reporter)
              : localExecutor();
      executor =
          context.gate() == null
              ? executor
              : new Gate.Gated(executor, context.gate(), dependencies, source, destination);
    }
    return executor;
  }

  private StepCache cache() {
    if (cache == null) {
      cache =
          new StepCache(
              requireNonNull(context.caches()),
              new StepCache.Parts(
                  job,
                  source,
                  destination,
                  manifest,
                  dependencies,
                  readers,
                  context.options().forced() != RunOptions.Force.NOTHING,
                  reporter::warn));
    }
    return cache;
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
    return new DependencyInference(dependencies, check().dependencies());
  }

  private ItemCheck check() {
    return requireNonNull(check);
  }

  private ItemCheck itemCheck(CheckPolicy policy, EarlierSteps earlier) {
    return itemCheck(policy, earlier, context.isAlwaysDue());
  }

  private ItemCheck itemCheck(
      CheckPolicy policy, EarlierSteps earlier, @Nullable Predicate<String> isAlwaysDue) {
    return new ItemCheck(
        source, destination, recipe, dependencies.check(), policy, rules, earlier, isAlwaysDue);
  }

  private CheckPolicy plainPolicy() {
    return CheckPolicy.of(job, source, RunOptions.NONE, false);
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

  @Override
  public void close() {
    if (tracing != null) {
      tracing.close();
    }
  }
}
