package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.store.Companions;
import dev.stet.store.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The absolute paths of an item's input, of all that could be a member of it, and of its output.
 * They have checks of their own, so they are no dependencies.
 */
final class OwnPaths implements Predicate<String> {
  private final Set<String> trees = new HashSet<>();
  private final Set<String> members = new HashSet<>();

  /**
   * A sidecar's path starts with its input's folder and stem. The twenty or so that each input may
   * have are spelled out only for a path that starts so, since a group may have a million inputs.
   */
  private final Map<String, List<String>> inputsByStem = new HashMap<>();

  private final @Nullable String out;

  OwnPaths(DependencyPaths paths, Input input, String mainOutput) {
    for (Input each : input.isGroup() ? input.group() : List.of(input)) {
      String in = paths.inSrc(each.path());
      trees.add(in);
      // A system call for each member of a group would cost more than a needless dependency on a
      // link.
      trees.add(input.isGroup() ? in : paths.real(in));
      each.members().forEach(member -> members.add(paths.inSrc(each.pathOf(member))));
      inputsByStem
          .computeIfAbsent(Names.folder(in) + "/" + Names.stem(in), _ -> new ArrayList<>(1))
          .add(in);
    }
    out = paths.inOut(mainOutput);
  }

  @Override
  public boolean test(String path) {
    return members.contains(path)
        || (out != null && Names.isWithin(path, out))
        || liesInAnInput(path)
        || mayBeASidecar(path);
  }

  private boolean liesInAnInput(String path) {
    for (String each = path; !each.isEmpty(); each = Names.folder(each)) {
      if (trees.contains(each)) {
        return true;
      }
    }
    return false;
  }

  private boolean mayBeASidecar(String path) {
    for (int end = path.length(); end > path.lastIndexOf('/') + 1; end--) {
      boolean mayEndStem = end == path.length() || !Character.isLetterOrDigit(path.charAt(end));
      for (String in :
          mayEndStem
              ? inputsByStem.getOrDefault(path.substring(0, end), List.of())
              : List.<String>of()) {
        for (String sidecar : Companions.BUILT_IN.of(in)) {
          if (Companions.spellings(sidecar).contains(Names.name(path))) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
