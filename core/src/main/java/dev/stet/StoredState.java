package dev.stet;

import dev.stet.apply.Cleaner;
import dev.stet.inspect.Reports;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.bucket.BucketState;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.report.KeptOutput;
import dev.stet.report.Lineage;
import dev.stet.report.Listener;
import dev.stet.report.Report;
import dev.stet.steps.Handover;
import dev.stet.steps.RecordedOutputs;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepCounter;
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
record StoredState(Site site, Listener listener, Cancellation cancellation) {
  boolean lineage(Consumer<Lineage> each) throws IOException, InterruptedException {
    for (Step step : fileSteps()) {
      try (Manifest manifest = Manifest.read(step.settings().state())) {
        Reports reports = new Reports(manifest, step.settings().state(), step.name());
        Entries entries = manifest.entries();
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
          cancellation.check();
          reports.lineage(entry).ifPresent(each);
        }
      }
    }
    return true;
  }

  Report report() throws IOException {
    List<Report> reports = new ArrayList<>();
    for (Step step : fileSteps()) {
      try (Manifest manifest = Manifest.read(step.settings().state())) {
        reports.add(
            new Reports(manifest, step.settings().state(), step.name()).report(listener::warning));
      }
    }
    Report whole =
        site.pipeline().isPlain()
            ? reports.getFirst()
            : Reports.ofPipeline(site.pipeline().state(), reports, listener::warning);
    BucketState remote = site.remote();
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

  List<KeptOutput> clean(boolean remove) throws IOException, InterruptedException {
    List<Step> steps = fileSteps();
    RunReporter reporter = new RunReporter(steps, listener);
    Handover handover = new Handover();
    List<KeptOutput> kept = new ArrayList<>();
    try (Lock _ = lock(remove && !site.pipeline().isPlain(), site.pipeline().state())) {
      for (Step step : steps) {
        StepCounter counter = reporter.of(step);
        kept.addAll(counter.timed(() -> clean(step, remove, handover, counter.reporter())));
      }
    }
    return kept;
  }

  private List<KeptOutput> clean(Step step, boolean remove, Handover handover, Reporter reporter)
      throws IOException, InterruptedException {
    CheckedJob checked = CheckedJob.of(step.settings());
    Path state = step.settings().state();
    try (Lock _ = lock(remove, state);
        Manifest manifest = remove ? Manifest.write(state) : Manifest.read(state);
        Closeable _ = remove ? manifest::finish : null;
        Stores stores =
            new Stores(
                checked,
                () -> handover.inputsOf(step, Handover.View.RECORDS),
                site.buckets(),
                reporter)) {
      StateOwner owner = new StateOwner(step.settings());
      owner.check(manifest.jobRecord(), true);
      stores.followOut(manifest, owner);
      handover.put(
          new RecordedOutputs(step.name(), state, false, stores.scope, stores.destination));
      return new Cleaner(
              manifest,
              stores.source,
              stores.destination,
              checked.folders().otherStates(),
              step.name())
          .clean(remove, cancellation);
    }
  }

  private @Nullable Lock lock(boolean wanted, Path state) throws IOException {
    return wanted && Files.exists(state)
        ? Lock.acquire(state, site.pipeline().shared.clock().instant())
        : null;
  }

  private List<Step> fileSteps() throws IOException {
    return site.pipeline().steps().stream().filter(step -> !step.isRecordJob()).toList();
  }
}
