package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.recipe.Placeholders;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.MadePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Says what a command should do otherwise, if it went well and yet left no output. */
final class MissingOutputs {

  private static final int NAMES_SHOWN = 5;

  private MissingOutputs() {}

  /** {@code out} is the path in the private folder at which the output should be. */
  static String inStaging(Settings job, Templates templates, Path out) throws IOException {
    List<String> made =
        Trees.list(requireNonNull(out.getParent())).stream()
            .map(Names::last)
            .sorted()
            .limit(NAMES_SHOWN)
            .toList();
    Set<String> used = Placeholders.of(job);
    String hint;
    if (made.size() > 1
        || (made.size() == 1
            && made.getFirst()
                .matches(Pattern.quote(Names.stem(Names.last(out))) + "[-_.]?\\d+(\\..*)?"))) {
      hint =
          "It made "
              + String.join(", ", made)
              + ": set out-name to match one. If their number varies, make the output a folder: set out-name = \"{dir}/{stem}\", and have the command mkdir {out} and write to {out}/"
              + made.getFirst().replaceFirst("(?s)[-_.]?\\d+(\\.[^.]*)?$", "$1")
              + ".";
    } else if (!made.isEmpty()) {
      hint = "It made " + made.getFirst() + ": set out-name to match.";
    } else if (templates.batchSize() > 1) {
      hint = "Have it write that file into {outdir}, or set optional-output.";
    } else if (job.takesAllValues() || used.contains("out") || used.contains("outdir")) {
      hint = "Have it write to {out}, or set stdout or optional-output.";
    } else {
      hint =
          "Have it write to {out}, or set stdout or optional-output. Does it write to fixed paths? Then list those in makes, in place of out.";
    }
    return "the command made no output " + Names.last(out) + ". " + hint;
  }

  /** The text names no item, so that a run gives it once. */
  static String wroteIntoOut(Settings job) {
    return job.get(Keys.FUNCTION).isPresent()
        ? "the function or its module wrote directly into the out folder, and stet does not keep such a file current. If the module has a loop of its own, put that below `if __name__ == \"__main__\":`. If the function has fixed paths, list those in makes in place of out."
        : "a command wrote directly into the out folder, and stet does not keep such a file current. Have the command write to {out}, or list its paths in makes in place of out.";
  }

  static String inPlaceOfOut(String written) {
    return "the command made no output at {out}, and wrote "
        + written
        + " by itself. For a command with fixed paths, list those in makes, in place of out.";
  }

  static String inPlace(MadePath missing) {
    return "the command did not make "
        + missing.name()
        + (missing.isFolder() ? "/" : "")
        + ", which is listed in makes. Correct that path, or set optional-output.";
  }
}
