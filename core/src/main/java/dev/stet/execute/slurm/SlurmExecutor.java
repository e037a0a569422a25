package dev.stet.execute.slurm;

import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Readers;
import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.recipe.Recipe;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs items on the nodes of a Slurm cluster, as many tasks at once as the key jobs says. */
public record SlurmExecutor(
    Settings job, ResultCheck check, Recipe recipe, Readers readers, Reporter reporter)
    implements Executor {
  /** An input that differs on a node has most often been changed, and no wait would mend that. */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);

  /**
   * Cancels the tasks of a run that was killed, whichever runner the job has today. It needs the
   * lock.
   */
  public static void cancelLeftovers(Settings job, Cancellation cancellation, Consumer<String> warn)
      throws IOException, InterruptedException {
    if (Files.exists(Submission.fileOf(job))) {
      cancellation.interruptibly(
          () -> {
            Submission.cancelLeftover(job, warn);
            return true;
          });
    }
  }

  @Override
  public Attempts start(Workload work) {
    SlurmAttempts attempts = new SlurmAttempts(work);
    // A thread of its own talks to Slurm, so that recording need not wait for the controller.
    Thread.ofPlatform().daemon().name("stet-slurm").start(attempts::run);
    return attempts;
  }

  @Override
  public BulkReader bulkReader() {
    return requests -> new RemoteReads(check.source(), readers, reporter).read(job, requests);
  }

  private final class SlurmAttempts implements Attempts {
    private final Workload work;
    private final List<DueItem> items;
    private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
    private final Cancellation cancellation = new Cancellation();
    private Settings submitted = job;

    SlurmAttempts(Workload work) {
      this.work = work;
      items = new ArrayList<>(work.items());
      if (job.get(Keys.JOBS) > 1) {
        items.sort(work.durations().longestFirst());
      }
    }

    @Override
    public List<Outcome> take(long nanos) throws InterruptedException {
      List<Outcome> batch = new ArrayList<>();
      Outcome first = outcomes.poll(nanos, TimeUnit.NANOSECONDS);
      if (first != null) {
        batch.add(first);
        outcomes.drainTo(batch);
      }
      return batch;
    }

    @Override
    public void stop() {
      cancellation.cancel();
    }

    void run() {
      try {
        if (work.needsIntents() && !work.maxTime().isOver()) {
          awaitIntents();
        }
        List<DueItem> again = submit(items, FIRST_PATIENCE, false);
        if (!again.isEmpty()) {
          submit(again, ArrayTask.LAG, true);
        }
      } catch (InterruptedException _) {
        // The run is stopping, and the items in flight stay as they were recorded.
      } catch (IOException | RecipeDependencies.Changed | RuntimeException | Error e) {
        outcomes.add(new Outcome.Stopped(e));
      } finally {
        outcomes.add(new Outcome.End());
      }
    }

    /** Any item may have effects as soon as it is submitted, so all intents come first. */
    private void awaitIntents() throws IOException, InterruptedException {
      CountDownLatch recorded = new CountDownLatch(work.items().size());
      work.items().forEach(item -> outcomes.add(new Outcome.Intent(item, recorded)));
      cancellation.interruptibly(
          () -> {
            recorded.await();
            return true;
          });
    }

    /**
     * Returns the items whose input was not the same here and on the node, unless this is the last
     * try.
     */
    private List<DueItem> submit(List<DueItem> items, Duration patience, boolean last)
        throws IOException, InterruptedException, RecipeDependencies.Changed {
      if (work.maxTime().isOver()) {
        items.forEach(item -> outcomes.add(Outcome.Deferred.byMaxTime(item)));
        return List.of();
      }
      long until =
          System.currentTimeMillis() + TimeUnit.NANOSECONDS.toMillis(work.maxTime().nanosLeft());
      TaskTerms terms = new TaskTerms(recipe, work.staging().root(), patience, until);
      ArrayRun array =
          new ArrayRun(SlurmExecutor.this, submitted, work, terms, last, outcomes::add);
      List<DueItem> again = array.run(items, cancellation);
      submitted = array.wasContested() ? job.with(Keys.JOBS, 1) : job;
      return again;
    }
  }
}
