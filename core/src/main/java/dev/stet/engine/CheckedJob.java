package dev.stet.engine;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.process.Programs;
import dev.stet.process.Shell;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Placeholders;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Companions;
import dev.stet.store.JobFolders;
import dev.stet.store.MadeFiles;
import dev.stet.store.Selection;
import dev.stet.store.TemporaryOutputs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that has passed every check that runs nothing and writes nothing. */
public record CheckedJob(
    Settings settings, Templates templates, Selection selection, JobFolders folders) {
  static CheckedJob of(Settings job) throws IOException {
    if (job.get(Keys.TEMPORARY) && job.get(Keys.STEP).isEmpty() && job.get(Keys.AFTER).isEmpty()) {
      throw StetException.invalid(
          "temporary",
          "nothing would use the outputs before they are removed. Set it in a step that a later step has in from, or in a job with after.");
    }
    Templates templates = Templates.of(job);
    JobFolders folders = JobFolders.of(job);
    Selection selection = selection(job, templates);
    MadeFiles made = templates.made();
    if (JobFolders.isOneFile(job)) {
      selection = selection.ofOneFile(Names.last(job.src()));
    } else if (job.readsFolder() && !made.isEmpty()) {
      String src = RealPaths.nameOf(folders.src());
      selection = selection.without(path -> made.isNoInput(src + "/" + path, src));
    }
    Path jobFile = job.get(Keys.JOB_FILE).orElse(null);
    if (jobFile != null
        && made.isInPlace()
        && templates.makes().fixed().stream().anyMatch(path -> path.covers(Names.whole(jobFile)))) {
      throw StetException.invalid(
          "makes",
          "it matches the job file, which stet would move away while the command runs. Use a narrower glob.");
    }
    Programs.check(job, templates);
    return new CheckedJob(job, templates, selection, folders);
  }

  /** Refuses the mistakes that show without a look at the disk. */
  public static void checkWithoutDisk(Settings job) {
    Templates templates = Templates.of(job);
    selection(job, templates);
    JobFolders.checkNames(job);
    new RecipeFiles(job, templates, List.of());
  }

  private static Selection selection(Settings job, Templates templates) {
    return new Selection(job, job.get(Keys.ONLY), templates.shape().match());
  }

  /** The companions of inputs in a folder. A sidecar that a step makes in place is none. */
  Companions companionsInFolder() throws IOException {
    MadeFiles made = templates.made();
    if (made.isEmpty()) {
      return templates.companions();
    }
    String src = RealPaths.nameOf(folders.src()) + "/";
    return templates
        .companions()
        .without(
            (sidecar, file) -> made.isMadeApart(src + sidecar, src + file, settings.isTraced()));
  }

  /**
   * Asks whether the command has fixed paths that the job should list. It is null if it shows none.
   */
  @Nullable String adviceOnPaths() {
    return lacksPlaceholders()
        ? "the command has neither {in} nor {out}. Does it write to fixed paths? Then list those in makes, so that stet keeps them current."
        : null;
  }

  private boolean lacksPlaceholders() {
    Set<String> used = Placeholders.of(settings);
    return !settings.takesAllValues()
        && !settings.runsInPlace()
        && !settings.get(Keys.STDOUT)
        && (settings.readsFiles() || settings.hasNoInput())
        && Stream.of("in", "out", "outdir", "path", "dir", "name", "stem").noneMatch(used::contains)
        && !String.valueOf(settings.work().orElse(null)).contains("STET_");
  }

  RecipeFiles recipeFiles(TemporaryOutputs temporary) {
    return new RecipeFiles(settings, templates, folders.fenced(), temporary);
  }

  /** Runs the probe, and returns what it printed. That is null for a job without one. */
  @Nullable String probe() throws IOException, InterruptedException {
    Invocation line = templates.probe();
    if (line == null) {
      return null;
    }
    try (Shell shell = new Shell(settings)) {
      return shell.probe(line);
    }
  }
}
