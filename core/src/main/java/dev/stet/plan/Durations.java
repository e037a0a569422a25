package dev.stet.plan;

import dev.stet.manifest.Entry;
import dev.stet.store.Input;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * How long recorded items took and how much memory, and what follows for items without a record.
 */
public final class Durations {
  private long count;
  private long millis;
  private long bytes;
  private long peakBytes;
  private long largestMeasured;

  void add(Entry entry) {
    add(entry.millis(), entry.usage().peakBytes(), entry.size());
  }

  void add(long itsMillis, long itsPeak, long size) {
    weigh(itsMillis, size, 1);
    if (itsPeak > 0) {
      peakBytes = Math.max(peakBytes, itsPeak);
      largestMeasured = Math.max(largestMeasured, size);
    }
  }

  void add(Durations others) {
    count += others.count;
    millis += others.millis;
    bytes += others.bytes;
    peakBytes = Math.max(peakBytes, others.peakBytes);
    largestMeasured = Math.max(largestMeasured, others.largestMeasured);
  }

  /** The most memory that any recorded item took. */
  public long peakBytes() {
    return peakBytes;
  }

  /** The size of the largest input whose memory is on record. */
  public long largestMeasured() {
    return largestMeasured;
  }

  void remove(Entry entry) {
    weigh(entry.millis(), entry.size(), -1);
  }

  /**
   * Returns the item's own last time. Without one it returns the mean, of which half is scaled by
   * size.
   */
  public long millisFor(DueItem due) {
    return millisFor(due.entry(), due.input());
  }

  public long millisFor(Entry entry, Input input) {
    if (entry.millis() > 0 || count == 0) {
      return entry.millis();
    }
    double mean = (double) millis / count;
    return Math.round(
        bytes == 0 ? mean : (mean + (double) millis * input.stamp().size() / bytes) / 2);
  }

  /** Orders items so that no long one starts late and finishes alone. Retries stay last. */
  public Comparator<DueItem> longestFirst() {
    return (one, other) -> {
      int order = Boolean.compare(one.isRetry(), other.isRetry());
      order = order != 0 ? order : Long.compare(millisFor(other), millisFor(one));
      return order != 0
          ? order
          : Long.compare(other.input().stamp().size(), one.input().stamp().size());
    };
  }

  Optional<Duration> estimate(List<DueItem> dues, int jobs) {
    long total = 0;
    long longest = 0;
    for (DueItem due : dues) {
      long each = due.deferred() ? 0 : millisFor(due);
      total += each;
      longest = Math.max(longest, each);
    }
    return count == 0
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(Math.max(longest, total / jobs)));
  }

  Duration fullRun(long inputs, int jobs) {
    return count <= 0 || inputs == 0
        ? Duration.ZERO
        : Duration.ofMillis(Math.round((double) millis / count * inputs / Math.min(jobs, inputs)));
  }

  private void weigh(long itsMillis, long size, int sign) {
    if (itsMillis > 0) {
      count += sign;
      millis += sign * itsMillis;
      bytes += sign * size;
    }
  }
}
