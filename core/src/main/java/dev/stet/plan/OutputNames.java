package dev.stet.plan;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.store.Destination;
import dev.stet.store.ItemKey;
import dev.stet.store.Output;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The main outputs that a run is going to make. They are checked for collisions before any work.
 */
public final class OutputNames {
  private final Map<String, String> inputs = new HashMap<>();
  private final Set<String> contested = new HashSet<>();
  private final Set<String> waiting = new HashSet<>();

  /** The folders above the main outputs, each with an input whose output lies below it. */
  private final Map<String, String> folders = new HashMap<>();

  /** The input that each main output is made from. */
  public Map<String, String> inputs() {
    return inputs;
  }

  /** The main outputs that are, or hold, a file of another input's entry. */
  public Set<String> contested() {
    return contested;
  }

  /**
   * Adds the work of a survey. {@code isCurrent} tells whether an entry with a good run will keep
   * its main output's name.
   *
   * @param isWhole whether the survey has all the work that is left
   */
  void add(
      Destination destination,
      Manifest manifest,
      Survey survey,
      boolean isWhole,
      Predicate<Entry> isCurrent)
      throws IOException {
    // An item that waits for another step may turn out to be fresh, or gone.
    List<DueItem> items = survey.due().stream().filter(item -> item.waitsFor() == null).toList();
    if (isWhole) {
      waiting.clear();
      survey.due().stream()
          .filter(item -> item.waitsFor() != null)
          .forEach(item -> waiting.add(item.key()));
    }
    if (!destination.hasOutputs() || items.isEmpty()) {
      return;
    }
    for (DueItem item : items) {
      add(destination, item.key());
    }
    // A file has one owner, so outputs that are only made again can be in no other entry's way.
    if (items.stream().allMatch(item -> ownsItsMainOutput(item, destination))) {
      return;
    }
    Set<String> changing = new HashSet<>(inputs.values());
    survey.gone().forEach(entry -> changing.add(entry.key()));
    manifest.forEach(
        entry -> {
          Entry.Made made = entry.made();
          if (made != null
              && inputs.containsKey(made.output())
              && !changing.contains(entry.key())
              && !waiting.contains(entry.key())
              && isCurrent.test(entry)) {
            refuseIfTaken(made.output(), entry.key());
          }
          noteContested(entry);
        });
  }

  private static boolean ownsItsMainOutput(DueItem item, Destination destination) {
    Entry entry = item.entry();
    String main = destination.mainOutput(item.key());
    return entry.status() == Entry.Status.DONE
        && entry.outputs().stream()
            .anyMatch(output -> !output.isFolder() && output.name().equals(main))
        && requireNonNull(entry.made()).output().equals(main);
  }

  /** The main output of this run that a file is or lies in, or null if there is none. */
  public @Nullable String holding(String file) {
    for (String each = file; !each.isEmpty(); each = Names.folder(each)) {
      if (inputs.containsKey(each)) {
        return each;
      }
    }
    return null;
  }

  private void add(Destination destination, String input) throws IOException {
    String output = destination.mainOutput(input);
    refuseIfTaken(output, input);
    inputs.put(output, input);
    if (folders.containsKey(output)) {
      refuseIfTaken(output, folders.get(output));
    }
    String folder = Destination.folderOf(output);
    String objection =
        folder.isEmpty() || folders.containsKey(folder) ? null : destination.objection(folder);
    if (objection != null) {
      String key = destination.isInPlace() ? "makes" : "out-name";
      throw StetException.invalid(
          key,
          "the output of "
              + ItemKey.show(input)
              + " cannot be "
              + output
              + ": "
              + objection
              + ". Change "
              + key
              + ", or exclude the input.");
    }
    while (!folder.isEmpty() && folders.putIfAbsent(folder, input) == null) {
      refuseIfTaken(folder, input);
      folder = Names.folder(folder);
    }
  }

  private void refuseIfTaken(String output, String input) {
    String other = inputs.get(output);
    if (other != null && !other.equals(input)) {
      throw StetException.invalid(
          "out-name",
          ItemKey.show(other)
              + " and "
              + ItemKey.show(input)
              + " would both make "
              + output
              + ". Use an out-name that keeps them apart, such as {path}, or exclude one.");
    }
  }

  private void noteContested(Entry entry) {
    for (Output output : entry.outputs()) {
      String main = holding(output.name());
      if (main != null && !entry.key().equals(inputs.get(main))) {
        contested.add(main);
      }
    }
  }
}
