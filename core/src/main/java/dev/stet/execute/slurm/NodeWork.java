package dev.stet.execute.slurm;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.LocalExecutor;
import dev.stet.execute.Outcome;
import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.files.Readers;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.recipe.Recipe;
import dev.stet.report.Listener;
import dev.stet.report.Progress;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.Source;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a Slurm task does on its node. It takes no lock, and writes no state. */
public final class NodeWork {
  /** The job as it is on this node. Closing it ends the readers and the traces. */
  public record Node(Recipe recipe, Readers readers, LocalExecutor executor, Runnable end)
      implements AutoCloseable {
    @Override
    public void close() {
      end.run();
    }
  }

  /** Checks the job on this node, and returns the step that works out its recipe. */
  @FunctionalInterface
  public interface JobOpener {
    Cancellation.Interruptible<Node> check(Settings job, Listener listener) throws IOException;
  }

  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final ArrayTask task;
  private final TaskOrder order;
  private final JobOpener opener;
  private final Map<String, Integer> positions = new HashMap<>();

  private NodeWork(ArrayTask task, JobOpener opener) {
    this.task = task;
    this.opener = opener;
    order = task.order();
  }

  /** Does the task with this index of the array whose files are in {@code folder}. */
  public static void serve(Path folder, int index, JobOpener opener)
      throws IOException, InterruptedException {
    ArrayTask task = ArrayTask.open(folder, index);
    String trouble;
    try {
      NodeWork work = new NodeWork(task, opener);
      TaskOrder.Terms terms = work.order.terms();
      trouble = terms == null ? work.read() : work.process(terms);
    } catch (StetException e) {
      trouble = String.valueOf(e.getMessage());
    } catch (IOException e) {
      trouble = Causes.describe(e);
    }
    task.finish(trouble);
  }

  /**
   * The job passed its checks on the coordinator, so a missing folder or script may only be late.
   */
  private Cancellation.Interruptible<Node> check() throws IOException, InterruptedException {
    for (Deadline lag = Deadline.after(Spool.LAG); ; Thread.sleep(PAUSE)) {
      try {
        return opener.check(order.job(), new Warnings());
      } catch (StetException e) {
        if (lag.isOver()) {
          throw e;
        }
      }
    }
  }

  /** Returns why an input would be left unread. */
  private String read() throws IOException, InterruptedException {
    Deadline now = Deadline.after(Duration.ZERO);
    try (Node node = check().run()) {
      Source source = node.executor.attempt().source();
      node.readers.forEach(
          order.inputs().size(),
          1,
          position -> {
            try {
              Input seen = ArrayTask.await(source, order.inputs().get(position), now);
              if (seen != null && seen.problem() == null) {
                task.report(position, task.remote(source.read(seen, null))::pack);
              }
            } catch (IOException _) {
              // The coordinator meets the same fault, and reports it.
            } catch (InterruptedException _) {
              Thread.currentThread().interrupt();
            }
          });
    }
    return "it could not read the input as this machine sees it";
  }

  /** Returns why items are left, or "" if none are. */
  private String process(TaskOrder.Terms terms) throws IOException, InterruptedException {
    for (Deadline lag = Deadline.after(Spool.LAG); ; Thread.sleep(PAUSE)) {
      try (Node node = check().run()) {
        List<String> differing =
            node.recipe.changesFrom(terms.recipe()).stream().map(RecipeChange::part).toList();
        if (differing.isEmpty()) {
          return process(node.executor, terms);
        }
        // Only a file can show late on a node.
        if (lag.isOver() || differing.stream().noneMatch(part -> part.startsWith("file "))) {
          return "the recipe is not the same there. What differs: "
              + String.join(", ", differing)
              + ". Give the nodes the files, programs and variables of the machine that runs stet.";
        }
      }
    }
  }

  private String process(LocalExecutor executor, TaskOrder.Terms terms)
      throws IOException, InterruptedException {
    List<DueItem> items = visibleItems(executor.attempt().source(), terms);
    if (items.isEmpty()) {
      return "";
    }
    Destination destination = executor.attempt().destination();
    for (Deadline lag = Deadline.after(Spool.LAG);
        !destination.isRemote() && !Files.exists(terms.staging()) && !lag.isOver(); ) {
      Thread.sleep(PAUSE);
    }
    Staging staging = destination.stagingWithin(terms.staging(), task::warn);
    Path root = destination.isRemote() ? staging.root() : terms.staging();
    // The coordinator synced every intent before it submitted the task.
    Executor.Attempts attempts =
        executor.start(
            new Executor.Workload(items, staging, new Durations(), terms.maxTime(), false),
            terms.attempt());
    // Each item is answered only once, so a worker's results wait until it has exited.
    boolean holdsBack = order.job().get(Keys.WORKER);
    Map<String, NodeResult> results = new LinkedHashMap<>();
    Throwable stop = null;
    for (boolean ended = false; !ended; ) {
      try {
        for (Outcome outcome : attempts.take(Long.MAX_VALUE)) {
          ended = outcome instanceof Outcome.End;
          stop =
              stop == null && outcome instanceof Outcome.Stopped stopped ? stopped.cause() : stop;
          collect(outcome, results);
          if (destination.isRemote()
              && outcome instanceof Outcome.Made made
              && made.folder() != null) {
            Staging.discard(made.folder());
          }
        }
      } catch (InterruptedException e) {
        stop = e;
      }
      if (ended || !holdsBack) {
        results.forEach(
            (path, result) ->
                task.report(requireNonNull(positions.get(path)), to -> result.pack(to, root)));
        results.clear();
      }
      if (stop != null) {
        attempts.stop();
      }
    }
    if (stop instanceof RecipeDependencies.Changed) {
      return String.valueOf(stop.getMessage());
    }
    Faults.rethrow(stop);
    return "";
  }

  private List<DueItem> visibleItems(Source source, TaskOrder.Terms terms)
      throws InterruptedException {
    Deadline patience = Deadline.after(terms.patience());
    List<DueItem> items = new ArrayList<>();
    for (int position = 0; position < order.inputs().size(); position++) {
      Input seen = ArrayTask.await(source, order.inputs().get(position), patience);
      if (seen == null) {
        task.report(position, to -> new NodeResult.InputDiffers().pack(to, terms.staging()));
      } else {
        positions.put(seen.key(), position);
        items.add(new DueItem(seen, Entry.waiting(seen.key()), Reason.NEW, null, null, false));
      }
    }
    return items;
  }

  private void collect(Outcome outcome, Map<String, NodeResult> results) {
    switch (outcome) {
      case Outcome.Made made ->
          results.put(made.item().key(), new NodeResult.Staged(made, task.remote(made.reading())));
      case Outcome.Failed failed ->
          results.put(failed.item().key(), new NodeResult.NotMade(failed));
      case Outcome.Deferred deferred ->
          results.put(deferred.item().key(), new NodeResult.Postponed(deferred.why()));
      case Outcome.WorkerFailed worker ->
          worker.failures().forEach(failed -> collect(failed, results));
      case Outcome.Intent _,
          Outcome.Voided _,
          Outcome.Waiting _,
          Outcome.Unchanged _,
          Outcome.Stopped _,
          Outcome.End _ -> {}
    }
  }

  /** Passes on the warnings of items. The coordinator has already given those of the set-up. */
  private final class Warnings implements Listener {
    private boolean setUp;

    @Override
    public void started(String recipe, Progress progress) {
      setUp = true;
    }

    @Override
    public void warning(String message) {
      if (setUp) {
        task.warn(message);
      }
    }
  }
}
