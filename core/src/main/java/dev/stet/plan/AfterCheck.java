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
import dev.stet.store.Destination;
import dev.stet.store.Output;
import java.io.IOException;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the {@code after} line is due. It is due whenever the line, its files or the
 * current outputs differ from when it last succeeded.
 *
 * @param line null for a job without {@code after}
 */
public record AfterCheck(
    @Nullable AfterLine line,
    InputScope scope,
    Destination destination,
    CurrentRecipe recipe,
    JobDependencies dependencies) {
  /**
   * What the manifest says of the current outputs.
   *
   * @param id changes with their names and contents
   * @param behind how many of them a rebuild has yet to reach
   */
  public record Outputs(long id, long behind) {}

  /** Whether an entry's outputs are among the current ones. */
  public boolean isCurrent(Entry entry) {
    return entry.made() != null && scope.selects(entry);
  }

  /** What has changed of all that the line used. */
  public List<Change> changes() {
    return dependencies.check().afterChanges();
  }

  public boolean isDue(Manifest manifest) throws IOException {
    return line != null && isDue(manifest, outputs(manifest));
  }

  public boolean isDue(Manifest manifest, Outputs outputs) throws IOException {
    JobRecord job = manifest.jobRecord();
    return job.afterDone() != requireNonNull(line).id()
        || changes().stream().anyMatch(Change::isCertain)
        || job.afterInputs() != inputsId(outputs);
  }

  /**
   * The job's record once the line has succeeded on these outputs, with its files as they are now.
   */
  public JobRecord done(JobRecord job, Outputs outputs) throws IOException {
    return job.withAfter(requireNonNull(line).id(), inputsId(outputs));
  }

  public Outputs outputs(Manifest manifest) throws IOException {
    return outputs(manifest, made -> recipe.matches(made) ? recipe.id() : made.recipe());
  }

  /** {@code recipeOf} gives the id that stands for the recipe of a result. */
  public Outputs outputs(Manifest manifest, ToLongFunction<Entry.Made> recipeOf)
      throws IOException {
    Blake2b hash = new Blake2b(Digest.BYTES);
    long behind = 0;
    Entries entries = manifest.entries();
    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
      Entry.Made made = entry.made();
      if (!scope.selects(entry)) {
        continue;
      }
      if (!destination.hasOutputs()) {
        addEffects(entry, recipeOf, hash);
      } else if (made != null) {
        addOutputs(entry, hash);
      }
      boolean cutOff = entry.status() == Entry.Status.UNFINISHED && entry.failures() == null;
      if (made != null && (cutOff || entry.forced() || !recipe.matches(made))) {
        behind++;
      }
    }
    return new Outputs(Digest.of(hash.finish()).first(), behind);
  }

  private void addOutputs(Entry entry, Blake2b hash) {
    for (Output output : entry.knownOutputs()) {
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
  private static void addEffects(Entry entry, ToLongFunction<Entry.Made> recipeOf, Blake2b hash) {
    if (entry.made() != null || entry.failures() != null) {
      Entry.Made made = entry.made();
      String success =
          made == null
              ? ""
              : made.at() + " " + recipeOf.applyAsLong(made) + " " + made.reading().digest().hex();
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
}
