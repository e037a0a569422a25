package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Change;
import dev.stet.dependency.JobDependencies;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.fingerprint.Blake2b;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entries;
import dev.stet.manifest.Entry;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.AfterLine;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import dev.stet.store.Destination;
import dev.stet.store.Output;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the {@code after} line is due. It is due whenever the line, its files or the
 * current outputs differ from when it last succeeded.
 */
public final class AfterCheck {
  /** Gives the history of runs, which is needed only for a record from stet 0.1.0. */
  @FunctionalInterface
  public interface PastRuns {
    List<Run> read() throws IOException;
  }

  /**
   * What the manifest says of the current outputs.
   *
   * @param id changes with their names and contents
   * @param behind how many of them a rebuild has yet to reach
   * @param othersListed whether stet 0.1.0 would have listed outputs that are not current
   */
  public record Outputs(long id, long behind, boolean othersListed) {}

  private final @Nullable AfterLine line;
  private final InputScope scope;
  private final Destination destination;
  private final CurrentRecipe recipe;
  private final JobDependencies dependencies;
  private final PastRuns history;

  /** {@code line} is null for a job without {@code after}. */
  public AfterCheck(
      @Nullable AfterLine line,
      InputScope scope,
      Destination destination,
      CurrentRecipe recipe,
      JobDependencies dependencies,
      PastRuns history) {
    this.dependencies = dependencies;
    this.line = line;
    this.scope = scope;
    this.destination = destination;
    this.recipe = recipe;
    this.history = history;
  }

  public @Nullable AfterLine line() {
    return line;
  }

  /** Whether an entry's outputs are among the current ones. */
  public boolean isCurrent(Entry entry) {
    return entry.made() != null && scope.selects(entry);
  }

  /** What has changed of all that the line used. */
  public List<Change> changes() {
    return dependencies.check().afterChanges();
  }

  boolean isDue(Manifest manifest) throws IOException {
    return line != null && isDue(manifest, outputs(manifest));
  }

  public boolean isDue(Manifest manifest, Outputs outputs) throws IOException {
    JobRecord job = manifest.jobRecord();
    if (job.afterDone() != requireNonNull(line).id()
        || changes().stream().anyMatch(Change::isCertain)) {
      return true;
    }
    if (job.afterInputs() != 0) {
      return job.afterInputs() != inputsId(outputs);
    }
    // stet 0.1.0 stored only the line, so its files count as they are unless they are newer.
    return outputs.othersListed || line.namesFileNewerThan(endOfLastWork());
  }

  /**
   * The job's record once the line has succeeded on these outputs, with its files as they are now.
   */
  public JobRecord done(JobRecord job, Outputs outputs) throws IOException {
    return job.withAfter(requireNonNull(line).id(), inputsId(outputs));
  }

  /**
   * The job's record, with what stet 0.1.0 stored of the line replaced by what this version stores.
   * It must be journalled before an output changes.
   */
  public JobRecord upgraded(Manifest manifest, boolean idle) throws IOException {
    JobRecord job = manifest.jobRecord();
    if (job.afterDone() == 0 || job.afterInputs() != 0) {
      return job;
    }
    Outputs outputs = line == null ? null : outputs(manifest);
    if (outputs != null && !isDue(manifest, outputs)) {
      return done(job, outputs);
    }
    return line == null && idle ? job : job.withAfter(0, 0);
  }

  public Outputs outputs(Manifest manifest) throws IOException {
    Blake2b hash = new Blake2b(Digest.BYTES);
    long behind = 0;
    boolean othersListed = false;
    Entries entries = manifest.entries();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      Entry.Made made = entry.made();
      if (!scope.selects(entry)) {
        othersListed |= !entry.outputs().isEmpty();
      } else if (!destination.hasOutputs()) {
        addEffects(entry, hash);
      } else if (made != null) {
        addOutputs(entry, hash);
      }
      boolean cutOff = entry.status() == Entry.Status.UNFINISHED && entry.failures() == null;
      behind +=
          made != null && (cutOff || entry.forced() || !recipe.matches(made)) && isCurrent(entry)
              ? 1
              : 0;
    }
    return new Outputs(Digest.of(hash.finish()).first(), behind, othersListed);
  }

  private void addOutputs(Entry entry, Blake2b hash) {
    for (Output output : entry.outputs()) {
      boolean done = entry.status() == Entry.Status.DONE;
      if (done || destination.exists(output.name())) {
        addText(output.name(), hash);
        hash.update(output.digest().bytes());
        // A failing item leaves an altered output for the line to read. Mending it is a change.
        if (!done && destination.check(List.of(output), !destination.isRemote()).fault() != null) {
          addText("", hash);
        }
      }
    }
  }

  /** Without outputs, each try of a command stands for its effects, and so does a failed try. */
  private void addEffects(Entry entry, Blake2b hash) {
    if (entry.made() != null || entry.failures() != null) {
      Entry.Made made = entry.made();
      String success =
          made == null
              ? ""
              : made.at()
                  + " "
                  + (recipe.matches(made) ? recipe.version() : made.recipe())
                  + " "
                  + made.reading().digest().hex();
      addText(entry.key(), hash);
      addText(success + " " + (entry.failures() == null ? 0 : entry.failures().count()), hash);
    }
  }

  /** No name holds a NUL, so that can end each text. */
  private static void addText(String text, Blake2b hash) {
    hash.update(Names.bytes(text)).update(new byte[1]);
  }

  private long inputsId(Outputs outputs) throws IOException {
    List<String> fields = requireNonNull(line).dependencies(dependencies.files()::digest);
    fields.add(Ids.hex(outputs.id));
    return Ids.of(fields);
  }

  /** The line last ran no earlier than in the last run that changed an output. */
  private long endOfLastWork() throws IOException {
    long end = 0;
    for (Run run : history.read()) {
      Summary summary = run.summary();
      if (end == 0 || summary.processed() + summary.reused() + summary.pruned() > 0) {
        // Both times were rounded down to milliseconds.
        end = run.started().plus(summary.time()).toEpochMilli() + 2;
      }
    }
    return end;
  }
}
