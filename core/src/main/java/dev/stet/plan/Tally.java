package dev.stet.plan;

import dev.stet.manifest.Entry;
import dev.stet.manifest.History;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Counts what an operation does, and tells its listener one thing at a time. */
public final class Tally {
  private final Listener listener;
  private final Meter meter = new Meter();
  private final long began = System.nanoTime();
  private final Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
  private final Map<Result, Long> results = new EnumMap<>(Result.class);
  private final List<Failure> problems = new ArrayList<>();
  private final List<Item> firstItems = new ArrayList<>();
  private String recipe = "";
  private Durations durations = new Durations();
  private long inputs;
  private long todo;
  private long gone;
  private boolean guard;
  private boolean planned;

  public Tally(Listener listener) {
    this.listener = listener;
  }

  public Meter meter() {
    return meter;
  }

  public synchronized void started(String recipeId) {
    recipe = recipeId;
    listener.started(recipeId, meter);
  }

  public synchronized void warn(String message) {
    listener.warning(message);
  }

  public synchronized void problem(Failure problem) {
    problems.add(problem);
  }

  public void problem(String message) {
    problem(new Failure(message, "", ""));
  }

  public synchronized void item(Item item) {
    results.merge(item.result(), 1L, Long::sum);
    meter.advance(1, item.reason() == Reason.GONE ? 0 : item.size());
    if (firstItems.size() < History.MOST_ITEMS) {
      firstItems.add(item);
    }
    listener.item(item);
  }

  /** Notes that an item now takes another time than its entry said. */
  public synchronized void retime(Entry before, Entry after) {
    durations.remove(before);
    durations.add(after);
  }

  synchronized void surveyed(Survey survey, boolean stopped) {
    inputs = survey.inputs();
    todo = survey.dues().size();
    gone = survey.gone().size();
    durations = survey.durations();
    guard = stopped;
    survey.dues().forEach(due -> reasons.merge(due.reason(), 1L, Long::sum));
    if (gone > 0) {
      reasons.put(Reason.GONE, gone);
    }
  }

  synchronized void planned(Plan plan) {
    planned = true;
    listener.planned(plan);
  }

  /** Tells the listener the final counts, if it has heard of a plan. */
  public synchronized void finish(Summary summary) {
    if (planned) {
      listener.finished(summary);
    }
  }

  public synchronized Summary summary() {
    return summary(count(Result.DEFERRED));
  }

  synchronized Summary summary(long deferred) {
    return new Summary(
        inputs,
        todo,
        count(Result.PROCESSED),
        count(Result.REUSED),
        count(Result.ADOPTED),
        inputs - todo,
        count(Result.FAILED),
        deferred,
        gone,
        count(Result.PRUNED),
        Collections.unmodifiableMap(new EnumMap<>(reasons)),
        guard,
        meter.bytesRead(),
        elapsed(),
        List.copyOf(problems));
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  public synchronized List<Item> firstItems() {
    return List.copyOf(firstItems);
  }

  public synchronized String recipe() {
    return recipe;
  }

  public synchronized Duration fullRun(int jobs) {
    return durations.fullRun(inputs, jobs);
  }

  private long count(Result result) {
    return results.getOrDefault(result, 0L);
  }
}
