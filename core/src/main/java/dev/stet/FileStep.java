package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.PlanJournal;
import dev.stet.apply.adopt.ImportedManifest;
import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.files.Causes;
import dev.stet.inspect.Explainer;
import dev.stet.inspect.Repair;
import dev.stet.job.OnFailure;
import dev.stet.job.StetException;
import dev.stet.manifest.DamagedManifest;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.plan.DueItem;
import dev.stet.plan.EarlierSteps;
import dev.stet.plan.Survey;
import dev.stet.plan.WorkPlan;
import dev.stet.process.Cancellation;
import dev.stet.report.Plan;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.Handover;
import dev.stet.steps.RecordedOutputs;
import dev.stet.steps.Standing;
import dev.stet.steps.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file job and its manifest, open for one operation. */
final class FileStep implements OpenStep {
  private final StepContext context;
  private final CheckedJob checked;
  private final Request request;
  private final Cancellation cancellation;
  private volatile Handover.View view;
  private @Nullable Lock lock;
  private @Nullable OpenJob job;
  private @Nullable Manifest manifest;
  private @Nullable ImportedManifest imported;
  private @Nullable WorkPlan plan;

  /** It has yet to be {@link #open opened}, and must be closed even if that fails. */
  FileStep(StepContext context, CheckedJob checked) {
    this.context = context;
    this.checked = checked;
    request = context.request();
    cancellation = context.cancellation();
    view = request.firstView();
  }

  void open() throws IOException, InterruptedException {
    Settings settings = checked.settings();
    Path state = settings.state();
    Consumer<String> warn = context.reporter()::warn;
    if (request.writes()) {
      // The step's own lock keeps out a plain job that has the same state.
      lock =
          state.equals(context.site().pipeline().state())
              ? null
              : Lock.acquire(state, settings.clock().instant());
      SlurmExecutor.cancelLeftovers(settings, cancellation, warn);
    }
    if (request.writes()) {
      manifest =
          request.salvages()
              ? DamagedManifest.salvage(state, settings.clock().millis(), warn)
              : Manifest.write(state);
      manifest.copyTo(context.site().stateCopy());
    } else {
      manifest = request.salvages() ? DamagedManifest.readOrEmpty(state) : Manifest.read(state);
    }
    openJob();
    if (request.handWritten() != null && settings.readsFolder()) {
      imported =
          ImportedManifest.read(
              request.handWritten(), settings.directory(), checked.folders().src());
    }
  }

  @Override
  public Plan plan() throws IOException, InterruptedException {
    WorkPlan first = survey(false);
    if (view != Handover.View.RECORDS) {
      context.handover().put(context.step().name(), Standing.planned(context.step().name(), first));
    }
    return first.report();
  }

  @Override
  public void noteRequest() throws IOException {
    if (request.options().yes() || request.options().force()) {
      PlanJournal.markRecorded(requireNonNull(plan), manifest(), job().recipe());
    }
  }

  @Override
  public void work() throws IOException, InterruptedException {
    boolean again = context.handover().isBusyBefore(context.step()) || waitsNeedlessly();
    WorkPlan last = again ? planAgain() : requireNonNull(plan);
    plan = null;
    Set<String> finished = Set.of();
    switch (request.purpose()) {
      case APPLY -> {
        OpenJob.Applied applied = job().apply(last, context.slots(), cancellation);
        last = applied.plan();
        finished = applied.finished();
      }
      case ADOPT -> finished = job().adopt(last, imported, cancellation);
      case PLAN, VERIFY, REPAIR, TRY -> reportDifferences(last);
    }
    if (view != Handover.View.RECORDS) {
      boolean busy = again || !last.survey().isIdle() || last.report().afterDue();
      context
          .handover()
          .put(
              context.step().name(),
              Standing.ran(
                  context.step().name(),
                  last.survey(),
                  finished,
                  manifest(),
                  context.reporter().summary(),
                  busy));
    }
    if (request.writes()) {
      compact();
    }
  }

  boolean hasItemsToTry() {
    return requireNonNull(plan).survey().due().stream()
        .anyMatch(item -> item.entry().made() != null);
  }

  /**
   * The items that {@code try} may take, in order. {@code found} hears of each path that is this
   * step's.
   */
  List<DueItem> itemsToTry(boolean anyDue, Consumer<Path> found)
      throws IOException, InterruptedException {
    List<DueItem> items = new ArrayList<>();
    for (Path path : request.trial().paths()) {
      List<DueItem> named =
          job().lookup().forced(path).stream().filter(item -> item.entry().made() != null).toList();
      if (!named.isEmpty()) {
        found.accept(path);
      }
      named.stream()
          .filter(item -> items.stream().noneMatch(other -> other.key().equals(item.key())))
          .forEach(items::add);
    }
    if (!request.trial().paths().isEmpty()) {
      return items;
    }
    Survey survey = requireNonNull(plan).survey();
    if (!anyDue) {
      return cancellation.interruptibly(() -> job().lookup().sample(request.trial().count()));
    }
    items.addAll(survey.due());
    items.sort(Comparator.comparingLong(survey.durations()::millisFor));
    return items;
  }

  void tryItems(List<DueItem> items) throws IOException, InterruptedException {
    int count = request.trial().paths().isEmpty() ? request.trial().count() : items.size();
    job()
        .tryItems(
            items, count, requireNonNull(plan).survey().durations(), context.slots(), cancellation);
  }

  Explainer explainer(Explainer.EarlierItems earlierItems)
      throws IOException, InterruptedException {
    return job().explainer(earlierSteps(), earlierItems);
  }

  /** What was recorded is kept, however the work ended. */
  @Override
  public void close() throws IOException {
    try (Lock _ = lock;
        OpenJob _ = job;
        Manifest open = manifest) {
      lock = null;
      job = null;
      manifest = null;
      if (open != null && request.writes()) {
        open.finish();
      }
    }
  }

  private void openJob() throws IOException, InterruptedException {
    Step step = context.step();
    job =
        cancellation.interruptibly(
            () ->
                new OpenJob(
                    checked,
                    new OpenJob.Context(
                        manifest(),
                        () -> context.handover().inputsOf(step, view),
                        context.site().buckets(),
                        context.shared(),
                        context.handover().keptOutputs(),
                        request.options().readAll()),
                    context.reporter()));

    context
        .handover()
        .put(
            new RecordedOutputs(
                step.name(),
                checked.settings().state(),
                request.salvages() && !request.writes(),
                job().stores().scope,
                job().stores().destination));
  }

  /** The earlier steps may have changed the inputs, the recipe's files and any dependency. */
  private WorkPlan planAgain() throws IOException, InterruptedException {
    plan = null;
    view = Handover.View.FINAL;
    try (OpenJob _ = job()) {
      job = null;
    }
    openJob();
    WorkPlan last = survey(true);
    Optional<String> objection = last.report().guard();
    if (objection.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
    return last;
  }

  private WorkPlan survey(boolean again) throws IOException, InterruptedException {
    WorkPlan made = cancellation.interruptibly(() -> job().plan(request, earlierSteps(), again));
    cancellation.check();
    plan = made;
    return made;
  }

  private void reportDifferences(WorkPlan found) throws IOException {
    found.report().items().forEach(context.reporter()::item);
    if (request.purpose() == Request.Purpose.REPAIR) {
      Repair.mark(manifest(), found.survey(), job().recipe().id());
    }
  }

  private void compact() throws IOException {
    manifest().finish();
    try {
      manifest().compactIfDue();
    } catch (IOException e) {
      context
          .reporter()
          .warn("the manifest is whole, but could not be compacted: " + Causes.describe(e));
    }
    try (Manifest _ = manifest()) {
      manifest = null;
    }
  }

  private EarlierSteps earlierSteps() {
    return context.handover().before(context.step(), view, context.reporter()::warn);
  }

  private OpenJob job() {
    return requireNonNull(job);
  }

  private Manifest manifest() {
    return requireNonNull(manifest);
  }

  /**
   * Whether its first plan held items back for a fault of an earlier step, in spite of which it
   * goes on.
   */
  private boolean waitsNeedlessly() {
    return view == Handover.View.PROVISIONAL
        && context.step().settings().get(Keys.ON_FAILURE) == OnFailure.CONTINUE
        && requireNonNull(plan).survey().due().stream().anyMatch(item -> item.waitsFor() != null);
  }
}
