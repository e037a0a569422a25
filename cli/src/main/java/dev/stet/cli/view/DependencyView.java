package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.DependencyStatus;
import java.util.Comparator;
import java.util.List;

/** The lists of {@code why}. Unless it is verbose, it shows a few lines and counts the rest. */
record DependencyView(boolean verbose, Console console) {
  private static final int MOST_SHOWN = 10;

  /** Those that changed come first, and then the files in the job's folder. */
  void dependencies(List<DependencyStatus> all) {
    if (all.isEmpty()) {
      return;
    }
    console.print("\ndepends on:\n");
    List<DependencyStatus> shown =
        all.stream()
            .filter(each -> verbose || each.changed() || isOwnFile(each))
            .sorted(
                Comparator.comparing((DependencyStatus each) -> !each.changed())
                    .thenComparing(each -> each.aspect() != DependencyStatus.Aspect.CONTENT))
            .limit(verbose ? all.size() : MOST_SHOWN)
            .toList();
    for (DependencyStatus each : shown) {
      console.line("  " + each.path() + aspect(each) + (each.changed() ? "  changed" : ""));
    }
    int rest = all.size() - shown.size();
    if (rest > 0) {
      long changed = all.stream().filter(DependencyStatus::changed).skip(MOST_SHOWN).count();
      console.line(
          "  %s, %s changed. --verbose lists all."
              .formatted(
                  shown.isEmpty() ? Amounts.count(rest, "path") : "and " + rest + " more",
                  changed == 0 ? "none" : changed));
    }
  }

  void names(List<String> all) {
    int shown = verbose ? all.size() : Math.min(all.size(), MOST_SHOWN);
    all.subList(0, shown).forEach(name -> console.line("  " + name));
    if (shown < all.size()) {
      console.line("  and " + (all.size() - shown) + " more. --verbose lists all.");
    }
  }

  private static boolean isOwnFile(DependencyStatus dependency) {
    return dependency.aspect() == DependencyStatus.Aspect.CONTENT
        && !dependency.path().startsWith("/");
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
      case ABSENCE -> " (looked for, and not found)";
      case FOLDER -> " (is a folder)";
      case LINK -> " (the target of the link)";
      case NAMES -> " (the names in the folder)";
      case SIDECARS -> " (which sidecar files it has)";
      case VARIABLE -> " (a variable)";
      case PROGRAM -> " (found on PATH)";
      case PLACE -> " (an output holds its path)";
    };
  }
}
