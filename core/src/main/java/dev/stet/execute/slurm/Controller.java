package dev.stet.execute.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Names;
import dev.stet.process.Deadline;
import dev.stet.process.Launch;
import dev.stet.process.Launcher;
import dev.stet.recipe.Environment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Talks to Slurm's controller through its own programs. None of them needs accounting. */
final class Controller {
  private static final Duration LONGEST_CALL = Duration.ofMinutes(3);
  private static final int MOST_TASKS = 1000;

  /**
   * The variables that sbatch does not get. They would make it wait, hide its refusal, or make a
   * task believe that it was requeued when only the coordinator's own Slurm job was.
   */
  private static final Set<String> NOT_FOR_SBATCH =
      Set.of("SBATCH_WAIT", "SLURM_EXIT_ERROR", "SLURM_RESTART_COUNT");

  /** The variables that the other programs do not get. They would hide tasks, or spare them. */
  private static final Pattern FILTERS = Pattern.compile("(SQUEUE|SCANCEL|SCONTROL)_.*");

  /** One of Slurm's programs is not installed. */
  static final class Missing extends IOException {
    private static final long serialVersionUID = 1;

    Missing(String program, String said) {
      super(("Slurm's program " + program + " cannot be started. Is it on PATH?\n" + said).strip());
    }
  }

  private Controller() {}

  /** Returns how many tasks one array may have here, leaving room for other people's jobs. */
  static int mostTasks() throws IOException, InterruptedException {
    return mostTasks(call(List.of("scontrol", "show", "config")));
  }

  static int mostTasks(String config) {
    long most = Math.min(MOST_TASKS, setting(config, "MaxJobCount") / 2);
    most = Math.min(most, setting(config, "MaxArraySize"));
    return (int) Math.max(1, Math.min(most, setting(config, "max_array_tasks")));
  }

  /** Returns the array's job id. Relative paths start at {@code folder}, and so do the tasks. */
  static String submit(List<String> arguments, Map<String, String> variables, Path folder)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("sbatch", "--parsable"));
    words.addAll(arguments);
    Map<String, String> environment = Environment.inherited();
    environment.keySet().removeAll(NOT_FOR_SBATCH);
    environment.putAll(variables);
    // A site's filter may print notices first, and ";CLUSTER" may follow the id.
    return call(words, environment, folder).strip().replaceAll("(?s).*\n|;.*", "");
  }

  /** Lists the user's tasks with this name, and those of them that ended lately. */
  static List<TaskStatus> statuses(String name) throws IOException, InterruptedException {
    return queue(name, "--me");
  }

  /** The names of the user's jobs that wait or run, but for a job that stet itself runs in. */
  static List<String> namesOfOwnJobs() throws IOException, InterruptedException {
    String self = System.getenv("SLURM_JOB_ID") + "|";
    return call(List.of("squeue", "--noheader", "--all", "--me", "--Format=JobID:|,Name:"))
        .lines()
        .filter(line -> line.contains("|") && !line.startsWith(self))
        .map(line -> line.substring(line.indexOf('|') + 1).strip())
        .toList();
  }

  static void cancelPending(String name) throws IOException, InterruptedException {
    call(List.of("scancel", "--name=" + name, "--state=PENDING"));
  }

  /** Cancels an array, whoever submitted it. Returns the tasks that have not ended in time. */
  static List<TaskStatus> cancel(String name, Duration patience)
      throws IOException, InterruptedException {
    try {
      call(List.of("scancel", "--name=" + name));
    } catch (IOException e) {
      // A task that ends by itself at that moment is an error to scancel.
      if (!queue(name).stream().allMatch(status -> status.isOver() || status.isCompleting())) {
        throw e;
      }
    }
    Deadline deadline = Deadline.after(patience);
    for (long pause = 100; ; pause = Math.min(2 * pause, 4000)) {
      List<TaskStatus> left = queue(name).stream().filter(status -> !status.isOver()).toList();
      if (left.isEmpty() || deadline.isOver()) {
        return left;
      }
      Thread.sleep(pause);
    }
  }

  private static List<TaskStatus> queue(String name, String... filters)
      throws IOException, InterruptedException {
    List<String> words =
        new ArrayList<>(List.of("squeue", "--noheader", "--all", "--array", "--states=all"));
    words.addAll(List.of("--name=" + name, "--Format=" + TaskStatus.FORMAT));
    words.addAll(List.of(filters));
    return TaskStatus.parse(call(words));
  }

  private static long setting(String config, String name) {
    Matcher found = Pattern.compile("\\b" + name + " *= *(\\d{1,18})").matcher(config);
    return found.find() ? Long.parseLong(found.group(1)) : Long.MAX_VALUE;
  }

  private static String call(List<String> words) throws IOException, InterruptedException {
    Map<String, String> environment = Environment.inherited();
    environment.keySet().removeIf(name -> FILTERS.matcher(name).matches());
    // The tasks are where sbatch sent them, and only sbatch reads this variable.
    String cluster = environment.get("SBATCH_CLUSTERS");
    if (cluster != null) {
      environment.putIfAbsent("SLURM_CLUSTERS", cluster);
    }
    return call(words, environment, Path.of(""));
  }

  /** Returns what the program prints. If it fails, the exception holds its error output. */
  private static String call(List<String> words, Map<String, String> environment, Path folder)
      throws IOException, InterruptedException {
    Launch launch = new Launch(words, environment, Names.whole(folder.toAbsolutePath()), null);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    OptionalInt status;
    try (Launcher launcher = new Launcher()) {
      status = launcher.run(launch, output::write, errors::write, Deadline.after(LONGEST_CALL));
    }
    String program = words.getFirst();
    if (status.isEmpty()) {
      throw new IOException(
          program + " gave no answer in " + LONGEST_CALL.toMinutes() + " minutes");
    }
    String said = errors.toString(UTF_8).strip();
    return switch (status.getAsInt()) {
      case 0 -> output.toString(UTF_8);
      case Launcher.NOT_EXECUTABLE, Launcher.NOT_FOUND -> throw new Missing(program, said);
      default ->
          throw new IOException(
              said.isEmpty() ? program + " exited with status " + status.getAsInt() : said);
    };
  }
}
