package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.files.Readers;
import dev.stet.inspect.Explainer;
import dev.stet.job.StetException;
import dev.stet.plan.DueItem;
import dev.stet.process.Cancellation;
import dev.stet.report.Explanation;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.settings.Location;
import dev.stet.steps.Handover;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepGraph;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;

/**
 * Takes the steps of a pipeline through one operation: all are opened, then all are planned, and
 * then each works when its turn comes.
 */
final class PipelineRun implements Closeable {
  private final Site site;
  private final Pipeline pipeline;
  private final List<Step> steps;
  private final Request request;
  private final RunReporter reporter;
  private final Cancellation cancellation;
  private final Map<String, CheckedJob> checked = new HashMap<>();
  private final Map<String, OpenStep> open = new LinkedHashMap<>();
  private final Map<String, Plan> plans = new LinkedHashMap<>();

  /** Checks every step, which runs nothing and writes nothing. */
  PipelineRun(Site site, Request request, Listener listener, Cancellation cancellation)
      throws IOException, InterruptedException {
    this.site = site;
    pipeline = site.pipeline();
    this.request = request;
    this.cancellation = cancellation;
    steps = pipeline.steps();
    reporter = new RunReporter(steps, listener);
    for (Step step : steps) {
      if (!step.isRecordJob()) {
        checked.put(step.name(), reporter.of(step).timed(() -> CheckedJob.of(step.settings())));
      }
    }
  }

  RunReporter reporter() {
    return reporter;
  }

  /** Opens and examines every step, and tells the listener the plan. */
  Plan plan() throws IOException, InterruptedException {
    openSteps();
    planSteps(steps);
    return reporter.planned(plans);
  }

  /** Does the request. A step that cannot go on stops those after it, and the others finish. */
  void work() throws IOException, InterruptedException {
    Optional<String> objection = plan().guard();
    plans.clear();
    if (request.purpose() == Request.Purpose.TRY) {
      tryItems();
      return;
    }
    if (objection.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
    if (steps.size() == 1) {
      work(steps.getFirst());
      return;
    }
    for (Step step : steps) {
      if (!step.before().isEmpty()) {
        opened(step).noteRequest();
      }
    }
    Map<String, FutureTask<Boolean>> turns = new LinkedHashMap<>();
    for (Step step : steps) {
      List<FutureTask<Boolean>> before = step.before().stream().map(turns::get).toList();
      turns.put(
          step.name(),
          new FutureTask<>(
              () -> {
                // The fault of an earlier step becomes this one's too.
                for (FutureTask<Boolean> earlier : before) {
                  Readers.await(earlier);
                }
                work(step);
                return true;
              }));
    }
    List<Thread> threads =
        turns.values().stream()
            .map(turn -> Thread.ofPlatform().name("stet-step").start(turn))
            .toList();
    for (Thread thread : threads) {
      thread.join();
    }
    cancellation.check();
    for (FutureTask<Boolean> turn : turns.values()) {
      Readers.await(turn);
    }
  }

  /**
   * Each step is tried on what the steps before it have on record, so their order does not matter.
   */
  private void tryItems() throws IOException, InterruptedException {
    List<Step> some =
        steps.stream().filter(step -> !step.isRecordJob() && step.settings().canBeTried()).toList();
    if (some.isEmpty()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          "only a job with out and without undo can be tried, since any other command has effects that stet cannot hold back.");
    }
    Set<Path> unknown = new LinkedHashSet<>(request.trial().paths());
    boolean anyDue = some.stream().anyMatch(step -> fileStep(step.name()).hasItemsToTry());
    Map<Step, List<DueItem>> chosen = new LinkedHashMap<>();
    for (Step step : some) {
      chosen.put(
          step,
          reporter.of(step).timed(() -> fileStep(step.name()).itemsToTry(anyDue, unknown::remove)));
    }
    if (!unknown.isEmpty()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          unknown.iterator().next()
              + " is neither an input nor an output that can be tried. `stet lineage` lists them.");
    }
    for (Step step : some) {
      reporter
          .of(step)
          .timed(
              () -> {
                fileStep(step.name()).tryItems(requireNonNull(chosen.get(step)));
                return true;
              });
    }
  }

  private FileStep fileStep(String name) {
    return (FileStep) requireNonNull(open.get(name));
  }

  /** Explains a path in the step that makes it, or else in the first that knows it. */
  Optional<Explanation> explain(Path given) throws IOException, InterruptedException {
    Path path =
        Location.of(given) instanceof Location.Bucket bucket
            ? bucket.resolveIn(pipeline.shared.directory())
            : given;
    openSteps();
    Optional<Explanation> unselected = Optional.empty();
    Comparator<Step> likeliestFirst =
        Comparator.comparingInt(
                (Step step) ->
                    -step.settings()
                        .out()
                        .map(Path::normalize)
                        .filter(path::startsWith)
                        .map(Path::getNameCount)
                        .orElse(0))
            .thenComparing(step -> !pipeline.isNamed(step));
    for (Step step :
        steps.stream().filter(each -> !each.isRecordJob()).sorted(likeliestFirst).toList()) {
      planSteps(step.before().isEmpty() ? List.of() : StepGraph.upTo(steps, step.before()));
      Optional<Explanation> found =
          cancellation.interruptibly(() -> explainer(step.name()).explain(path));
      if (found.filter(Explanation::selected).isPresent()) {
        return found;
      }
      unselected =
          unselected
              .filter(known -> found.isEmpty() || !known.dependents().isEmpty())
              .or(() -> found);
    }
    return unselected;
  }

  @Override
  public void close() throws IOException {
    Iterator<OpenStep> rest = open.values().iterator();
    if (rest.hasNext()) {
      try (OpenStep _ = rest.next()) {
        rest.remove();
        close();
      }
    }
  }

  private Explainer explainer(String step) throws IOException, InterruptedException {
    return fileStep(step)
        .explainer(
            item ->
                item.key().isEmpty()
                    ? Optional.empty()
                    : explainer(item.step()).explain(item.key()));
  }

  private void openSteps() throws IOException, InterruptedException {
    Handover handover = new Handover();
    Slots slots = new Slots();
    SharedFiles shared = new SharedFiles();
    for (Step step : steps) {
      StepContext context =
          new StepContext(
              step,
              request,
              handover,
              slots,
              shared,
              site,
              reporter.of(step),
              cancellation.child());
      if (step.isRecordJob()) {
        open.put(step.name(), new RecordStep(context, pipeline.recordJob(step)));
      } else {
        FileStep files = new FileStep(context, requireNonNull(checked.get(step.name())));
        open.put(step.name(), files);
        reporter
            .of(step)
            .timed(
                () -> {
                  files.open();
                  return true;
                });
      }
    }
  }

  private void planSteps(List<Step> some) throws IOException, InterruptedException {
    for (Step step : some) {
      if (!plans.containsKey(step.name())) {
        plans.put(step.name(), reporter.of(step).timed(opened(step)::plan));
      }
    }
  }

  private void work(Step step) throws IOException, InterruptedException {
    reporter
        .of(step)
        .timed(
            () -> {
              try (OpenStep working = opened(step)) {
                working.work();
              }
              return true;
            });
    reporter.finished(step);
  }

  private OpenStep opened(Step step) {
    return requireNonNull(open.get(step.name()));
  }
}
