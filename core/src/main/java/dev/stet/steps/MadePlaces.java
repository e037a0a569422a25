package dev.stet.steps;

import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.recipe.Makes;
import dev.stet.settings.Settings;
import dev.stet.store.MadeFiles;
import dev.stet.store.MadePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells whether a path concerns what one step makes in place. It is thread-safe. */
final class MadePlaces {
  final StepOutputs step;

  private final String directory;
  private final List<MadePath> paths;
  private @Nullable Set<String> recorded;

  MadePlaces(StepOutputs step) {
    this.step = step;
    Settings job = step.step().settings();
    directory = Names.whole(RealPaths.orAsGiven(job.directory()));
    paths = MadeFiles.parse(new Makes(job).globs());
  }

  /**
   * The name that an absolute path has among the step's outputs, or null if it is none of them and
   * holds none. A template that fits nearly any name, or a folder that only holds outputs, is no
   * sure sign. Taking that for one could turn the order of two steps round.
   *
   * @param takesHints whether to go by such signs too
   * @param isTree whether what lies below the path matters
   */
  @Nullable String nameOf(String path, boolean isTree, boolean takesHints) {
    if (!path.startsWith(directory + "/")) {
      // Nearly every script lists the job's folder. Only files that come and go make that matter.
      boolean matters =
          path.equals(directory)
              && isTree
              && step.temporaries() != null
              && paths.stream().anyMatch(made -> made.folder().equals(directory));
      return matters && takesHints ? "" : null;
    }
    String name = path.substring(directory.length() + 1);
    for (MadePath made : paths) {
      boolean concerns =
          made.covers(path)
              ? takesHints || made.isDistinctIn(directory) || isRecorded(name)
              : isTree
                  && takesHints
                  && made.mayLieIn(path)
                  && (made.liesIn(path)
                      || Files.isDirectory(
                          Names.resolve(step.step().settings().directory(), name)));
      if (concerns) {
        return name;
      }
    }
    return null;
  }

  /** Whether the step had a file of this name on record when it was first asked. */
  synchronized boolean isRecorded(String name) {
    if (recorded == null && step.isOpen()) {
      Set<String> names = new HashSet<>();
      try {
        step.list(false, file -> names.add(file.name()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      recorded = names;
    }
    return recorded != null && recorded.contains(name);
  }
}
