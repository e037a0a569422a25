package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.store.Input;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Tells which facts of a batch's command belong to an item: all but those about the files of the
 * other items.
 *
 * <p>A command may also read one item's file for the sake of another, as it would an included
 * header. A trace does not say for whom a file is opened, but such a <em>neighbour</em> is opened
 * more often than the files like it. It stays a dependency of the other items.
 */
final class FellowInputs {
  /** Programs open some formats more often than others, but not this many times as often. */
  private static final int FACTOR_BETWEEN_FORMATS = 2;

  private final DependencyPaths paths;
  private final List<Input> inputs;
  private final OwnPaths all;
  private final Set<String> named;
  private final Set<String> neighbours = new HashSet<>();

  /** {@code named} has the absolute paths of the files that the job names for any of the items. */
  FellowInputs(
      DependencyFiles files, List<Input> inputs, List<String> mainOutputs, Set<String> named) {
    this.inputs = inputs;
    this.named = named;
    paths = files.paths;
    all = new OwnPaths(files, inputs, mainOutputs);
  }

  /** {@code wasUsed} is false for an input without an output, which may have been read less. */
  void findNeighbours(Trace trace, Predicate<Input> wasUsed) {
    Map<String, Boolean> files = new HashMap<>();
    named.forEach(path -> files.put(path, true));
    for (Input input : inputs) {
      boolean used = wasUsed.test(input);
      input.allMembers().forEach(member -> files.put(paths.inSrc(input.pathOf(member)), used));
    }

    Map<String, Integer> opens = new HashMap<>();
    Map<String, String> realPaths = new HashMap<>();
    for (Access access : trace.accesses()) {
      if (access.use().readsContent()) {
        opens.merge(
            access.real(), 1 + trace.reopened().getOrDefault(access.path(), 0), Integer::sum);
        String path = files.containsKey(access.real()) ? access.real() : access.spelled();
        if (files.containsKey(path)) {
          realPaths.put(path, access.real());
        }
      }
    }

    Map<String, Integer> usual = new HashMap<>();
    realPaths.forEach(
        (path, real) -> {
          if (files.getOrDefault(path, false)) {
            usual.merge(Names.extension(path), opens.getOrDefault(real, 0), Math::min);
          }
        });
    int most = usual.isEmpty() ? 0 : FACTOR_BETWEEN_FORMATS * Collections.min(usual.values());
    // A glob that each item reads opens all files alike, but at least once for each item.
    boolean allReadAll = most >= FACTOR_BETWEEN_FORMATS * inputs.size() && globsInputs(trace);
    realPaths.forEach(
        (path, real) -> {
          int allowed = Math.min(most, usual.getOrDefault(Names.extension(path), most));
          if (allReadAll || (most > 0 && opens.getOrDefault(real, 0) > allowed)) {
            Collections.addAll(neighbours, path, real);
          }
        });
  }

  /** GDAL lists the folder of each input, but only for sidecars. */
  private boolean globsInputs(Trace trace) {
    return !trace.usedGdal()
        && trace.accesses().stream()
            .anyMatch(
                access ->
                    access.use() == Access.Use.LIST
                        && all.isBelow(access.real())
                        && !all.test(access.real()));
  }

  /**
   * An input that is reported is a neighbour too. A command that reports all its inputs, as a
   * depfile does, says nothing by that.
   */
  void addReported(List<String> reported, boolean byCommand) {
    Set<String> files = new HashSet<>();
    reported.forEach(given -> files.add(paths.path(paths.nameOf(given))));
    if (!byCommand
        || !inputs.stream().allMatch(input -> files.contains(paths.inSrc(input.path())))) {
      neighbours.addAll(files);
    }
  }

  /** Whether an absolute path is a file of one item, and no dependency of the others. */
  boolean isOwn(String path) {
    return all.test(path) && !neighbours.contains(path);
  }

  boolean holdsInput(String folder) {
    return all.isBelow(folder);
  }

  /** Whether a fact about this absolute path may belong to some of the items alone. */
  boolean concerns(String path) {
    return named.contains(path) || all.isBelow(path) || all.test(path);
  }

  /** Whether such a fact belongs to the item with these paths of its own. */
  boolean belongsTo(OwnPaths own, Set<String> ownNamed, Dependency fact, String path) {
    if (fact.kind() == Dependency.Kind.OTHER_NAMES) {
      return own.isBelow(path) || !all.isBelow(path);
    }
    if (own.test(path)) {
      return !fact.isState();
    }
    return neighbours.contains(path)
        || ownNamed.contains(path)
        || !(named.contains(path) || all.test(path));
  }
}
