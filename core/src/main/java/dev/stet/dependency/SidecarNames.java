package dev.stet.dependency;

import dev.stet.files.Names;
import dev.stet.store.Formats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Tells whether an absolute path may be a sidecar of one of many inputs. A sidecar's path starts
 * with its input's folder and stem, so the twenty or so that each input may have are spelled out
 * only for a path that starts so.
 */
final class SidecarNames implements Predicate<String> {
  private final Function<String, List<String>> sidecarsOf;
  private final Map<String, List<String>> inputsByStem = new HashMap<>();

  SidecarNames(Function<String, List<String>> sidecarsOf) {
    this.sidecarsOf = sidecarsOf;
  }

  void add(String input) {
    inputsByStem
        .computeIfAbsent(Names.folder(input) + "/" + Names.stem(input), _ -> new ArrayList<>(1))
        .add(input);
  }

  @Override
  public boolean test(String path) {
    for (int end = path.length(); end > path.lastIndexOf('/') + 1; end--) {
      boolean mayEndStem = end == path.length() || !Character.isLetterOrDigit(path.charAt(end));
      if (mayEndStem
          && belongsToAny(path, inputsByStem.getOrDefault(path.substring(0, end), List.of()))) {
        return true;
      }
    }
    return false;
  }

  private boolean belongsToAny(String path, List<String> inputs) {
    for (String input : inputs) {
      for (String sidecar : sidecarsOf.apply(input)) {
        if (Formats.spellings(sidecar).contains(Names.name(path))) {
          return true;
        }
      }
    }
    return false;
  }
}
