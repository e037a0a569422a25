package dev.stet.execute.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Causes;
import dev.stet.files.Durable;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.job.StetException;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The record of an array that may be in Slurm's queue. It holds the array's name, which is unique
 * and is synced before {@code sbatch} starts, so no kill can leave tasks that nobody knows of.
 */
record Submission(Settings job, String name) {
  /** Slurm's default KillWait is 30 s. */
  private static final Duration DYING = Duration.ofSeconds(45);

  private static final Pattern NAME = Pattern.compile("stet-[0-9a-f]{16}");

  /**
   * Cancels what an earlier run left in the queue, and waits for its end. The caller holds the
   * lock.
   */
  static void cancelLeftover(Settings job, Consumer<String> warn)
      throws IOException, InterruptedException {
    Path file = fileOf(job);
    for (Submission left : recorded(job)) {
      cancel(file, left.name, warn);
      left.forget();
    }
    Files.deleteIfExists(file);
  }

  /** The arrays that the job may have in the queue. */
  static List<Submission> recorded(Settings job) throws IOException {
    try {
      // A name that is not whole was cut off before its sync, and so before sbatch.
      return NAME.matcher(Files.readString(fileOf(job), ISO_8859_1))
          .results()
          .map(name -> new Submission(job, name.group()))
          .toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }

  /** The copy of a state in a bucket is lost with a killed run, so its record lies by the spool. */
  static Path fileOf(Settings job) {
    String address = job.get(Keys.STATE_ADDRESS);
    return address.isEmpty()
        ? job.state().resolve("slurm.submitted")
        : home(job).resolve("slurm-" + Ids.hexOf(address, job.get(Keys.STEP)) + ".submitted");
  }

  private static void cancel(Path file, String name, Consumer<String> warn)
      throws InterruptedException {
    List<TaskStatus> left;
    try {
      left = Controller.cancel(name, DYING);
    } catch (IOException e) {
      throw cannotCancel(file, name, Causes.of(e));
    }
    if (!left.stream().allMatch(TaskStatus::isCompleting)) {
      throw cannotCancel(file, name, "they are still in the queue");
    }
    if (!left.isEmpty()) {
      warn.accept(
          "an earlier run's Slurm task is cancelled, but its node "
              + left.getFirst().node()
              + " has not confirmed that. Nothing that it makes will be published.");
    }
  }

  /** Steps that run side by side may share a folder, which one of them may be about to delete. */
  static synchronized Submission record(Settings job) throws IOException {
    String name = "stet-" + Ids.randomHex();
    Path file = fileOf(job);
    Path folder = requireNonNull(file.getParent());
    Files.createDirectories(folder);
    Files.writeString(file, name + "\n", CREATE, APPEND);
    Durable.syncFile(file);
    Durable.syncFolder(folder);
    return new Submission(job, name);
  }

  /**
   * The spool is beside the outputs or the job, which nodes must reach. The state may be on a local
   * disk.
   */
  Spool spool() {
    return new Spool(home(job).resolve(name + ".tmp"));
  }

  /** Deletes the record and the spool. No task may be able to do any more work by then. */
  void forget() throws IOException {
    spool().delete();
    // An earlier array of this run may be listed too, if its end was not seen.
    Path file = fileOf(job);
    if (Files.readString(file, ISO_8859_1).strip().equals(name)) {
      Files.delete(file);
    }
    deleteIfEmpty(home(job));
  }

  private static synchronized void deleteIfEmpty(Path folder) throws IOException {
    if (Files.isDirectory(folder) && Trees.list(folder).isEmpty()) {
      Files.delete(folder);
    }
  }

  private static Path home(Settings job) {
    if (job.localOut().isPresent()) {
      return job.localOut().orElseThrow().resolve(".stet");
    }
    return (job.out().isEmpty() && job.get(Keys.STATE_ADDRESS).isEmpty())
        ? job.state()
        : job.directory().resolve(".stet");
  }

  private static StetException cannotCancel(Path file, String name, String why) {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "an earlier run left Slurm tasks named "
            + name
            + ", which cannot be cancelled: "
            + why
            + "\nRun again where scancel works. If they are known to be gone, delete "
            + Names.whole(file));
  }
}
