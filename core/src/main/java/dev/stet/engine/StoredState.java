package dev.stet.engine;

import dev.stet.apply.Cleaner;
import dev.stet.cache.EarlierResults;
import dev.stet.cache.PrivateCache;
import dev.stet.files.Names;
import dev.stet.inspect.ItemLookup;
import dev.stet.inspect.Reports;
import dev.stet.job.StetException;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.History;
import dev.stet.manifest.LiveFolder;
import dev.stet.manifest.Lock;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.StartedRuns;
import dev.stet.manifest.bucket.BucketState;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.recipe.Makes;
import dev.stet.report.ItemLog;
import dev.stet.report.KeptOutput;
import dev.stet.report.Lineage;
import dev.stet.report.Listener;
import dev.stet.report.Report;
import dev.stet.report.RunDetails;
import dev.stet.report.RunInProgress;
import dev.stet.report.RunningItem;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.steps.NeededSteps;
import dev.stet.steps.PipelineState;
import dev.stet.steps.RunReporter;
import dev.stet.steps.Step;
import dev.stet.steps.StepInputs;
import dev.stet.steps.StepOutputs;
import dev.stet.store.MadeFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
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
    List<Reports.Totals> totals = new ArrayList<>();
    for (Step step : fileSteps()) {
      try (Manifest manifest = Manifest.read(step.settings().state())) {
        totals.add(new Reports(manifest, step.settings().state(), step.name()).totals());
      }
    }
    List<RunningItem> running =
        operation.liveFolder().readList().stream()
            .filter(LiveFolder.Listed::running)
            .sorted(Comparator.comparingLong(LiveFolder.Listed::since))
            .map(LiveFolder.Listed::now)
            .toList();
    return Reports.join(
        history(),
        totals,
        holder().map(run -> new RunInProgress(run.holder(), run.since(), running)));
  }

  /** The run that is so many back, where 1 is the last. */
  public RunDetails run(int back) throws IOException {
    List<RunDetails> runs = history().details();
    if (back > runs.size()) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          "run "
              + back
              + " is not on record in "
              + operation.steps().shared().stateName()
              + (runs.isEmpty()
                  ? ", which has no run yet. `stet apply` makes one."
                  : ". 1 is the last run, and " + runs.size() + " the oldest that is kept."));
    }
    return runs.get(runs.size() - back);
  }

  public List<ItemLog> logs(List<Path> paths) throws IOException, InterruptedException {
    return logReader(paths).read();
  }

  public boolean followLogs(List<Path> paths, Consumer<ItemLog> each)
      throws IOException, InterruptedException {
    LogReader reader = logReader(paths);
    Cancellation.Task following = () -> reader.follow(holder().isPresent(), each);
    return operation.cancellation.interruptibly(following.withResult());
  }

  /**
   * The history, and after it the runs that were cut off since. A run joins the history before it
   * frees the lock, so in this order of reading a run that ends meanwhile never looks cut off.
   */
  private History history() throws IOException {
    StartedRuns started = new StartedRuns(operation.steps().state());
    List<Instant> starts = new ArrayList<>(started.starts());
    Optional<RunInProgress> holder = holder();
    if (!starts.isEmpty()
        && holder.isPresent()
        && !starts.getLast().isBefore(holder.get().since())) {
      starts.removeLast();
    }
    History ended = History.read(operation.steps().state(), listener::warning);
    List<RunDetails> all = new ArrayList<>(ended.details());
    all.addAll(started.missingFrom(ended, starts));
    return new History(all, ended.lastSuccess());
  }

  private Optional<RunInProgress> holder() {
    return remote == null ? Lock.holder(operation.steps().state()) : remote.holder();
  }

  private LogReader logReader(List<Path> given) throws IOException, InterruptedException {
    List<Path> paths = given.stream().map(operation::resolveBucket).toList();
    Map<Path, List<LogReader.Wanted>> found = new LinkedHashMap<>();
    paths.forEach(path -> found.put(path, new ArrayList<>()));
    PipelineState pipeline = new PipelineState(operation.steps().selected(), null);
    for (Step step : fileSteps()) {
      // Nothing is run, so a job from flags need not repeat its command.
      Optional<Work> work =
          step.settings().work().or(() -> Optional.of(new Work.CommandWords(List.of("true"))));
      CheckedJob checked = CheckedJob.of(step.settings().with(Keys.WORK, work));
      try (Manifest manifest = Manifest.read(step.settings().state());
          Stores stores = stores(step, checked, pipeline, new Reporter(listener))) {
        showRecords(step, stores, pipeline);
        ItemLookup lookup = new ItemLookup(stores.scope, stores.destination, manifest);
        for (Map.Entry<Path, List<LogReader.Wanted>> path : found.entrySet()) {
          for (Entry entry :
              operation.cancellation.interruptibly(() -> lookup.entries(path.getKey()))) {
            path.getValue().add(new LogReader.Wanted(step, entry));
          }
        }
      }
    }
    Map<List<String>, LogReader.Wanted> items = new LinkedHashMap<>();
    found.forEach(
        (path, all) ->
            meant(path, all)
                .forEach(item -> items.put(List.of(item.step().name(), item.entry().key()), item)));
    return new LogReader(operation.liveFolder(), List.copyOf(items.values()));
  }

  /**
   * A path may fit items of several steps. It means those of a step that the user has named, or
   * else those that make it, or else all.
   */
  private List<LogReader.Wanted> meant(Path path, List<LogReader.Wanted> all) {
    List<Predicate<Step>> preferences =
        List.of(
            step -> operation.steps().last().contains(step.name()),
            step -> makes(step.settings(), path),
            _ -> true);
    for (Predicate<Step> preferred : preferences) {
      List<LogReader.Wanted> some =
          all.stream().filter(item -> preferred.test(item.step())).toList();
      if (!some.isEmpty()) {
        return some;
      }
    }
    throw new StetException(
        StetException.Kind.INVALID_JOB,
        path
            + " is neither an input, a group nor an output of this job. `stet plan` and `stet lineage` list them.");
  }

  private static boolean makes(Settings job, Path path) {
    return job.runsInPlace()
        ? MadeFiles.parse(new Makes(job).globs()).stream()
            .anyMatch(made -> made.covers(Names.whole(path)))
        : job.out().map(Path::normalize).filter(path::startsWith).isPresent();
  }

  public List<KeptOutput> clean(boolean remove) throws IOException, InterruptedException {
    List<Step> steps = fileSteps();
    RunReporter reporter = new RunReporter(steps, listener);
    PipelineState pipeline = new PipelineState(operation.steps().selected(), null);
    List<KeptOutput> kept = new ArrayList<>();
    try (Lock _ =
        operation.lock(remove && !operation.steps().isPlain(), operation.steps().state())) {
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
    try (Lock _ = operation.lock(remove, state);
        Manifest manifest = remove ? Manifest.write(state) : Manifest.read(state);
        Closeable _ = remove ? manifest::finish : null;
        Stores stores = stores(step, checked, pipeline, reporter)) {
      StateOwner owner = new StateOwner(step.settings());
      owner.check(manifest.jobRecord(), true);
      stores.followOut(manifest, owner);
      showRecords(step, stores, pipeline);
      return new Cleaner(
              manifest,
              stores.source,
              stores.destination,
              new EarlierResults(
                  new PrivateCache(operation.steps()),
                  step.settings(),
                  stores.destination,
                  manifest),
              checked.folders().otherStates(),
              step.name(),
              reporter::warn)
          .clean(remove, operation.cancellation);
    }
  }

  private Stores stores(Step step, CheckedJob checked, PipelineState pipeline, Reporter reporter)
      throws IOException {
    StepInputs inputs =
        new StepInputs(
            step,
            pipeline,
            new NeededSteps(step, pipeline, reporter::warn),
            checked.templates(),
            checked.selection());
    return new Stores(checked, inputs::list, operation.buckets(), reporter);
  }

  /** Lets later steps take this step's recorded outputs as their inputs. */
  private static void showRecords(Step step, Stores stores, PipelineState pipeline) {
    pipeline
        .of(step.name())
        .open(
            new StepOutputs.Records(
                step.settings().state(), false, stores.scope, stores.destination));
  }

  private List<Step> fileSteps() throws IOException {
    return operation.steps().selected().stream().filter(step -> !step.isRecordJob()).toList();
  }
}
