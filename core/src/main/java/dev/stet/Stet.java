package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.engine.CheckedJob;
import dev.stet.engine.FollowedLogs;
import dev.stet.engine.Operation;
import dev.stet.engine.Request;
import dev.stet.inspect.tune.Tune;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.plan.Reporter;
import dev.stet.plan.RunOptions;
import dev.stet.report.CacheStatus;
import dev.stet.report.Explanation;
import dev.stet.report.ItemLog;
import dev.stet.report.KeptOutput;
import dev.stet.report.Lineage;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.report.Report;
import dev.stet.report.Rollback;
import dev.stet.report.RunDetails;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import dev.stet.report.Tuning;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.bucket.BucketAccess;
import dev.stet.store.bucket.ObjectStore;
import dev.stet.store.s3.Connections;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs a job, or a pipeline of jobs, on the inputs that changed since its last run.
 *
 * {@snippet :
 * Job job = Job.from(Path.of("data"))
 *     .include("*.txt")
 *     .out(Path.of("output"))
 *     .action("1", task -> Files.writeString(task.out(), Files.readString(task.in()).strip()))
 *     .build();
 * Summary summary = Stet.of(job).apply();
 * }
 *
 * <p>Every operation throws {@link StetException} if it cannot start or go on. To cancel one,
 * interrupt the thread that called it. Instances are immutable.
 */
public final class Stet {
  private final Supplier<Pipeline> steps;
  private final Listener listener;

  private final Function<BucketAccess, ObjectStore> connector;

  private Stet(
      Supplier<Pipeline> steps, Listener listener, Function<BucketAccess, ObjectStore> connector) {
    this.connector = connector;
    this.steps = steps;
    this.listener = listener;
  }

  /** The operations on this job. */
  public static Stet of(Job job) {
    Settings settings = job.settings;
    return new Stet(() -> Pipeline.of(settings), new Listener() {}, Connections::toS3);
  }

  /** The operations on all the steps of this pipeline. */
  public static Stet of(Pipeline pipeline) {
    requireNonNull(pipeline);
    return new Stet(() -> pipeline, new Listener() {}, Connections::toS3);
  }

  /** The same operations, telling this listener how they go. Without one, warnings are lost. */
  public Stet listening(Listener other) {
    return new Stet(steps, requireNonNull(other), connector);
  }

  /** The same operations, with another client for buckets. The laws use one in memory. */
  Stet connecting(Function<BucketAccess, ObjectStore> other) {
    return new Stet(steps, listener, other);
  }

  /** What {@link #apply} would do with these options. It writes nothing and takes no lock. */
  public Plan plan(Option... options) {
    return run(operation -> operation.plan(RunOptions.of(options)));
  }

  /**
   * Processes what needs work, publishes and records it, and prunes what is gone. Items that fail
   * do not stop the others: see {@link Summary#ok}.
   */
  public Summary apply(Option... options) {
    return carryOut(new Request(Request.Purpose.APPLY, RunOptions.of(options)));
  }

  /**
   * Reads every input and output again. The listener gets an item for each difference from the
   * manifest, and {@link Summary#items} counts them. It writes nothing.
   */
  public Summary verify() {
    return carryOut(new Request(Request.Purpose.VERIFY, RunOptions.VERIFY));
  }

  /** As {@link #verify}, and makes sure that the next {@link #apply} redoes what differs. */
  public Summary repair() {
    return carryOut(new Request(Request.Purpose.REPAIR, RunOptions.VERIFY));
  }

  /**
   * Records existing outputs as current, without running anything. An input stays to do if its
   * output is missing, empty or refused by {@code validate}, it differs from its record, its last
   * try failed, or it has no record and is newer than its output. Damaged state is set aside.
   */
  public Summary adopt() {
    return carryOut(new Request(Request.Purpose.ADOPT, RunOptions.ADOPT));
  }

  /**
   * As {@link #adopt()}, but an input without a record is judged by a hand-written job's JSON
   * manifest instead of by file ages.
   */
  public Summary adopt(Path handWrittenManifest) {
    return carryOut(
        new Request(
            Request.Purpose.ADOPT,
            RunOptions.ADOPT,
            handWrittenManifest,
            Request.TrialRequest.NONE));
  }

  /**
   * Runs a few items, and compares each result with its published output. It publishes nothing. The
   * listener gets each {@link Trial}, and {@link Summary#trials} counts them.
   *
   * @param count how many items of each step to try. They are the quickest of those that need work
   *     or are in doubt. If there is none, they are picked at random.
   * @param inputsOrOutputs the items to try instead, as {@link #why} takes them
   */
  public Summary tryItems(int count, Path... inputsOrOutputs) {
    if (count < 1) {
      throw new IllegalArgumentException("give a count of 1 or more");
    }
    return carryOut(
        new Request(
            Request.Purpose.TRY,
            RunOptions.TRY,
            null,
            new Request.TrialRequest(List.of(inputsOrOutputs), count)));
  }

  /**
   * Lists the outputs that {@code on-delete = "keep"} kept. With {@link Option#YES} it removes
   * them, except those that were altered or are in use again.
   */
  public List<KeptOutput> clean(Option... options) {
    boolean remove = RunOptions.of(options).yes();
    return run(remove, operation -> operation.storedState().clean(remove));
  }

  /**
   * Lists what the last run that changed an output did. With {@link Option#YES} it takes that back,
   * in every step: what the run replaced returns, and what it added goes. Effects stay.
   *
   * @throws StetException with {@link Option#YES}, if not all can be restored. Nothing has changed
   *     then.
   */
  public Rollback rollback(Option... options) {
    boolean takesBack = RunOptions.of(options).yes();
    return run(takesBack, operation -> operation.storedResults().rollback(takesBack));
  }

  /** The size of the job's caches, and how often its runs have been served from them. */
  public CacheStatus cache() {
    return run(operation -> operation.storedResults().status(false));
  }

  /**
   * Empties the job's private cache, and its shared one unless that is read-only. The last run can
   * then not be rolled back. Returns those caches as they were.
   */
  public CacheStatus clearCache() {
    return run(true, operation -> operation.storedResults().status(true));
  }

  /** Refuses a job whose templates or globs are wrong. It looks at no file, and runs nothing. */
  public void check() {
    steps.get().jobs().values().forEach(job -> CheckedJob.checkWithoutDisk(job.settings));
  }

  /** Explains an input or an output, given as an absolute path or relative to its folder. */
  public Explanation why(Path inputOrOutput) {
    return run(operation -> operation.explain(inputOrOutput))
        .orElseThrow(
            () ->
                new StetException(
                    StetException.Kind.INVALID_JOB,
                    Location.of(inputOrOutput).text()
                        + " is neither an input nor an output of this job, and no item depends on it. `stet plan` and `stet lineage` list them."));
  }

  /**
   * Streams the record of each input that has had a good run, step by step and in path order.
   * {@code each} is called on another thread, while this one waits.
   */
  public void lineage(Consumer<Lineage> each) {
    run(operation -> operation.storedState().lineage(each));
  }

  /** The last runs, what keeps failing, and what is slow. It reads only the job's state. */
  public Report report() {
    return run(operation -> operation.storedState().report());
  }

  /**
   * An earlier run with its items, and what had changed in its recipe.
   *
   * @param run how many runs back it is, where 1 is the last
   */
  public RunDetails report(int run) {
    if (run < 1) {
      throw new IllegalArgumentException("give 1 for the last run, or more for an earlier one");
    }
    return run(operation -> operation.storedState().run(run));
  }

  /**
   * What items last printed, or have printed so far if they are running. If a run was cut off in an
   * item, that try's log follows the one on record.
   *
   * @param inputsOrOutputs as {@link #why} takes them. A path stands for all its items: one for
   *     each value of {@code each}, and one in each step that has an input of that name.
   */
  public List<ItemLog> log(Path... inputsOrOutputs) {
    return run(operation -> operation.storedState().logs(List.of(inputsOrOutputs)));
  }

  /**
   * As {@link #log}, but passes on the logs in pieces as they grow, and returns when none of the
   * items is running. Each item's last piece says how it ended, and may have no text. {@code each}
   * may be called on another thread, while this one waits.
   */
  public void followLog(Consumer<ItemLog> each, Path... inputsOrOutputs) {
    FollowedLogs logs = new FollowedLogs(each);
    run(operation -> operation.storedState().followLogs(List.of(inputsOrOutputs), logs::pass));
    logs.finish(log(inputsOrOutputs));
  }

  /**
   * Measures the job's volume in at most a minute, to choose between stamps and full hashing. It
   * writes nothing, takes no lock and needs no command. The listener gets warnings only. Of a
   * pipeline it measures the last step that has a {@code src}.
   */
  public Tuning tune() {
    List<Settings> jobs = steps.get().jobs().values().stream().map(job -> job.settings).toList();
    Settings job =
        jobs.reversed().stream()
            .filter(Settings::readsFolder)
            .findFirst()
            .orElseThrow(
                () ->
                    new StetException(
                        StetException.Kind.INVALID_JOB,
                        "tune measures a folder of inputs, and this job has none. A bucket is only listed, whatever check says."));
    Reporter reporter = new Reporter(listener);
    return run(
        operation -> operation.cancellation.interruptibly(() -> Tune.run(job, reporter::warn)));
  }

  private Summary carryOut(Request request) {
    return run(request.writes(), operation -> operation.carryOut(request));
  }

  private <T> T run(Operation.Body<T> body) {
    return run(false, body);
  }

  private <T> T run(boolean writes, Operation.Body<T> body) {
    return Operation.run(steps.get().steps, connector, listener, writes, body);
  }
}
