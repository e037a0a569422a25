package dev.stet.engine;

import dev.stet.apply.Cleaner;
import dev.stet.inspect.Reports;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.bucket.BucketState;
import dev.stet.plan.Reporter;
import dev.stet.report.KeptOutput;
import dev.stet.report.Lineage;
import dev.stet.report.Listener;
import dev.stet.report.Report;
import dev.stet.steps.NeededSteps;
import dev.stet.steps.PipelineState;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepInputs;
import dev.stet.steps.StepOutputs;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The operations that need only the records of the steps. They work out no recipe, and so run no
 * probe.
 */
public record StoredState(Operation operation, @Nullable BucketState remote, Listener listener) {
  public boolean lineage(Consumer<Lineage> each) throws IOException, InterruptedException {
    for (Step step : fileSteps()) {
      try (Manifest manifest = Manifest.read(step.settings().state())) {
        Reports reports = new Reports(manifest, step.settings().state(), step.name());
        Entries entries = manifest.entries();
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
          operation.cancellation.check();
          reports.lineage(entry).ifPresent(each);
        }
      }
    }
    return true;
  }

  public Report report() throws IOException {
    List<Report> reports = new ArrayList<>();
    for (Step step : fileSteps()) {
      try (Manifest manifest = Manifest.read(step.settings().state())) {
        reports.add(
            new Reports(manifest, step.settings().state(), step.name()).report(listener::warning));
      }
    }
    Report whole =
        operation.steps().isPlain()
            ? reports.getFirst()
            : Reports.ofPipeline(operation.steps().state(), reports, listener::warning);
    return remote == null
        ? whole
        : new Report(
            whole.runs(),
            whole.lastItems(),
            whole.lastSuccess(),
            whole.recorded(),
            whole.recordedBytes(),
            whole.failingCount(),
            whole.failing(),
            whole.slowest(),
            remote.holder());
  }

  public List<KeptOutput> clean(boolean remove) throws IOException, InterruptedException {
    List<Step> steps = fileSteps();
    RunReporter reporter = new RunReporter(steps, listener);
    PipelineState pipeline = new PipelineState(operation.steps().selected(), null);
    List<KeptOutput> kept = new ArrayList<>();
    try (Lock _ = lock(remove && !operation.steps().isPlain(), operation.steps().state())) {
      for (Step step : steps) {
        RunReporter.OfStep counter = reporter.of(step);
        kept.addAll(counter.timed(() -> clean(step, remove, pipeline, counter.reporter())));
      }
    }
    return kept;
  }

  private List<KeptOutput> clean(
      Step step, boolean remove, PipelineState pipeline, Reporter reporter)
      throws IOException, InterruptedException {
    CheckedJob checked = CheckedJob.of(step.settings());
    Path state = step.settings().state();
    StepInputs inputs =
        new StepInputs(
            step,
            pipeline,
            new NeededSteps(step, pipeline, reporter::warn),
            checked.templates(),
            checked.selection());
    try (Lock _ = lock(remove, state);
        Manifest manifest = remove ? Manifest.write(state) : Manifest.read(state);
        Closeable _ = remove ? manifest::finish : null;
        Stores stores = new Stores(checked, inputs::list, operation.buckets(), reporter)) {
      StateOwner owner = new StateOwner(step.settings());
      owner.check(manifest.jobRecord(), true);
      stores.followOut(manifest, owner);
      pipeline
          .of(step.name())
          .open(new StepOutputs.Records(state, false, stores.scope, stores.destination));
      return new Cleaner(
              manifest,
              stores.source,
              stores.destination,
              checked.folders().otherStates(),
              step.name())
          .clean(remove, operation.cancellation);
    }
  }

  private @Nullable Lock lock(boolean wanted, Path state) throws IOException {
    return wanted && Files.exists(state)
        ? Lock.acquire(state, operation.steps().shared().clock().instant())
        : null;
  }

  private List<Step> fileSteps() throws IOException {
    return operation.steps().selected().stream().filter(step -> !step.isRecordJob()).toList();
  }
}
