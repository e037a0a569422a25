package dev.stet.store;

import dev.stet.files.Names;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Warns at the end of a walk of each entry in {@code companions} that no input had. */
final class UnusedCompanions {
  private final Map<String, UnaryOperator<String>> unused = new LinkedHashMap<>();
  private final Consumer<String> warn;
  private boolean sawInput;

  UnusedCompanions(Companions companions, Selection selection, Consumer<String> warn) {
    this.warn = warn;
    if (selection.isWhole()) {
      unused.putAll(companions.named());
    }
  }

  /** Takes and returns each result of the walk, up to the null at its end. */
  @Nullable Found see(@Nullable Found found) {
    if (unused.isEmpty()) {
      return found;
    }
    if (found instanceof Input input && !(input instanceof Input.Broken)) {
      sawInput = true;
      unused.values().removeIf(companion -> has(input, companion.apply(input.path())));
    } else if (found == null && sawInput) {
      for (String text : unused.keySet()) {
        warn.accept(
            "companions: "
                + text
                + " matches no file for any input. Check its spelling. It is relative to the input's folder, or to src if it has {dir} or {path}.");
      }
      unused.clear();
    }
    return found;
  }

  private static boolean has(Input input, String companion) {
    String wanted = Names.folded(companion);
    return InputAssembler.namesBeside(input).stream()
        .anyMatch(name -> Names.folded(name).equals(wanted));
  }
}
