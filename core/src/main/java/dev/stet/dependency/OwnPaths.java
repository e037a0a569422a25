package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.store.Companions;
import dev.stet.store.Input;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The absolute paths of an item's input, or a batch's inputs, of all that could be a member of it,
 * and of its output. They have checks of their own, so they are no dependencies.
 */
final class OwnPaths implements Predicate<String> {
  private final Set<String> trees = new HashSet<>();
  private final Set<String> members = new HashSet<>();
  private final Set<String> above = new HashSet<>();
  private final SidecarNames sidecars;

  /** Only what lies at or below this path, if it is not null. */
  OwnPaths(@Nullable String tree) {
    sidecars = new SidecarNames(Companions.BUILT_IN::of);
    if (tree != null) {
      trees.add(DependencyPaths.tidy(tree));
    }
  }

  OwnPaths(DependencyPaths paths, Input input, String mainOutput) {
    this(null);
    add(paths, input, mainOutput);
  }

  /**
   * Those of several items. A look for a companion of one of them is no dependency of the others.
   */
  OwnPaths(DependencyFiles files, List<Input> inputs, List<String> mainOutputs) {
    sidecars = new SidecarNames(files.listings::companionsOf);
    for (int i = 0; i < inputs.size(); i++) {
      add(files.paths, inputs.get(i), mainOutputs.get(i));
    }
  }

  private void add(DependencyPaths paths, Input input, String mainOutput) {
    String output = paths.inOut(mainOutput);
    if (output != null) {
      trees.add(DependencyPaths.tidy(output));
    }
    for (Input each : input.isGroup() ? input.group() : List.of(input)) {
      String in = paths.inSrc(each.path());
      trees.add(in);
      // A system call for each member of a group would cost more than a needless dependency on a
      // link.
      trees.add(input.isGroup() ? in : paths.real(in));
      each.members().forEach(member -> members.add(paths.inSrc(each.pathOf(member))));
      sidecars.add(in);
      String folder = Names.folder(in);
      while (above.add(folder) && !folder.isEmpty()) {
        folder = Names.folder(folder);
      }
    }
  }

  @Override
  public boolean test(String path) {
    return Names.isWithinAny(path, trees) || members.contains(path) || sidecars.test(path);
  }

  /** Whether the input lies below this folder. */
  boolean isBelow(String folder) {
    return above.contains(folder);
  }
}
