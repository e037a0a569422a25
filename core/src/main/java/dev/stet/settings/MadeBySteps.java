package dev.stet.settings;

import java.util.List;

/**
 * What the other steps of a pipeline make in place, as absolute globs.
 *
 * @param before of the steps that this one waits for
 * @param after of the steps that wait for this one
 * @param beside of the rest
 */
public record MadeBySteps(List<String> before, List<String> beside, List<String> after) {
  public static final MadeBySteps NONE = new MadeBySteps(List.of(), List.of(), List.of());

  public boolean isEmpty() {
    return before.isEmpty() && beside.isEmpty() && after.isEmpty();
  }
}
