package dev.stet.plan;

import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.recipe.Recipe;
import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Listener;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Trial;
import dev.stet.store.ItemKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts what an operation does, and tells its listener one thing at a time. */
public final class Reporter {
  /** The notes of a pruned item, which say what became of its outputs. */
  public static final String KEPT = "kept";

  public static final String DELETED = "deleted";

  /** A warning is given once a run. This bounds the memory that knowing so takes. */
  private static final int MOST_REMEMBERED = 1000;

  private final Listener listener;
  private final ProgressMeter meter = new ProgressMeter();
  private final long began = System.nanoTime();
  private final Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
  private final Map<Reason, Long> reasonsOfResults = new EnumMap<>(Reason.class);
  private final Map<Result, Long> results = new EnumMap<>(Result.class);
  private final List<Failure> problems = new ArrayList<>();

  private final Set<String> warned = new HashSet<>();
  private String recipe = "";
  private List<RecipeChange> recipeChanges = List.of();
  private Durations durations = new Durations();
  private AfterStatus after = AfterStatus.NOT_RUN;
  private int jobs = 1;
  private long inputs;

  private long leftByMaxTime;
  private long wroteErrors;
  private long millisSaved;
  private long kept;
  private long deleted;
  private long inDoubt;
  private long tried;
  private long different;
  private boolean guard;
  private boolean notKnown;

  public Reporter(Listener listener) {
    this.listener = listener;
  }

  public ProgressMeter meter() {
    return meter;
  }

  public synchronized void started(String recipeId) {
    recipe = recipeId;
    listener.started(recipeId, meter);
  }

  public synchronized void warn(String message) {
    if (warned.size() < MOST_REMEMBERED ? warned.add(message) : !warned.contains(message)) {
      listener.warning(message);
    }
  }

  public synchronized void notice(String message) {
    listener.notice(message);
  }

  public synchronized void trial(Trial trial) {
    tried++;
    different += trial.same() ? 0 : 1;
    meter.settle(trial.path(), trial.each());
    listener.trial(trial);
  }

  /** Notes a fault that belongs to no one item. It makes the run fail. */
  public synchronized void problem(Failure problem) {
    if (!problems.contains(problem)) {
      problems.add(problem);
    }
  }

  public void problem(String message) {
    problem(new Failure(message, "", ""));
  }

  public synchronized void item(Item item) {
    results.merge(item.result(), 1L, Long::sum);
    reasonsOfResults.merge(item.reason(), 1L, Long::sum);
    wroteErrors += item.result() == Result.PROCESSED && item.wroteErrors() ? 1 : 0;
    meter.settle(item.path(), item.each());
    if (item.result() == Result.PRUNED) {
      kept += item.note().orElse("").equals(KEPT) ? 1 : 0;
      deleted += item.note().orElse("").equals(DELETED) ? 1 : 0;
    }
    if (item.result() == Result.DEFERRED && !item.note().orElse("").equals(InputRules.ARRIVING)) {
      leftByMaxTime++;
    }
    meter.advance(1, item.reason() == Reason.GONE ? 0 : item.size());

    listener.item(item);
  }

  /** Counts an item as skipped after all, since its content turned out to be as recorded. */
  public synchronized void unchanged(DueItem item) {
    countWork(item.reason(), -1);
    meter.settle(ItemKey.path(item.key()), ItemKey.each(item.key()));
    meter.advance(1, item.input().stamp().size());
  }

  /** Counts the time of a command that did not have to run again. */
  public synchronized void saved(long millis) {
    millisSaved += millis;
  }

  public synchronized void after(AfterStatus status) {
    after = status;
  }

  /** Notes that an item now takes another time than its old entry said. */
  public synchronized void retime(Entry old, Entry current) {
    durations.remove(old);
    durations.add(current);
  }

  /** Takes the counts of a whole survey. Items that have their results already stay counted. */
  synchronized void surveyed(Survey survey, boolean stopped, int atOnce) {
    jobs = atOnce;
    inputs = survey.counts().examined();
    inDoubt = survey.doubted().size();
    durations = survey.durations();
    guard = stopped;
    reasons.clear();
    reasons.putAll(reasonsOfResults);
    survey.due().forEach(item -> countWork(item.reason(), 1));
    countWork(Reason.GONE, survey.gone().size());
  }

  /**
   * Notes how today's recipe differs from that of the due item which was made last. An item that
   * keeps failing may have an old recipe for ever, so it counts only if no item is fresh.
   */
  public synchronized void compareRecipes(Survey survey, CurrentRecipe current, Manifest manifest) {
    boolean anyFresh = survey.due().size() < survey.counts().examined();
    Entry.Made latest = null;
    for (DueItem item : survey.due()) {
      Entry.Made made = item.entry().made();
      boolean counts =
          item.reason() == Reason.RECIPE
              || item.reason() == Reason.FORCED
              || (item.reason() == Reason.RETRY && !anyFresh);
      if (counts
          && made != null
          && made.recipe() != current.id()
          && (latest == null || made.at() > latest.at())) {
        latest = made;
      }
    }
    if (latest != null && !current.matches(latest)) {
      recipeChanges =
          manifest
              .recipe(latest.recipe())
              .map(Recipe::concealed)
              .map(current.recipe()::changesFrom)
              .orElse(List.of());
    }
  }

  public synchronized List<RecipeChange> recipeChanges() {
    return recipeChanges;
  }

  /** Counts items that were found to need work after the survey, or takes back some that do not. */
  public synchronized void countWork(Reason reason, long more) {
    reasons.merge(reason, more, Long::sum);
  }

  /** Counts inputs that came or went after the survey, and those that are in doubt since. */
  public synchronized void countInputs(long more, long moreInDoubt) {
    inputs += more;
    inDoubt += moreInDoubt;
  }

  /** Notes whether earlier steps may yet add to the work that is counted. */
  public synchronized void mayGainWork(boolean may) {
    notKnown = may;
  }

  public synchronized void stoppedByGuard() {
    guard = true;
  }

  /** Takes the items of a step that has no survey, since it is a record job. */
  public synchronized void expect(List<Item> items, boolean stopped) {
    inputs = items.size();

    guard = stopped;
    reasons.clear();
    items.forEach(item -> reasons.merge(item.reason(), 1L, Long::sum));
  }

  public synchronized Summary summary() {
    return summary(count(Result.DEFERRED), count(Result.RESTORED));
  }

  synchronized Summary summary(long deferred, long restored) {
    long gone = reasons.getOrDefault(Reason.GONE, 0L);
    long todo = reasons.values().stream().mapToLong(Long::longValue).sum() - gone;
    Summary.Builder summary = Summary.builder();
    reasons.forEach(summary::add);
    return summary
        .add(Count.INPUTS, inputs)
        .add(Count.TODO, todo)
        .add(Count.SKIPPED, Math.max(0, inputs - todo))
        .add(Count.STEPS_NOT_KNOWN, notKnown ? 1 : 0)
        .add(Count.PROCESSED, count(Result.PROCESSED))
        .add(Count.REUSED, count(Result.REUSED))
        .add(Count.RESTORED, restored)
        .add(Count.MILLIS_SAVED, millisSaved)
        .add(Count.ADOPTED, count(Result.ADOPTED))
        .add(Count.FAILED, count(Result.FAILED))
        .add(Count.DEFERRED, deferred)
        .add(Count.BLOCKED, count(Result.BLOCKED))
        .add(Count.GONE, gone)
        .add(Count.PRUNED, count(Result.PRUNED))
        .add(Count.WROTE_ERRORS, wroteErrors)
        .add(Count.KEPT, kept)
        .add(Count.DELETED, deleted)
        .add(Count.BYTES_READ, meter.bytesRead())
        .add(Count.IN_DOUBT, inDoubt)
        .add(Count.TRIED, tried)
        .add(Count.DIFFERENT, different)
        .guard(guard)
        .after(after)
        .time(elapsed())
        .problems(problems)
        .build();
  }

  public synchronized long leftByMaxTime() {
    return leftByMaxTime;
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  public synchronized String recipe() {
    return recipe;
  }

  /** How long redoing every input would take. */
  public synchronized Duration fullRun() {
    return durations.fullRun(inputs, jobs);
  }

  private long count(Result result) {
    return results.getOrDefault(result, 0L);
  }
}
