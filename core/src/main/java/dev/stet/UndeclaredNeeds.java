package dev.stet;

import dev.stet.dependency.JobDependencies;
import dev.stet.files.Names;
import dev.stet.plan.Reporter;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.Optional;

/** Finds a step that reads the outputs of one that it does not wait for. */
final class UndeclaredNeeds {
  private UndeclaredNeeds() {}

  /** Without needs the other step may run later, and this step's results would be a run behind. */
  static void warn(Settings job, JobDependencies dependencies, Reporter reporter) {
    for (Path other : job.get(Keys.PIPELINE_FOLDERS)) {
      if (job.get(Keys.EARLIER_FOLDERS).contains(other)) {
        continue;
      }
      dependencies.recipeFiles().digests().keySet().stream()
          .filter(name -> Names.resolve(job.directory(), name).normalize().startsWith(other))
          .findFirst()
          .or(() -> Optional.ofNullable(dependencies.files().anyFileIn(other)))
          .ifPresent(
              file ->
                  reporter.warn(
                      "it reads "
                          + file
                          + ", an output of a step that it does not wait for. Name that step in needs."));
    }
  }
}
