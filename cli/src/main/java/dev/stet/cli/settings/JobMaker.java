package dev.stet.cli.settings;

import dev.stet.FileNames;
import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.cli.text.Home;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Runner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Hands settings to the API's builder. */
final class JobMaker {
  private final Path directory;

  /** The job's folder is absolute and free of links. */
  JobMaker(Path directory) {
    this.directory = directory;
  }

  JobBuilder start(Path src) {
    return Job.from(src).directory(directory);
  }

  JobBuilder set(JobBuilder job, Key key, Given given) {
    String[] all = given.values().toArray(new String[0]);
    String one = all.length == 0 ? "" : all[all.length - 1];
    return switch (key) {
      case SRC -> start(path(given)); // It is the first key, so nothing set is lost.
      case INCLUDE -> job.include(all);
      case EXCLUDE -> job.exclude(all);
      case OUT -> job.out(path(given));
      case OUT_NAME -> job.outName(one);
      case COMMAND -> job.command(all);
      case SHELL -> job.shell(one);
      case STDOUT -> job.stdout(Values.truth(one));
      case WORKER -> job.worker(Values.truth(one));
      case UNDO -> one.isEmpty() ? job : job.undo(one);
      case AFTER -> one.isEmpty() ? job : job.after(one);
      case DEPENDS -> job.depends(depends(given).toArray(new String[0]));
      case DEPENDS_ENV -> job.dependsEnv(all);
      case PROBE -> one.isEmpty() ? job : job.probe(one);
      case RECIPE_VERSION -> job.recipeVersion(one);
      case CHECK -> job.check(Values.choice(one, Check.values()));
      case AUDIT -> job.audit(Values.isOff(one) ? Duration.ZERO : Values.duration(one));
      case CHECK_OUTPUTS -> job.checkOutputs(Values.truth(one));
      case COMPANIONS -> job.companions(all);
      case ON_DELETE -> job.onDelete(Values.choice(one, OnDelete.values()));
      case GUARD -> job.guard(Values.isOff(one) ? 1 : Values.share(one));
      case JOBS -> job.jobs(Values.count(one));
      case READERS -> one.equals("auto") ? job : job.readers(Values.count(one));
      case TIMEOUT -> Values.isOff(one) ? job : job.timeout(Values.duration(one));
      case MAX_TIME -> Values.isOff(one) ? job : job.maxTime(Values.duration(one));
      case SETTLE -> Values.isOff(one) ? job : job.settle(Values.duration(one));
      case ALLOW_EMPTY -> job.allowEmpty(Values.truth(one));
      case VALIDATE -> one.isEmpty() ? job : job.validate(one);
      case FAIL_ON_STDERR -> one.isEmpty() ? job : job.failOnStderr(one);
      case REUSE -> job.reuse(Values.truth(one));
      case STATE -> job.state(path(given));
      case RUNNER -> job.runner(Values.choice(one, Runner.values()));
      case SLURM_ARGS -> job.slurmArgs(sbatchWords(given.values()));
      case PARAMS -> entries(job, given, job::param);
      case ENV -> entries(job, given, job::env);
    };
  }

  /** A job file's path starts at its folder, and a flag's at the current one. */
  Path path(Given given) {
    String text = given.values().getLast();
    if (text.isEmpty()) {
      throw new BadValue("it is empty. Name a folder, or . for this one.");
    }
    Path path = FileNames.path(Home.expand(text));
    return given.fromFlag() ? path.toAbsolutePath() : directory.resolve(path);
  }

  /** The engine starts these globs at the job's folder, so a flag's get the way back from there. */
  List<String> depends(Given given) {
    Path here = Path.of("").toAbsolutePath();
    if (!given.fromFlag() || here.equals(directory)) {
      return given.values();
    }
    String way = directory.relativize(here).toString().replaceAll("[*?\\[{]", "[$0]") + "/";
    return given.values().stream()
        .map(glob -> glob.matches("(?s)!?~?/.*") ? glob : insert(way, glob))
        .toList();
  }

  /** People write "-p long --mem 8G" as one text. A value after = keeps its spaces. */
  private static String[] sbatchWords(List<String> texts) {
    List<String> words = new ArrayList<>();
    for (String text : texts) {
      for (String flag : text.strip().split("\\s+(?=--?[A-Za-z])", -1)) {
        words.addAll(
            List.of(
                flag.matches("(?s)-[^\\s=]+\\s.*") ? flag.split("\\s+", 2) : new String[] {flag}));
      }
    }
    words.removeIf(String::isEmpty);
    return words.toArray(new String[0]);
  }

  private static String insert(String way, String glob) {
    return glob.startsWith("!") ? "!" + way + glob.substring(1) : way + glob;
  }

  private static JobBuilder entries(JobBuilder job, Given given, BiConsumer<String, String> set) {
    for (String entry : given.values()) {
      int equals = entry.indexOf('=');
      if (equals < 1) {
        throw new BadValue("\"" + entry + "\" is not NAME=VALUE");
      }
      set.accept(entry.substring(0, equals), entry.substring(equals + 1));
    }
    return job;
  }
}
