package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Change;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencyFinder;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.SetSharing;
import dev.stet.execute.Slots;
import dev.stet.files.Names;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.plan.AfterCheck;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.process.Cancellation;
import dev.stet.process.Shell;
import dev.stet.process.TraceSupport;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Values;
import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Progress;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the {@code after} line if it is due, with a list of the current outputs. */
public record After(
    Settings job,
    Invocation line,
    AfterCheck check,
    Destination destination,
    JobDependencies dependencies,
    @Nullable TraceSupport tracing,
    Slots.OfStep slots,
    Gathering gathering,
    Reporter reporter) {
  /** Brings back the temporary outputs that the line may read. */
  @FunctionalInterface
  public interface Gathering {
    /** Returns what keeps one from being made again, or null. */
    @Nullable Upstream gather() throws IOException, InterruptedException;
  }

  /** {@code lacked} is a temporary item whose output the line looked for in vain, or null. */
  private record Ran(
      Optional<Failure> failure, DependencyFinder.FoundInTry finding, @Nullable Upstream lacked) {}

  /** A value that no id of inputs has in practice, so that the line is due in the next run. */
  private static final long NO_INPUTS = 1;

  /**
   * Judges the line, and runs it.
   *
   * @param idleAndDone whether the plan found it not to be due, and nothing has happened since
   * @param unknownItems unfinished work that would have given the step further inputs, or null
   */
  public void runIfDue(
      Manifest manifest,
      Survey survey,
      boolean idleAndDone,
      @Nullable Upstream unknownItems,
      Staging staging,
      Cancellation cancellation)
      throws IOException, InterruptedException {
    JobRecord before = manifest.jobRecord();
    if (!manifest.exists() || idleAndDone) {
      warnOfDoubts();
      return;
    }
    AfterCheck.Outputs outputs = check.outputs(manifest);
    if (!check.isDue(manifest, outputs)) {
      warnOfDoubts();
      return;
    }
    String unfinished =
        unknownItems != null ? unknownItems.note() + "." : unfinishedWork(survey, outputs);
    if (waits(unfinished) || waits(gather())) {
      return;
    }
    reporter.meter().begin(Progress.Phase.AFTER, 0, 0);
    // A line that is cut off may leave its result half written, whatever the outputs become later.
    manifest.put(before.withAfter(0, 0));
    manifest.sync();
    Ran ran = run(manifest, staging, cancellation);
    if (ran.lacked != null) {
      reporter.warn(
          "the after line runs again, since " + ran.lacked.note() + ". Name that step in needs.");
      if (waits(gather())) {
        return;
      }
      ran = run(manifest, staging, cancellation);
    }
    Optional<Failure> failure = ran.failure;
    DependencyFinder.FoundInTry finding = ran.finding;
    reporter.after(failure.isPresent() ? AfterStatus.FAILED : AfterStatus.RAN);
    if (failure.isPresent()) {
      reporter.problem(failure.get());
      return;
    }
    List<Dependency> used = finding.found().others();
    new SetSharing(manifest.dependencySets(), manifest::put).storeTexts(used);
    manifest.put(new DependencySet(DependencySet.AFTER, 0, used));
    manifest.put(dependencies.ownNames());
    JobRecord done = check.done(before, outputs);
    // An output that the line altered will be made again, and the line must then alter it again.
    manifest.put(
        finding.objection() != null
                || ran.lacked != null
                || (job.get(Keys.CHECK_OUTPUTS) && alteredAnOutput(manifest))
            ? done.withAfter(done.afterDone(), NO_INPUTS)
            : done);
  }

  private Ran run(Manifest manifest, Staging staging, Cancellation cancellation)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    try (Shell shell = new Shell(job, reporter::warn, tracing)) {
      Map<String, String> lists = listOutputs(manifest, staging);
      Optional<Failure> failure =
          cancellation.interruptibly(
              () ->
                  slots.holding(
                      () -> shell.run("after", line, Values.of(job.get(Keys.PARAMS)), lists)));
      DependencyFinder.FoundInTry finding =
          DependencyFinder.ofAfter(dependencies, shell.takeTrace("after"));
      return new Ran(failure, finding, dependencies.lacked(finding.found(), began));
    }
  }

  private @Nullable String gather() throws IOException, InterruptedException {
    Upstream missing = gathering.gather();
    return missing == null ? null : missing.note() + ".";
  }

  private boolean waits(@Nullable String unfinished) {
    if (unfinished != null) {
      reporter.after(AfterStatus.WAITING);
      reporter.warn(
          "the after line did not run, because it waits until all items are done: " + unfinished);
    }
    return unfinished != null;
  }

  /** The line has effects, so no trial can settle its doubts. They end when it next runs. */
  private void warnOfDoubts() {
    List<Change> doubts = check.changes();
    if (!doubts.isEmpty()) {
      reporter.warn(
          "since the after line last ran, "
              + Change.describe(doubts.stream())
              + ". If that changes the line's result, run the line by hand.");
    }
  }

  /**
   * Says what is left of a rebuild, or returns null. An input that is still arriving holds nothing
   * up.
   */
  private @Nullable String unfinishedWork(Survey survey, AfterCheck.Outputs outputs) {
    long deferred = reporter.leftByMaxTime();
    if (deferred > 0) {
      return "max-time left " + deferred + " for a later run.";
    }
    if (reporter.summary().blocked() > 0) {
      return reporter.summary().blocked() + " are blocked.";
    }
    if (survey.counts().dueBeyondOnly() > 0) {
      return "--only left out "
          + survey.counts().dueBeyondOnly()
          + " that need work. Run without it.";
    }
    return outputs.behind() > 0
        ? "the outputs of "
            + outputs.behind()
            + " of the items are from an earlier recipe or a run that was cut off. `stet plan` lists them."
        : null;
  }

  /** Writes the lists of current outputs, and returns the variables that name them. */
  private Map<String, String> listOutputs(Manifest manifest, Staging staging) throws IOException {
    Path byLine = staging.reserve();
    Path byNul = staging.reserve();
    try (OutputStream lines = new BufferedOutputStream(Files.newOutputStream(byLine));
        OutputStream nuls = new BufferedOutputStream(Files.newOutputStream(byNul))) {
      Entries entries = manifest.entries();
      for (Entry entry = entries.next();
          entry != null && destination.hasOutputs();
          entry = entries.next()) {
        for (String name : check.isCurrent(entry) ? entry.outputNames() : List.<String>of()) {
          if (destination.exists(name)) {
            list(destination.describe(name), lines, nuls);
          }
        }
      }
    }
    return Map.of("STET_OUTPUTS", Names.whole(byLine), "STET_OUTPUTS0", Names.whole(byNul));
  }

  private void list(String path, OutputStream lines, OutputStream nuls) throws IOException {
    nuls.write(Names.bytes(path + "\0"));
    if (!path.contains("\n")) {
      lines.write(Names.bytes(path + "\n"));
    } else if (!requireNonNull(check.line()).usesNulList()) {
      reporter.warn(
          path
              + " is left out of STET_OUTPUTS, since its name holds a line break. STET_OUTPUTS0 lists all, each ended by a NUL.");
    }
  }

  private boolean alteredAnOutput(Manifest manifest) throws IOException {
    return destination.hasOutputs()
        && manifest
            .entries()
            .anyMatch(
                entry ->
                    entry.status() == Entry.Status.DONE
                        && check.isCurrent(entry)
                        && destination.check(entry.outputs(), false).fault() != null);
  }
}
