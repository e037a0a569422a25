package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.report.DependencyStatus;
import dev.stet.report.Explanation;
import java.util.Comparator;
import java.util.List;

/**
 * The part of {@code why} that lists an item's dependencies, and the items that depend on a file.
 */
final class DependencyView {
  private static final int MOST_SHOWN = 50;

  private DependencyView() {}

  /** All that changed are listed, and the first of the job's own. The rest are counted. */
  static void dependencies(Explanation why, Console console) {
    if (why.dependencies().isEmpty()) {
      return;
    }
    console.print("\ndepends on:\n");
    int shown = 0;
    List<DependencyStatus> contentFirst =
        why.dependencies().stream()
            .sorted(Comparator.comparing(each -> each.aspect() != DependencyStatus.Aspect.CONTENT))
            .toList();
    for (DependencyStatus each : contentFirst) {
      boolean isTelling =
          !each.system()
              && (each.aspect() == DependencyStatus.Aspect.CONTENT || !each.path().startsWith("/"));
      if (each.changed() || (isTelling && shown < MOST_SHOWN)) {
        console.line("  " + each.path() + aspect(each) + (each.changed() ? "  changed" : ""));
        shown++;
      }
    }
    if (shown < contentFirst.size()) {
      console.line(
          (shown == 0 ? "  " : "  and ")
              + (contentFirst.size() - shown)
              + (shown == 0 ? " paths outside the job, all unchanged" : " more that are unchanged")
              + "; --json lists all");
    }
  }

  static void dependents(Explanation why, Console console) {
    List<String> dependents = why.dependents();
    dependents.stream().limit(MOST_SHOWN).forEach(path -> console.line("  " + path));
    if (dependents.size() > MOST_SHOWN) {
      console.line("  and " + (dependents.size() - MOST_SHOWN) + " more; --json lists all");
    }
  }

  static JsonObject json(DependencyStatus dependency) {
    return new JsonObject()
        .with("path", dependency.path())
        .with("aspect", dependency.aspect())
        .with("system", dependency.system())
        .with("changed", dependency.changed());
  }

  private static String aspect(DependencyStatus dependency) {
    return switch (dependency.aspect()) {
      case CONTENT -> "";
      case ABSENCE -> " (was absent)";
      case FOLDER -> " (is a folder)";
      case LINK -> " (where it leads)";
      case NAMES -> " (the names in it)";
      case SIDECARS -> " (its sidecars)";
      case VARIABLE -> " (a variable)";
      case PROGRAM -> " (found on PATH)";
      case PLACE -> " (an output holds its path)";
    };
  }
}
