package dev.stet.execute.slurm;

import dev.stet.dependency.BatchCheck;
import dev.stet.dependency.FoundDependencies;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.dependency.SharedFiles;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.execute.Retries;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.manifest.Unpacker;
import dev.stet.plan.DueItem;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Input;
import dev.stet.store.Reading;
import dev.stet.store.StagedFile;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes items from their submission to an outcome. They go to Slurm as one job array, and those
 * that are tried again as another, once the first has ended.
 */
final class SlurmAttempts implements Executor.Attempts, JobArray.TaskListener<SlurmAttempts.Sent> {
  /** Without any recorded time, an item is taken to need this long, plus a time for its size. */
  private static final long GUESSED_MILLIS = 200;

  private static final long GUESSED_BYTES_A_MILLI = 10_000;
  private static final Duration RECIPE_CHECKS = Duration.ofSeconds(2);

  /** An input that differs on a node has most often been changed, and no wait would mend that. */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);

  /** An item, and its input as it was stamped before the submission. */
  record Sent(DueItem item, Input input) {}

  /** A result whose staged files may take a while to show on this machine. */
  private record Arrival(Sent sent, NodeResult.Staged result, Deadline patience) {}

  private final SlurmExecutor executor;
  private final Executor.Workload work;
  private final List<DueItem> items;
  private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
  private final Cancellation cancellation = new Cancellation();
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Outcome> settled = new ArrayList<>();
  private final Retries retries;

  /**
   * Tasks cannot see each other's files, so results that used a scratch file wait for all others.
   */
  private final List<Outcome.Made> held = new ArrayList<>();

  private Settings job;

  /** How the items of the current array are tried. */
  private Retries.Terms round = Retries.Terms.FIRST;

  private Deadline nextRecipeCheck = Deadline.after(RECIPE_CHECKS);
  private long submittedAt;
  private boolean withdrawn;

  SlurmAttempts(SlurmExecutor executor, Executor.Workload work) {
    this.executor = executor;
    this.work = work;
    job = executor.job();
    retries = new Retries(job, round, work.maxTime());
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
      runArray(items);
      while (retries.areWaiting()) {
        runAgain(retries.takeAll());
      }
    } catch (InterruptedException _) {
      // The run is stopping, and the items in flight stay as they were recorded.
    } catch (IOException | RecipeDependencies.Changed | RuntimeException | Error e) {
      outcomes.add(new Outcome.Stopped(e));
    } finally {
      outcomes.addAll(retries.giveUp());
      outcomes.add(new Outcome.End());
    }
  }

  /** Items that are tried on the same terms share an array, which waits for all their pauses. */
  private void runAgain(List<Retries.Again> waiting)
      throws IOException, InterruptedException, RecipeDependencies.Changed {
    Map<Retries.Terms, List<Retries.Again>> arrays = new LinkedHashMap<>();
    for (Retries.Again again : waiting) {
      // An item has its task to itself in any case.
      Retries.Terms terms =
          new Retries.Terms(again.terms().number(), again.terms().afterVoid(), false);
      arrays.computeIfAbsent(terms, _ -> new ArrayList<>()).add(again);
    }
    for (Map.Entry<Retries.Terms, List<Retries.Again>> array : arrays.entrySet()) {
      Deadline pause = array.getValue().getLast().pause();
      cancellation.run(() -> TimeUnit.NANOSECONDS.sleep(pause.nanosLeft()));
      round = array.getKey();
      runArray(array.getValue().stream().map(Retries.Again::item).toList());
    }
  }

  /** Passes an outcome on, unless its item is to be tried again. */
  private void pass(Outcome outcome) {
    DueItem item =
        outcome instanceof Outcome.Voided voided
            ? voided.item()
            : ((Outcome.OfItem) outcome).item();
    Outcome last = retries.settle(item, outcome, false);
    if (last != null) {
      outcomes.add(last);
    }
  }

  /** Any item may have effects as soon as it is submitted, so all intents come first. */
  private void awaitIntents() throws IOException, InterruptedException {
    CountDownLatch recorded = new CountDownLatch(work.items().size());
    work.items().forEach(item -> outcomes.add(new Outcome.Intent(item, recorded)));
    cancellation.run(recorded::await);
  }

  private void runArray(List<DueItem> due)
      throws IOException, InterruptedException, RecipeDependencies.Changed {
    if (work.maxTime().isOver()) {
      due.forEach(item -> pass(Outcome.Deferred.byMaxTime(item)));
      return;
    }
    long until =
        System.currentTimeMillis() + TimeUnit.NANOSECONDS.toMillis(work.maxTime().nanosLeft());
    Duration patience = round.afterVoid() ? Spool.LAG : FIRST_PATIENCE;
    boolean isFirst = round.equals(Retries.Terms.FIRST);
    TaskOrder.Terms terms =
        new TaskOrder.Terms(
            executor.recipe(), work.staging().root(), patience, until, round.number());
    List<Sent> sent =
        due.stream().map(item -> new Sent(item, isFirst ? item.input() : lookAgain(item))).toList();
    cancellation.check();
    try (JobArray<Sent> array = new JobArray<>(job, this)) {
      array.submit(sent, Sent::input, this::expectedMillis, terms);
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
        pass(made);
        continue;
      }
      if (!round.afterVoid()) {
        // The second try runs one item at a time.
        job = job.with(Keys.JOBS, 1);
        executor.reporter().warn(SharedFiles.warning(shared.get()));
      }
      pass(
          new Outcome.Voided(
              made.item(),
              "another task may have overwritten "
                  + shared.get()
                  + " while this one used it. Give each item a file of its own, as mktemp does."));
    }
    held.clear();
  }

  private long expectedMillis(Sent sent) {
    long known = work.durations().millisFor(sent.item);
    return known > 0 ? known : GUESSED_MILLIS + sent.input.stamp().size() / GUESSED_BYTES_A_MILLI;
  }

  @Override
  public void result(Sent sent, Unpacker result) throws IOException {
    switch (NodeResult.unpack(result, work.staging().root(), sent.item, sent.input, submittedAt)) {
      case NodeResult.Staged staged -> {
        executor.reporter().meter().read(staged.reading().stamp().size());
        arrivals.add(new Arrival(sent, staged, Deadline.after(Spool.LAG)));
      }
      case NodeResult.NotMade(Outcome.Failed failed) -> settle(failed);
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
      executor.reporter().meter().start(sent.item.key());
    } else {
      executor.reporter().meter().stop(sent.item.key());
    }
  }

  /** Passes on what is ready, if the recipe is still the one that it was made with. */
  private void deliver() throws IOException, InterruptedException, RecipeDependencies.Changed {
    List<Arrival> come = List.copyOf(arrivals);
    arrivals.clear();
    BatchCheck batch = new BatchCheck(executor.dependencies(), round.afterVoid());
    // On a share each stamp is a round trip, so the readers take them in parallel.
    executor
        .readers()
        .forEach(come.size(), executor.readers().grain(), i -> receive(come.get(i), batch));
    if (!settled.isEmpty() || nextRecipeCheck.isOver()) {
      executor.dependencies().recipeFiles().check();
      nextRecipeCheck = Deadline.after(RECIPE_CHECKS);
    }
    for (Outcome outcome : settled) {
      if (outcome instanceof Outcome.Made made
          && !made.dependencies().scratch().isEmpty()
          && job.get(Keys.JOBS) > 1) {
        held.add(made);
      } else {
        pass(outcome);
      }
    }
    settled.clear();
  }

  private void receive(Arrival arrival, BatchCheck batch) {
    DueItem item = arrival.sent.item;
    Outcome.Made made = arrival.result.made();
    try {
      if (!areVisible(made.files())) {
        awaitOutput(arrival);
        return;
      }
      Reading reading = confirm(item, arrival.sent.input, arrival.result);
      FoundDependencies found = batch.fromNode(made.dependencies());
      BatchCheck.Objection objection =
          batch.judge(found, item.entry().dependencies(), SlurmAttempts::seenOtherwise);
      if (reading == null) {
        inputDiffers(item);
      } else if (objection != null) {
        settle(Outcome.ofObjection(item, objection));
      } else {
        settle(made.with(item, reading).with(found));
      }
    } catch (IOException e) {
      settle(Outcome.Failed.by(item, "cannot use", e));
    }
  }

  /**
   * Returns the reading to record under this machine's stamp, or null if the node saw other
   * content.
   *
   * @param sent the input as it was stamped here before the task was submitted
   */
  private @Nullable Reading confirm(DueItem item, Input sent, NodeResult.Staged result)
      throws IOException {
    Input now = executor.source().lookAgain(sent);
    if (now.problem() != null || !now.stamp().sameMtime(result.reading().stamp())) {
      return null;
    }
    Reading reading = result.made().reading();
    boolean disputed = item.reading() != null && !item.reading().sameContent(reading);
    if (now.stamp().sameStat(sent.stamp()) && !disputed && !reading.mayHideWrite()) {
      return reading;
    }
    try {
      Reading own = executor.source().read(now, item.lastReading());
      return own.sameContent(reading) ? own : null;
    } catch (ChangedWhileReadException _) {
      return null;
    }
  }

  /** Whether all the files that a node staged show on this machine yet. */
  private boolean areVisible(List<StagedFile> files) throws IOException {
    for (StagedFile file : files) {
      if (!executor.destination().isVisible(file)) {
        return false;
      }
    }
    return true;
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

  private void inputDiffers(DueItem item) {
    String problem = lookAgain(item).problem();
    settle(
        problem != null
            ? Outcome.Failed.because(item, problem)
            : new Outcome.Voided(
                item,
                "in two tries, a node did not see it as this machine does. If it is still arriving, set settle; if not, put src on a file system that both share."));
  }

  private static String seenOtherwise(String dependency) {
    return "in two tries, a node did not see its dependency "
        + dependency
        + " as this machine does. Put that on a file system that both share, or take it out with a !GLOB in depends.";
  }

  private Input lookAgain(DueItem item) {
    return executor.source().lookAgain(item.input());
  }

  private synchronized void settle(Outcome outcome) {
    settled.add(outcome);
  }
}
