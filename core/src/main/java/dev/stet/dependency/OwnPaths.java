package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.store.Companions;
import dev.stet.store.Input;
import dev.stet.store.MadePath;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The absolute paths of an item's input, or a batch's inputs, of all that could be a member of it,
 * and of its output. They have checks of their own, so they are no dependencies.
 */
final class OwnPaths implements Predicate<String> {
  private final Set<String> trees = new HashSet<>();
  private final Set<String> members = new HashSet<>();
  private final Set<String> above = new HashSet<>();
  private final List<MadePath> madeInPlace = new ArrayList<>();
  private final SidecarNames sidecars;
  private final DependencyPaths paths;

  /** None at all. */
  OwnPaths(DependencyPaths paths) {
    this.paths = paths;
    sidecars = new SidecarNames(Companions.BUILT_IN::of);
  }

  OwnPaths(DependencyPaths paths, Input input, String mainOutput) {
    this(paths);
    add(input, mainOutput);
  }

  /**
   * Those of several items. A look for a companion of one of them is no dependency of the others.
   */
  OwnPaths(DependencyFiles files, List<Input> inputs, List<String> mainOutputs) {
    paths = files.paths;
    sidecars = new SidecarNames(files.listings::companionsOf);
    for (int i = 0; i < inputs.size(); i++) {
      add(inputs.get(i), mainOutputs.get(i));
    }
  }

  private void add(Input input, String mainOutput) {
    for (MadePath made : paths.made.absoluteOfItem(input.key())) {
      madeInPlace.add(made);
      addAbove(made.start());
    }
    String output = paths.inOut(mainOutput);
    if (output != null && madeInPlace.isEmpty()) {
      trees.add(DependencyPaths.tidy(output));
    }
    for (Input each : input.inputs()) {
      if (each instanceof Input.Row) {
        continue;
      }
      String in = paths.inSrc(each.path());
      trees.add(in);
      // A system call for each member of a group would cost more than a needless dependency on a
      // link.
      trees.add(input.isGroup() ? in : paths.real(in));
      each.members().forEach(member -> members.add(paths.inSrc(each.pathOf(member))));
      sidecars.add(in);
      addAbove(in);
    }
  }

  private void addAbove(String path) {
    String folder = Names.folder(path);
    while (above.add(folder) && !folder.isEmpty()) {
      folder = Names.folder(folder);
    }
  }

  @Override
  public boolean test(String path) {
    for (MadePath made : madeInPlace) {
      if (made.covers(path)) {
        return true;
      }
    }
    // A sidecar that another step makes is no member of the input, so it must be a dependency.
    return Names.isWithinAny(path, trees)
        || members.contains(path)
        || (sidecars.test(path) && !paths.made.isOfOtherStep(path));
  }

  /** Whether the input, or an output that is made in place, lies below this folder. */
  boolean isBelow(String folder) {
    return above.contains(folder);
  }
}
