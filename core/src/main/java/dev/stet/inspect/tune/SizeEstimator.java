package dev.stet.inspect.tune;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.process.Deadline;
import dev.stet.store.FolderSource;
import dev.stet.store.Input;
import dev.stet.store.Selection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates the size of a tree that is too large to walk, by Knuth's method. It follows one random
 * path down, and assumes that each folder on the path is typical of its siblings. The mean of many
 * paths is unbiased. The inputs that it meets join the folder's samples.
 */
final class SizeEstimator {
  private static final int ENTRIES_LOOKED_AT = 64;
  private static final int MOST_DESCENTS = 4096;

  private final MeasuredFolder measured;
  private final FolderSource source;
  private final Readers readers;

  private final Map<Path, List<Path>> listings = new HashMap<>();
  private volatile InputTotals mean = InputTotals.NONE;

  private SizeEstimator(MeasuredFolder measured, Readers readers) throws IOException {
    this.measured = measured;
    this.source = measured.source(_ -> {});
    this.readers = readers;
  }

  /** Stops at {@code enough} if it has found an input by then, and else at {@code last}. */
  static InputTotals estimate(MeasuredFolder measured, Deadline enough, Deadline last)
      throws IOException, InterruptedException {
    try (Readers readers = new Readers(measured.volume, 0)) {
      SizeEstimator estimator = new SizeEstimator(measured, readers);
      Tune.finishes(last, () -> estimator.repeat(enough));
      return estimator.mean;
    }
  }

  private InputTotals repeat(Deadline enough) throws InterruptedException {
    InputTotals sum = InputTotals.NONE;
    for (int count = 1;
        count <= MOST_DESCENTS && (sum.inputs() == 0 || !enough.isOver());
        count++) {
      sum = descend("", 1, sum, List.of());
      mean = sum.over(count);
    }
    return sum;
  }

  private InputTotals descend(String folder, double weight, InputTotals before, List<Path> above)
      throws InterruptedException {
    List<Path> entries;
    List<Path> way = new ArrayList<>(above);
    try {
      Path real = source.locate(folder).toRealPath();
      if (above.contains(real) || measured.rules.fenced().stream().anyMatch(real::startsWith)) {
        return before;
      }
      way.add(real);
      entries = listings.containsKey(real) ? listings.get(real) : Trees.list(real);
      listings.put(real, entries);
    } catch (IOException _) {
      return before;
    }
    Collections.shuffle(entries);
    int picked = Math.min(entries.size(), ENTRIES_LOOKED_AT);
    double each = weight * entries.size() / Math.max(1, picked);
    List<String> subfolders = Collections.synchronizedList(new ArrayList<>());
    List<Input> inputs = Collections.synchronizedList(new ArrayList<>());
    readers.forEach(
        picked,
        1,
        i -> classify(Names.join(folder, Names.last(entries.get(i))), subfolders, inputs));
    InputTotals sum = before;
    for (Input input : inputs) {
      measured.offer(input);
      sum = sum.plus(input.stamp().size(), each);
    }
    Collections.shuffle(subfolders);
    return subfolders.isEmpty()
        ? sum
        : descend(subfolders.getFirst(), each * subfolders.size(), sum, way);
  }

  /** Companions are left out: without a listing each would cost several guesses. */
  private void classify(String path, List<String> subfolders, List<Input> inputs) {
    Selection selection = measured.rules.selection();
    try {
      Stat stat = Stat.of(source.locate(path));
      if (stat.isFolder() && selection.reaches(path)) {
        subfolders.add(path);
      } else if (stat.isFile() && selection.selects(path)) {
        inputs.add(source.lookAlone(path));
      } else if (stat.isFolder() && selection.selects(path) && !Names.extension(path).isEmpty()) {
        inputs.add(source.look(path));
      }
    } catch (IOException _) {
      // A run would not read this entry either.
    }
  }
}
