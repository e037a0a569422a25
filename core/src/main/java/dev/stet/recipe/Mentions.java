package dev.stet.recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The words of a job's lines that may name a file.
 *
 * @param constant each word as it is written, and the path that it would be. These are in the
 *     recipe.
 * @param perItem the paths that each item records for itself: those with an item's placeholder, and
 *     those that follow a flag's letter or an @
 */
public record Mentions(Map<String, String> constant, List<Template> perItem) {
  Mentions() {
    this(new TreeMap<>(), new ArrayList<>());
  }

  /** Adds a word, and each of its parts after an equals sign. */
  void add(String written, String value) {
    if (!value.isEmpty()) {
      constant.put(written, value);
    }
    if (value.contains("=")) {
      add(written.substring(written.indexOf('=') + 1), value.substring(value.indexOf('=') + 1));
    }
  }

  /** Adds the ways in which a word may name a file that the recipe does not hold. */
  void addPerItem(Template word, Map<String, String> params) {
    if (word.placeholders().contains("out") || word.placeholders().contains("outdir")) {
      return;
    }
    String start = word.pieces().getFirst().text();
    boolean differs = word.constant(params).isEmpty();
    if (differs && !start.startsWith("-")) {
      addUnlessInput(word);
    }
    if (start.startsWith("@")
        || (start.length() > 1 && start.charAt(0) == '-' && Character.isLetter(start.charAt(1)))) {
      addUnlessInput(word.without(start.startsWith("@") ? 1 : 2));
    }
    if (start.contains("=")) {
      addPerItem(word.without(start.indexOf('=') + 1), params);
    }
  }

  private void addUnlessInput(Template path) {
    if (!path.fill(name -> name.equals("in") ? "" : name).isEmpty()) {
      perItem.add(path);
    }
  }
}
