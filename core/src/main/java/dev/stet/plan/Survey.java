package dev.stet.plan;

import dev.stet.manifest.Entry;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that differs between a source and its manifest. Fresh items are only counted.
 *
 * @param due by path, with retries last
 * @param refreshed entries of fresh items whose new stamps are worth saving
 * @param forgotten entries of inputs that the globs do not select, and that are gone
 * @param leftOut entries of items beyond {@code --only} that may need work
 * @param mounts the mount points to record
 * @param auditedAt the time up to which the audit has now read its share
 * @param doubted the items that are fresh unless a trial shows otherwise
 */
public record Survey(
    List<DueItem> due,
    List<Entry> gone,
    List<Entry> refreshed,
    List<Entry> forgotten,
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

  /** A survey of the same step, with only this work in it. */
  public Survey withWork(List<DueItem> items, List<Entry> goneOnes, Rejection rejected) {
    return new Survey(
        items, goneOnes, List.of(), List.of(), List.of(), counts, durations, mounts, auditedAt,
        List.of(), rejected);
  }

  /** The same survey with further items that need work. */
  public Survey plus(List<DueItem> more) {
    List<DueItem> items =
        Stream.concat(due.stream(), more.stream()).sorted(DueItem::inOrderOfWork).toList();
    return new Survey(
        items, gone, refreshed, forgotten, leftOut, counts, durations, mounts, auditedAt, doubted,
        rejection);
  }

  /** The same survey, in which these items are due and no longer in doubt. */
  public Survey withoutDoubts(List<DueItem> settled) {
    Set<String> keys = settled.stream().map(DueItem::key).collect(Collectors.toSet());
    List<Finding.Fresh> open =
        doubted.stream().filter(item -> !keys.contains(item.entry().key())).toList();
    return new Survey(
            due, gone, refreshed, forgotten, leftOut, counts, durations, mounts, auditedAt, open,
            rejection)
        .plus(settled);
  }

  /** The same survey without the items that have these keys. */
  public Survey without(Set<String> keys) {
    List<DueItem> items = due.stream().filter(item -> !keys.contains(item.key())).toList();
    List<Entry> rest = gone.stream().filter(entry -> !keys.contains(entry.key())).toList();
    return new Survey(
        items, rest, refreshed, forgotten, leftOut, counts, durations, mounts, auditedAt, doubted,
        rejection);
  }

  /**
   * How many inputs a survey met.
   *
   * @param examined those within {@code --only}
   * @param selected those that the globs select
   * @param members the same, where a group counts as its members. So does the next.
   * @param recorded the selected ones, gone or not, that have had a good run
   * @param dueBeyondOnly those beyond {@code --only} that are known to need work
   */
  public record InputCounts(
      long examined, long selected, long members, long recorded, long dueBeyondOnly) {}

  public boolean isIdle() {
    return due.isEmpty() && gone.isEmpty();
  }

  public long dueBytes() {
    return due.stream().mapToLong(item -> item.input().stamp().size()).sum();
  }
}
