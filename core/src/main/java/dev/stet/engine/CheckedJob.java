package dev.stet.engine;

import dev.stet.job.StetException;
import dev.stet.process.Programs;
import dev.stet.process.Shell;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.RecipeFiles;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.Selection;
import dev.stet.store.TemporaryOutputs;
import java.io.IOException;
import java.util.List;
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
    Selection selection = selection(job, templates);
    JobFolders folders = JobFolders.of(job);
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
    return new Selection(
        job.get(Keys.INCLUDE),
        job.get(Keys.EXCLUDE),
        job.get(Keys.ONLY),
        templates.shape().match());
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
