package dev.stet.steps;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Ids;
import dev.stet.job.StetException;
import dev.stet.manifest.History;
import dev.stet.plan.ProgressMeter;
import dev.stet.plan.Reporter;
import dev.stet.process.Cancellation;
import dev.stet.recipe.Secrets;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.report.Progress;
import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import dev.stet.report.RecipeChange;
import dev.stet.report.RunningItem;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins what the steps of one operation report, and tells the listener one thing at a time. A plain
 * job's reports pass through as they are.
 */
public final class RunReporter implements Progress {
  private final Listener listener;
  private final Map<String, OfStep> steps = new LinkedHashMap<>();
  private final Map<String, String> recipes = new HashMap<>();
  private final Set<String> finished = new HashSet<>();
  private final List<Item> firstItems = new ArrayList<>();
  private final long began = System.nanoTime();
  private final @Nullable OfStep plain;
  private String recipe = "";
  private boolean planned;

  public RunReporter(List<Step> inOrder, Listener listener) {
    this.listener = listener;
    for (Step step : inOrder) {
      steps.put(step.name(), new OfStep(step));
    }
    plain = steps.get("");
  }

  public OfStep of(Step step) {
    return requireNonNull(steps.get(step.name()));
  }

  public synchronized void warn(String message) {
    listener.warning(message);
  }

  /** Joins the plans of all steps, by their names, and tells the listener. */
  public Plan planned(Map<String, Plan> plans) {
    Plan whole = plain != null ? requireNonNull(plans.get("")) : join(plans);
    synchronized (this) {
      planned = true;
      listener.planned(whole);
    }
    return whole;
  }

  /** Tells the listener the final counts, if it has heard of a plan. */
  public synchronized void finished(Summary summary) {
    if (planned) {
      summary.steps().forEach(this::finished);
      listener.finished(summary);
    }
  }

  public Summary summary() {
    return plain != null
        ? plain.reporter().summary()
        : sum(
            steps.values().stream().map(step -> step.summary(step.reporter().summary())).toList());
  }

  /** The id of the recipe, or of all the steps' recipes. It is empty while one is not known. */
  public synchronized String recipe() {
    return recipe;
  }

  public synchronized List<Item> firstItems() {
    return List.copyOf(firstItems);
  }

  /** The meter of each step, by its name. */
  public Map<String, ProgressMeter> meters() {
    Map<String, ProgressMeter> meters = new LinkedHashMap<>();
    steps.forEach((name, step) -> meters.put(name, step.reporter().meter()));
    return meters;
  }

  /** What has changed in the recipe of each step, with secrets masked. */
  public Map<String, List<RecipeChange>> recipeChanges() {
    Map<String, List<RecipeChange>> all = new LinkedHashMap<>();
    for (OfStep step : steps.values()) {
      List<RecipeChange> changes = step.reporter().recipeChanges();
      if (!changes.isEmpty()) {
        Secrets secrets = new Secrets(step.of.settings());
        all.put(step.step, changes.stream().map(secrets::mask).toList());
      }
    }
    return all;
  }

  /** How long redoing every input would take. */
  public Duration fullRun() {
    Duration total = Duration.ZERO;
    for (OfStep step : steps.values()) {
      total = total.plus(step.reporter().fullRun());
    }
    return total;
  }

  /** The sums of the steps that are under way. Work counts before examining. */
  @Override
  public Moment now() {
    List<RunningItem> running =
        steps.values().stream()
            .flatMap(step -> step.reporter().meter().running(step.step).stream())
            .sorted(Comparator.comparing(RunningItem::time).reversed())
            .toList();
    Moment all = new Moment(Phase.EXAMINING, Duration.ZERO, 0, 0, 0, 0, running);
    for (OfStep step : steps.values()) {
      if (!step.active) {
        continue;
      }
      Moment one = step.reporter().meter().now();
      if (one.phase() == all.phase() || one.phase() == Phase.WORKING || all.totalItems() == 0) {
        long kept = one.phase() == all.phase() ? 1 : 0;
        all =
            new Moment(
                one.phase(),
                Collections.max(List.of(one.elapsed(), all.elapsed().multipliedBy(kept))),
                one.items() + kept * all.items(),
                one.totalItems() + kept * all.totalItems(),
                one.bytes() + kept * all.bytes(),
                one.totalBytes() + kept * all.totalBytes(),
                running);
      }
    }
    return all;
  }

  private synchronized void finished(StepSummary step) {
    if (finished.add(step.name())) {
      listener.stepFinished(step);
    }
  }

  private Plan join(Map<String, Plan> plans) {
    List<Item> items = new ArrayList<>();
    Set<String> tracked = new TreeSet<>();
    List<StepSummary> summaries = new ArrayList<>();
    StringJoiner objections = new StringJoiner("\n");
    plans.forEach(
        (name, plan) -> {
          plan.items().forEach(item -> items.add(inStep(name, item)));
          tracked.addAll(plan.tracked());
          summaries.add(requireNonNull(steps.get(name)).summary(plan.summary()));
          plan.guard().ifPresent(objection -> objections.add("step " + name + ": " + objection));
        });
    return new Plan(
        recipe(),
        List.copyOf(tracked),
        Collections.unmodifiableList(items),
        sum(summaries),
        Optional.of(objections.toString()).filter(text -> !text.isEmpty()),
        plans.values().stream().anyMatch(Plan::afterDue),
        plans.values().stream().flatMap(plan -> plan.estimate().stream()).reduce(Duration::plus));
  }

  private Summary sum(List<StepSummary> all) {
    List<Failure> problems = new ArrayList<>();
    all.forEach(
        step ->
            step.summary()
                .problems()
                .forEach(
                    problem ->
                        problems.add(
                            new Failure(
                                "step " + step.name() + ": " + problem.error(),
                                problem.command(),
                                problem.log()))));
    Summary.Builder sum = Summary.builder();
    all.forEach(step -> sum.add(step.summary()).step(step));
    return sum.time(Duration.ofNanos(System.nanoTime() - began)).problems(problems).build();
  }

  private static Item inStep(String step, Item item) {
    return step.isEmpty()
        ? item
        : new Item(
            item.path(),
            item.reason(),
            item.result(),
            item.size(),
            item.outputs(),
            item.time(),
            item.usage(),
            item.tries(),
            item.wroteErrors(),
            item.note(),
            item.failure(),
            step,
            item.each());
  }

  /** Takes the reports of one step, and keeps its working time. */
  public final class OfStep implements Listener {
    private final Step of;
    private final String step;
    private final Reporter reporter = new Reporter(this);
    private volatile Map<String, Long> records = Map.of();
    private volatile boolean active;

    /** The timed parts that are under way, less the waits within them. */
    private int openParts;

    private long clockedNanos;
    private long clockedAt = System.nanoTime();

    private OfStep(Step of) {
      this.of = of;
      step = of.name();
    }

    public Reporter reporter() {
      return reporter;
    }

    /** Tells the listener that the step has ended. */
    public void finished() {
      if (plain == null) {
        RunReporter.this.finished(summary(reporter.summary()));
      }
    }

    public void countRecords(Map<String, Long> counts) {
      records = counts;
    }

    /** Does a part of the step's work, whose time counts and whose faults name the step. */
    public <T> T timed(Cancellation.Interruptible<T> work)
        throws IOException, InterruptedException {
      try {
        return measured(true, work);
      } catch (StetException e) {
        throw of.blame(e);
      }
    }

    public void time(Cancellation.Task work) throws IOException, InterruptedException {
      timed(work.withResult());
    }

    /** Waits for other steps, in the middle of timed work. That time does not count. */
    public void untimed(Cancellation.Interruptible<?> wait)
        throws IOException, InterruptedException {
      measured(false, wait);
    }

    private <T> T measured(boolean counts, Cancellation.Interruptible<T> part)
        throws IOException, InterruptedException {
      clock(counts ? 1 : -1);
      active = counts;
      try {
        return part.run();
      } finally {
        active = !counts;
        clock(counts ? -1 : 1);
      }
    }

    /** Returns the working time up to now, so that it is right in the middle of a run too. */
    private synchronized Duration clock(int moreOpenParts) {
      long now = System.nanoTime();
      clockedNanos += openParts * (now - clockedAt);
      clockedAt = now;
      openParts += moreOpenParts;
      return Duration.ofNanos(clockedNanos);
    }

    private StepSummary summary(Summary counts) {
      Summary own =
          Summary.builder().add(counts).time(clock(0)).problems(counts.problems()).build();
      return new StepSummary(step, of.from(), of.needs(), own, records);
    }

    @Override
    public void started(String id, Progress progress) {
      synchronized (RunReporter.this) {
        boolean isNew = recipes.put(step, id) == null;
        if (recipes.size() == steps.size()) {
          recipe =
              plain != null ? id : Ids.hex(Ids.of(recipes.values().stream().sorted().toList()));
          if (isNew) {
            listener.started(recipe, plain != null ? progress : RunReporter.this);
          }
        }
      }
    }

    @Override
    public void item(Item item) {
      Item named = inStep(step, item);
      synchronized (RunReporter.this) {
        if (firstItems.size() < History.MOST_ITEMS) {
          firstItems.add(named);
        }
        listener.item(named);
      }
    }

    @Override
    public void trial(Trial trial) {
      synchronized (RunReporter.this) {
        listener.trial(
            new Trial(trial.path(), trial.difference(), trial.time(), step, trial.each()));
      }
    }

    @Override
    public void notice(String message) {
      synchronized (RunReporter.this) {
        listener.notice(step.isEmpty() ? message : "step " + step + ": " + message);
      }
    }

    @Override
    public void warning(String message) {
      warn(step.isEmpty() ? message : "step " + step + ": " + message);
    }
  }
}
