package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.LiveFolder;
import dev.stet.manifest.Lock;
import dev.stet.manifest.StateCopy;
import dev.stet.manifest.bucket.BucketState;
import dev.stet.plan.RunOptions;
import dev.stet.process.Cancellation;
import dev.stet.report.Explanation;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.Step;
import dev.stet.store.JobFolders;
import dev.stet.store.bucket.BucketAccess;
import dev.stet.store.bucket.BucketConnections;
import dev.stet.store.bucket.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call on a job or a pipeline, on a thread of its own. A Java interrupt closes any channel in
 * use and would drop the lock, so the caller's interrupt reaches that thread only through a {@link
 * Cancellation}.
 */
public final class Operation {
  /** The part that differs from call to call. */
  @FunctionalInterface
  public interface Body<T> {
    T run(Operation operation) throws IOException, InterruptedException;
  }

  public final Cancellation cancellation;
  private final PipelineSteps steps;
  private final Listener listener;
  private final BucketConnections buckets;

  /** The state in a bucket of which the steps have a local copy, or null. */
  private final @Nullable BucketState remote;

  /** With {@code writes}, this takes the lock of a state in a bucket. */
  private Operation(
      PipelineSteps given,
      BucketConnections buckets,
      boolean writes,
      Listener listener,
      Cancellation cancellation)
      throws IOException {
    this.buckets = buckets;
    this.listener = listener;
    this.cancellation = cancellation;
    Settings shared = given.shared();
    if (!(shared.get(Keys.STATE).orElse(null) instanceof Location.Bucket state)) {
      steps = given;
      remote = null;
      return;
    }
    for (Step step : given.fileSteps()) {
      JobFolders.checkNames(step.settings().with(Keys.STATE, Optional.of(state)));
    }
    Path copy = buckets.newScratchFolder(shared.scratch(), "state");
    steps = given.withStateIn(copy, state.text());
    remote =
        writes
            ? BucketState.write(buckets.folder(state, shared), copy, shared.clock())
            : BucketState.read(buckets.folder(state, shared), copy);
    buckets.require(remote::checkLock);
  }

  /** Runs the body to its end. An interrupt of the caller only asks the body to stop. */
  public static <T> T run(
      PipelineSteps steps,
      Function<BucketAccess, ObjectStore> connector,
      Listener listener,
      boolean writes,
      Body<T> body) {
    Cancellation cancellation = new Cancellation();
    FutureTask<T> task =
        new FutureTask<>(
            () -> {
              try (BucketConnections buckets =
                  new BucketConnections(connector, Names.whole(steps.shared().directory()))) {
                Operation operation = new Operation(steps, buckets, writes, listener, cancellation);
                try (BucketState _ = operation.remote) {
                  return body.run(operation);
                }
              }
            });
    Thread.ofPlatform().name("stet").start(task);
    try {
      while (true) {
        try {
          return task.get();
        } catch (InterruptedException _) {
          cancellation.cancel();
        }
      }
    } catch (ExecutionException e) {
      throw explain(requireNonNull(e.getCause()), cancellation);
    } finally {
      if (cancellation.isCancelled()) {
        Thread.currentThread().interrupt();
      }
    }
  }

  PipelineSteps steps() {
    return steps;
  }

  BucketConnections buckets() {
    return buckets;
  }

  StateCopy stateCopy() {
    return remote == null ? StateCopy.NONE : remote;
  }

  /** The copy of a state in a bucket is private, so its runs show themselves beside the job. */
  LiveFolder liveFolder() {
    Settings shared = steps.shared();
    String address = shared.get(Keys.STATE_ADDRESS);
    return new LiveFolder(
        address.isEmpty()
            ? steps.state().resolve("live.tmp")
            : shared
                .directory()
                .resolve(JobFolders.OWN_FOLDER)
                .resolve("live-" + Ids.hexOf(address) + ".tmp"));
  }

  /** Gives an address in a bucket the form that the job's own folders have. */
  Path resolveBucket(Path given) {
    return Location.of(given) instanceof Location.Bucket bucket
        ? bucket.resolveIn(steps.shared().directory())
        : given;
  }

  public StoredState storedState() {
    return new StoredState(this, remote, listener);
  }

  public StoredResults storedResults() {
    return new StoredResults(this, listener);
  }

  /** Locks a state folder if that is wanted. One that no run has made is left unmade. */
  @Nullable Lock lock(boolean wanted, Path state) throws IOException {
    return wanted && Files.exists(state)
        ? Lock.acquire(state, steps.shared().clock().instant())
        : null;
  }

  public Plan plan(RunOptions options) throws IOException, InterruptedException {
    try (OpenPipeline run =
        new OpenPipeline(this, new Request(Request.Purpose.PLAN, options), listener)) {
      Plan plan = run.plan();
      run.reporter().finished(plan.summary());
      return plan;
    }
  }

  public Optional<Explanation> explain(Path path) throws IOException, InterruptedException {
    try (OpenPipeline run =
        new OpenPipeline(this, new Request(Request.Purpose.PLAN, RunOptions.NONE), listener)) {
      return run.explain(path);
    }
  }

  /**
   * Does a request, under the lock if it writes, and tells the listener the counts however it ends.
   */
  public Summary carryOut(Request request) throws IOException, InterruptedException {
    Instant started = steps.shared().clock().instant();
    OpenPipeline run = new OpenPipeline(this, request, listener);
    try (Lock _ = request.writes() ? Lock.acquire(steps.state(), started) : null;
        LiveRun live =
            request.writes() ? LiveRun.start(liveFolder(), run.reporter().meters()) : null;
        HistoryWriter history =
            request.purpose() == Request.Purpose.APPLY
                ? HistoryWriter.start(steps.state(), stateCopy(), run.reporter(), started)
                : null) {
      RuntimeException stop = null;
      try (run) {
        run.work();
      } catch (IOException | InterruptedException | RuntimeException e) {
        stop = explain(e, cancellation);
      }
      if (history != null) {
        history.finish(stop);
        requireNonNull(live).keepUnfinishedLogs();
      }
      Summary summary = run.reporter().summary();
      run.reporter().finished(summary);
      if (stop != null) {
        throw stop;
      }
      return summary;
    }
  }

  /** Turns any fault into the exception that the caller gets. */
  private static RuntimeException explain(Throwable fault, Cancellation cancellation) {
    Throwable cause =
        fault instanceof UncheckedIOException unchecked
            ? requireNonNull(unchecked.getCause())
            : fault;
    if (cause instanceof InterruptedException
        || (cancellation.isCancelled()
            && (cause instanceof IOException || cause instanceof StetException))) {
      return new StetException(
          StetException.Kind.INTERRUPTED,
          "interrupted. Finished items are recorded, and the next run does the rest.",
          cause);
    }
    if (cause instanceof IOException e) {
      String wayOn = Causes.isFullDisk(e) ? "Make room on that disk" : "Fix that";
      return new StetException(
          StetException.Kind.CANNOT_RUN,
          "cannot go on: "
              + Causes.describe(e).replaceFirst("[.]$", "")
              + ". Outputs and the manifest are intact. "
              + wayOn
              + ", and run again.",
          e);
    }
    return Faults.unchecked(cause);
  }
}
