package dev.stet.laws;

import java.util.List;
import java.util.Map;

/**
 * A recipe, and the model of what it makes. A content's first letter picks the shape: "s" has a
 * sidecar, "f" is a folder whose files depend on the content, and any other is one file.
 *
 * @param lookup the content of a file that the recipe depends on
 */
record Method(String version, String param, String lookup, String outName) {
  static final List<String> OUT_NAMES = List.of("{path}", "{path}.txt", "{dir}/{stem}.out");
  static final Method FIRST = new Method("1", "x", "k", "{path}");

  String outputOf(String input) {
    return outName
        .replace("{path}", input)
        .replace("{dir}/{stem}", input.substring(0, Math.max(0, input.lastIndexOf('.'))));
  }

  /** The text of each file made from this content, by what follows the main output's name. */
  Map<String, String> make(String content, boolean shaped) {
    String text = String.join("|", content, version, param, lookup);
    return switch (shaped ? content.charAt(0) : 'p') {
      case 's' -> Map.of("", text, ".aux", "beside " + text);
      case 'f' -> Map.of("/head", "always the same", "/part-" + content.charAt(1) + "/rows", text);
      default -> Map.of("", text);
    };
  }
}
