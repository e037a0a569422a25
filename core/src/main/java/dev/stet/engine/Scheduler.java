package dev.stet.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.apply.Doubts;
import dev.stet.apply.Recorder;
import dev.stet.dependency.RecipeDependencies;
import dev.stet.execute.Executor;
import dev.stet.execute.Outcome;
import dev.stet.files.Faults;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Finding;
import dev.stet.plan.Reporter;
import dev.stet.plan.Survey;
import dev.stet.process.Deadline;
import dev.stet.report.Progress;
import dev.stet.report.Reason;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.Loans;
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
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each item runs. This is the whole algorithm of {@code stet apply}, once {@link
 * OpenPipeline} has surveyed the steps and their guards have passed.
 *
 * <ol>
 *   <li>A survey compares a step's inputs with its manifest, and yields the items that are due. The
 *       step announces the outputs that they may write, in its {@link StepOutputs}.
 *   <li>A due item is <em>waiting</em> while another step has announced a file of its input, a
 *       possible member of its group, or a file that it depends on. Otherwise it is <em>ready</em>.
 *   <li>A ready item is <em>approved</em> once its output's name is known to be free. If the loss
 *       of an input could concern it, that must wait until the earlier steps have ended, the guard
 *       has judged the losses, and the gone inputs are pruned. So must the trials of items in
 *       doubt.
 *   <li>An approved item goes to the step's {@link Executor}. It starts when it gets one of the
 *       {@link Slots} that all steps share, which go to the deepest step and the longest item
 *       first.
 *   <li>Its result is published and recorded, and the step announces the new outputs. The items
 *       that waited for them are examined again, and turn out to be fresh, ready or gone. A result
 *       that read an announced file too early is discarded, and its item waits.
 *   <li>When another step that it went by has ended, the step takes a last look at its
 *       dependencies. If that step changed one without announcing it, this step is surveyed again.
 *   <li>What still waits in the end is blocked. Then {@code after} runs.
 * </ol>
 *
 * <p>With {@code temporary} steps, a {@link Gate} stands before each executor, and those steps stay
 * on to serve the others through their {@link Remakes}.
 *
 * <p>A manifest has one writer, so each step has its own thread and its own instance of this class.
 * No work that is owed is stored apart. After a crash, the next survey finds it again.
 */
final class Scheduler {
  /** While its items run, a step looks this often for news of the other steps. */
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /**
   * Taking in news may cost a pass over the manifest, so a pause this many times as long follows.
   */
  private static final int PAUSE_FACTOR = 4;

  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final FileStep step;
  private final Settings settings;
  private final StepInputs inputs;
  private final StepOutputs outputs;
  private final Loans loans;
  private final @Nullable Remakes remakes;
  private final Reporter reporter;
  private final Staging staging;
  private final Deadline maxTime;

  // An item that is due is in one of these, until it is handed to the executor.
  private final Map<String, DueItem> waiting = new LinkedHashMap<>();
  private final List<DueItem> ready = new ArrayList<>();
  private final List<DueItem> readyAfterPruning = new ArrayList<>();
  private final List<DueItem> approved = new ArrayList<>();

  private final Map<String, Entry> gone = new LinkedHashMap<>();
  private final List<Finding.Fresh> doubted = new ArrayList<>();

  /**
   * The items that failed while other steps were at work. The last look may give them another try.
   */
  private final List<Outcome.Failed> failedEarly = new ArrayList<>();

  /** The keys of the items that were found not to wait, while the inputs were incomplete. */
  private final Set<String> settledEarly = new HashSet<>();

  /** Whether items may start before the steps in {@code from} have ended. */
  private boolean mayStartEarly;

  /** The commands that are under way, or null if there are none. */
  private Executor.@Nullable Attempts attempts;

  private long attemptsBegan;
  private long nextLook = System.nanoTime();
  private boolean hasWorked;
  private boolean recipeChanged;

  /** Whether the step's own items are over. It may still make temporary outputs again. */
  private boolean isFinished;

  Scheduler(FileStep step, Staging staging) {
    this.step = step;
    this.staging = staging;
    settings = step.settings;
    inputs = step.inputs;
    outputs = step.outputs;
    loans = step.loans;
    remakes = step.remakes;
    reporter = step.reporter;
    maxTime =
        Deadline.after(settings.get(Keys.MAX_TIME).map(time -> time.minus(reporter.elapsed())));
    mayStartEarly = !inputs.areComplete() && new EarlyStart(step).isAllowed();
  }

  /** Takes the items of one step from its survey to their records, and runs {@code after}. */
  void run(Survey survey) throws IOException, InterruptedException {
    admitAll(survey);
    drive(() -> false);
    isFinished = true;
    finish();
  }

  /** For a temporary step, goes on making and removing outputs for others until this holds. */
  void serve(BooleanSupplier isOver) throws IOException, InterruptedException {
    isFinished = true;
    hasWorked = false;
    drive(() -> !isOver.getAsBoolean());
    if (hasWorked) {
      step.jobWork().storeOwnWrites(false);
    }
  }

  /** Works until nothing more can happen, and no one else may ask for more. */
  private void drive(BooleanSupplier mayBeAsked) throws IOException, InterruptedException {
    try {
      // The question comes first, so that all that others did before they ended is seen.
      for (boolean stays = mayBeAsked.getAsBoolean();
          advance() || stays;
          stays = mayBeAsked.getAsBoolean()) {
        if (attempts != null) {
          long patience = inputs.expectsNews() || remakes != null ? LOOK_NANOS : Long.MAX_VALUE;
          takeOutcomes(
              step.cancellation.interruptibly(() -> requireNonNull(attempts).take(patience)));
        } else if (inputs.expectsNews() || mayBeAsked.getAsBoolean()) {
          step.await(() -> inputs.awaitNews(nextLook));
        }
      }
    } catch (InterruptedException | StetException e) {
      // The results that are there already are kept.
      while (attempts != null) {
        publish(stopAndTake());
      }
      if (!failedEarly.isEmpty()) {
        step.jobWork().record(failedEarly);
      }
      throw e;
    } finally {
      while (attempts != null) {
        stopAndTake();
      }
    }
  }

  /** Moves items on as far as that is possible now. Returns false when nothing more can happen. */
  private boolean advance() throws IOException, InterruptedException {
    long began = System.nanoTime();
    boolean looks = inputs.hasNews() && (nextLook - began <= 0 || inputs.hasLastNews());
    if (looks) {
      examineWokenItems();
    }
    if (!isFinished && inputs.areComplete() && attempts == null && approved.isEmpty()) {
      takeLastLook();
      approveTheRest();
    } else if (mayStartEarly && !inputs.haveAfterLineToRun() && fillsCommands()) {
      approveEarly();
    }
    tendTemporaries();
    startApproved();
    outputs.announce();
    loans.report();
    if (looks) {
      long now = System.nanoTime();
      nextLook = now + Math.min(PAUSE_FACTOR * (now - began), LONGEST_PAUSE_NANOS);
    }
    return attempts != null || inputs.expectsNews();
  }

  /** A step with {@code batch} would otherwise get each input alone, the moment it is made. */
  private boolean fillsCommands() {
    return settings.get(Keys.BATCH).orElse(1) == 1 || ready.size() >= settings.itemsAtOnce();
  }

  /** Approves the items whose removed outputs are asked for, and removes those that are used up. */
  private void tendTemporaries() throws IOException, InterruptedException {
    List<DueItem> items =
        remakes == null
            ? List.of()
            : remakes.tend(attempts == null && approved.isEmpty(), !recipeChanged);
    if (!items.isEmpty()) {
      expect(items, 0);
      approved.addAll(items);
    }
  }

  private boolean isRemake(DueItem item) {
    return remakes != null && remakes.isUnderWay(item.key());
  }

  private void expect(List<DueItem> items, int toPrune) {
    hasWorked = true;
    long bytes = items.stream().mapToLong(item -> item.input().stamp().size()).sum();
    reporter.meter().expect((long) items.size() + toPrune, bytes);
  }

  private void admitAll(Survey survey) {
    survey.gone().forEach(entry -> gone.put(entry.key(), entry));
    admitItems(survey);
    if (!survey.isIdle() || !inputs.areComplete() || remakes != null) {
      reporter.meter().begin(Progress.Phase.WORKING, 0, 0);
    }
  }

  private void admitItems(Survey survey) {
    survey.due().forEach(this::admit);
    if (settings.canBeTried()) {
      doubted.addAll(survey.doubted());
      survey.doubted().forEach(item -> noteSettled(item.entry().key()));
    }
  }

  /** An item that is due is either waiting or ready. */
  private void admit(DueItem item) {
    outputs.expect(item.entry(), item.waitsFor());
    loans.keepInput(item);
    if (item.waitsFor() != null) {
      waiting.put(item.key(), item);
      settledEarly.remove(item.key());
      inputs.wakeLater(item);
    } else {
      ready.add(item);
      noteSettled(item.key());
    }
  }

  private void noteSettled(String key) {
    if (!inputs.areComplete()) {
      settledEarly.add(key);
    }
  }

  /**
   * Examines the items for which the work of another step is over, and the new ones that it made.
   */
  private void examineWokenItems() throws IOException, InterruptedException {
    StepInputs.Woken woken = inputs.wake(waiting, this::needsWholeSurvey);
    Map<String, Input> found = step.stores().inputsOf(woken);
    Set<String> keys = new LinkedHashSet<>(woken.keys());
    keys.addAll(found.keySet());
    if (keys.isEmpty()) {
      return;
    }
    Survey survey = step.examine(List.copyOf(found.values()));
    Set<String> unfinished = new HashSet<>();
    survey.due().forEach(item -> unfinished.add(item.key()));
    if (settings.canBeTried()) {
      survey.doubted().forEach(item -> unfinished.add(item.entry().key()));
    }
    for (String key : keys) {
      Entry entry = step.entryOf(key);
      boolean wasGone = forgetVerdict(key, entry);
      if (!unfinished.contains(key)) {
        loans.release(key);
      }
      if (entry == null) {
        outputs.withdraw(key);
      } else if (!found.containsKey(key)) {
        gone.put(key, entry);
        outputs.expectPruning(entry);
        reporter.countWork(Reason.GONE, 1);
      } else if (wasGone || !unfinished.contains(key)) {
        outputs.keep(entry);
      }
    }
    reporter.countInputs(found.size(), survey.doubted().size());
    survey.due().forEach(item -> reporter.countWork(item.reason(), 1));
    admitItems(survey);
    loans.releaseExamined(keys);
  }

  /** Takes back what was found of an item before. Returns whether it was thought to be gone. */
  private boolean forgetVerdict(String key, @Nullable Entry entry) {
    DueItem was = waiting.remove(key);
    boolean wasGone = gone.remove(key) != null;
    if (was != null || wasGone) {
      reporter.countWork(was != null ? was.reason() : Reason.GONE, -1);
    }
    if (was != null || (entry != null && !wasGone)) {
      reporter.countInputs(-1, 0);
    }
    return wasGone;
  }

  /**
   * Whether a change to this item's input, which nothing announced, calls for a second survey of
   * the step. The item may be running already, or be a fresh group, whose members are not in
   * memory.
   */
  private boolean needsWholeSurvey(String key) {
    return settledEarly.contains(key)
        || (settings.get(Keys.GROUP).isPresent()
            && !waiting.containsKey(key)
            && !gone.containsKey(key)
            && step.entryOf(key) != null);
  }

  /** Approves the ready items that no loss of an input can concern. */
  private void approveEarly() throws IOException, InterruptedException {
    List<DueItem> items = new ArrayList<>();
    Predicate<DueItem> mayConcernLoss =
        new Losses(settings, step.stores().destination, gone.values(), loans.temporarySources() > 0)
            ::mayConcern;
    ready.forEach(item -> (mayConcernLoss.test(item) ? readyAfterPruning : items).add(item));
    ready.clear();
    if (!items.isEmpty()) {
      step.checkAndJournal(items);
      approve(items, List.of(), List.of());
    }
  }

  /** Surveys the step again, if another step has ended that changed something unannounced. */
  private void takeLastLook() throws IOException, InterruptedException {
    mayStartEarly = false;
    if (!inputs.owesLastLook()) {
      return;
    }
    if (inputs.takeLastLook() || recipeChanged || step.job().dependencies().hasAnyChanged()) {
      Stream.of(waiting, gone).forEach(Map::clear);
      Stream.of(ready, readyAfterPruning, doubted, failedEarly).forEach(List::clear);
      recipeChanged = false;
      admitAll(step.surveyAgain());
    }
    step.noteCompleteInputs();
    if (!inputs.expectsNews()) {
      takeOutcomes(List.copyOf(failedEarly));
      failedEarly.clear();
    }
  }

  /** Does all that needs the inputs to be complete, and approves every item that is ready. */
  private void approveTheRest() throws IOException, InterruptedException {
    Doubts.Settled trials = settleDoubts();
    List<DueItem> items =
        Stream.concat(ready.stream(), readyAfterPruning.stream())
            .sorted(DueItem::inOrderOfWork)
            .toList();
    List<Entry> toPrune = List.copyOf(gone.values());
    Stream.of(ready, readyAfterPruning).forEach(List::clear);
    gone.clear();
    boolean hasWork = !recipeChanged && items.size() + toPrune.size() > 0;
    if (hasWork) {
      step.askGuard(
          Stream.concat(items.stream(), waiting.values().stream()).toList(), toPrune, trials);
    }
    // Later steps could not be surveyed while it was open what the trials would find.
    outputs.announceAllWork(true);
    if (hasWork) {
      approve(items, toPrune, trials.tried());
    }
  }

  /** Tries a few of the items in doubt. All of them are then either fresh or ready. */
  private Doubts.Settled settleDoubts() throws IOException, InterruptedException {
    if (doubted.isEmpty()) {
      return Doubts.Settled.NOTHING;
    }
    hasWorked = true;
    Doubts.Settled trials = step.jobWork().settle(doubted, staging, maxTime);
    reporter.meter().begin(Progress.Phase.WORKING, 0, 0);
    for (Finding.Fresh item : doubted) {
      outputs.withdraw(item.entry().key());
      loans.release(item.entry().key());
    }
    doubted.clear();
    for (DueItem item : trials.due()) {
      reporter.countWork(item.reason(), 1);
      admit(item);
    }
    return trials;
  }

  /**
   * Prunes, and records the items that need no command. The others are approved.
   *
   * @param tried the outcomes of items that a trial has run already
   */
  private void approve(List<DueItem> items, List<Entry> toPrune, List<Outcome.OfItem> tried)
      throws IOException, InterruptedException {
    expect(items, toPrune.size());
    Map<String, DueItem> toRun = new LinkedHashMap<>();
    items.forEach(item -> toRun.put(item.key(), item));
    List<Outcome.OfItem> withoutCommand = new ArrayList<>(tried);
    withoutCommand.addAll(Outcome.withoutCommand(items));
    withoutCommand.forEach(outcome -> toRun.remove(outcome.item().key()));
    attemptsBegan = attempts == null ? System.nanoTime() : attemptsBegan;
    // Copies are staged before pruning, which may delete the outputs that they are copied from.
    for (Outcome.Made copy :
        step.jobWork().stageCopies(List.copyOf(toRun.values()), staging, maxTime)) {
      toRun.remove(copy.item().key());
      withoutCommand.add(copy);
    }
    step.jobWork().prune(toPrune, maxTime);
    for (Entry entry : toPrune) {
      if (step.entryOf(entry.key()) == null) {
        outputs.withdraw(entry.key());
      }
    }
    takeOutcomes(withoutCommand);
    approved.addAll(toRun.values());
  }

  /** Hands the approved items to the executor. If it takes no more for now, they stay approved. */
  private void startApproved() throws IOException {
    if (approved.isEmpty()) {
      return;
    }
    if (attempts == null) {
      attemptsBegan = System.nanoTime();
      attempts = step.jobWork().start(List.copyOf(approved), staging, maxTime);
      approved.clear();
    } else if (attempts.offer(approved)) {
      approved.clear();
    }
  }

  /** Records outcomes, and stops the step if one of them says that it cannot go on. */
  private void takeOutcomes(List<? extends Outcome> batch)
      throws IOException, InterruptedException {
    if (batch.isEmpty()) {
      return;
    }
    if (batch.getLast() instanceof Outcome.End) {
      attempts = null;
    }
    Throwable stop = publish(batch);
    if (stop instanceof RecipeDependencies.Changed) {
      giveUpRecipe(stop);
    } else {
      Faults.rethrow(stop);
    }
    if (step.jobWork().recorder().sawFullDisk() && staging.isFull()) {
      throw step.jobWork().fullDisk();
    }
  }

  /**
   * Publishes and records results, and announces them to the items that wait for them. Returns what
   * has stopped the attempts, or null.
   */
  private @Nullable Throwable publish(List<? extends Outcome> batch) throws IOException {
    List<Outcome> results = new ArrayList<>();
    Throwable stop = null;
    boolean isEarly = isBeforeLastLook();
    for (Outcome outcome : batch) {
      Outcome judged =
          outcome instanceof Outcome.Made made
              ? new EarlyStart(step).discardIfTooEarly(made, attemptsBegan)
              : outcome;
      if (judged instanceof Outcome.Waiting(DueItem item, Upstream cause) && isRemake(item)) {
        results.add(new Outcome.Deferred(item, cause.note()));
      } else if (judged instanceof Outcome.Waiting(DueItem item, Upstream cause)) {
        putBack(item, cause);
      } else if (judged instanceof Outcome.Stopped(Throwable cause)) {
        stop = requireNonNullElse(stop, cause);
      } else if (isEarly
          && judged instanceof Outcome.Failed failed
          && failed.mayPass()
          && !isRemake(failed.item())) {
        failedEarly.add(failed);
      } else {
        results.add(judged);
      }
    }
    Recorder recorder = step.jobWork().record(results);
    // A worker may fail at its end, and its items are then due again.
    if (attempts == null || !settings.get(Keys.WORKER)) {
      for (Recorder.Finished item : recorder.takeFinished()) {
        if (remakes == null || !remakes.finish(item)) {
          outputs.replace(item.before(), item.now());
          step.keepLinked(item.now());
          loans.release(item.now().key());
        }
      }
      outputs.announce();
    }
    if (remakes != null) {
      remakes.giveUp(recorder.undone()::contains);
    }
    return stop;
  }

  /** The command read a file that another step has yet to make. Those after it would do so too. */
  private void putBack(DueItem item, Upstream cause) {
    mayStartEarly &= cause.isFinal();
    if (!settings.canBeTried() && !cause.isFinal()) {
      reporter.warn(
          "a command with effects outside out ran before the step "
              + cause.step()
              + " had made a file that it reads, so it runs again. Name that step in needs.");
    }
    List<DueItem> items = new ArrayList<>(List.of(item));
    if (attempts != null && !cause.isFinal()) {
      items.addAll(attempts.withdraw());
    }
    for (DueItem each : items) {
      reporter.meter().expect(-1, -each.input().stamp().size());
      admit(each.waitingFor(cause));
    }
  }

  /**
   * Another step may have written that file of the recipe. The last look then starts this one anew.
   */
  private void giveUpRecipe(Throwable change) {
    recipeChanged = true;
    mayStartEarly = false;
    approved.clear();
    if (attempts != null) {
      attempts.stop();
    }
    if (!isBeforeLastLook()) {
      reporter.problem(String.valueOf(change.getMessage()));
    }
  }

  private boolean isBeforeLastLook() {
    return inputs.expectsNews() || inputs.owesLastLook();
  }

  private List<Outcome> stopAndTake() throws InterruptedException {
    requireNonNull(attempts).stop();
    List<Outcome> batch = attempts.take(Long.MAX_VALUE);
    attempts = batch.getLast() instanceof Outcome.End ? null : attempts;
    return batch;
  }

  private void finish() throws IOException, InterruptedException {
    boolean hadWork = hasWorked || !waiting.isEmpty();
    if (hadWork) {
      Recorder recorder = step.jobWork().recorder();
      recorder.blocked(waiting.values().stream().sorted(DueItem::inOrderOfWork).toList());
      if (recorder.sawFullDisk()) {
        throw step.jobWork().fullDisk();
      }
      step.jobWork().storeOwnWrites(!recipeChanged);
    }
    step.noteUnfinished(waiting);
    if (!recipeChanged) {
      step.runAfter(staging, hadWork, () -> loans.gatherAll(this::workMeanwhile));
    }
    loans.end(reporter.summary(), recipeChanged);
  }

  /** The outputs that {@code after} waits for may be the step's own. */
  private void workMeanwhile() throws IOException, InterruptedException {
    drive(() -> false);
    step.await(() -> TimeUnit.NANOSECONDS.sleep(LOOK_NANOS));
  }
}
