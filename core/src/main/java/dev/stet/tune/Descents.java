package dev.stet.tune;

import dev.stet.scan.Input;
import dev.stet.scan.Names;
import dev.stet.scan.Selection;
import dev.stet.scan.Source;
import dev.stet.scan.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sizes up a tree that is too large to walk, by Knuth's method: go down one random path, and take
 * each folder on it for typical of its siblings. The mean of many descents is unbiased.
 */
final class Descents {
  private static final int ENTRIES_LOOKED_AT = 64;
  private static final int MOST_DESCENTS = 4096;

  private final Site site;
  private final Source source;
  private final Consumer<Input> found;
  private volatile Load mean = Load.NONE;

  private Descents(Site site, Consumer<Input> found) throws IOException {
    this.site = site;
    this.source = site.source(_ -> {});
    this.found = found;
  }

  static Load estimate(Site site, Deadline deadline, Consumer<Input> found)
      throws IOException, InterruptedException {
    Descents descents = new Descents(site, found);
    deadline.allows(descents::repeat);
    return descents.mean;
  }

  private Load repeat() {
    Load sum = Load.NONE;
    for (int count = 1; count <= MOST_DESCENTS && !Thread.interrupted(); count++) {
      sum = descend("", 1, sum, List.of());
      mean = sum.over(count);
    }
    return sum;
  }

  private Load descend(String folder, double weight, Load before, List<Path> above) {
    List<Path> entries;
    List<Path> way = new ArrayList<>(above);
    try {
      Path real = source.locate(folder).toRealPath();
      if (above.contains(real) || site.rules().fenced().stream().anyMatch(real::startsWith)) {
        return before;
      }
      way.add(real);
      entries = Trees.list(real);
    } catch (IOException _) {
      return before;
    }
    Collections.shuffle(entries);
    List<Path> picked = entries.subList(0, Math.min(entries.size(), ENTRIES_LOOKED_AT));
    double each = weight * entries.size() / Math.max(1, picked.size());
    Selection selection = site.rules().selection();
    List<String> subfolders = new ArrayList<>();
    Load sum = before;
    for (Path entry : picked) {
      String path = Names.join(folder, Names.last(entry));
      boolean isFolder = Files.isDirectory(entry);
      if (isFolder && selection.reaches(path)) {
        subfolders.add(path);
      } else if (selection.selects(path) && !(isFolder && Names.extension(path).isEmpty())) {
        Input input = source.look(path);
        if (input.problem() == null) {
          found.accept(input);
          sum = sum.plus(input.stamp().size(), each);
        }
      }
    }
    return subfolders.isEmpty()
        ? sum
        : descend(subfolders.getFirst(), each * subfolders.size(), sum, way);
  }
}
