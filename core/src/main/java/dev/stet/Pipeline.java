package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.job.StetException;
import dev.stet.records.RecordJob;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.steps.Step;
import dev.stet.steps.StepGraph;
import dev.stet.steps.StepStates;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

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
  /** Every step, in order. */
  private final List<Step> all;

  /** The steps that {@link #upTo} named; empty for all. */
  private final List<String> last;

  private final Map<String, RecordJob> recordJobs;

  /** The pipeline's own folder, state, clock and jobs. */
  final Settings shared;

  private Pipeline(
      List<Step> all, List<String> last, Map<String, RecordJob> recordJobs, Settings shared) {
    this.all = all;
    this.last = last;
    this.recordJobs = recordJobs;
    this.shared = shared;
  }

  /** Starts a pipeline without steps. */
  public static Builder builder() {
    return new Builder(Settings.DEFAULTS);
  }

  /** A plain job runs as one step without a name. */
  static Pipeline of(Settings job) {
    Step step = new Step("", job, false, UnaryOperator.identity());
    if (!step.before().isEmpty()) {
      throw StetException.invalid(
          step.from().isEmpty() ? "needs" : "from",
          "only a step can have it. Put the job under [steps.NAME], or into a Pipeline.");
    }
    return new Pipeline(List.of(step), List.of(), Map.of(), job);
  }

  /** The same pipeline, limited to these steps and those before them. */
  public Pipeline upTo(String... steps) {
    StepGraph.upTo(all, List.of(steps));
    return new Pipeline(all, List.of(steps), recordJobs, shared);
  }

  /**
   * The file jobs by their names, each after those that it waits for. The {@code src} of one with
   * {@code from} is that step's {@code out}.
   */
  public Map<String, Job> jobs() {
    Map<String, Job> jobs = new LinkedHashMap<>();
    limited(all).stream()
        .filter(step -> !step.isRecordJob())
        .forEach(step -> jobs.put(step.name(), new Job(step.settings())));
    return Collections.unmodifiableMap(jobs);
  }

  /** The folder of the lock and the history, as an absolute path, or a bucket as it was given. */
  public Path state() {
    return shared
        .get(Keys.STATE)
        .filter(Location.Bucket.class::isInstance)
        .map(Location::path)
        .orElseGet(() -> isPlain() ? shared.state() : StepStates.ofPipeline(shared));
  }

  /** The steps as a flowchart in Mermaid. */
  public String graph() {
    return StepGraph.mermaid(limited(all));
  }

  /** The same pipeline, on a local copy of the state that has this address. */
  Pipeline withStateIn(Path copy, String address) {
    Settings local =
        shared
            .with(Keys.STATE, Optional.of(new Location.Folder(copy)))
            .with(Keys.STATE_ADDRESS, address);
    return new Pipeline(
        all.stream()
            .map(
                step ->
                    step.with(
                        isPlain() ? local : step.settings().with(Keys.STATE_ADDRESS, address)))
            .toList(),
        last,
        recordJobs,
        local);
  }

  boolean isPlain() {
    return all.getFirst().name().isEmpty();
  }

  /** The steps to act on, with their state folders. */
  List<Step> steps() throws IOException {
    return isPlain() ? all : limited(StepStates.assign(all, shared));
  }

  /** Whether the user has asked for this step by its name. */
  boolean isNamed(Step step) {
    return last.contains(step.name());
  }

  RecordJob recordJob(Step step) {
    return requireNonNull(recordJobs.get(step.name()));
  }

  private List<Step> limited(List<Step> steps) {
    return last.isEmpty() ? steps : StepGraph.upTo(steps, last);
  }

  /**
   * Collects the steps of a {@link Pipeline}, in any order. Unlike a job file, it changes no
   * default of a job.
   */
  public static final class Builder {
    private final List<Step> steps = new ArrayList<>();
    private final Map<String, RecordJob> recordJobs = new HashMap<>();
    private Settings shared;

    Builder(Settings shared) {
      this.shared = shared;
    }

    /** Adds a file job. */
    public Builder step(String name, Job job) {
      return add(new Step(name, job.settings, false, UnaryOperator.identity()), null);
    }

    /** Adds a record job, which runs once the steps that it needs are current. */
    public Builder step(String name, RecordJob job, String... needs) {
      return add(
          new Step(
              name,
              Settings.DEFAULTS.with(Keys.NEEDS, List.of(needs)),
              true,
              UnaryOperator.identity()),
          requireNonNull(job));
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
      return new Pipeline(StepGraph.order(steps, whole), List.of(), Map.copyOf(recordJobs), whole);
    }

    Builder add(Step step, @Nullable RecordJob records) {
      steps.add(step);
      if (records != null) {
        recordJobs.put(step.name(), records);
      }
      return this;
    }
  }
}
