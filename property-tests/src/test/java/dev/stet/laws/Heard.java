package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.StetException;
import dev.stet.report.Item;
import dev.stet.report.Listener;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** All that one operation told its listener, and the exception that ended it, if one did. */
final class Heard implements Listener {
  final List<Item> items = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();

  /** The inputs for which the action was called, once for each call. */
  final List<String> ran = new CopyOnWriteArrayList<>();

  Summary summary;
  StetException stop;
  private final Map<Integer, Runnable> hooks = new HashMap<>();
  private int calls;

  static Map<String, Reason> reasons(List<Item> items) {
    return items.stream().collect(Collectors.toMap(Item::path, Item::reason));
  }

  /** Has something happen in the middle of the run. The plan is the first call, then each item. */
  void atCall(int call, Runnable hook) {
    hooks.put(call, hook);
  }

  Set<String> paths(Result... results) {
    return items.stream()
        .filter(item -> List.of(results).contains(item.result()))
        .map(Item::path)
        .collect(Collectors.toSet());
  }

  /** Asserts that the operation ran to its end. */
  Heard ended() {
    if (stop != null) {
      throw new AssertionError("the run stopped: " + stop.getMessage(), stop);
    }
    return this;
  }

  /** Asserts that nothing failed either. */
  Heard ok() {
    assertThat(ended().items).filteredOn(item -> item.result() == Result.FAILED).isEmpty();
    assertThat(summary.problems()).isEmpty();
    return this;
  }

  @Override
  public void planned(Plan plan) {
    hooks.getOrDefault(++calls, () -> {}).run();
  }

  @Override
  public void item(Item item) {
    items.add(item);
    hooks.getOrDefault(++calls, () -> {}).run();
  }

  @Override
  public void warning(String message) {
    warnings.add(message);
  }

  @Override
  public void finished(Summary counts) {
    summary = counts;
  }
}
