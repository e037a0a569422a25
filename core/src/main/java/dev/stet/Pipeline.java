package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.job.StetException;
import dev.stet.records.RecordJob;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.Step;
import dev.stet.steps.StepGraph;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Named jobs that run in the order of their needs, under one lock. It is immutable.
 *
 * {@snippet :
 * Pipeline pipeline = Pipeline.builder()
 *     .step("upper", Job.from(Path.of("data")).out(Path.of("upper")).shell("tr a-z A-Z < {in} > {out}").build())
 *     .step("all", Job.fromSteps("upper").group("all.txt").out(Path.of("all")).shell("cat {in} > {out}").build())
 *     .build();
 * Summary summary = Stet.of(pipeline).apply();
 * }
 */
public final class Pipeline {
  final PipelineSteps steps;

  private Pipeline(List<Step> all, List<String> last, Settings shared) {
    steps = new PipelineSteps(all, last, shared);
  }

  /** Starts a pipeline without steps. */
  public static Builder builder() {
    return new Builder(Settings.DEFAULTS);
  }

  /** A plain job runs as one step without a name. */
  static Pipeline of(Settings job) {
    Step step = new Step("", job, null, UnaryOperator.identity());
    if (!step.before().isEmpty()) {
      throw StetException.invalid(
          step.from().isEmpty() ? "needs" : "from",
          "only a step can have it. Put the job under [steps.NAME], or into a Pipeline.");
    }
    return new Pipeline(List.of(step), List.of(), job);
  }

  /** The same pipeline, limited to these steps and those before them. */
  public Pipeline upTo(String... names) {
    StepGraph.upTo(steps.all(), List.of(names));
    return new Pipeline(steps.all(), List.of(names), steps.shared());
  }

  /**
   * The file jobs by their names, each after those that it waits for. The {@code src} of one with
   * {@code from} is that step's {@code out}.
   */
  public Map<String, Job> jobs() {
    Map<String, Job> jobs = new LinkedHashMap<>();
    steps.fileSteps().forEach(step -> jobs.put(step.name(), new Job(step.settings())));
    return Collections.unmodifiableMap(jobs);
  }

  /** The folder of the lock and the history, as an absolute path, or a bucket as it was given. */
  public Path state() {
    return steps
        .shared()
        .get(Keys.STATE)
        .filter(Location.Bucket.class::isInstance)
        .map(Location::path)
        .orElseGet(steps::state);
  }

  /** The steps as a flowchart in Mermaid. */
  public String graph() {
    return StepGraph.mermaid(steps.named());
  }

  /**
   * Collects the steps of a {@link Pipeline}, in any order. Unlike a job file, it changes no
   * default of a job.
   */
  public static final class Builder {
    private final List<Step> steps = new ArrayList<>();

    private Settings shared;

    Builder(Settings shared) {
      this.shared = shared;
    }

    /** Adds a file job. */
    public Builder step(String name, Job job) {
      return add(new Step(name, job.settings, null, UnaryOperator.identity()));
    }

    /** Adds a record job, which runs once the steps that it needs are current. */
    public Builder step(String name, RecordJob job, String... needs) {
      return add(
          new Step(
              name,
              Settings.DEFAULTS.with(Keys.NEEDS, List.of(needs)),
              requireNonNull(job),
              UnaryOperator.identity()));
    }

    /**
     * The folder for all state. By default a step has its own in its {@code out}, and the rest is
     * in {@code .stet} in the first job's folder.
     */
    public Builder state(Path folder) {
      shared = shared.with(Keys.STATE, Optional.of(Location.of(folder)));
      return this;
    }

    /** The folder for the copy of a state that is in a bucket. By default TMPDIR. */
    public Builder scratch(Path folder) {
      shared = shared.with(Keys.SCRATCH, Optional.of(folder));
      return this;
    }

    /** Commands at once, in all steps together. By default one for each core. */
    public Builder jobs(int value) {
      shared = shared.with(Keys.JOBS, value);
      return this;
    }

    /**
     * Makes the pipeline.
     *
     * @throws StetException if there is a cycle or an unknown step, or two steps have one {@code
     *     out}
     */
    public Pipeline build() {
      if (steps.isEmpty()) {
        throw StetException.invalid("steps", "a pipeline needs at least one");
      }
      Settings first =
          steps.stream()
              .filter(step -> !step.isRecordJob())
              .map(Step::settings)
              .findFirst()
              .orElse(shared);
      Settings whole =
          shared
              .with(
                  Keys.DIRECTORY,
                  shared.get(Keys.DIRECTORY).or(() -> Optional.of(first.directory())))
              .with(Keys.CLOCK, first.clock())
              .checked();
      return new Pipeline(StepGraph.order(steps, whole), List.of(), whole);
    }

    Builder add(Step step) {
      steps.add(step);
      return this;
    }
  }
}
