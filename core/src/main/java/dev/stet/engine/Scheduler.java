package dev.stet.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.apply.Doubts;
import dev.stet.apply.Recorder;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Finding;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.process.Cancellation;
import dev.stet.process.Deadline;
import dev.stet.report.Progress;
import dev.stet.report.Reason;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.StepInputs;
import dev.stet.steps.StepOutputs;
import dev.stet.store.Input;
import dev.stet.store.Staging;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each item runs. This is the whole algorithm of {@code stet apply}, once {@link
 * OpenPipeline} has surveyed the steps and their guards have passed.
 *
 * <ol>
 *   <li>A survey compares a step's inputs with its manifest, and yields the items that are due. The
 *       step announces the outputs that they may write, in its {@link StepOutputs}.
 *   <li>A due item <em>waits</em> while another step has announced a file of its input, a possible
 *       member of its group, or a file that it depends on. Any other due item is <em>ready</em>.
 *   <li>A ready item goes to the step's {@link Executor}, and starts when it gets one of the {@link
 *       Slots} that all steps share. The deepest step comes first, and then the longest item.
 *   <li>Its outcome is published and recorded, and the step announces the new outputs. The items
 *       that waited for them are examined again, and turn out to be fresh, ready or gone.
 *   <li>When its inputs are complete, a step does what needs all of them: its trials, the guard on
 *       lost inputs, and pruning. What still waits in the end is blocked, and {@code after} runs.
 * </ol>
 *
 * <p>A manifest has one writer, so each step has its own thread and its own instance of this class.
 * No work that is owed is stored apart. After a crash, the next survey finds it again.
 */
final class Scheduler {
  /** While its items run, a step looks this often for news of the steps before it. */
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /**
   * Taking in news may cost a pass over the manifest, so a pause this many times as long follows.
   */
  private static final int PAUSE_FACTOR = 4;

  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final FileStep step;
  private final Settings job;
  private final StepInputs inputs;
  private final StepOutputs outputs;
  private final Reporter reporter;
  private final Cancellation cancellation;
  private final Staging staging;
  private final Deadline maxTime;

  // An item that is due is in one of these, until it is handed to the executor.
  private final Map<String, DueItem> waiting = new LinkedHashMap<>();
  private final List<DueItem> ready = new ArrayList<>();
  private final List<DueItem> readyOnceComplete = new ArrayList<>();
  private final List<DueItem> approved = new ArrayList<>();

  private final Map<String, Entry> gone = new LinkedHashMap<>();
  private final List<Finding.Fresh> doubted = new ArrayList<>();

  /** The keys of the items that were ready while the inputs were incomplete. */
  private final Set<String> readyEarly = new HashSet<>();

  /** Whether the step has yet to see the steps in its {@code from} end. */
  private boolean isEarly;

  private boolean mayStartEarly;

  /** The commands that are under way, or null if there are none. */
  private Executor.@Nullable Attempts attempts;

  private long attemptsBegan;
  private long nextLook = System.nanoTime();
  private boolean hasWorked;
  private boolean recipeChanged;

  /** Does the request in every step. A step that cannot go on stops those after it. */
  static void run(List<OpenStep> steps, Cancellation cancellation)
      throws IOException, InterruptedException {
    if (steps.size() == 1) {
      run(steps.getFirst());
      return;
    }
    List<FutureTask<Boolean>> turns =
        steps.stream().map(step -> new FutureTask<>(() -> run(step))).toList();
    for (Thread thread :
        turns.stream().map(Thread.ofPlatform().name("stet-step")::start).toList()) {
      thread.join();
    }
    cancellation.check();
    for (FutureTask<Boolean> turn : turns) {
      Readers.await(turn);
    }
  }

  private static boolean run(OpenStep step) throws IOException, InterruptedException {
    Throwable stop = null;
    try (step) {
      if (!step.isPlanned()) {
        // A step that it needs may change its recipe, so not even its survey could come earlier.
        step.awaitEarlierSteps();
        step.reports.timed(step::planLate);
      }
      step.reports.timed(step::work);
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      stop = e;
      throw e;
    } finally {
      step.outputs.end(step.reporter.summary(), stop);
    }
    step.reports.finished();
    return true;
  }

  Scheduler(FileStep step, Staging staging) {
    this.step = step;
    this.staging = staging;
    job = step.step.settings();
    inputs = step.inputs;
    outputs = step.outputs;
    reporter = step.reporter;
    cancellation = step.cancellation;
    maxTime = Deadline.after(job.get(Keys.MAX_TIME).map(time -> time.minus(reporter.elapsed())));
    isEarly = !inputs.areComplete();
    mayStartEarly = step.canStartEarly();
  }

  /** Takes the items of one step from its survey to their records, and runs {@code after}. */
  void apply(Survey survey) throws IOException, InterruptedException {
    begin(survey);
    try {
      while (advance()) {
        if (attempts != null) {
          long patience = inputs.expectsNews() ? LOOK_NANOS : Long.MAX_VALUE;
          record(cancellation.interruptibly(() -> requireNonNull(attempts).take(patience)));
        } else {
          step.reports.untimed(() -> cancellation.interruptibly(() -> inputs.awaitNews(nextLook)));
        }
      }
    } catch (InterruptedException | StetException e) {
      stopItems(true);
      throw e;
    } finally {
      stopItems(false);
    }
    finish();
  }

  private void begin(Survey survey) {
    survey.gone().forEach(entry -> gone.put(entry.key(), entry));
    survey.due().forEach(this::admit);
    doubted.addAll(job.canBeTried() ? survey.doubted() : List.of());
    if (!survey.isIdle() || isEarly) {
      reporter.meter().begin(Progress.Phase.WORKING, 0, 0);
    }
  }

  /** Moves items on as far as that is possible now. Returns false when nothing more can happen. */
  private boolean advance() throws IOException, InterruptedException {
    long began = System.nanoTime();
    boolean looks = inputs.hasNews() && (nextLook - began <= 0 || inputs.hasLastNews());
    if (looks) {
      examineAgain();
    }
    if (inputs.areComplete() && attempts == null && approved.isEmpty()) {
      approveTheRest();
    } else if (isEarly && mayStartEarly && !inputs.awaitAfterLine()) {
      approveEarly();
    }
    runApproved();
    outputs.announce();
    if (looks) {
      long now = System.nanoTime();
      nextLook = now + Math.min(PAUSE_FACTOR * (now - began), LONGEST_PAUSE_NANOS);
    }
    return attempts != null || inputs.expectsNews();
  }

  /** An item that is due either waits or is ready. */
  private void admit(DueItem item) {
    outputs.expect(item.entry(), item.waitsFor());
    if (item.waitsFor() != null) {
      waiting.put(item.key(), item);
      readyEarly.remove(item.key());
      inputs.watch(item);
    } else {
      ready.add(item);
      if (isEarly) {
        readyEarly.add(item.key());
      }
    }
  }

  /**
   * Examines the items for which the work of another step is over, and the new ones that it made.
   */
  private void examineAgain() throws IOException, InterruptedException {
    StepInputs.Woken woken = inputs.wake(waiting, this::wasTakenAsSettled);
    Map<String, Input> found = step.inputsOf(woken);
    Set<String> keys = new LinkedHashSet<>(woken.keys());
    keys.addAll(found.keySet());
    if (keys.isEmpty()) {
      return;
    }
    Survey survey = step.examine(List.copyOf(found.values()));
    Set<String> unfinished = new HashSet<>();
    survey.due().forEach(item -> unfinished.add(item.key()));
    for (Finding.Fresh item : job.canBeTried() ? survey.doubted() : List.<Finding.Fresh>of()) {
      unfinished.add(item.entry().key());
      doubted.add(item);
    }
    for (String key : keys) {
      update(key, found.containsKey(key), unfinished.contains(key));
    }
    reporter.countInputs(0, survey.doubted().size());
    survey.due().forEach(item -> reporter.countWork(item.reason(), 1));
    survey.due().forEach(this::admit);
  }

  /** Takes back what was thought of an item before it was examined again. */
  private void update(String key, boolean exists, boolean unfinished) throws IOException {
    DueItem was = waiting.remove(key);
    if (was != null) {
      reporter.countWork(was.reason(), -1);
    }
    boolean wasGone = gone.remove(key) != null;
    Entry entry = step.entryOf(key);
    boolean isGone = !exists && entry != null;
    boolean existed = was != null || (entry != null && !wasGone);
    reporter.countInputs((exists ? 1 : 0) - (existed ? 1 : 0), 0);
    reporter.countWork(Reason.GONE, (isGone ? 1 : 0) - (wasGone ? 1 : 0));
    if (entry == null) {
      outputs.drop(key);
    } else if (isGone) {
      gone.put(key, entry);
      outputs.expectPruning(entry);
    } else if (!unfinished || wasGone) {
      outputs.finish(entry, entry);
    }
  }

  /**
   * Whether it is too late to examine an item by itself. It may be running, or it is a group that
   * was fresh, whose members are not held in memory.
   */
  private boolean wasTakenAsSettled(String key) {
    return readyEarly.contains(key)
        || (job.get(Keys.GROUP).isPresent()
            && !waiting.containsKey(key)
            && !gone.containsKey(key)
            && step.entryOf(key) != null);
  }

  /** Approves the ready items that no loss of an input can concern, while inputs are incomplete. */
  private void approveEarly() throws IOException, InterruptedException {
    List<DueItem> items = new ArrayList<>();
    ready.forEach(item -> (mayConcernLoss(item) ? readyOnceComplete : items).add(item));
    ready.clear();
    if (!items.isEmpty()) {
      step.checkNames(items);
      approve(items, List.of(), List.of());
    }
  }

  /**
   * The guard must judge a loss before a group shrinks. A new item may be one that was renamed, or
   * may take the output of one that is gone, so it comes after pruning.
   */
  private boolean mayConcernLoss(DueItem item) {
    return !item.lostMembers().isEmpty()
        || (!step.keepsItsOutput(item) && (!gone.isEmpty() || step.hasOutput(item)));
  }

  /** Does all that needs the inputs to be complete, and approves every item that is ready. */
  private void approveTheRest() throws IOException, InterruptedException {
    if (isEarly) {
      isEarly = false;
      if (recipeChanged
          || inputs.sawUnforeseenChange()
          || step.job().dependencies().hasAnyChanged()) {
        surveyAgain();
      }
      step.noteCompleteInputs();
    }
    Doubts.Settled trials = settleDoubts();
    List<DueItem> items =
        Stream.concat(ready.stream(), readyOnceComplete.stream())
            .sorted(DueItem::inOrderOfWork)
            .toList();
    List<Entry> lost = List.copyOf(gone.values());
    Stream.of(ready, readyOnceComplete).forEach(List::clear);
    gone.clear();
    boolean hasWork = !recipeChanged && items.size() + lost.size() > 0;
    if (hasWork) {
      step.askGuard(
          Stream.concat(items.stream(), waiting.values().stream()).toList(), lost, trials);
    }
    // Later steps could not be surveyed while it was open what the trials would find.
    outputs.count(true);
    if (hasWork) {
      approve(items, lost, trials.tried());
    }
  }

  /**
   * An earlier step has changed something that it did not announce, such as a file beside its
   * outputs.
   */
  private void surveyAgain() throws IOException, InterruptedException {
    Stream.of(waiting, gone).forEach(Map::clear);
    Stream.of(ready, readyOnceComplete, doubted).forEach(List::clear);
    recipeChanged = false;
    begin(step.surveyAgain());
  }

  /** Tries a few of the items in doubt. All of them are then either fresh or ready. */
  private Doubts.Settled settleDoubts() throws IOException, InterruptedException {
    if (doubted.isEmpty()) {
      return Doubts.Settled.NOTHING;
    }
    hasWorked = true;
    Doubts.Settled trials = step.job().settle(doubted, staging, maxTime);
    reporter.meter().begin(Progress.Phase.WORKING, 0, 0);
    doubted.forEach(item -> outputs.drop(item.entry().key()));
    doubted.clear();
    for (DueItem item : trials.due()) {
      reporter.countWork(item.reason(), 1);
      admit(item);
    }
    return trials;
  }

  /**
   * Prunes the lost inputs, and records the items that need no command. The others are approved.
   * {@code tried} are the outcomes of items that a trial has run already.
   */
  private void approve(List<DueItem> items, List<Entry> lost, List<Outcome.OfItem> tried)
      throws IOException, InterruptedException {
    hasWorked = true;
    reporter
        .meter()
        .expect(
            (long) items.size() + lost.size(),
            items.stream().mapToLong(item -> item.input().stamp().size()).sum());
    Map<String, DueItem> toRun = new LinkedHashMap<>();
    items.forEach(item -> toRun.put(item.key(), item));
    List<Outcome.OfItem> known = new ArrayList<>(tried);
    known.addAll(Outcome.withoutCommand(items));
    known.forEach(outcome -> toRun.remove(outcome.item().key()));
    // Copies are staged before pruning, which may delete the outputs that they are copied from.
    for (Outcome.Made copy :
        step.job().stageCopies(List.copyOf(toRun.values()), staging, maxTime)) {
      toRun.remove(copy.item().key());
      known.add(copy);
    }
    step.job().prune(lost, maxTime);
    for (Entry entry : lost) {
      if (step.entryOf(entry.key()) == null) {
        outputs.drop(entry.key());
      }
    }
    attemptsBegan = attempts == null ? System.nanoTime() : attemptsBegan;
    record(known);
    approved.addAll(toRun.values());
  }

  /** Hands the approved items to the executor. If it takes no more for now, they stay approved. */
  private void runApproved() throws IOException {
    if (approved.isEmpty()) {
      return;
    }
    if (attempts == null) {
      attemptsBegan = System.nanoTime();
      attempts = step.job().start(List.copyOf(approved), staging, maxTime);
      approved.clear();
    } else if (attempts.offer(approved)) {
      approved.clear();
    }
  }

  /** Records outcomes, and stops the step if one of them says that it cannot go on. */
  private void record(List<? extends Outcome> batch) throws IOException, InterruptedException {
    if (batch.isEmpty()) {
      return;
    }
    Throwable stop = publish(batch);
    if (stop instanceof RecipeDependencies.Changed) {
      giveUpRecipe(stop);
    } else {
      Readers.rethrow(stop);
    }
    if (step.job().recorder().sawFullDisk() && staging.isFull()) {
      throw fullDisk();
    }
  }

  /**
   * Publishes and records results, and announces them to the items that wait for them. Returns what
   * has stopped the attempts, or null.
   */
  private @Nullable Throwable publish(List<? extends Outcome> batch) throws IOException {
    if (batch.getLast() instanceof Outcome.End) {
      attempts = null;
    }
    List<Outcome> results = new ArrayList<>();
    Throwable stop = null;
    for (Outcome outcome : batch) {
      Outcome judged =
          outcome instanceof Outcome.Made made ? step.judge(made, attemptsBegan, isEarly) : outcome;
      if (judged instanceof Outcome.Waiting(DueItem item, Upstream cause)) {
        putBack(item, cause);
      } else if (judged instanceof Outcome.Stopped(Throwable cause)) {
        stop = requireNonNullElse(stop, cause);
      } else {
        results.add(judged);
      }
    }
    Recorder recorder = step.job().record(results);
    // A worker may fail at its end, and its items are then due again.
    if (attempts == null || !job.get(Keys.WORKER)) {
      for (Recorder.Finished item : recorder.takeFinished()) {
        outputs.finish(item.before(), item.now());
      }
      outputs.announce();
    }
    return stop;
  }

  /** The command read a file that another step has yet to make. Those after it would do so too. */
  private void putBack(DueItem item, Upstream cause) {
    mayStartEarly = false;
    List<DueItem> items = new ArrayList<>(List.of(item));
    if (attempts != null && !cause.isFinal()) {
      items.addAll(attempts.withdraw());
    }
    for (DueItem each : items) {
      reporter.meter().expect(-1, -each.input().stamp().size());
      admit(each.waitingFor(cause));
    }
  }

  /** An earlier step may have written a file of the recipe, and the step then starts anew. */
  private void giveUpRecipe(Throwable change) {
    recipeChanged = true;
    mayStartEarly = false;
    approved.clear();
    if (attempts != null) {
      attempts.stop();
    }
    if (!isEarly) {
      reporter.problem(String.valueOf(change.getMessage()));
    }
  }

  /** Ends the commands in flight. With {@code recording}, the results that are there are kept. */
  private void stopItems(boolean recording) throws IOException, InterruptedException {
    while (attempts != null) {
      attempts.stop();
      List<Outcome> batch = attempts.take(Long.MAX_VALUE);
      if (recording) {
        publish(batch);
      } else if (batch.getLast() instanceof Outcome.End) {
        attempts = null;
      }
    }
  }

  private void finish() throws IOException, InterruptedException {
    if (hasWorked || !waiting.isEmpty()) {
      Recorder recorder = step.job().recorder();
      recorder.blocked(waiting.values().stream().sorted(DueItem::inOrderOfWork).toList());
      if (recorder.sawFullDisk()) {
        throw fullDisk();
      }
      step.job().storeOwnWrites(!recipeChanged);
    }
    step.leaveUnfinished(waiting);
    if (!recipeChanged) {
      step.runAfter(staging, hasWorked || !waiting.isEmpty());
    }
  }

  private StetException fullDisk() {
    return new StetException(
        StetException.Kind.CANNOT_RUN,
        "a disk is full (No space left on device): items failed while writing for "
            + Names.whole(job.out().orElse(job.directory()).normalize())
            + ". Their last good outputs are kept. Make room, and run again.");
  }
}
