package dev.stet.store;

import dev.stet.files.Names;
import dev.stet.store.Formats.Sidecar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What is known of the names beside an input. With all the names of its folder, finding its
 * companions needs no system call for those that it lacks.
 */
final class Siblings {
  /** For each lower-case extension, the rules that some name in the folder could satisfy. */
  private final Map<String, List<Sidecar>> rules;

  private final Map<String, List<String>> byFoldedName = new HashMap<>();
  private final boolean mayHoldCompanions;
  private final boolean isListed;

  private Siblings(
      Map<String, List<Sidecar>> rules,
      List<String> names,
      boolean mayHoldCompanions,
      boolean isListed) {
    this.rules = rules;
    this.mayHoldCompanions = mayHoldCompanions;
    this.isListed = isListed;
    if (mayHoldCompanions) {
      for (String name : names) {
        byFoldedName.computeIfAbsent(Names.folded(name), _ -> new ArrayList<>(1)).add(name);
      }
    }
  }

  /**
   * For one input whose folder was not listed, so that any of these rules may apply.
   *
   * @param known its companions at an earlier look, which show how their names are spelled
   */
  static Siblings unlisted(String path, List<Sidecar> rules, List<String> known) {
    return new Siblings(Map.of(Formats.extensionOf(path), rules), known, true, false);
  }

  /** For all the inputs in a folder with these names. */
  static Siblings listed(List<String> names, Companions companions) {
    Map<String, List<Sidecar>> rules = new HashMap<>();
    boolean hasLog = false;
    String lastEnding = "/";
    for (String name : names) {
      // Most names end as the one before did, and this test makes no new string.
      if (name.length() <= lastEnding.length() || !name.endsWith(lastEnding)) {
        String extension = Names.extension(name);
        lastEnding = extension.isEmpty() ? "/" : ".".concat(extension);
        rules.put(extension.toLowerCase(Locale.ROOT), List.of());
        hasLog |= Formats.isLog(name);
      }
    }
    boolean any = !companions.named().isEmpty();
    for (Map.Entry<String, List<Sidecar>> extension : rules.entrySet()) {
      List<Sidecar> possible = new ArrayList<>();
      for (Sidecar rule : Formats.sidecarsFor(extension.getKey())) {
        if (Formats.isLog(rule.suffix()) ? hasLog : hasExtensionOf(rule, rules.keySet())) {
          possible.add(rule);
          any = true;
        }
      }
      extension.setValue(possible);
    }
    return new Siblings(rules, names, any, true);
  }

  /** This is false for most folders, whose inputs then need no look-up at all. */
  boolean mayHoldCompanions() {
    return mayHoldCompanions;
  }

  List<Sidecar> rulesFor(String path) {
    return rules.getOrDefault(Formats.extensionOf(path), List.of());
  }

  /** The names in the folder that equal this one, ignoring case. */
  List<String> spellingsOf(String name) {
    return byFoldedName.getOrDefault(Names.folded(name), List.of());
  }

  /** Whether a file may have this name although {@link #spellingsOf} does not show it. */
  boolean mayOverlook(String name) {
    return !isListed || name.contains("/");
  }

  private static boolean hasExtensionOf(Sidecar rule, Set<String> extensions) {
    return rule.suffix().isEmpty()
        || extensions.contains(Formats.extensionOf("_".concat(rule.suffix())));
  }
}
