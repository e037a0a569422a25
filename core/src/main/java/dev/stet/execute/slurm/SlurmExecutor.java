package dev.stet.execute.slurm;

import dev.stet.dependency.JobDependencies;
import dev.stet.execute.Executor;
import dev.stet.files.Readers;
import dev.stet.plan.BulkReader;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.recipe.Recipe;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Runs items on the nodes of a Slurm cluster, as many tasks at once as the key jobs says. */
public record SlurmExecutor(
    Settings job,
    Source source,
    Destination destination,
    JobDependencies dependencies,
    Recipe recipe,
    Readers readers,
    Reporter reporter)
    implements Executor {

  /**
   * Cancels the tasks of a run that was killed, whichever runner the job has today. It needs the
   * lock.
   */
  public static void cancelLeftovers(Settings job, Cancellation cancellation, Consumer<String> warn)
      throws IOException, InterruptedException {
    if (Files.exists(Submission.fileOf(job))) {
      cancellation.run(() -> Submission.cancelLeftover(job, warn));
    }
  }

  /** The folders of the arrays that the job has in the queue. */
  public static List<Path> spools(Settings job) throws IOException {
    return Submission.recorded(job).stream().map(array -> array.spool().folder()).toList();
  }

  @Override
  public Attempts start(Workload work) {
    SlurmAttempts attempts = new SlurmAttempts(this, work);
    // A thread of its own talks to Slurm, so that recording need not wait for the controller.
    Thread.ofPlatform().daemon().name("stet-slurm").start(attempts::run);
    return attempts;
  }

  @Override
  public BulkReader bulkReader() {
    return requests -> new RemoteReads(source, readers, reporter).read(job, requests);
  }
}
