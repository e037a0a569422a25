package dev.stet.execute;

import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.process.Effort;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Says how much memory the items of one step need, from the key {@code memory}, the records, and
 * what this run has seen. It is thread-safe.
 */
final class MemoryNeeds {
  /** The size of a smaller input says nothing about the memory that its command takes. */
  private static final long SMALL_INPUT = 1 << 20;

  /** A peak that differs by less than this from the last one is no news. */
  private static final long SMALL_PEAK = 16 << 20;

  /** The key {@code memory}, or 0 without it. */
  private final long declared;

  /** What each item that was killed beside others is thought to need, until it has run alone. */
  private final Map<String, Long> killed = new HashMap<>();

  private long peak;
  private long largestInput;

  /** The highest peak of an item that took far more than was expected, as after a new recipe. */
  private long unexpected;

  /** No item of the step is taken to need less. */
  private long least;

  MemoryNeeds(Settings job) {
    declared = job.get(Keys.MEMORY).orElse(0L);
  }

  /** What the command for these items needs. The answer changes as the run sees more. */
  LongSupplier of(List<DueItem> items, Durations recorded) {
    long known = declared;
    long largestNew = -1;
    for (DueItem item : items) {
      long own = expected(item);
      known = Math.max(known, own);
      largestNew = own > 0 ? largestNew : Math.max(largestNew, item.input().stamp().size());
    }
    return new Need(known, largestNew, recorded);
  }

  /** Takes the peak so far of a command that still runs, and returns how much of it counts. */
  synchronized long noteRunning(long bytes) {
    peak = Math.max(peak, bytes);
    return declared > 0 ? 0 : bytes;
  }

  /** Learns from a try that has ended. */
  synchronized void note(Outcome outcome, boolean besideOthers) {
    if (outcome instanceof Outcome.Made made) {
      note(made.item(), made.effort(), false, besideOthers);
    } else if (outcome instanceof Outcome.Failed failed) {
      note(failed.item(), failed.effort(), failed.effort().outOfMemory(), besideOthers);
    }
  }

  private void note(DueItem item, Effort effort, boolean wasKilled, boolean besideOthers) {
    long bytes = effort.usage().peakBytes();
    long expected = expected(item);
    boolean wasKilledBefore = !killed.isEmpty() && killed.remove(item.key()) != null;
    peak = Math.max(peak, bytes);
    if (wasKilled && besideOthers) {
      // It was cut off on the way to its peak.
      killed.put(item.key(), 2 * bytes);
    } else if (!wasKilled && bytes > 0) {
      largestInput = Math.max(largestInput, item.input().stamp().size());
      boolean isFarMore = declared == 0 && expected > 0 && bytes > 1.5 * expected + SMALL_PEAK;
      unexpected = wasKilledBefore || isFarMore ? Math.max(unexpected, bytes) : unexpected;
    }
    least = unexpected;
    killed.values().forEach(each -> least = Math.max(least, each));
  }

  /** What is known of this very item, or 0. */
  private long expected(DueItem item) {
    return declared > 0
        ? declared
        : grown(item.entry().usage().peakBytes(), item.entry().size(), item.input().stamp().size());
  }

  /** An input that is larger than the one measured may need as much more. None needs less. */
  private static long grown(long bytes, long sizeThen, long sizeNow) {
    return (long) (bytes * Math.max(1, (double) sizeNow / Math.max(sizeThen, SMALL_INPUT)));
  }

  private final class Need implements LongSupplier {
    private final long known;

    /** The size of the largest input of which nothing is known, or -1 if there is none. */
    private final long largestNew;

    private final Durations recorded;

    Need(long known, long largestNew, Durations recorded) {
      this.known = known;
      this.largestNew = largestNew;
      this.recorded = recorded;
    }

    @Override
    public long getAsLong() {
      synchronized (MemoryNeeds.this) {
        long highest = largestNew < 0 ? 0 : Math.max(peak, recorded.peakBytes());
        long measuredOn = Math.max(largestInput, recorded.largestMeasured());
        long ofStep = measuredOn == 0 ? highest : grown(highest, measuredOn, largestNew);
        return Math.max(Math.max(known, least), ofStep);
      }
    }
  }
}
