package dev.stet.plan;

import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a survey needs to know of the steps before its own.
 *
 * @param waitsFor unfinished work that all its items wait for, or null
 * @param provisional whether the survey will be repeated once those steps have run
 */
public record EarlierSteps(@Nullable Upstream waitsFor, boolean provisional, Deletions deletions) {
  public static final EarlierSteps NONE = new EarlierSteps(null, false, () -> _ -> false);

  /** Finds the deletions in earlier steps, which takes a pass over their records. */
  @FunctionalInterface
  public interface Deletions {
    /** Tells of a lost input whether the guard of an earlier step answers for its loss. */
    Predicate<String> explain() throws IOException;
  }
}
