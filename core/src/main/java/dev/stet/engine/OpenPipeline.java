package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.cache.Caches;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.inspect.Explainer;
import dev.stet.plan.RunOptions;
import dev.stet.process.Cancellation;
import dev.stet.report.Explanation;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineState;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepGraph;
import dev.stet.store.InPlace;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps of a pipeline through one operation. All are opened, and all that can be are
 * surveyed. If no guard objects, the {@link Scheduler} then does their work.
 */
final class OpenPipeline implements Closeable {

  private final Operation operation;
  private final List<Step> steps;
  private final Request request;
  private final RunReporter reporter;
  private final Cancellation cancellation;
  private final Caches caches;
  private final Map<String, CheckedJob> checked = new HashMap<>();
  private final Map<String, OpenStep> open = new LinkedHashMap<>();
  private final Map<String, FutureTask<Plan>> plans = new ConcurrentHashMap<>();

  /** Checks every step, which runs nothing and writes nothing. */
  OpenPipeline(Operation operation, Request request, Listener listener)
      throws IOException, InterruptedException {
    this.operation = operation;
    this.request = request;
    cancellation = operation.cancellation;
    steps = operation.steps().selected();
    reporter = new RunReporter(steps, listener);
    caches = new Caches(operation.steps(), operation.buckets(), reporter::warn);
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
    Map<String, Plan> all = new LinkedHashMap<>();
    for (Step step : steps) {
      all.put(step.name(), planOf(step.name()));
    }
    plans.clear();
    if (request.purpose() == Request.Purpose.PLAN) {
      for (Step step : steps.reversed()) {
        if (open.get(step.name()) instanceof FileStep files) {
          all.put(
              step.name(),
              files.reports.timed(() -> files.withRemakes(requireNonNull(all.get(step.name())))));
        }
      }
    }
    return reporter.planned(all);
  }

  /** Does the request in all steps at once. A step that cannot go on stops those after it. */
  void work() throws IOException, InterruptedException {
    Optional<String> objection = plan().guard();
    if (request.purpose() == Request.Purpose.TRY) {
      new RequestedTrials(List.copyOf(open.values()), request.trial(), cancellation).run();
      return;
    }
    OpenStep.stopIf(objection);
    for (OpenStep step : open.values()) {
      step.noteRequest();
    }
    boolean reachedEnd = false;
    try {
      if (open.size() == 1) {
        open.values().iterator().next().run();
      } else {
        StepThread.awaitAll(
            open.values().stream().map(step -> StepThread.start(step::run)).toList(), cancellation);
      }
      reachedEnd = steps.size() == operation.steps().all().size();
    } finally {
      caches.finishPrivate(reporter.summary(), reachedEnd);
      if (!cancellation.isCancelled()) {
        cancellation.run(caches::finishShared);
      }
    }
  }

  /**
   * Plans a step once. A survey that finds a dependency in the {@code out} of a step that comes
   * later in the job file asks for that step's plan, so the call may come from any thread.
   */
  private @Nullable Plan planOnce(String step) throws IOException, InterruptedException {
    FutureTask<Plan> plan = plans.get(step);
    if (plan == null) {
      return null;
    }
    plan.run();
    return Faults.await(plan);
  }

  private Plan planOf(String step) throws IOException, InterruptedException {
    return requireNonNull(planOnce(step));
  }

  private FileStep fileStep(String name) {
    return (FileStep) requireNonNull(open.get(name));
  }

  /** Explains a path in the step that makes it, or else in the first that knows it. */
  Optional<Explanation> explain(Path given) throws IOException, InterruptedException {
    Path path = operation.resolveBucket(given);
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
            .thenComparing(step -> !operation.steps().last().contains(step.name()));
    for (Step step :
        steps.stream().filter(each -> !each.isRecordJob()).sorted(likeliestFirst).toList()) {
      for (Step earlier : StepGraph.upTo(steps, step.before())) {
        planOf(earlier.name());
      }
      Optional<Explanation> found = explained(step.name(), path);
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

  private Optional<Explanation> explained(String step, Path path)
      throws IOException, InterruptedException {
    Explainer explainer = explainer(step);
    return cancellation.interruptibly(() -> explainer.explain(path));
  }

  @Override
  public void close() throws IOException {
    caches.close();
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

  /** A step may have been renamed since a run died in it, with its old outputs moved aside. */
  private void putBackForRemovedSteps() throws IOException {
    PipelineSteps job = operation.steps();
    Set<String> current = new HashSet<>();
    job.all().stream()
        .filter(step -> step.settings().runsInPlace())
        .forEach(step -> current.add("step-" + step.name()));
    for (Path state : Trees.list(job.state())) {
      if (Names.last(state).startsWith("step-") && !current.contains(Names.last(state))) {
        InPlace.recover(job.shared().directory(), state.resolve(InPlace.ASIDE), reporter::warn);
      }
    }
  }

  private void openSteps() throws IOException, InterruptedException {
    PipelineState state =
        new PipelineState(
            steps, operation.steps().all(), request.followsWork() ? this::planOnce : null);
    OpenStep.Shared shared =
        new OpenStep.Shared(
            operation,
            request,
            state,
            new SharedFiles(),
            caches,
            operation.steps().shared().clock().instant(),
            System.nanoTime());
    if (request.writes() && !operation.steps().isPlain()) {
      putBackForRemovedSteps();
    }

    Slots slots = new Slots();
    Map<String, Integer> depths = new HashMap<>();
    Set<String> limited = new HashSet<>();
    for (Step step : steps) {
      Settings job = step.settings();
      int depth =
          step.before().stream().mapToInt(name -> depths.getOrDefault(name, 0) + 1).max().orElse(0);
      depths.put(step.name(), depth);
      Slots.OfStep own = slots.ofStep(job, depth);
      // After a step that --only limits, --force is for what comes from the inputs within that
      // limit.
      boolean followsLimit =
          job.get(Keys.ONLY).isEmpty() && step.from().stream().anyMatch(limited::contains);
      if (followsLimit || !job.get(Keys.ONLY).isEmpty()) {
        limited.add(step.name());
      }
      RunOptions options =
          followsLimit
              ? request.options().forcing(RunOptions.Force.WHAT_FOLLOWS)
              : request.options();
      OpenStep opened =
          step.isRecordJob()
              ? RecordStep.of(step, shared, reporter.of(step), own)
              : new FileStep(
                  step,
                  shared,
                  reporter.of(step),
                  own,
                  requireNonNull(checked.get(step.name())),
                  options);
      open.put(step.name(), opened);
      opened.reports.time(opened::open);
      plans.put(step.name(), new FutureTask<>(() -> opened.reports.timed(opened::plan)));
    }
  }
}
