package dev.stet.steps;

import dev.stet.job.StetException;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.report.Listener;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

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
        Summary.builder().add(counts).time(time).problems(counts.problems()).build(),
        records);
  }
}
