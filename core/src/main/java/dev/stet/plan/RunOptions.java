package dev.stet.plan;

import dev.stet.job.Option;
import java.util.List;

/**
 * What the caller asks of one operation.
 *
 * @param readAll whether every input and output is read, whatever {@code check} says
 */
public record RunOptions(
    boolean readAll, Doubts doubts, boolean yes, boolean force, boolean allowDeletes) {
  /** What becomes of the items in doubt. */
  public enum Doubts {
    LEFT_TO_TRIALS,
    ADOPTED,
    TRIED_ON_REQUEST
  }

  public static final RunOptions NONE = of();
  public static final RunOptions ADOPT = new RunOptions(false, Doubts.ADOPTED, false, false, false);
  public static final RunOptions TRY =
      new RunOptions(false, Doubts.TRIED_ON_REQUEST, false, false, false);
  public static final RunOptions VERIFY =
      new RunOptions(true, Doubts.LEFT_TO_TRIALS, false, false, false);

  public static RunOptions of(Option... options) {
    List<Option> given = List.of(options);
    return new RunOptions(
        false,
        Doubts.LEFT_TO_TRIALS,
        given.contains(Option.YES),
        given.contains(Option.FORCE),
        given.contains(Option.ALLOW_DELETES));
  }
}
