package dev.stet.plan;

import dev.stet.store.Input;
import dev.stet.store.Upstream;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a survey needs to know of the work of other steps. */
public interface EarlierSteps {
  /** For a job that waits for no step. */
  EarlierSteps NONE = new EarlierSteps() {};

  /** The unfinished work that may change the files or the members of an input, or null. */
  default @Nullable Upstream writerOf(Input input) {
    return null;
  }

  /**
   * The unfinished work of needed steps that an item waits for, or null.
   *
   * @param readsAreKnown whether a trace tells which of their outputs the item reads
   */
  default @Nullable Upstream owed(boolean readsAreKnown) {
    return null;
  }

  /** Whether an earlier step has made, or will make, a file of this input in this run. */
  default boolean followsWork(Input input) {
    return false;
  }

  /** Whether no earlier step will add, remove or change an input. */
  default boolean areComplete() {
    return true;
  }

  /**
   * Returns a test of whether the guard of an earlier step answers for the loss of an input. It
   * takes a pass over the records of those steps.
   */
  default Predicate<String> explainedLosses() throws IOException {
    return _ -> false;
  }
}
