package dev.stet.settings;

import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.job.TraceMode;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Refuses a file job whose settings are out of range, or contradict each other. */
final class SettingRules {
  private static final int MOST_READERS = 1024;
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private SettingRules() {}

  static void check(Settings job) {
    checkRanges(job);
    job.get(Keys.FUNCTION).ifPresent(function -> checkFunction(job, function));
    if (job.runsInPlace()) {
      checkMakes(job);
    }
    checkItems(job);
    checkWork(job);
    if (job.get(Keys.BATCH).orElse(1) > 1) {
      checkBatch(job);
    }

    require(
        !(job.get(Keys.SCRATCH).map(Location::of).orElse(null) instanceof Location.Bucket),
        "scratch",
        "commands read from it, so it must be a local folder");
    if (job.get(Keys.RUNNER) == Runner.SLURM) {
      checkSlurm(job);
    }
    checkVariables("env", job.get(Keys.ENV).keySet());
    checkVariables(
        "depends-env",
        job.get(Keys.DEPENDS_ENV).stream()
            .map(name -> name.startsWith("!") ? name.substring(1) : name)
            .toList());
    try {
      job.get(Keys.FAIL_ON_STDERR).ifPresent(Pattern::compile);
    } catch (PatternSyntaxException e) {
      throw StetException.invalid(
          "fail-on-stderr", e.getPattern() + " is not a regular expression: " + e.getDescription());
    }
  }

  /** "A,B" or "$A" in depends-env would be a variable that is never set, and so never changes. */
  private static void checkVariables(String setting, Collection<String> names) {
    for (String name : names) {
      require(
          name.matches("[A-Za-z_][A-Za-z0-9_]*"),
          setting,
          "\""
              + name
              + "\" is not a variable's name. Use letters, digits and _, and give each name by itself.");
    }
  }

  private static void checkRanges(Settings job) {
    require(
        job.get(Keys.GUARD) >= 0 && job.get(Keys.GUARD) <= 1,
        "guard",
        "give a share from 0 to 1, such as 0.5");
    require(job.get(Keys.JOBS) >= 1, "jobs", "give 1 or more");
    require(job.get(Keys.CPUS).orElse(1) >= 1, "cpus", "give 1 or more");
    require(job.get(Keys.BATCH).orElse(1) >= 1, "batch", "give 1 or more");
    require(job.get(Keys.CACHE_SIZE).orElse(0L) >= 0, "cache-size", "give a size, such as 50G");
    require(job.get(Keys.RETRIES) >= 0, "retries", "give 0 or more");
    require(job.get(Keys.MEMORY).orElse(1L) >= 1, "memory", "give a size above 0, such as 8G");
    require(
        job.get(Keys.MAX_MEMORY).orElse(1L) >= 1, "max-memory", "give a size above 0, such as 8G");
    require(
        job.get(Keys.READERS) >= 0 && job.get(Keys.READERS) <= MOST_READERS,
        "readers",
        "give 1 to " + MOST_READERS + ", or leave it out");
    for (Setting<?> row : Keys.TABLE.rows()) {
      checkByType(row.name(), job.get(row));
    }
    require(
        job.get(Keys.TIMEOUT).filter(Duration::isZero).isEmpty(),
        "timeout",
        "it must be more than 0. For no limit, leave it out.");
  }

  /** These rules hold for every time and every bucket, so a new key needs no line here. */
  private static void checkByType(String setting, Object value) {
    if (value instanceof Optional<?> given && given.isPresent()) {
      checkByType(setting, given.get());
    } else if (value instanceof Duration time) {
      require(
          !time.isNegative() && time.compareTo(LONGEST) <= 0,
          setting,
          "give a time from 0s to " + LONGEST.toDays() + "d");
    } else if (value instanceof Location.Bucket bucket) {
      require(!bucket.name().isEmpty(), setting, "name a bucket, as in s3://BUCKET/PREFIX");
    }
  }

  private static void checkWork(Settings job) {
    Work work = job.work().orElse(null);
    boolean hasOut = job.out().isPresent();
    require(
        !(work instanceof Work.CommandWords command && command.words().isEmpty()),
        "command",
        "it is empty. Give a program and its arguments.");
    require(
        !(work instanceof Work.ShellLine shell && shell.line().isBlank()),
        "shell",
        "it is empty. Give a line for sh.");
    require(
        !job.get(Keys.STDOUT) || hasOut,
        "stdout",
        "the job has no folder to save the standard output in. Set out.");
    require(
        !job.get(Keys.STDOUT) || !job.get(Keys.WORKER),
        "stdout",
        "a worker answers on standard output. Have it write to the \"out\" of each item.");
    require(
        job.get(Keys.COMPARE).isEmpty() || hasOut,
        "compare",
        "there are no outputs to compare. Set out.");
    require(
        !job.get(Keys.TEMPORARY) || hasOut,
        "temporary",
        "there are no outputs to remove. Set out.");
    require(!job.get(Keys.REUSE) || hasOut, "reuse", "there are no outputs to copy. Set out.");
    require(
        !job.get(Keys.REUSE) || job.get(Keys.UNDO).isEmpty(),
        "reuse",
        "reuse and undo cannot be combined, because a copied output does not repeat the effect that undo removed. Remove one of the two.");
    if (work instanceof Work.Lambda) {
      require(!job.get(Keys.STDOUT), "stdout", "it needs a command, not an action");
      require(
          job.get(Keys.TRACE) != TraceMode.ALL,
          "trace",
          "it needs a command. Have the action call task.reads(path).");
      require(!job.get(Keys.WORKER), "worker", "it needs a command, not an action");
      require(
          job.get(Keys.FAIL_ON_STDERR).isEmpty(),
          "fail-on-stderr",
          "it needs a command, not an action");
    }
  }

  private static void checkFunction(Settings job, String function) {
    require(
        function.matches("(?s).+:[\\p{L}_][\\p{L}\\p{N}_.]*"),
        "function",
        "give a Python file and a function in it, such as job.py:transform");
    require(
        job.work().orElseThrow() instanceof Work.CommandWords,
        "function",
        "a job with a function cannot also have a shell line or an action. Remove that. To choose the Python, set command, such as venv/bin/python.");
    require(
        !job.get(Keys.STDOUT),
        "stdout",
        "what a function prints goes to the log. Have it write to its target.");
    require(
        job.get(Keys.BATCH).orElse(1) == 1,
        "batch",
        "a function is imported once and takes one item at a time. Remove batch.");
  }

  private static void checkMakes(Settings job) {
    Location out = job.get(Keys.OUT).orElseThrow();
    require(
        !(out instanceof Location.Bucket)
            && job.get(Keys.MAKES).stream().noneMatch(path -> path.startsWith("s3:")),
        "makes",
        "a command cannot write into a bucket in place. Give the bucket as out, and have the command write to {out}.");
    require(
        out.equals(Settings.JOB_FOLDER), "makes", "the job also has an out. Keep one of the two.");
    require(
        job.isDefault(Keys.OUT_NAME),
        "out-name",
        "makes names the outputs already. Remove out-name.");
    require(
        job.get(Keys.BATCH).orElse(1) == 1,
        "batch",
        "the items of a batch write into {outdir}, which a job with makes lacks. Use out, or remove batch.");
    require(
        !job.get(Keys.REUSE), "reuse", "reuse does not work with makes. Use out, or remove reuse.");
  }

  private static void checkItems(Settings job) {
    require(job.get(Keys.MEMBERS).orElse(1) >= 1, "members", "give 1 or more");
    require(
        job.get(Keys.MEMBERS).isEmpty() || job.get(Keys.GROUP).isPresent(),
        "members",
        "only a group has members. Set group.");
    require(
        !job.get(Keys.ALWAYS) || !job.get(Keys.REUSE),
        "reuse",
        "with always, every item runs. Remove one of the two.");
    require(
        job.get(Keys.ROWS).isEmpty() || job.get(Keys.FROM).isEmpty(),
        "rows",
        "the step also has a from. Keep one of the two.");
    require(
        !(job.get(Keys.ROWS).map(Location::of).orElse(null) instanceof Location.Bucket),
        "rows",
        "it must be a local file. Have an earlier step download it.");
    require(
        job.readsFiles() || job.get(Keys.COMPANIONS).isEmpty(),
        "companions",
        "only files have companions. List further files in depends.");
  }

  private static void checkBatch(Settings job) {
    require(
        !job.get(Keys.STDOUT),
        "batch",
        "one standard output cannot be divided among the items. Remove stdout, and have the command write into {outdir}.");
    require(
        !job.get(Keys.WORKER),
        "batch",
        "a worker starts once and takes one item at a time. Remove one of the two.");
    require(
        job.get(Keys.GROUP).isEmpty(),
        "batch",
        "a command could not tell the members of one group from those of the next. Remove one of the two.");
  }

  private static void checkSlurm(Settings job) {
    require(
        !(job.work().orElse(null) instanceof Work.Lambda),
        "runner",
        "an action lives in this JVM, and cannot go to Slurm. Give a command, or run it locally.");
    for (String word : job.get(Keys.SLURM_ARGS)) {
      String flag =
          word.startsWith("--")
              ? word.replaceFirst("(?s)=.*", "")
              : word.replaceFirst("(?s)^(-.).*", "$1");
      String objection =
          switch (flag) {
            case "--array", "-a" ->
                "stet makes the job array itself. Set jobs to limit how many tasks run at once.";
            case "--job-name", "-J" -> "stet finds its tasks by their name. Use --comment.";
            case "--clusters", "--cluster", "-M" ->
                "stet could not follow its tasks there. Set the variable SLURM_CLUSTERS.";
            case "--export" ->
                word.matches("(?s)--export=ALL(,.*)?")
                    ? ""
                    : "commands get stet's variables, as in a local run. Add to them with [env].";
            case "--wrap",
                "--wait",
                "-W",
                "--test-only",
                "--quiet",
                "-Q",
                "--export-file",
                "--",
                ":" ->
                "stet runs sbatch itself. Leave it out.";
            default -> "";
          };
      require(objection.isEmpty(), "slurm-args", word + " cannot be used: " + objection);
    }
    require(
        job.get(Keys.SLURM_ARGS).isEmpty() || job.get(Keys.SLURM_ARGS).getFirst().startsWith("-"),
        "slurm-args",
        "give flags of sbatch, such as --mem=8G");
  }

  private static void require(boolean holds, String setting, String otherwise) {
    if (!holds) {
      throw StetException.invalid(setting, otherwise);
    }
  }
}
