package dev.stet.apply;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.job.StetException;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.report.Progress;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Staging;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Does the work of a plan: it stages copies, prunes, and has the other items run and recorded. */
public record Apply(
    Settings job,
    Recorder recorder,
    Pruner pruner,
    Reuse reuse,
    Executor executor,
    JobDependencies dependencies,
    Cancellation cancellation) {
  /**
   * Returns false if a change of the recipe stopped the work.
   *
   * @param tried the outcomes of due items that a trial has run already
   */
  public boolean run(
      Survey survey, List<Outcome> tried, Staging staging, Deadline maxTime, Reporter reporter)
      throws IOException, InterruptedException {

    reporter
        .meter()
        .begin(
            Progress.Phase.WORKING,
            (long) survey.due().size() + survey.gone().size(),
            survey.dueBytes());
    List<DueItem> ready =
        new ArrayList<>(
            survey.due().stream()
                .filter(item -> !item.deferred() && item.waitsFor() == null)
                .toList());
    Set<String> triedKeys =
        tried.stream().map(outcome -> Trials.itemOf(outcome).key()).collect(Collectors.toSet());
    ready.removeIf(item -> triedKeys.contains(item.key()));
    List<Outcome.Failed> held = takeHeld(ready);
    if (job.get(Keys.JOBS) > 1) {
      ready.sort(survey.durations().longestFirst());
    }
    // Copies are staged before pruning, which may delete the outputs that they are copied from.
    List<Outcome.Made> copies =
        job.get(Keys.REUSE)
            ? cancellation.interruptibly(() -> reuse.stage(ready, staging, maxTime))
            : List.of();
    pruner.prune(survey.gone(), maxTime);
    recorder.record(copies);
    recorder.record(tried);
    recorder.record(held);
    recorder.record(
        survey.due().stream()
            .filter(DueItem::deferred)
            .map(item -> new Outcome.Deferred(item, InputRules.ARRIVING))
            .toList());
    recorder.blocked(survey.due().stream().filter(item -> item.waitsFor() != null).toList());
    Set<String> copied = copies.stream().map(made -> made.item().key()).collect(Collectors.toSet());
    ready.removeIf(item -> copied.contains(item.key()));

    Throwable stop =
        ready.isEmpty()
            ? null
            : recordAll(
                executor.start(
                    new Executor.Workload(
                        ready, staging, survey.durations(), maxTime, !job.canBeTried())),
                staging);
    rethrow(stop, reporter);
    if (recorder.sawFullDisk()) {
      throw fullDisk();
    }
    return stop == null;
  }

  /** Throws what stopped the attempts. A change of the recipe is only a problem of the run. */
  static void rethrow(@Nullable Throwable stop, Reporter reporter)
      throws IOException, InterruptedException {
    switch (stop) {
      case null -> {}
      case RecipeDependencies.Changed changed ->
          reporter.problem(String.valueOf(changed.getMessage()));
      case InterruptedException interrupted -> throw interrupted;
      case IOException fault -> throw fault;
      default -> throw Readers.unchecked(stop);
    }
  }

  /**
   * Fails the items whose input a command has rewritten. With {@code each}, one input has several.
   */
  private static List<Outcome.Failed> takeHeld(List<DueItem> ready) {
    Map<String, Digest> contents = new HashMap<>();
    for (DueItem item : ready) {
      if (item.isHeld()) {
        contents.put(item.input().path(), requireNonNull(item.entry().rewrite()).content());
      }
    }
    List<Outcome.Failed> held =
        ready.stream()
            .filter(item -> contents.containsKey(item.input().path()))
            .map(item -> Outcome.Failed.byRewriting(item, contents.get(item.input().path())))
            .toList();
    ready.removeIf(item -> contents.containsKey(item.input().path()));
    return held;
  }

  /**
   * Records outcomes until the attempts have ended, whatever happens. Returns what stopped them
   * early.
   */
  private @Nullable Throwable recordAll(Executor.Attempts attempts, Staging staging) {
    Throwable stop = null;
    boolean recording = true;
    boolean ended = false;
    while (!ended) {
      try {
        List<Outcome> batch =
            stop == null ? cancellation.interruptibly(attempts::take) : attempts.take();
        ended = batch.getLast() instanceof Outcome.End;
        for (Outcome outcome : batch) {
          stop =
              stop == null && outcome instanceof Outcome.Stopped stopped ? stopped.cause() : stop;
        }
        if (recording) {
          recorder.put(dependencies.ownWritesWhileRunning());
          recorder.record(batch);
        }
        if (stop == null && recorder.sawFullDisk() && staging.isFull()) {
          stop = fullDisk();
        }
      } catch (InterruptedException e) {
        stop = stop == null ? e : stop;
      } catch (IOException | RuntimeException | Error e) {
        stop = e;
        recording = false;
      }
      if (stop != null) {
        attempts.stop();
      }
    }
    return stop;
  }

  private StetException fullDisk() {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "a disk is full (No space left on device): items failed while writing for "
            + Names.whole(job.out().orElse(job.directory()).normalize())
            + ". Their last good outputs are kept. Make room, and run again.");
  }
}
