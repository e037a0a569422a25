package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.StepRollback;
import dev.stet.cache.Caches;
import dev.stet.cache.PrivateCache;
import dev.stet.cache.UndoLog;
import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.fingerprint.Volume;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.History;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.StateCopy;
import dev.stet.report.CacheStatus;
import dev.stet.report.Listener;
import dev.stet.report.Result;
import dev.stet.report.Rollback;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.Step;
import dev.stet.store.FolderDestination;
import dev.stet.store.JobFolders;
import dev.stet.store.MadeFiles;
import dev.stet.store.Staging;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The operations on a job's caches. They look at no input and work out no recipe, so they also work
 * with a job file that cannot run.
 */
public record StoredResults(Operation operation, Listener listener) {
  private static final String WAY_ON =
      " To undo an edit of the job, put the job file back and run `stet apply`, which restores or redoes its items.";

  /** With {@code clears}, it returns the caches as they were. */
  public CacheStatus status(boolean clears) throws IOException {
    PipelineSteps job = operation.steps();
    try (Lock _ = operation.lock(clears, job.state());
        Caches caches = new Caches(job, operation.buckets(), listener::warning)) {
      List<Summary> runs =
          History.read(job.state(), listener::warning).runs().stream().map(Run::summary).toList();
      return new CacheStatus(
          caches.describe(clears),
          runs.size(),
          runs.stream().mapToLong(Summary::restored).sum(),
          runs.stream().map(Summary::timeSaved).reduce(Duration.ZERO, Duration::plus));
    }
  }

  public Rollback rollback(boolean takesBack) throws IOException, InterruptedException {
    PrivateCache cache = new PrivateCache(operation.steps());
    Deque<Closeable> open = new ArrayDeque<>();
    try (Lock _ = operation.lock(takesBack, operation.steps().state());
        Closeable _ = () -> closeAll(open)) {
      UndoLog.LoggedRun run = cache.isShut() ? null : cache.lastRun();
      if (run != null && run.isTakenBack()) {
        return new Rollback(
            Optional.of(run.began()), List.of(), List.of(), Optional.empty(), false);
      }
      Map<StepRollback, FolderDestination> steps = new LinkedHashMap<>();
      String obstacle = run == null ? whyNoLog(cache) : prepare(run, cache, takesBack, steps, open);
      if (takesBack && obstacle != null) {
        throw new StetException(StetException.Kind.CANNOT_RUN, obstacle + " Nothing was changed.");
      }
      Rollback found =
          new Rollback(
              Optional.ofNullable(run).map(UndoLog.LoggedRun::began),
              steps.keySet().stream().flatMap(step -> step.changes().stream()).toList(),
              run == null ? List.of() : effectsOf(run),
              Optional.ofNullable(obstacle),
              takesBack);
      if (takesBack) {
        takeBack(steps, open);
        cache.markTakenBack(requireNonNull(run));
      }
      return found;
    }
  }

  private void takeBack(Map<StepRollback, FolderDestination> steps, Deque<Closeable> open)
      throws IOException, InterruptedException {
    for (Map.Entry<StepRollback, FolderDestination> step : steps.entrySet()) {
      Staging staging = step.getValue().staging(listener::warning);
      open.push(staging);
      step.getKey().stage(staging);
    }
    operation.cancellation.check();
    try {
      for (StepRollback step : steps.keySet()) {
        step.intend();
      }
      for (StepRollback step : steps.keySet()) {
        step.publish();
      }
      for (StepRollback step : steps.keySet()) {
        step.record();
      }
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "the run is only partly taken back: "
              + Causes.describe(e).replaceFirst("[.]$", "")
              + ". Fix that, and run `stet rollback --yes` again.",
          e);
    }
  }

  /** Opens the steps that the run changed. Returns why it cannot be taken back, or null. */
  private @Nullable String prepare(
      UndoLog.LoggedRun run,
      PrivateCache cache,
      boolean writes,
      Map<StepRollback, FolderDestination> steps,
      Deque<Closeable> open)
      throws IOException, InterruptedException {
    String cannot = "the last run that changed an output cannot be taken back: ";
    if (run.obstacle() != null) {
      return cannot + run.obstacle() + WAY_ON;
    }
    if (!operation.steps().shared().get(Keys.NAMES_ITS_STATE) && cache.hasLaterRunElsewhere(run)) {
      return cannot
          + "that run used a different out or state than the job file has now. Give the old values as flags, as in `stet rollback --out FOLDER`.";
    }
    Map<String, UndoLog.OfStep> logged = new LinkedHashMap<>(run.steps());
    for (Step step : operation.steps().placed()) {
      Settings job = step.settings();
      UndoLog.OfStep log = job.out().isEmpty() ? null : logged.remove(cache.nameOfOut(job));
      if (job.out().isPresent() && run.effects() == null && lacksItems(run, log, job)) {
        return cannot + "its log in " + Names.whole(cache.folder()) + " is cut short." + WAY_ON;
      }
      if (log != null && job.localOut().isPresent()) {
        openStep(job, log, cache, writes, steps, open);
      }
    }
    if (!logged.isEmpty()) {
      return cannot
          + "it wrote to "
          + logged.keySet().iterator().next()
          + ", and no step has that out now. Roll back with the job file as it was in that run.";
    }
    for (StepRollback step : steps.keySet()) {
      Optional<String> obstacle =
          operation.cancellation.interruptibly(() -> Optional.ofNullable(step.obstacle()));
      if (obstacle.isPresent()) {
        return cannot + obstacle.get();
      }
    }
    for (StepRollback step : steps.keySet()) {
      step.warnOfRest();
    }
    List<Run> runs = History.read(operation.steps().state(), listener::warning).runs();
    if (!runs.isEmpty()
        && runs.getLast().started().isAfter(run.began())
        && runs.getLast().outcome() != Run.Outcome.DONE) {
      listener.warning(
          "the latest run did not succeed, but it changed no output. The run to take back is an earlier one.");
    }
    return null;
  }

  private void openStep(
      Settings job,
      UndoLog.OfStep log,
      PrivateCache cache,
      boolean writes,
      Map<StepRollback, FolderDestination> steps,
      Deque<Closeable> open)
      throws IOException {
    Path state = job.state();
    if (writes && !state.equals(operation.steps().state())) {
      open.push(Lock.acquire(state, job.clock().instant()));
    }
    Manifest manifest = writes ? Manifest.write(state) : Manifest.read(state);
    open.push(manifest);
    manifest.copyTo(writes ? operation.stateCopy() : StateCopy.NONE);
    new StateOwner(job).check(manifest.jobRecord(), true);
    JobFolders folders = new JobFolders(job.src(), job.out().orElseThrow(), state, List.of());
    FolderDestination out =
        Stores.inFolder(job, folders, name -> name, MadeFiles.ofOthers(job), Volume.LOCAL);
    if (writes && job.runsInPlace()) {
      out.staging(listener::warning).close();
    }
    steps.put(new StepRollback(job, log, manifest, out, folders, cache, listener::warning), out);
  }

  /** A log without an end is that of a run that was killed, or else has lost its tail. */
  private static boolean lacksItems(
      UndoLog.LoggedRun run, UndoLog.@Nullable OfStep log, Settings job) throws IOException {
    Set<String> unlogged = new HashSet<>();
    try (Manifest manifest = Manifest.read(job.state())) {
      manifest.forEach(
          entry -> {
            Entry.Made made = entry.made();
            if (made != null
                && made.result() != Result.ADOPTED
                && made.at() > run.began().toEpochMilli()) {
              unlogged.add(entry.key());
            }
          });
    }
    if (log != null) {
      log.entries().entries().forEach(entry -> unlogged.remove(entry.key()));
    }
    return !unlogged.isEmpty();
  }

  /** Of a run that was killed, it is not known which steps got as far as their effects. */
  private List<String> effectsOf(UndoLog.LoggedRun run) {
    List<String> known = run.effects();
    return known != null
        ? known
        : operation.steps().all().stream().filter(Caches::mayHaveEffects).map(Step::name).toList();
  }

  private String whyNoLog(PrivateCache cache) {
    List<Settings> withOut =
        operation.steps().all().stream()
            .map(Step::settings)
            .filter(job -> job.out().isPresent())
            .toList();
    Path directory = operation.steps().shared().directory();
    String why;
    if (withOut.isEmpty()) {
      why = "the job has no out, and stet can undo only changes to output files.";
    } else if (withOut.stream().allMatch(job -> job.localOut().isEmpty())) {
      why = "stet keeps no private cache of earlier outputs in a bucket." + WAY_ON;
    } else if (withOut.stream().allMatch(Settings::isCacheOff)) {
      why = "with cache = \"off\", a run keeps nothing of what it replaces.";
    } else if (cache.isShut()) {
      why =
          "the private cache "
              + Names.whole(cache.folder())
              + " is another user's. Roll back as that user.";
    } else if (!Files.isWritable(directory)) {
      why =
          "the job's folder "
              + Names.whole(directory)
              + " cannot be written, so the job has no private cache.";
    } else {
      why =
          "no run that changed an output is on record in "
              + Names.whole(cache.folder())
              + ". There was none yet, or the cache has been cleared.";
    }
    return "there is nothing to take back: " + why;
  }

  private static void closeAll(Deque<Closeable> open) throws IOException {
    if (!open.isEmpty()) {
      try (Closeable _ = open.removeLast()) {
        closeAll(open);
      }
    }
  }
}
