package dev.stet.report;

/**
 * The counts of the trials in one operation.
 *
 * @param inDoubt the items that a change may or may not bear on. They are no part of {@link
 *     Summary#todo} unless a trial makes them due.
 * @param different the tried items whose output would change
 */
public record TrialCounts(long inDoubt, long tried, long different) {
  public static final TrialCounts NONE = new TrialCounts(0, 0, 0);
}
