package dev.stet.plan;

import dev.stet.job.Option;
import java.util.List;

/**
 * What the caller asks of one operation.
 *
 * @param readAll whether every input and output is read, whatever {@code check} says
 */
public record RunOptions(
    boolean readAll,
    OnDoubt doubts,
    boolean yes,
    Force forced,
    boolean allowDeletes,
    boolean keepTemporary) {
  /** Which items are redone whatever their state. */
  public enum Force {
    NOTHING,
    /** Those whose inputs an earlier step makes in this run. */
    WHAT_FOLLOWS,
    EVERYTHING
  }

  /** What becomes of the items in doubt. */
  public enum OnDoubt {
    LEFT_TO_TRIALS,
    ADOPTED,
    TRIED_ON_REQUEST
  }

  public static final RunOptions NONE = of();
  public static final RunOptions ADOPT =
      new RunOptions(false, OnDoubt.ADOPTED, false, Force.NOTHING, false, false);
  public static final RunOptions TRY =
      new RunOptions(false, OnDoubt.TRIED_ON_REQUEST, false, Force.NOTHING, false, false);
  public static final RunOptions VERIFY =
      new RunOptions(true, OnDoubt.LEFT_TO_TRIALS, false, Force.NOTHING, false, false);

  public static RunOptions of(Option... options) {
    List<Option> given = List.of(options);
    return new RunOptions(
        false,
        OnDoubt.LEFT_TO_TRIALS,
        given.contains(Option.YES),
        given.contains(Option.FORCE) ? Force.EVERYTHING : Force.NOTHING,
        given.contains(Option.ALLOW_DELETES),
        given.contains(Option.KEEP_TEMPORARY));
  }

  public boolean force() {
    return forced == Force.EVERYTHING;
  }

  /** The same options with less force. The work stays accepted, if force accepted it. */
  public RunOptions forcing(Force less) {
    return forced == Force.NOTHING
        ? this
        : new RunOptions(readAll, doubts, true, less, allowDeletes, keepTemporary);
  }
}
