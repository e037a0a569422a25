package dev.stet.execute.slurm;

import dev.stet.dependency.BatchCheck;
import dev.stet.dependency.FoundDependencies;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Unpacker;
import dev.stet.plan.DueItem;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.report.Failure;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Reading;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One job array of items, from its submission to an outcome or a second try for each item. */
final class ArrayRun implements JobArray.TaskListener<ArrayRun.Sent> {
  /** Without any recorded time, an item is taken to need this long, plus a time for its size. */
  private static final long GUESSED_MILLIS = 200;

  private static final long GUESSED_BYTES_A_MILLI = 10_000;
  private static final Duration RECIPE_CHECKS = Duration.ofSeconds(2);

  /** An item, and its input as it was stamped before the submission. */
  record Sent(DueItem item, Input input) {}

  /** A result whose staged files may take a while to show on this machine. */
  private record Arrival(Sent sent, NodeResult.Staged made, Deadline patience) {}

  private final SlurmExecutor executor;
  private final Executor.Workload work;
  private final TaskTerms terms;
  private final boolean last;
  private final Consumer<Outcome> outcomes;
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Outcome> settled = new ArrayList<>();
  private final List<DueItem> again = new ArrayList<>();

  /**
   * Tasks cannot see each other's files, so results that used a scratch file wait for all others.
   */
  private final List<Outcome.Made> held = new ArrayList<>();

  private final Settings job;
  private boolean contested;
  private Deadline nextRecipeCheck = Deadline.after(RECIPE_CHECKS);
  private long submittedAt;
  private boolean withdrawn;

  ArrayRun(
      SlurmExecutor executor,
      Settings job,
      Executor.Workload work,
      TaskTerms terms,
      boolean last,
      Consumer<Outcome> outcomes) {
    this.executor = executor;
    this.job = job;
    this.work = work;
    this.terms = terms;
    this.last = last;
    this.outcomes = outcomes;
  }

  /** Returns the items to try once more. */
  List<DueItem> run(List<DueItem> items, Cancellation cancellation)
      throws IOException, InterruptedException, RecipeDependencies.Changed {
    List<Sent> sent =
        items.stream().map(item -> new Sent(item, last ? lookAgain(item) : item.input())).toList();
    cancellation.check();
    try (JobArray<Sent> array = new JobArray<>(job, this)) {
      array.submit(
          new JobArray.ArrayRequest<>(
              ArrayTask.Purpose.PROCESS, sent, Sent::input, this::expectedMillis, terms::pack));
      submittedAt = array.submittedAt();
      // No interrupt may reach this thread, because it would close the file in use and lose
      // results.
      while (!array.isOver() || !arrivals.isEmpty()) {
        array.pause();
        if (cancellation.isCancelled()) {
          array.drain();
          deliver();
          throw new InterruptedException();
        }
        if (work.maxTime().isOver() && !withdrawn) {
          withdrawn = true;
          array.withdrawPending();
        }
        array.poll();
        deliver();
      }
    }
    releaseHeld();
    return again;
  }

  /** Whether items used one scratch file, so that their second try must run one at a time. */
  boolean wasContested() {
    return contested;
  }

  private void releaseHeld() {
    Map<String, Long> users =
        held.stream()
            .flatMap(made -> made.dependencies().scratch().stream())
            .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    for (Outcome.Made made : held) {
      Optional<String> shared =
          made.dependencies().scratch().stream()
              .filter(name -> users.getOrDefault(name, 0L) > 1)
              .findFirst();
      if (shared.isEmpty()) {
        outcomes.accept(made);
      } else if (last) {
        outcomes.accept(
            Outcome.Failed.because(
                made.item(),
                "another task may have overwritten "
                    + shared.get()
                    + " while this one used it. Give each item a file of its own, as mktemp does."));
      } else {
        contested = true;
        executor.reporter().warn(SharedFiles.warning(shared.get()));
        again.add(made.item());
      }
    }
  }

  private long expectedMillis(Sent sent) {
    long known = work.durations().millisFor(sent.item);
    return known > 0 ? known : GUESSED_MILLIS + sent.input.stamp().size() / GUESSED_BYTES_A_MILLI;
  }

  @Override
  public void result(Sent sent, Unpacker result) {
    switch (NodeResult.unpack(result, terms.staging())) {
      case NodeResult.Staged made -> {
        executor.reporter().meter().read(made.reading().stamp().size());
        arrivals.add(new Arrival(sent, made, Deadline.after(ArrayTask.LAG)));
      }
      case NodeResult.NotMade(Failure failure, long millis, boolean diskFull, Digest rewritten) ->
          settle(new Outcome.Failed(sent.item, failure, millis, diskFull, rewritten));
      case NodeResult.Postponed(String why) -> settle(new Outcome.Deferred(sent.item, why));
      case NodeResult.InputDiffers _ -> inputDiffers(sent.item);
    }
  }

  @Override
  public void unfinished(Sent sent, Failure failure, boolean started) {
    settle(
        withdrawn && !started
            ? Outcome.Deferred.byMaxTime(sent.item)
            : new Outcome.Failed(sent.item, failure, 0, false));
  }

  @Override
  public void warning(String message) {
    executor.reporter().warn(message);
  }

  @Override
  public void running(Sent sent, boolean now) {
    if (now) {
      executor.reporter().meter().start(ItemKey.show(sent.item.key()));
    } else {
      executor.reporter().meter().stop(ItemKey.show(sent.item.key()));
    }
  }

  /** Passes on what is ready, if the recipe is still the one that it was made with. */
  private void deliver() throws IOException, InterruptedException, RecipeDependencies.Changed {
    List<Arrival> come = List.copyOf(arrivals);
    arrivals.clear();
    BatchCheck batch = new BatchCheck(executor.check().dependencies(), last);
    // On a share each stamp is a round trip, so the readers take them in parallel.
    executor
        .readers()
        .forEach(come.size(), executor.readers().grain(), i -> receive(come.get(i), batch));
    if (!settled.isEmpty() || nextRecipeCheck.isOver()) {
      executor.check().dependencies().recipeFiles().check();
      nextRecipeCheck = Deadline.after(RECIPE_CHECKS);
    }
    for (Outcome outcome : settled) {
      if (outcome instanceof Outcome.Made made
          && !made.dependencies().scratch().isEmpty()
          && job.get(Keys.JOBS) > 1) {
        held.add(made);
      } else {
        outcomes.accept(outcome);
      }
    }
    settled.clear();
  }

  private void receive(Arrival arrival, BatchCheck batch) {
    DueItem item = arrival.sent.item;
    NodeResult.Staged made = arrival.made;
    try {
      if (!executor.check().areVisible(made.files())) {
        awaitOutput(arrival);
        return;
      }
      Reading reading =
          executor.check().confirm(item, arrival.sent.input, made.reading(), submittedAt);
      FoundDependencies found = batch.fromNode(made.dependencies());
      BatchCheck.Objection objection =
          batch.judge(found, item.entry().dependencies(), ArrayRun::seenOtherwise);
      if (reading == null) {
        inputDiffers(item);
      } else if (objection != null) {
        dependencyDiffers(item, objection);
      } else {
        settle(
            new Outcome.Made(
                item,
                reading,
                made.folder(),
                made.files(),
                made.millis(),
                made.facts(),
                Result.PROCESSED,
                found));
      }
    } catch (IOException e) {
      settle(Outcome.Failed.by(item, "cannot use", e));
    }
  }

  private synchronized void awaitOutput(Arrival arrival) {
    if (arrival.patience.isOver()) {
      settle(
          Outcome.Failed.because(
              arrival.sent.item,
              "the output that a node made does not show on this machine. Put out on a file system that both share."));
    } else {
      arrivals.add(arrival);
    }
  }

  private synchronized void inputDiffers(DueItem item) {
    String problem = lookAgain(item).problem();
    if (problem != null) {
      settle(Outcome.Failed.because(item, problem));
    } else if (last) {
      settle(
          Outcome.Failed.because(
              item,
              "in two tries, a node did not see it as this machine does. If it is still arriving, set settle; if not, put src on a file system that both share."));
    } else {
      again.add(item);
    }
  }

  private static String seenOtherwise(String dependency) {
    return "in two tries, a node did not see its dependency "
        + dependency
        + " as this machine does. Put that on a file system that both share, or take it out with a !GLOB in depends.";
  }

  private synchronized void dependencyDiffers(DueItem item, BatchCheck.Objection objection) {
    if (last || !objection.mayPass()) {
      settle(Outcome.Failed.because(item, objection.why()));
    } else {
      again.add(item);
    }
  }

  private Input lookAgain(DueItem item) {
    return executor.check().source().lookAgain(item.input());
  }

  private synchronized void settle(Outcome outcome) {
    settled.add(outcome);
  }
}
