package dev.stet.inspect.tune;

import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.inspect.tune.MeasuredFolder.TimedWalk;
import dev.stet.job.Check;
import dev.stet.job.StetException;
import dev.stet.process.Deadline;
import dev.stet.recipe.Templates;
import dev.stet.report.Tuning;
import dev.stet.report.Tuning.Policy;
import dev.stet.report.Tuning.Speed;
import dev.stet.report.Tuning.Stamps;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import dev.stet.store.Companions;
import dev.stet.store.JobFolders;
import dev.stet.store.Selection;
import dev.stet.store.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures a job's volume within a minute, and recommends its check and readers. */
public final class Tune {
  private static final Duration FOR_ALL = Duration.ofSeconds(54);
  private static final Duration FOR_WALK = Duration.ofSeconds(15);
  private static final Duration FOR_SMALL_STEP = Duration.ofSeconds(3);

  private final long began = System.nanoTime();
  private final Deadline end = Deadline.after(FOR_ALL);
  private final Settings job;
  private final JobFolders places;
  private final MeasuredFolder measured;
  private final Consumer<String> warn;

  private Tune(Settings job, Consumer<String> warn) throws IOException {
    this.job = job;
    this.warn = warn;

    Selection selection = Selection.ofWhole(job);
    places = JobFolders.of(job);
    measured =
        new MeasuredFolder(
            places.src(),
            Volume.of(places.src()),
            companions(job),
            new Walk.Rules(selection, places.fenced(), Set.of()));
  }

  public static Tuning run(Settings job, Consumer<String> warn)
      throws IOException, InterruptedException {
    return new Tune(job, warn).run();
  }

  private Tuning run() throws IOException, InterruptedException {
    int usual = job.get(Keys.READERS) == 0 ? measured.volume.readers() : job.get(Keys.READERS);
    TimedWalk timed = measured.walk(usual, FOR_WALK, warn);
    InputTotals totals = totals(timed);
    double outputEach = secondsForAnOutput(timed.secondsEach(), usual);
    Stamps stamps =
        StampSample.take(measured, measured.any.all(), Deadline.after(FOR_SMALL_STEP)).assess();

    SpeedMeter meter = new SpeedMeter(measured, end, warn);
    SpeedMeter.MeasuredSpeeds results = meter.run(readersToTry(measured.volume, usual));
    List<Speed> speeds = results.speeds();
    if (speeds.isEmpty()) {
      throw cannotMeasure("could be read in time. Check their permissions, and the mount.");
    }
    Speed walked = speeds.stream().filter(each -> each.readers() <= usual).toList().getLast();
    double inputEach =
        timed.whole() ? timed.secondsEach() : secondsEachInPartialWalk(timed, walked);
    CostModel costs =
        new CostModel(
            totals,
            totals.inputs() * (inputEach + outputEach),
            walked,
            results.warmUp(),
            job.get(Keys.AUDIT));

    CostModel.Advice advice = costs.advise(speeds, stamps);
    Speed cold = advice.speed();
    Speed cached = meter.cached(cold);
    return new Tuning(
        Math.round(totals.inputs()),
        Math.round(totals.bytes()),
        timed.whole(),
        meter.droppedCache(),
        stamps,
        speeds,
        Stream.of(Check.values())
            .map(
                check ->
                    new Policy(
                        check,
                        duration(costs.night(check, cold)),
                        duration(costs.cachedNight(check, cold, cached)),
                        duration(costs.audit(check, cold)),
                        CostModel.misses(check, stamps)))
            .toList(),
        advice.check(),
        // The usual count stays if time ran out before it was measured.
        cold.equals(walked) ? usual : cold.readers(),
        advice.reason(),
        Duration.ofNanos(System.nanoTime() - began));
  }

  /** The smallest count comes first, so that a very slow volume still gives an answer. */
  private static int[] readersToTry(Volume volume, int usual) {
    IntStream others =
        volume == Volume.LOCAL
            ? IntStream.of(1, volume.readers(), 4 * volume.readers())
            : IntStream.of(1, 8, volume.readers(), 64);
    return IntStream.concat(others, IntStream.of(usual)).distinct().sorted().toArray();
  }

  private InputTotals totals(TimedWalk timed) throws IOException, InterruptedException {
    InputTotals sampled =
        timed.whole()
            ? InputTotals.NONE
            : SizeEstimator.estimate(
                measured, Deadline.after(FOR_SMALL_STEP), Deadline.after(FOR_WALK));
    InputTotals totals =
        Stream.of(timed.totals(), sampled)
            .max(Comparator.comparingDouble(InputTotals::inputs))
            .orElseThrow();
    if (totals.inputs() == 0) {
      throw cannotMeasure(
          timed.whole()
              ? "were found. Check include and exclude, and that its volume is mounted."
              : "were found in time. Try a subfolder of it with --src.");
    }
    return totals;
  }

  /** A walk that ran out of time stamped more inputs than it counted, so its time is capped. */
  private static double secondsEachInPartialWalk(TimedWalk timed, Speed walked) {
    double alone = CostModel.secondsToStamp(walked);
    return alone == 0 || timed.secondsEach() == 0
        ? Math.max(alone, timed.secondsEach())
        : Math.min(timed.secondsEach(), 2 * alone);
  }

  /** A run stamps each output too, and those may lie on another volume. */
  private double secondsForAnOutput(double forAnInput, int readers)
      throws IOException, InterruptedException {
    Path out = places.out();
    if (out == null || !job.get(Keys.CHECK_OUTPUTS)) {
      return 0;
    }
    Path existing = RealPaths.nearestExisting(out);
    if (Stat.of(existing).device() == Stat.of(measured.root).device()) {
      // Outputs are not listed, which is about half of a walk.
      return forAnInput / 2;
    }
    if (!existing.equals(out)) {
      return 0;
    }
    Walk.Rules all =
        new Walk.Rules(new Selection(List.of(), List.of(), List.of()), List.of(), Set.of());
    MeasuredFolder outputs = new MeasuredFolder(out, Volume.of(out), Companions.BUILT_IN, all);
    int pool = outputs.volume == measured.volume ? readers : job.get(Keys.READERS);
    TimedWalk timed = outputs.walk(pool, FOR_SMALL_STEP, _ -> {});
    // A few outputs give no useful time for many.
    return timed.totals().inputs() < 100 ? 0 : timed.secondsEach();
  }

  /** Templates need a command, which this job may lack. */
  private static Companions companions(Settings job) {
    Settings standIn =
        new Settings(job.src())
            .with(Keys.COMPANIONS, job.get(Keys.COMPANIONS))
            .with(Keys.PARAMS, job.get(Keys.PARAMS))
            .with(Keys.MATCH, job.get(Keys.MATCH))
            .with(Keys.WORK, Optional.of(new Work.Lambda("", _ -> {})));
    return Templates.of(standIn).companions();
  }

  private StetException cannotMeasure(String why) {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "there is nothing to measure: no inputs in " + Names.whole(measured.root) + " " + why);
  }

  private static Duration duration(double seconds) {
    return Duration.ofMillis(Math.round(seconds * 1000));
  }

  static double secondsSince(long nanoTime) {
    return (double) (System.nanoTime() - nanoTime) / 1e9;
  }

  /**
   * Runs work on a thread of its own, which is abandoned at the deadline: a call to a share may
   * never return.
   *
   * @return whether it finished
   */
  static boolean finishes(Deadline deadline, Callable<?> work)
      throws IOException, InterruptedException {
    FutureTask<?> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().name("stet-tune").start(task);
    try {
      task.get(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException _) {
      return false;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw Faults.unchecked(Objects.requireNonNull(e.getCause()));
    } finally {
      task.cancel(true);
    }
  }
}
