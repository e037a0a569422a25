package dev.stet.plan;

import dev.stet.manifest.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * All that differs between a source and its manifest. Fresh items are only counted.
 *
 * @param due by path, with retries last
 * @param refreshed entries of fresh items whose new stamps are worth saving
 * @param leftOut entries of items beyond {@code --only} that may need work
 * @param mounts the mount points to record
 * @param auditedAt the time up to which the audit has now read its share
 * @param doubted the items that are fresh unless a trial shows otherwise
 */
public record Survey(
    List<DueItem> due,
    List<Entry> gone,
    List<Entry> refreshed,
    List<Entry> leftOut,
    InputCounts counts,
    Durations durations,
    Set<String> mounts,
    long auditedAt,
    List<Finding.Fresh> doubted,
    Rejection rejection) {
  /**
   * The items in doubt that a trial has made due.
   *
   * @param why what was in doubt, and what the trial showed
   */
  public record Rejection(Set<String> keys, String why) {
    public static final Rejection NONE = new Rejection(Set.of(), "");
  }

  /** What is left to do once trials have made these items due, and have cleared the others. */
  public Survey afterTrials(List<DueItem> more, Rejection rejected) {
    List<DueItem> all = new ArrayList<>(due);
    all.addAll(more);
    all.sort(DueItem::inOrderOfWork);
    return new Survey(
        all, gone, List.of(), leftOut, counts, durations, mounts, auditedAt, List.of(), rejected);
  }

  /**
   * How many inputs a survey met.
   *
   * @param examined those within {@code --only}
   * @param selected those that the globs select
   * @param members the same, where a group counts as its members. So do the next two.
   * @param recorded the selected ones, gone or not, that have had a good run
   * @param lost those of them that are gone
   * @param dueBeyondOnly those beyond {@code --only} that are known to need work
   */
  public record InputCounts(
      long examined, long selected, long members, long recorded, long lost, long dueBeyondOnly) {}

  public boolean isIdle() {
    return due.isEmpty() && gone.isEmpty();
  }

  public long dueBytes() {
    return due.stream().mapToLong(item -> item.input().stamp().size()).sum();
  }
}
