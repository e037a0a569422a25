package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.ItemKey;
import dev.stet.store.JobFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a job from using another job's state, since the two would delete each other's outputs. */
final class StateOwner {
  private final Settings job;
  private final Path state;
  private final JobRecord.Owner self;

  StateOwner(Settings job) throws IOException {
    this.job = job;
    state = RealPaths.of(job.state());
    Path directory =
        RealPaths.of(job.get(Keys.JOB_FILE).map(Path::getParent).orElse(job.directory()));
    self =
        new JobRecord.Owner(
            job.get(Keys.STATE_ADDRESS).isEmpty()
                ? relativeName(state, directory)
                : Names.whole(directory),
            Names.whole(directory),
            job.get(Keys.JOB_FILE).map(Names::last).orElse(""),
            JobFolders.nameOfSrc(job));
  }

  /**
   * Refuses the state if its job file is another one that still exists. A job that has moved leaves
   * no such file behind.
   *
   * @param knowsRecipe whether the state has been used with this job's recipe
   */
  void check(JobRecord record, boolean knowsRecipe) throws IOException {
    JobRecord.Owner owner = record.owner();
    Path other = otherJobFile(owner);
    if (owner == null || other == null) {
      return;
    }
    // Flags that repeat the job file, or a copy of the same job, make the same outputs.
    boolean sameInputs = owner.src().equals(self.src());
    if (self.jobFile().isEmpty() ? !sameInputs : !(sameInputs && knowsRecipe)) {
      throw refusal(
          "the job " + Names.whole(other),
          "If this job replaces that one, remove or rename that file.");
    }
  }

  /**
   * Refuses to prune inputs that are only missing because a job without a file has another {@code
   * src}.
   */
  void checkGone(JobRecord record, List<Entry> gone) {
    JobRecord.Owner owner = record.owner();
    if (owner == null
        || !job.readsFolder()
        || !owner.jobFile().isEmpty()
        || owner.src().equals(self.src())
        || isCopy(owner)) {
      return;
    }
    Path src = Names.resolve(state, owner.src());
    if (gone.stream()
        .anyMatch(entry -> Files.exists(Names.resolve(src, ItemKey.path(entry.key()))))) {
      throw refusal(
          "a job with the src " + owner.src(),
          "If this job replaces that one, run again with --allow-deletes.");
    }
  }

  /**
   * The record with this job as its owner. A run from flags does not take the state from a job
   * file.
   */
  JobRecord claim(JobRecord record) throws IOException {
    JobRecord placed = namesOfOut().isEmpty() ? record : record.withOut(namesOfOut());
    return self.jobFile().isEmpty() && otherJobFile(record.owner()) != null
        ? placed
        : placed.withOwner(self);
  }

  /** The {@link JobRecord#namesOfOut} of this job. They are empty if it has no {@code out}. */
  List<String> namesOfOut() throws IOException {
    Location given = job.get(Keys.OUT).orElse(null);
    if (!(given instanceof Location.Folder)) {
      return given == null ? List.of() : List.of(given.text());
    }
    Path out = RealPaths.of(job.out().orElseThrow());
    Path start = job.get(Keys.STATE_ADDRESS).isEmpty() ? state : RealPaths.of(job.directory());
    return List.of(Names.whole(out), relativeName(start, out));
  }

  /** Whether the state was copied or moved together with the job's folder. */
  private boolean isCopy(JobRecord.Owner owner) {
    return owner.fromState().equals(self.fromState())
        && !owner.directory().equals(self.directory());
  }

  private @Nullable Path otherJobFile(JobRecord.@Nullable Owner owner) throws IOException {
    if (owner == null || owner.jobFile().isEmpty() || owner.sameAs(self)) {
      return null;
    }
    Optional<Path> own = job.get(Keys.JOB_FILE);
    Path other = null;
    for (String directory : List.of(owner.directory(), owner.fromState())) {
      Path file = Names.resolve(state, Names.join(directory, owner.jobFile()));
      if (Files.exists(file)) {
        if (own.isPresent()
            && Files.isSameFile(own.get(), file)
            && Files.isSameFile(
                requireNonNull(own.get().getParent()), requireNonNull(file.getParent()))) {
          return null;
        }
        other = file.normalize();
      }
    }
    return other;
  }

  private StetException refusal(String owner, String otherwise) {
    return StetException.invalid(
        "state",
        job.stateName()
            + " belongs to "
            + owner
            + ", and two jobs with one state would delete each other's outputs. Nothing was changed. Give this job a state of its own, such as state = \".stet\". "
            + otherwise);
  }

  private static String relativeName(Path from, Path to) {
    Path common = from;
    StringBuilder up = new StringBuilder();
    for (; !to.startsWith(common); common = requireNonNull(common.getParent())) {
      up.append("../");
    }
    return Names.normalize(up + Names.under(common, to));
  }
}
