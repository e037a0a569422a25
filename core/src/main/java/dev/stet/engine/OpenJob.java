package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.cache.StepCache;
import dev.stet.dependency.JobDependencies;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.ItemLookup;
import dev.stet.inspect.Reports;
import dev.stet.manifest.Entry;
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
import dev.stet.process.TraceSupport;
import dev.stet.recipe.AfterLine;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.report.Plan;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.Source;
import dev.stet.upgrade.Upgrade;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Wires together the parts that survey and plan one recipe of a job. {@link JobWork} then does what
 * is planned.
 */
final class OpenJob implements AutoCloseable {
  final CurrentRecipe recipe;
  final InputRules rules;
  final AfterCheck after;
  final OutputNames names = new OutputNames();
  final @Nullable TraceSupport tracing;

  private final Settings job;
  private final Templates templates;
  private final Manifest manifest;
  private final Reporter reporter;
  private final Source source;
  private final Destination destination;
  private final InputScope scope;
  private final JobDependencies dependencies;
  private final JobContext context;
  private Durations durations = new Durations();
  private @Nullable Planner planner;
  private @Nullable MadePathCheck paths;

  /** The check of the last examination. It is null until the survey. */
  private @Nullable ItemCheck check;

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

    manifest = context.manifest();

    this.context = context;
    Stores stores = context.stores();
    source = stores.source;
    destination = stores.destination;

    scope = stores.scope;
    RecipeFiles files = checked.recipeFiles(context.others());
    JobDependencies.Surroundings around =
        new JobDependencies.Surroundings(
            checked.folders(),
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
  }

  Recipe recipe() {
    return recipe.recipe();
  }

  JobDependencies dependencies() {
    return dependencies;
  }

  Durations durations() {
    return durations;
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
      Request request,
      RunOptions options,
      EarlierSteps earlier,
      @Nullable Instant waitedSince,
      @Nullable BulkReader bulkReader)
      throws IOException, InterruptedException {
    destination.expectChecks();
    StateOwner owner = openRecords();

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
      context.cancellation().run(() -> cache().lookUp(items));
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

  ItemLookup lookup() {
    return new ItemLookup(scope, destination, manifest);
  }

  Explainer explainer(EarlierSteps earlier, Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    openRecords();
    return new Explainer(
        lookup(),
        plainCheck(earlier),
        new Reports(manifest, job.state(), job.get(Keys.STEP)),
        dependencies.isTraced(),
        earlierItems);
  }

  /** Waits until the shared cache has the results so far. */
  void awaitStored() throws IOException, InterruptedException {
    if (cache != null) {
      context.cancellation().run(cache::awaitStored);
    }
  }

  StepCache cache() {
    if (cache == null) {
      cache =
          new StepCache(
              requireNonNull(context.caches()),
              new StepCache.Context(
                  job,
                  source,
                  destination,
                  manifest,
                  dependencies,
                  context.stores().readers,
                  context.options().forced() != RunOptions.Force.NOTHING,
                  reporter::warn));
    }
    return cache;
  }

  ItemCheck check() {
    return requireNonNull(check);
  }

  /** A check that goes by none of the run's options. */
  ItemCheck plainCheck(EarlierSteps earlier) {
    return itemCheck(plainPolicy(), earlier);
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
    context.stores().followOut(manifest, owner);
    return owner;
  }

  @Override
  public void close() {
    if (tracing != null) {
      tracing.close();
    }
  }
}
