package dev.stet.steps;

import dev.stet.job.StetException;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Listener;
import dev.stet.report.Reason;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.TrialCounts;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The counts and the working time of one step. */
public final class StepCounter {
  private final Step step;
  private final Reporter reporter;
  private volatile Map<String, Long> records = Map.of();
  private volatile Duration time = Duration.ZERO;
  private volatile boolean active;

  StepCounter(Step step, Listener listener) {
    this.step = step;
    reporter = new Reporter(listener);
  }

  public Reporter reporter() {
    return reporter;
  }

  public void countRecords(Map<String, Long> counts) {
    records = counts;
  }

  /** Does a part of the step's work, whose time counts and whose faults name the step. */
  public <T> T timed(Cancellation.Interruptible<T> work) throws IOException, InterruptedException {
    long began = System.nanoTime();
    active = true;
    try {
      return work.run();
    } catch (StetException e) {
      throw step.blame(e);
    } finally {
      active = false;
      time = time.plusNanos(System.nanoTime() - began);
    }
  }

  Step step() {
    return step;
  }

  boolean isActive() {
    return active;
  }

  StepSummary summary(Summary counts) {
    return new StepSummary(
        step.name(),
        step.from(),
        step.needs(),
        sum(List.of(counts), time, counts.problems(), List.of()),
        records);
  }

  static Summary sum(
      List<Summary> parts, Duration time, List<Failure> problems, List<StepSummary> steps) {
    Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
    parts.forEach(
        part -> part.reasons().forEach((reason, count) -> reasons.merge(reason, count, Long::sum)));
    AfterStatus after =
        Stream.of(AfterStatus.FAILED, AfterStatus.WAITING, AfterStatus.RAN)
            .filter(status -> parts.stream().anyMatch(part -> part.after() == status))
            .findFirst()
            .orElse(AfterStatus.NOT_RUN);
    return new Summary(
        total(parts, Summary::inputs),
        total(parts, Summary::todo),
        total(parts, Summary::processed),
        total(parts, Summary::reused),
        total(parts, Summary::adopted),
        total(parts, Summary::skipped),
        total(parts, Summary::failed),
        total(parts, Summary::deferred),
        total(parts, Summary::gone),
        total(parts, Summary::pruned),
        Collections.unmodifiableMap(reasons),
        parts.stream().anyMatch(Summary::guard),
        total(parts, Summary::bytesRead),
        time,
        problems,
        total(parts, Summary::kept),
        total(parts, Summary::deleted),
        after,
        total(parts, Summary::blocked),
        steps,
        new TrialCounts(
            total(parts, part -> part.trials().inDoubt()),
            total(parts, part -> part.trials().tried()),
            total(parts, part -> part.trials().different())));
  }

  private static long total(List<Summary> parts, ToLongFunction<Summary> count) {
    return parts.stream().mapToLong(count).sum();
  }
}
