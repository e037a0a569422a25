package dev.stet.plan;

import dev.stet.report.Progress;
import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import dev.stet.store.ItemKey;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** The counters behind {@link Progress}. */
public final class ProgressMeter implements Progress {
  private final LongAdder bytesRead = new LongAdder();
  private final Set<String> running = new LinkedHashSet<>();
  private Phase phase = Phase.EXAMINING;
  private long began = System.nanoTime();
  private long items;
  private long bytes;
  private long totalItems;
  private long totalBytes;

  public synchronized void begin(Phase next, long expectedItems, long expectedBytes) {
    phase = next;
    began = System.nanoTime();
    items = 0;
    bytes = 0;
    totalItems = expectedItems;
    totalBytes = expectedBytes;
  }

  /** Adds to the work of the phase. */
  public synchronized void expect(long moreItems, long moreBytes) {
    totalItems += moreItems;
    totalBytes += moreBytes;
  }

  public void read(long count) {
    bytesRead.add(count);
  }

  /** Counts items as done. While inputs are examined, {@code doneBytes} are only those not read. */
  synchronized void advance(long doneItems, long doneBytes) {
    items += doneItems;
    bytes += doneBytes;
  }

  public synchronized void start(String key) {
    running.add(ItemKey.show(key));
  }

  public synchronized void stop(String key) {
    running.remove(ItemKey.show(key));
  }

  long bytesRead() {
    return bytesRead.sum();
  }

  @Override
  public synchronized Moment now() {
    long done = phase == Phase.EXAMINING ? bytes + bytesRead() : bytes;
    return new Moment(
        phase,
        Duration.ofNanos(System.nanoTime() - began),
        items,
        Math.max(items, totalItems),
        done,
        Math.max(done, totalBytes),
        List.copyOf(running));
  }
}
