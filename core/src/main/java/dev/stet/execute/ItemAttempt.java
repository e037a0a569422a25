package dev.stet.execute;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.DependencyFinder;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.plan.DueItem;
import dev.stet.plan.InputRules;
import dev.stet.process.Deadline;
import dev.stet.process.PlaceInRun;
import dev.stet.recipe.Templates;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.Input;
import dev.stet.store.Source;
import dev.stet.store.StagedFile;
import dev.stet.store.Staging;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Takes items from their inputs to staged results that are known to match those inputs.
 *
 * @param rewritten the inputs that a command has rewritten in this run, by their paths
 */
public record ItemAttempt(
    Settings job,
    Templates templates,
    Source source,
    Destination destination,
    InputRules rules,
    HeldPaths heldPaths,
    Consumer<String> warn,
    Set<String> rewritten,
    Batches batches) {
  /** No command takes more items, whatever {@code batch} says. */
  static final int LARGEST_BATCH = 10_000;

  static final String KEPT_CHANGING =
      "the input, or a file of the recipe, changed during each of two tries. If the input is still being copied, set settle.";

  /** Is called just before a command starts. */
  @FunctionalInterface
  interface BeforeCommand {
    void await(List<DueItem> items) throws InterruptedException;
  }

  /** What one lane runs its items with. */
  record Lane(
      ItemCommands commands,
      Staging staging,
      DependencyFinder finder,
      BeforeCommand beforeCommand,
      boolean lastTry,
      Deadline maxTime) {}

  /**
   * Tries the items of one command once, and returns their outcomes in the same order. The items
   * for which a batch's command gives no outcome are halved, so n items take fewer than 2n
   * commands.
   */
  List<Outcome> run(List<DueItem> items, Lane lane, PlaceInRun place) throws InterruptedException {
    Map<String, Outcome> outcomes = new HashMap<>();
    Deque<List<DueItem>> parts = new ArrayDeque<>();
    try {
      parts.addAll(items.size() == 1 ? List.of(items) : keptApart(items, lane));
    } catch (IOException _) {
      // Alone, each item meets the fault again if it concerns that item.
      items.forEach(item -> parts.add(List.of(item)));
    }

    while (!parts.isEmpty()) {
      List<DueItem> part = parts.pop();
      new CommandAttempt(this, lane, place, outcomes).run(part);
      List<DueItem> left = new ArrayList<>(part);
      left.removeIf(item -> outcomes.containsKey(item.key()));
      int half = left.size() / 2;
      if (!left.isEmpty()) {
        parts.push(left.subList(half, left.size()));
      }
      if (half > 0) {
        parts.push(left.subList(0, half));
      }
      while (!parts.isEmpty() && lane.maxTime.isOver()) {
        parts.pop().forEach(item -> outcomes.put(item.key(), Outcome.Deferred.byMaxTime(item)));
      }
    }

    List<Outcome> inOrder = new ArrayList<>();
    items.forEach(item -> inOrder.add(requireNonNull(outcomes.get(item.key()))));
    return inOrder;
  }

  /**
   * Divides a batch where one command would lose something. An input that another item is known to
   * read runs alone, so that the trace still shows that reading. And the files in one folder all
   * get the same group.
   */
  private List<List<DueItem>> keptApart(List<DueItem> items, Lane lane) throws IOException {
    Predicate<Input> isNeighbour =
        lane.finder.readBy(items.stream().map(item -> item.entry().dependencies()).toList());
    List<DueItem> sorted = new ArrayList<>(items);
    sorted.sort(Comparator.comparing(DueItem::key, Names.PATH_ORDER));

    List<List<DueItem>> parts = new ArrayList<>();
    Map<String, List<DueItem>> byGroup = new LinkedHashMap<>();
    for (DueItem item : sorted) {
      // Halving would repeat the effects of the items beside one that fails again.
      if (isNeighbour.test(item.input())
          || (!job.canBeTried() && item.entry().failures() != null)) {
        parts.add(List.of(item));
      } else {
        String group = lane.staging.groupOf(destination.mainOutput(item.key()));
        byGroup.computeIfAbsent(group, _ -> new ArrayList<>()).add(item);
      }
    }
    parts.addAll(byGroup.values());
    return parts;
  }

  /**
   * Reads and syncs what an item staged. This is apart from {@link #run}, so that the next command
   * need not wait.
   */
  Outcome readStaged(Outcome.Made made, Path folder) {
    try {
      if (madeNothing(folder)) {
        return made;
      }
      List<StagedFile> files =
          destination.readStaged(folder, destination.mainOutput(made.item().key()));
      List<Dependency> places = heldPaths.find(folder, files);
      return made.with(files)
          .with(places.isEmpty() ? made.dependencies() : made.dependencies().plus(places));
    } catch (IOException e) {
      return Outcome.Failed.by(made.item(), "cannot publish", e);
    }
  }

  boolean madeNothing(Path folder) throws IOException {
    return job.get(Keys.OPTIONAL_OUTPUT) && Trees.list(folder).isEmpty();
  }

  void warnOfUnowned(String name) {
    if (batches.isFirstWarning()) {
      warn.accept(
          "a batch left "
              + name
              + " in {outdir}, and that name does not show which item it belongs to. Such a batch runs again in halves, which is slow. Have the command name each file after its item's output, or write it elsewhere.");
    }
  }
}
