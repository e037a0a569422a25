package dev.stet.process;

import dev.stet.dependency.SearchPath;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.StetException;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks that the programs of a job exist. */
public final class Programs {

  private Programs() {}

  /** Refuses a job whose program cannot be started. */
  public static void check(Settings job, Templates templates) {
    if (templates.needsBash() && SearchPath.find(job, "bash") == null) {
      throw StetException.invalid(
          "strict",
          "it runs shell lines under bash, and there is no bash on PATH ("
              + SearchPath.textOf(job)
              + "). Install it, or set strict = false.");
    }
    if (templates.command() instanceof Invocation.Program program) {
      program
          .templates()
          .getFirst()
          .constant(job.get(Keys.PARAMS))
          .ifPresent(name -> check(job, templates, name));
    }
    String source = job.functionFile().orElse(null);
    if (source != null
        && !isOfOtherStep(job, templates, source)
        && !Files.isRegularFile(Names.resolve(job.directory(), source))) {
      throw StetException.invalid(
          "function",
          "there is no file "
              + source
              + " in "
              + Names.whole(job.directory())
              + ". Give its path from the job's folder.");
    }
  }

  /** An earlier step may have yet to make such a file. */
  private static boolean isOfOtherStep(Settings job, Templates templates, String name) {
    Path file = RealPaths.orAsGiven(Names.resolve(job.directory(), name));
    return templates.made().comesFromOtherStep(file);
  }

  private static void check(Settings job, Templates templates, String name) {
    Path file = Names.resolve(job.directory(), name);
    if (name.contains("/") && isOfOtherStep(job, templates, name)) {
      return;
    }
    if (name.contains("/") && Files.isRegularFile(file) && !Files.isExecutable(file)) {
      throw StetException.invalid(
          "command",
          name + " is not executable. Run chmod +x on it, or put its interpreter first.");
    }
    if (name.contains("/") ? !Files.isRegularFile(file) : SearchPath.find(job, name) == null) {
      String hint =
          name.contains(" ")
              ? "Give each argument as a word of its own, or use shell."
              : Files.isRegularFile(file)
                  ? "Write ./" + name + " for the file in the job's folder."
                  : "Install it, or add its folder to PATH. Under cron, set PATH in the crontab.";
      throw StetException.invalid(
          "command",
          "there is no program "
              + name
              + (name.contains("/")
                  ? " from " + Names.whole(job.directory())
                  : " on PATH (" + SearchPath.textOf(job) + ")")
              + ". "
              + hint);
    }
  }
}
