package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.apply.Recorder;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.Entry;
import dev.stet.plan.DueItem;
import dev.stet.plan.Finding;
import dev.stet.report.Reason;
import dev.stet.steps.Temporaries;
import dev.stet.store.Input;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The work of a temporary step for the steps after it. It makes again the outputs that they ask
 * for, and removes those that nobody needs. The step's own thread uses it.
 */
final class Remakes {
  private final FileStep step;
  private final Temporaries outputs;
  private final Set<String> underWay = new HashSet<>();
  private final Set<String> inDoubt = new HashSet<>();

  /** Today's inputs by their keys. They are listed only if an output is asked for. */
  private Map<String, Input> inputs = Map.of();

  Remakes(FileStep step, Temporaries outputs) {
    this.step = step;
    this.outputs = outputs;
  }

  boolean isUnderWay(String key) {
    return underWay.contains(key);
  }

  /**
   * Returns the items that were asked for since the last call, and that can be made as they were.
   */
  List<DueItem> takeWanted() throws IOException, InterruptedException {
    List<DueItem> items = new ArrayList<>();
    boolean isListed = false;
    for (Temporaries.Wanted wanted : outputs.takeWanted()) {
      String key = wanted.key();
      if (underWay.contains(key)) {
        continue;
      }
      if (step.outputs.isExpected(key)) {
        outputs.refuse(key, "needs work", step.outputs.hasEnded());
        continue;
      }
      Finding.Fresh fresh = ifFresh(key);
      if (fresh == null && !isListed) {
        // Earlier steps may have changed the input since it was listed.
        isListed = true;
        inputs = step.allInputs();
        fresh = ifFresh(key);
      }
      if (fresh == null) {
        outputs.refuse(
            key,
            "is temporary, and cannot be made again as it was, since it needs work itself",
            true);
      } else {
        underWay.add(key);
        if (!fresh.doubts().isEmpty()) {
          inDoubt.add(key);
        }
        items.add(
            new DueItem(
                fresh.input(),
                fresh.entry(),
                Reason.OUTPUT,
                null,
                "its temporary output is needed by " + wanted.by(),
                false));
      }
    }
    return items;
  }

  /**
   * Removes the outputs that are used up, and returns the items to run.
   *
   * @param isIdle whether no item of the step is running or about to
   * @param canRun false if the step's recipe no longer holds
   */
  List<DueItem> tend(boolean isIdle, boolean canRun) throws IOException, InterruptedException {
    giveUp(_ -> isIdle);
    if (step.removesOutputs()) {
      removeUnused();
    }
    List<DueItem> items = takeWanted();
    if (items.isEmpty() || !canRun) {
      giveUp(_ -> !canRun);
      return List.of();
    }
    step.jobWork().expectRemakes(items, inDoubt::contains);
    step.reporter.countWork(Reason.OUTPUT, items.size());
    return items;
  }

  /** Notes an item that is current now. Returns false unless it was only made again. */
  boolean finish(Recorder.Finished item) {
    String key = item.now().key();
    if (!underWay.remove(key)) {
      return false;
    }
    outputs.noteRemade(item.now());
    if (!contentOf(item.now()).equals(contentOf(item.before()))) {
      step.reporter.warn(
          ItemKey.show(key)
              + " was made again for a later step, and its output differs from the last time. Run again, so that all later items use the new output.");
    }
    return true;
  }

  private static Map<String, Digest> contentOf(Entry entry) {
    return entry.knownOutputs().stream().collect(Collectors.toMap(Output::name, Output::digest));
  }

  /** Refuses the items that are under way and that have failed or will not run. */
  void giveUp(Predicate<String> isLost) {
    for (String key : underWay.stream().filter(isLost).toList()) {
      underWay.remove(key);
      outputs.refuse(key, "is temporary, and could not be made again", true);
    }
  }

  /** Nothing is synced, since the next run removes again what a loss of power brings back. */
  private void removeUnused() throws IOException {
    for (String key : outputs.takeUnused(this::mayBeRemoved)) {
      step.jobWork().removeOutputs(requireNonNull(step.recordOf(key)));
    }
  }

  private boolean mayBeRemoved(String key) {
    Entry entry = step.recordOf(key);
    return entry != null
        && entry.mayBeRemoved()
        && !step.outputs.isExpected(key)
        && !underWay.contains(key);
  }

  private Finding.@Nullable Fresh ifFresh(String key) throws IOException, InterruptedException {
    Input input = inputs.get(key);
    Entry entry = step.recordOf(key);
    return input != null
            && entry != null
            && step.cancellation.interruptibly(
                    () -> step.job().examineAgain(input, entry, step.inputs))
                instanceof Finding.Fresh fresh
        ? fresh
        : null;
  }
}
