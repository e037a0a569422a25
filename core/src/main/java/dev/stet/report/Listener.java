package dev.stet.report;

/**
 * Hears of an operation as it goes. Calls come one at a time, from any thread, and the operation
 * waits for each. So a method should return quickly, and must not throw. Later methods will have
 * defaults.
 */
public interface Listener {
  /** The recipe is known, and the inputs are about to be examined. */
  default void started(String recipe, Progress progress) {}

  /** Every input is examined, and nothing has been changed yet. */
  default void planned(Plan plan) {}

  /** An item's result is final. If it was processed, it is published and recorded. */
  default void item(Item item) {}

  /** An item has been tried, to settle a doubt or on request. */
  default void trial(Trial trial) {}

  /** Something that was decided, such as a change that was accepted. Nothing is wrong. */
  default void notice(String message) {}

  /** A step of a pipeline has ended. In a plan, it has been examined. */
  default void stepFinished(StepSummary step) {}

  /** Something that a person should know, and that fails nothing. */
  default void warning(String message) {}

  /**
   * The last call after {@link #planned}, even if the guard, a fault or an interrupt ends the run.
   */
  default void finished(Summary summary) {}
}
