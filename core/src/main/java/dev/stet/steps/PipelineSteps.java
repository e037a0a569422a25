package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The steps of a pipeline, and where each has its state.
 *
 * @param all every step, each after those that it waits for
 * @param last the steps that the user has named; empty for all
 * @param shared the pipeline's own folder, state, clock and jobs
 */
public record PipelineSteps(List<Step> all, List<String> last, Settings shared) {
  public boolean isPlain() {
    return all.getFirst().name().isEmpty();
  }

  /** The steps that the user has named, and those before them. */
  public List<Step> named() {
    return limit(all);
  }

  public List<Step> fileSteps() {
    return named().stream().filter(step -> !step.isRecordJob()).toList();
  }

  /** The steps to act on, with their state folders. */
  public List<Step> selected() throws IOException {
    return limit(placed());
  }

  /** All steps, with their state folders. */
  public List<Step> placed() throws IOException {
    return isPlain() ? all : withStates();
  }

  /** The local folder of the lock and the history. */
  public Path state() {
    return isPlain() ? shared.state() : ofPipeline(shared);
  }

  /** The same steps, on a local copy of the state that has this address. */
  public PipelineSteps withStateIn(Path copy, String address) {
    Settings local =
        shared
            .with(Keys.STATE, Optional.of(new Location.Folder(copy)))
            .with(Keys.STATE_ADDRESS, address);
    return new PipelineSteps(
        all.stream()
            .map(
                step ->
                    step.with(
                        isPlain() ? local : step.settings().with(Keys.STATE_ADDRESS, address)))
            .toList(),
        last,
        local);
  }

  private List<Step> limit(List<Step> steps) {
    return last.isEmpty() ? steps : StepGraph.upTo(steps, last);
  }

  /** The folder of a pipeline's lock and history. */
  static Path ofPipeline(Settings shared) {
    return shared.state().resolve("steps.d");
  }

  /**
   * A state folder goes by the step's {@code out} and not by its name, and is where a plain job
   * with the same keys has it. A step without an {@code out} of its own has only its name to go by.
   */
  private List<Step> withStates() throws IOException {
    List<Step> placed = new ArrayList<>();
    boolean plainStateTaken = false;
    for (Step step : all) {
      Settings job = step.settings();
      boolean liesInOut =
          job.localOut().isPresent() && !job.runsInPlace() && shared.get(Keys.STATE).isEmpty();
      if (step.isRecordJob() || liesInOut || job.get(Keys.STATE).isPresent()) {
        placed.add(step);
        continue;
      }
      Path own =
          ofPipeline(shared)
              .resolve(
                  job.get(Keys.OUT)
                      .filter(_ -> !job.runsInPlace())
                      .map(out -> "out-" + idOf(out, job))
                      .orElse("step-" + step.name()));
      boolean inherits = !plainStateTaken && !Files.exists(own) && wasPlainJob(job, shared.state());
      plainStateTaken |= inherits;
      placed.add(
          step.with(
              job.with(
                  Keys.STATE, Optional.of(new Location.Folder(inherits ? shared.state() : own)))));
    }
    return placed;
  }

  /** An {@code out} in the job's folder keeps its id when the project moves. */
  private static String idOf(Location out, Settings job) {
    Path place = out.resolveIn(job.directory()).normalize();
    return Ids.hexOf(
        place.startsWith(job.directory())
            ? Names.under(job.directory(), place)
            : Names.whole(place));
  }

  /** Whether the records in this folder are of this step's inputs and outputs. */
  private static boolean wasPlainJob(Settings job, Path state) throws IOException {
    if (!job.get(Keys.FROM).isEmpty() || !job.readsFiles() || job.runsInPlace()) {
      return false;
    }
    try (Manifest manifest = Manifest.read(state)) {
      Entries entries = manifest.entries();
      Entry entry = entries.next();
      while (entry != null && entry.made() == null) {
        entry = entries.next();
      }
      if (entry == null || requireNonNull(entry.made()).output().isEmpty() != job.out().isEmpty()) {
        return false;
      }
      JobRecord.Owner owner = manifest.jobRecord().owner();
      Path src = RealPaths.of(job.src());
      // A project that has moved has the same way from its folder to its inputs.
      return owner == null
          ? Files.exists(Names.resolve(src, entry.key()))
          : owner.src().equals(JobFolders.nameOfSrc(job))
              || (src.startsWith(job.directory())
                  && owner
                      .src()
                      .equals(Names.join(owner.directory(), Names.under(job.directory(), src))));
    }
  }
}
