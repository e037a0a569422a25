package dev.stet.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.Dependencies;
import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencyCheck;
import dev.stet.dependency.DependencySet;
import dev.stet.dependency.JobDependencies;
import dev.stet.dependency.SetSharing;
import dev.stet.files.Ids;
import dev.stet.manifest.Entry;
import dev.stet.manifest.History;
import dev.stet.manifest.JobRecord;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.OldRecords;
import dev.stet.plan.AfterCheck;
import dev.stet.plan.InputScope;
import dev.stet.recipe.Recipe;
import dev.stet.recipe.RecipeFiles;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import dev.stet.settings.Settings;
import dev.stet.store.FolderSource;
import dev.stet.store.Formats;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Gives the records of stet 0.1.0 and 0.2.0 what those releases did not record. A file that they
 * passed over is taken as it is today, unless it is newer than the result.
 *
 * <p>The conversion is made in memory, and the manifest writes it before its next change. The job
 * record comes last and says that the conversion is whole. Converting a record twice changes
 * nothing, so after a crash the next run starts again.
 */
public record Upgrade(
    Settings job,
    Manifest manifest,
    InputScope scope,
    JobDependencies dependencies,
    AfterCheck after) {
  /** Call this before any record is used. It does nothing for a state that is converted. */
  public void convert() throws IOException, InterruptedException {
    JobRecord stored = manifest.jobRecord();
    if (stored.upgraded()) {
      return;
    }
    List<Entry> old =
        manifest.select(
            entry ->
                entry.made() != null
                    && (OldReading.mayLackMembers(entry.made().reading())
                        || entry.dependencies().own().stream().anyMatch(this::lacksNames)));
    completeRecipes(old);
    completeListings(old);
    boolean whole = !job.readsFolder() || completeInputs(old);
    old.forEach(manifest::assume);
    manifest.assume(withTodaysAfter(stored).withUpgraded(whole));
  }

  /** Gives the entries of 0.1.0 a recipe that also has the files which 0.1.0 did not count. */
  private void completeRecipes(List<Entry> entries) throws IOException {
    Map<String, Long> uncounted = entries.isEmpty() ? Map.of() : filesThat010PassedOver();
    if (uncounted.isEmpty()) {
      return;
    }
    long newest = Collections.max(uncounted.values());
    Map<Long, Recipe> completed = new HashMap<>();
    for (int i = 0; i < entries.size(); i++) {
      Entry.Made made = requireNonNull(entries.get(i).made());
      Recipe recorded = manifest.recipe(made.recipe()).orElse(null);
      if (recorded != null && OldRecords.lacksParts(made.reading()) && newest <= made.at()) {
        Recipe complete =
            completed.computeIfAbsent(recorded.id(), _ -> withFiles(recorded, uncounted));
        entries.set(i, entries.get(i).withRecipe(complete.id()));
      }
    }
    completed.values().forEach(manifest::assume);
  }

  /** The mtimes of the recipe's dot files in a named folder, and of its lesser sidecars. */
  private Map<String, Long> filesThat010PassedOver() throws IOException {
    Map<String, Long> files = dependencies.recipeFiles().mtimes();
    for (Map.Entry<String, String> named : finder().namedOutright().entrySet()) {
      files.remove(named.getKey());
      for (String sidecar : Formats.sidecarsInDigest(named.getValue())) {
        for (String spelling : Formats.spellings(sidecar)) {
          files.remove(RecipeFiles.beside(named.getKey(), spelling));
        }
      }
    }
    return files;
  }

  private Recipe withFiles(Recipe recorded, Map<String, Long> files) {
    SortedMap<String, String> parts = new TreeMap<>(recorded.parts());
    for (String name : files.keySet()) {
      String part = "file " + name;
      parts.putIfAbsent(part, requireNonNull(dependencies.recipe().parts().get(part)));
    }
    return Recipe.of(parts);
  }

  /** Of a folder that a command listed, 0.2.0 stored only a digest of the names. */
  private void completeListings(List<Entry> entries) throws IOException {
    for (DependencySet set : List.copyOf(manifest.dependencySets().values())) {
      if (set.members().stream().anyMatch(this::lacksNames)) {
        manifest.assume(new DependencySet(set.id(), set.parent(), withNames(set.members())));
      }
    }
    for (int i = 0; i < entries.size(); i++) {
      Dependencies was = entries.get(i).dependencies();
      entries.set(
          i,
          entries
              .get(i)
              .with(new Dependencies(was.shared(), withNames(was.own()), was.coverage())));
    }
  }

  private boolean lacksNames(Dependency fact) {
    return fact.isList() && !manifest.dependencySets().containsKey(DependencySet.idOfTexts(fact));
  }

  private List<Dependency> withNames(List<Dependency> recorded) throws IOException {
    List<Dependency> facts = new ArrayList<>(recorded);
    facts.replaceAll(was -> lacksNames(was) ? todaysIfUnchanged(was) : was);
    new SetSharing(manifest.dependencySets(), manifest::assume).storeTexts(facts);
    return facts;
  }

  /** The recorded digest leaves out hidden names. */
  private Dependency todaysIfUnchanged(Dependency listing) {
    Dependency now = dependencies.files().current(listing);
    List<String> names = new ArrayList<>(requireNonNullElse(now.texts(), List.of()));
    names.removeIf(name -> name.startsWith(".") || name.endsWith("~"));
    return listing.value().equals(Ids.digestOf(names)) ? now : listing;
  }

  /**
   * Completes each entry from its input. Returns false if a later run must try again, since an
   * input could not be seen, as on a volume that is not mounted.
   */
  private boolean completeInputs(List<Entry> entries) throws IOException, InterruptedException {
    if (entries.isEmpty()) {
      return true;
    }
    Map<String, Input> inputs = inputsOf(entries);
    DependencyCheck check = dependencies.check();
    scope
        .readers()
        .forEach(
            entries.size(),
            1,
            i -> {
              Input input = inputs.get(entries.get(i).key());
              if (input != null && input.problem() == null) {
                entries.set(i, complete(entries.get(i), input, check));
              }
            });
    return entries.stream()
        .noneMatch(
            entry ->
                entry.status() == Entry.Status.DONE
                    && OldRecords.lacksParts(requireNonNull(entry.made()).reading())
                    && scope.selects(entry));
  }

  private Map<String, Input> inputsOf(List<Entry> entries) throws InterruptedException {
    // The survey walks again, and gives the warnings.
    Map<String, Input> inputs =
        new InputScope(scope.source(), scope.selection(), scope.fenced(), scope.readers(), _ -> {})
            .walk(scope.selection(), manifest.jobRecord().mounts())
            .inputsByKey();
    if (scope.source() instanceof FolderSource folder) {
      // The globs of a later run may select what those of this run leave out.
      for (Entry entry : entries) {
        if (!inputs.containsKey(entry.key()) && !scope.selects(entry)) {
          inputs.put(entry.key(), folder.look(entry.key()));
        }
      }
    }
    return inputs;
  }

  private Entry complete(Entry entry, Input input, DependencyCheck check) {
    Entry.Made made = requireNonNull(entry.made());
    try {
      Reading reading = new OldReading(made.reading(), made.at(), input).complete(scope.source());
      Dependencies named =
          OldRecords.lacksParts(made.reading()) && check.namesFiles()
              ? check.check(input, made.dependencies(), made.at()).refreshed()
              : null;
      if (named == null) {
        return entry.with(reading);
      }
      // The variables stay unknown until a trial has shown that today's are right.
      List<Dependency> files = named.own().stream().filter(Dependency::isFile).toList();
      return entry.with(reading).with(new Dependencies(named.shared(), files, named.coverage()));
    } catch (IOException _) {
      // The survey meets the same fault, and reports it.
      return entry;
    }
  }

  /** Keeps {@code after} from running again if nothing has changed since it last succeeded. */
  private JobRecord withTodaysAfter(JobRecord stored) throws IOException {
    boolean from010 = stored.afterInputs() == 0;
    if (after.line() != null
        && after.line().id() == stored.afterDone()
        && (from010 ? sawTodaysFiles() : sawTodaysOutputs(stored))) {
      return after.done(stored, after.outputs(manifest));
    }
    return from010 ? stored.withAfter(0, 0) : stored;
  }

  /** The record of 0.2.0 rests on the ids that recipes had in that release. */
  private boolean sawTodaysOutputs(JobRecord stored) throws IOException {
    AfterCheck.Outputs outputs = after.outputs(manifest, Entry.Made::recipe);
    return after.done(stored, outputs).afterInputs() == stored.afterInputs();
  }

  /** 0.1.0 stored only the line, and also gave it the outputs of inputs that are not selected. */
  private boolean sawTodaysFiles() throws IOException {
    long ranBy = endOfLastWork();
    for (Path file : finder().namedByAfter().values()) {
      if (Files.getLastModifiedTime(file).toMillis() > ranBy) {
        return false;
      }
    }
    return !manifest
        .entries()
        .anyMatch(entry -> !entry.outputs().isEmpty() && !scope.selects(entry));
  }

  /** The line last ran no earlier than in the last run that changed an output. */
  private long endOfLastWork() throws IOException {
    long end = 0;
    for (Run run : History.read(job.state(), _ -> {}).runs()) {
      Summary summary = run.summary();
      if (end == 0 || summary.processed() + summary.reused() + summary.pruned() > 0) {
        // Both times were rounded down to milliseconds.
        end = run.started().plus(summary.time()).toEpochMilli() + 2;
      }
    }
    return end;
  }

  private RecipeFiles finder() {
    return dependencies.recipeFiles().finder();
  }
}
