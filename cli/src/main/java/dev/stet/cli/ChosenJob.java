package dev.stet.cli;

import dev.stet.Job;
import dev.stet.JobFile;
import dev.stet.Pipeline;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.UsageException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The job or the pipeline that a command acts on.
 *
 * @param jobs its file jobs
 * @param state the folder of its history
 */
record ChosenJob(Stet stet, List<Job> jobs, Path state) {
  /** If there is neither a file nor {@code --src}, it says how to start. */
  static ChosenJob of(JobFile file, Arguments arguments) {
    ChosenJob target;
    if (file.isPipeline() || arguments.has(JobFlags.STEP)) {
      Pipeline pipeline = pipeline(file, arguments);
      target =
          new ChosenJob(Stet.of(pipeline), List.copyOf(pipeline.jobs().values()), pipeline.state());
    } else if (hasItems(file) || Files.exists(file.path())) {
      Job job = file.job();
      target = new ChosenJob(Stet.of(job), List.of(job), job.state());
    } else {
      throw new UsageException(
          Files.exists(Path.of("stet.toml.txt"))
              ? "there is no stet.toml here, but there is a stet.toml.txt. Rename it."
              : "there is no stet.toml in %s, and no --src. Name a job file with -f, or write one with stet init."
                  .formatted(Path.of("").toAbsolutePath()));
    }
    Signals.waitsOn(target);
    return target;
  }

  /** For a command that only needs to find the state, so that src may be missing. */
  static ChosenJob forState(JobFile file, Arguments arguments) {
    boolean located = file.has("out") || file.has("state") || hasStateHere();
    return of(
        located && !hasItems(file) && !file.isPipeline() ? file.with("src", ".") : file, arguments);
  }

  /** Whether the job says what its items are. */
  static boolean hasItems(JobFile file) {
    return file.has("src") || file.has("rows") || file.has("makes") || file.has("always");
  }

  /** A job whose state is below its {@code out} leaves only its private cache in this folder. */
  private static boolean hasStateHere() {
    String[] names = Path.of(".stet").toFile().list();
    return names != null && !List.of(names).equals(List.of("cache.d"));
  }

  static Pipeline pipeline(JobFile file, Arguments arguments) {
    return file.pipeline().upTo(arguments.all(JobFlags.STEP).toArray(new String[0]));
  }

  /** A folder or a bucket as people write it. A {@code Path} drops one slash of s3://. */
  static String shown(Path location) {
    return isBucket(location) ? location.toString().replaceFirst("/", "//") : location.toString();
  }

  static boolean isBucket(Path location) {
    return location.startsWith("s3:");
  }

  /** A path starts at the current folder, unless it makes more sense under src or out. */
  Path locate(Path typed) {
    Path here = typed.toAbsolutePath().normalize();
    List<Path> roots =
        jobs().stream()
            .flatMap(job -> Stream.concat(Stream.of(job.src()), job.out().stream()))
            .toList();
    boolean inside = roots.stream().anyMatch(root -> here.startsWith(root.normalize()));
    boolean underRoot = roots.stream().anyMatch(root -> exists(root.resolve(typed)));
    return (underRoot ? inside && exists(here) : inside || exists(here)) ? here : typed;
  }

  private static boolean exists(Path path) {
    return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
  }
}
