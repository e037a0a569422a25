package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.After;
import dev.stet.apply.Doubts;
import dev.stet.apply.PlanJournal;
import dev.stet.apply.adopt.ImportedManifest;
import dev.stet.execute.Slots;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Causes;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.Repair;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.plan.RunOptions;
import dev.stet.plan.Survey;
import dev.stet.plan.WorkPlan;
import dev.stet.report.Plan;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.Announcer;
import dev.stet.steps.Loans;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepInputs;
import dev.stet.steps.StepOutputs;
import dev.stet.steps.Temporaries;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Sheet;
import dev.stet.store.Staging;
import dev.stet.store.TemporaryOutputs;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A file job, with its manifest and its place among the other steps, open for one operation. */
final class FileStep extends OpenStep {

  final Settings settings;
  final StepInputs inputs;
  final Loans loans;

  /** Null unless the step is temporary. */
  final @Nullable Remakes remakes;

  private final CheckedJob checked;
  private final StepProbe probe;

  /** The items that failed or were deferred before the last survey. */
  private final Set<String> undone = new HashSet<>();

  private RunOptions options;
  private @Nullable Lock lock;
  private @Nullable Manifest manifest;
  private @Nullable Stores stores;
  private @Nullable OpenJob job;
  private @Nullable JobWork jobWork;

  private @Nullable Predicate<String> isAlwaysDue;

  private @Nullable ImportedManifest imported;
  private @Nullable WorkPlan plan;
  private boolean afterWasDue;

  /** Whether {@link #plan} was made from complete inputs, and no item has been examined since. */
  private boolean planIsWhole;

  /** Whether the guard's verdict turns on items that wait, and that the cache may then serve. */
  private boolean guardWaits;

  /** Whether other steps have been at work since the operation began, before this one's survey. */
  private boolean hasWaited;

  FileStep(
      Step step,
      Shared shared,
      RunReporter.OfStep reports,
      Slots.OfStep slots,
      CheckedJob checked,
      RunOptions options) {
    super(step, shared, reports, slots);
    this.checked = checked;
    probe = new StepProbe(checked, slots, cancellation, shared.pipeline().hasSeveralSteps());
    this.options = options;
    settings = step.settings();
    isAlwaysDue = settings.get(Keys.ALWAYS) && request.isGuarded() ? _ -> true : null;
    inputs =
        new StepInputs(step, shared.pipeline(), needs, checked.templates(), checked.selection());
    loans = inputs.loans();
    Temporaries temporaries = outputs.temporaries();
    remakes = temporaries == null ? null : new Remakes(this, temporaries);
  }

  @Override
  void open() throws IOException, InterruptedException {
    Path state = settings.state();
    if (request.writes()) {
      // The step's own lock keeps out a plain job that has the same state.
      lock =
          state.equals(shared.operation().steps().state())
              ? null
              : Lock.acquire(state, settings.clock().instant());
      SlurmExecutor.cancelLeftovers(settings, cancellation, reporter::warn);
      manifest =
          request.salvages()
              ? Manifest.salvage(state, settings.clock().millis(), reporter::warn)
              : Manifest.write(state);
      manifest.copyTo(shared.operation().stateCopy());
    } else {
      manifest = request.salvages() ? Manifest.readOrEmpty(state) : Manifest.read(state);
    }
    stores = new Stores(checked, inputs::list, shared.operation().buckets(), reporter);
    if (request.writes() && settings.runsInPlace()) {
      // Opening staging puts back what a run that died had moved aside.
      stores.destination.staging(reporter::warn).close();
    }
    outputs.open(
        new StepOutputs.Records(
            state, request.salvages() && !request.writes(), stores.scope, stores.destination));
    needs.learnFrom(checked.recipeFiles(TemporaryOutputs.NONE));
    Sheet sheet = checked.templates().shape().sheet();
    if (sheet != null && sheet.exists() && !needs.makesRecipeFile()) {
      // A mistake in the sheet then stops the run before the steps that this one needs have run.
      sheet.refresh();
    }
    if (needs.isEmpty() && probe.failure() == null) {
      openJob(reporter::warn);
    } else {
      reporter.started("");
    }
    if (request.handWritten() != null && settings.readsFolder()) {
      imported =
          ImportedManifest.read(
              request.handWritten(), settings.directory(), checked.folders().src());
    }
  }

  @Override
  boolean mustWait() throws IOException, InterruptedException {
    boolean needsHaveWork = needs.haveWork();
    boolean inputsAreCounted = inputs.areCounted();
    return switch (request.purpose()) {
      case APPLY -> needsHaveWork || !inputsAreCounted;
      case ADOPT -> needsHaveWork || inputs.haveWork();
      case PLAN ->
          !inputsAreCounted
              || (needsHaveWork && (checked.templates().probe() != null || lacksSheet()));
      case VERIFY, REPAIR, TRY -> false;
    };
  }

  @Override
  void awaitEarlierSteps() throws IOException, InterruptedException {
    super.awaitEarlierSteps();
    hasWaited = true;
    inputs.await(request.purpose() == Request.Purpose.ADOPT);
    if (job != null && job.dependencies().hasAnyChanged()) {
      closeJob();
    }
  }

  @Override
  Plan examine() throws IOException, InterruptedException {
    Upstream cause = lacksSheet() ? needs.owedToAll() : null;
    if (cause != null) {
      return giveUp("its rows file is not there, since " + cause.note());
    }
    String failure = probe.failure();
    if (failure != null) {
      return giveUp(failure);
    }
    followOtherSteps();
    return survey();
  }

  private boolean lacksSheet() {
    Sheet sheet = checked.templates().shape().sheet();
    return sheet != null && !sheet.exists();
  }

  /** Fails the step without any work. That blocks what rests on it, and no other step. */
  private Plan giveUp(String why) throws IOException {
    reporter.problem(why);
    announcer().announceFault(why);
    return emptyPlan();
  }

  @Override
  void noteRequest() throws IOException {
    if (request.purpose() != Request.Purpose.APPLY) {
      return;
    }
    if (plan != null) {
      jobWork().journal(plan);
    } else if (options.force()) {
      PlanJournal.markForced(manifest(), stores().scope);
    }
  }

  @Override
  void work() throws IOException, InterruptedException {
    if (!isSurveyed()) {
      return;
    }
    switch (request.purpose()) {
      case APPLY -> {
        if (loans.areInUse()) {
          manifest().forEach(this::keepLinked);
        }
        try (Staging staging = stores().destination.staging(reporter::warn)) {
          Scheduler scheduler = new Scheduler(this, staging);
          scheduler.run(surveyed().survey());
          serve(scheduler);
        }
      }
      case ADOPT -> {
        jobWork().adopt(surveyed(), imported).forEach(outputs::withdraw);
        noteUnfinished(Map.of());
      }
      case PLAN, VERIFY, REPAIR, TRY -> {
        job().report(surveyed(), afterWasDue).items().forEach(reporter::item);
        if (request.purpose() == Request.Purpose.REPAIR) {
          Repair.mark(manifest(), surveyed().survey(), job().recipe().id());
        }
      }
    }
    if (request.writes()) {
      compact();
    }
  }

  /**
   * Adds to a plan the items that later steps will ask for, and asks for what the step's own work
   * reads. The later steps must have been through this.
   */
  Plan withRemakes(Plan own) throws IOException, InterruptedException {
    if (plan == null || !loans.areInUse()) {
      return own;
    }
    if (own.afterDue() || (checked.templates().after() != null && !plan.survey().isIdle())) {
      loans.borrow("").addAllReadByName();
    }
    List<DueItem> again = remakes == null ? List.of() : remakes.takeWanted();
    plan = plan.plus(again);
    loans.askFor(job().notServed(plan.survey().due()), job().dependencies());
    return again.isEmpty() ? own : job().report(plan, afterWasDue);
  }

  /** Makes temporary outputs again for the trials of later steps, until all have ended. */
  void serveTrials() throws IOException, InterruptedException {
    try (Staging staging = stores().destination.staging(reporter::warn)) {
      serve(new Scheduler(this, staging));
    } finally {
      requireNonNull(outputs.temporaries()).close();
    }
  }

  private void serve(Scheduler scheduler) throws IOException, InterruptedException {
    if (remakes != null) {
      manifest().flush();
      end(null);
      scheduler.serve(shared.pipeline()::haveAllEnded);
    }
  }

  /** Whether this operation removes the step's temporary outputs. */
  boolean removesOutputs() {
    return remakes != null
        && request.purpose() == Request.Purpose.APPLY
        && !options.keepTemporary();
  }

  OpenJob job() {
    return requireNonNull(job);
  }

  JobWork jobWork() {
    return requireNonNull(jobWork);
  }

  /** Examines a few inputs again, and journals the new stamps of those that are fresh. */
  Survey examine(List<Input> some) throws IOException, InterruptedException {
    planIsWhole = false;
    Survey survey = cancellation.interruptibly(() -> job().examine(some, surveyed().survey()));
    cancellation.check();
    for (Entry entry : survey.refreshed()) {
      manifest().put(entry);
    }
    adviseIfNew(survey);
    return survey;
  }

  /** The record of an item that the step must keep current, or null. */
  @Nullable Entry entryOf(String key) {
    return checked.selection().isWithinLimit(ItemKey.path(key)) ? recordOf(key) : null;
  }

  /** The same, even if {@code --only} leaves the item out. */
  @Nullable Entry recordOf(String key) {
    try {
      Entry entry = manifest().find(key);
      return entry == null || entry.status() == Entry.Status.KEPT || !stores().scope.selects(entry)
          ? null
          : entry;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, Input> allInputs() throws IOException, InterruptedException {
    stores().forgetListing();
    return cancellation.interruptibly(stores()::inputsByKey);
  }

  /** Keeps the temporary files that links among the outputs lead to. */
  void keepLinked(Entry entry) {
    if (loans.areInUse()) {
      loans.keepTargets(entry, stores().destination);
    }
  }

  /** Checks the names of the outputs of items that start before the guard can be asked again. */
  void checkAndJournal(List<DueItem> due) throws IOException {
    jobWork()
        .journal(
            job().planPart(surveyed().survey().withWork(due, List.of(), Survey.Rejection.NONE)));
  }

  /**
   * Has the guard judge the work that is left, unless it has passed as it is. It throws on an
   * objection.
   */
  void askGuard(List<DueItem> due, List<Entry> gone, Doubts.Settled trials)
      throws IOException, InterruptedException {
    if (planIsWhole && trials.due().isEmpty()) {
      return;
    }
    job().lookUp(due);
    WorkPlan rest = job().plan(surveyed().survey().withWork(due, gone, trials.rejection()), false);
    if (rest.objection().isPresent()) {
      reporter.stoppedByGuard();
      jobWork().storeOwnWrites(false);
    }
    stopIf(rest.objection());
    jobWork().journal(rest);
  }

  void noteCompleteInputs() throws IOException {
    reporter.mayGainWork(false);
    long count = reporter.summary().inputs();
    warnOfIdleGlobs(
        count,
        count + surveyed().survey().counts().selected() - surveyed().survey().counts().examined());
  }

  /** Works out the recipe anew, and surveys all inputs but those that have failed in this run. */
  Survey surveyAgain() throws IOException, InterruptedException {
    undone.addAll(jobWork().recorder().undone());
    jobWork().storeOwnWrites(false);
    closeJob();
    hasWaited = true;
    options = options.forcing(RunOptions.Force.NOTHING);
    stores().forgetListing();
    inputs.forgetItems();
    if (isAlwaysDue != null) {
      isAlwaysDue = Set.copyOf(outputs.expectedKeys())::contains;
    }
    for (String key : outputs.expectedKeys()) {
      Entry entry = entryOf(key);
      if (entry == null) {
        outputs.withdraw(key);
      } else if (!undone.contains(key)) {
        outputs.keep(entry);
      }
    }
    openJob(reporter::warn);
    stopIf(survey().guard());
    noteRequest();
    loans.keepOnly(surveyed().survey(), undone);
    return surveyed().survey();
  }

  void noteUnfinished(Map<String, DueItem> blocked) throws IOException {
    outputs.noteUnfinished(manifest(), blocked);
  }

  /** Runs the {@code after} line if it is due, once the steps whose outputs it reads have ended. */
  void runAfter(Staging staging, boolean hasWorked, After.Gathering gathering)
      throws IOException, InterruptedException {
    if (checked.templates().after() == null) {
      return;
    }
    Upstream cause = job().dependencies().afterWaitsFor(shared.beganNanos());
    boolean idleAndDone =
        !hasWorked && cause == null && !afterWasDue && surveyed().survey().counts().recorded() > 0;
    while (cause != null && !cause.isFinal()) {
      Upstream unfinished = cause;
      await(() -> needs.await(unfinished));
      cause = job().dependencies().afterWaitsFor(System.nanoTime());
    }
    jobWork().runAfter(surveyed().survey(), idleAndDone, inputs.unknownItems(), staging, gathering);
  }

  Explainer explainer(Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    if (plan == null) {
      followOtherSteps();
    }
    return job().explainer(inputs, earlierItems);
  }

  /** What was recorded is kept, however the work ended. */
  @Override
  public void close() throws IOException {
    loans.end(reporter.summary(), true);
    Optional.ofNullable(outputs.temporaries()).ifPresent(Temporaries::close);
    try (Lock _ = lock;
        Stores _ = stores;
        OpenJob _ = job;
        Manifest open = manifest) {
      lock = null;
      stores = null;
      job = null;
      jobWork = null;
      manifest = null;
      plan = null;
      if (open != null && request.writes()) {
        open.finish();
      }
    }
  }

  private void followOtherSteps() throws IOException, InterruptedException {
    if (job == null) {
      // A file of depends that a needed step has yet to make is no mistake.
      openJob(needs.haveWork() ? _ -> {} : reporter::warn);
    }
    announcer().learnFromSample();
    inputs.follow();
  }

  private void openJob(Consumer<String> warnOfRecipe) throws IOException, InterruptedException {
    String probed = probe.output();
    JobContext context =
        new JobContext(
            manifest(),
            stores(),
            shared.files(),
            needs.forDependencies(),
            shared.pipeline().claims(),
            slots,
            cancellation,
            options,
            isAlwaysDue,
            shared.caches(),
            loans.areInUse()
                ? new Gate.Context(
                    settings,
                    loans,
                    removesOutputs() ? outputs.temporaries() : null,
                    key -> remakes != null && remakes.isUnderWay(key),
                    reporter::warn)
                : null);
    job =
        cancellation.interruptibly(
            () -> new OpenJob(checked, probed, context, reporter, warnOfRecipe));
    jobWork = new JobWork(job, checked, context, reporter);
  }

  private void closeJob() {
    job().close();
    job = null;
    jobWork = null;
  }

  /** Compares all inputs with the manifest, and tells the other steps what may change. */
  private Plan survey() throws IOException, InterruptedException {
    Instant waitedSince = hasWaited || !inputs.areComplete() ? shared.began() : null;
    BulkReader reader = jobWork().bulkReader();
    Survey survey =
        cancellation
            .interruptibly(() -> job().survey(request, options, inputs, waitedSince, reader))
            .without(undone);
    cancellation.check();

    plan = job().plan(survey, true);
    guardWaits = plan.objection().isPresent();
    plan = guardWaits ? job().plan(survey, false) : plan;
    planIsWhole = inputs.areComplete() && !guardWaits;
    afterWasDue = survey.counts().recorded() > 0 && job().isAfterDue();
    reporter.mayGainWork(inputs.unknownItems() != null && !inputs.areComplete());
    warnOfIdleGlobs(survey.counts().examined(), survey.counts().selected());
    announcer().announce(survey, reporter.summary().problems());
    // Only the trials can tell which of the items in doubt will be redone.
    if (request.purpose() != Request.Purpose.APPLY
        || survey.doubted().isEmpty()
        || !settings.canBeTried()) {
      outputs.announceAllWork(!survey.isIdle() || afterWasDue || inputs.expectsNews());
    }
    adviseIfNew(survey);
    return job().report(plan, afterWasDue);
  }

  private Announcer announcer() {
    return new Announcer(outputs, manifest(), stores().scope, shared.pipeline().hasSeveralSteps());
  }

  /** Points to the keys that a step may be meant to have, until it has a first result. */
  private void adviseIfNew(Survey survey) {
    if (survey.counts().recorded() == 0 && !survey.due().isEmpty() && request.isGuarded()) {
      Optional.ofNullable(inputs.adviceOnFolders()).ifPresent(reporter::warn);
      Optional.ofNullable(checked.adviceOnPaths()).ifPresent(reporter::warn);
    }
  }

  private void warnOfIdleGlobs(long examined, long selected) throws IOException {
    if (inputs.unknownItems() == null) {
      job().planner().warnOfIdleGlobs(selected, examined);
    }
  }

  private void compact() throws IOException {
    manifest().finish();
    try {
      manifest().compactIfDue();
    } catch (IOException e) {
      reporter.warn("the manifest is intact, but could not be compacted: " + Causes.describe(e));
    }
    try (Manifest _ = manifest()) {
      manifest = null;
    }
  }

  boolean isSurveyed() {
    return plan != null;
  }

  WorkPlan surveyed() {
    return requireNonNull(plan);
  }

  boolean guardWaits() {
    return guardWaits;
  }

  Stores stores() {
    return requireNonNull(stores);
  }

  private Manifest manifest() {
    return requireNonNull(manifest);
  }
}
