package dev.stet.engine;

import dev.stet.cache.Caches;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Slots;
import dev.stet.job.StetException;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.report.Plan;
import dev.stet.steps.NeededSteps;
import dev.stet.steps.PipelineState;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepOutputs;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One step, open for one operation. */
abstract sealed class OpenStep implements Closeable permits FileStep, RecordStep {
  /** What the steps of one operation share. */
  record Shared(
      Operation operation,
      Request request,
      PipelineState pipeline,
      SharedFiles files,
      Caches caches,
      Instant began,
      long beganNanos) {}

  final Step step;
  final Shared shared;
  final Request request;
  final RunReporter.OfStep reports;
  final Reporter reporter;
  final Cancellation cancellation;
  final Slots.OfStep slots;
  final NeededSteps needs;
  final StepOutputs outputs;
  private boolean planned;

  OpenStep(Step step, Shared shared, RunReporter.OfStep reports, Slots.OfStep slots) {
    this.step = step;
    this.shared = shared;
    this.reports = reports;
    this.slots = slots;
    request = shared.request;
    reporter = reports.reporter();
    cancellation = shared.operation.cancellation.child();
    needs = new NeededSteps(step, shared.pipeline, reporter::warn);
    outputs = shared.pipeline.of(step.name());
  }

  /** Gets the step ready to be planned. It must be closed even if this fails. */
  abstract void open() throws IOException, InterruptedException;

  /** Whether the step cannot be planned before other steps have done some work. */
  abstract boolean mustWait() throws IOException, InterruptedException;

  /** Examines the step, and tells the other steps of its work. It changes nothing. */
  abstract Plan examine() throws IOException, InterruptedException;

  /**
   * Notes what the user has asked for, in case the run is cut off before the step's work begins.
   */
  void noteRequest() throws IOException {}

  /**
   * Does the step's part of the request. For {@code apply}, that is the {@link Scheduler}'s work.
   */
  abstract void work() throws IOException, InterruptedException;

  /** Returns what can be said of the step before any work is done. */
  final Plan plan() throws IOException, InterruptedException {
    planned = !mustWait();
    reporter.mayGainWork(!planned);
    return planned ? examine() : emptyPlan();
  }

  final Plan emptyPlan() {
    return new Plan(
        "", List.of(), List.of(), reporter.summary(), Optional.empty(), false, Optional.empty());
  }

  /** Does the step's work, closes the step, and tells the other steps however it ends. */
  final void run() throws IOException, InterruptedException {
    Throwable stop = null;
    try (OpenStep _ = this) {
      if (!planned) {
        // A step that it needs may change its recipe, so not even its survey could come earlier.
        cancellation.run(this::awaitEarlierSteps);
        reports.time(this::planLate);
      }
      reports.time(this::work);
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      stop = e;
      throw e;
    } finally {
      end(stop);
    }
    reports.finished();
  }

  /** Tells the other steps that this one has no work left, unless they know. */
  final void end(@Nullable Throwable stop) {
    shared.pipeline.end(step.name(), reporter.summary(), stop);
  }

  /** Waits for other steps in the middle of the work. */
  final void await(Cancellation.Task wait) throws IOException, InterruptedException {
    reports.untimed(() -> cancellation.interruptibly(wait.withResult()));
  }

  void awaitEarlierSteps() throws IOException, InterruptedException {
    needs.await();
  }

  /** Plans a step that had to wait. Its guard stops it before it changes anything. */
  void planLate() throws IOException, InterruptedException {
    reporter.mayGainWork(false);
    stopIf(examine().guard());
    noteRequest();
  }

  static void stopIf(Optional<String> objection) {
    if (objection.isPresent()) {
      throw new StetException(StetException.Kind.GUARD, objection.get());
    }
  }
}
