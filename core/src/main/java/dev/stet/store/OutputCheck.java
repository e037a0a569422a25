package dev.stet.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether an item's outputs are still as they were published.
 *
 * @param fault what is wrong with one of them, or null
 * @param restamped the outputs with their new mtimes, if some were only touched
 */
public record OutputCheck(@Nullable String fault, @Nullable List<Output> restamped) {
  public static final OutputCheck INTACT = new OutputCheck(null, null);

  static OutputCheck faulty(Output output, String how) {
    return new OutputCheck("the output " + output.name() + " " + how, null);
  }
}
