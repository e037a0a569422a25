package dev.stet.plan;

import dev.stet.manifest.LiveFolder;
import dev.stet.process.Transcript;
import dev.stet.report.Progress;
import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import dev.stet.report.RunningItem;
import dev.stet.store.ItemKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The counters behind {@link Progress}. */
public final class ProgressMeter implements Progress {
  /** A command of these items, and what it prints. */
  public record Printing(List<String> keys, Transcript transcript) {}

  /**
   * What a watcher sees.
   *
   * @param commands those that it has not had yet
   */
  public record Seen(List<LiveFolder.Listed> items, List<Printing> commands) {}

  /** An item that runs. Once a watcher has seen it, it stays until it has a result. */
  private static final class Started {
    private final String key;
    private final long since = System.currentTimeMillis();
    private boolean running = true;
    private boolean watched;
    private @Nullable Printing command;

    Started(String key) {
      this.key = key;
    }
  }

  private final LongAdder bytesRead = new LongAdder();

  /** The items by {@link ItemKey#show}, oldest first. */
  private final Map<String, Started> started = new LinkedHashMap<>();

  private final List<Printing> unseen = new ArrayList<>();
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
    Started item = new Started(key);
    item.watched = started.remove(ItemKey.show(key)) != null;
    started.put(ItemKey.show(key), item);
  }

  /** Notes a command of items that have started. */
  public synchronized void printing(List<String> keys, Transcript transcript) {
    Started first = started.get(ItemKey.show(keys.getFirst()));
    if (first != null && first.watched) {
      unseen.add(new Printing(keys, transcript));
    } else if (first != null) {
      first.command = new Printing(keys, transcript);
    }
  }

  public synchronized void stop(String key) {
    Started item = started.get(ItemKey.show(key));
    if (item != null && item.watched) {
      item.running = false;
    } else {
      started.remove(ItemKey.show(key));
    }
  }

  /** Notes that an item has its result. */
  synchronized void settle(String path, Map<String, String> each) {
    started.remove(each.isEmpty() ? path : path + " " + each.entrySet());
  }

  /** Without {@code untilResult}, an item is forgotten as soon as it has stopped. */
  public synchronized Seen watch(String step, boolean untilResult) {
    started.values().removeIf(item -> !untilResult && !item.running);
    List<LiveFolder.Listed> listed = new ArrayList<>();
    for (Started item : started.values()) {
      listed.add(new LiveFolder.Listed(step, item.key, item.since, item.running));
      item.watched = true;
      if (item.command != null) {
        unseen.add(item.command);
        item.command = null;
      }
    }
    Seen seen = new Seen(listed, List.copyOf(unseen));
    unseen.clear();
    return seen;
  }

  /** The items that run now, oldest first. */
  public synchronized List<RunningItem> running(String step) {
    return started.values().stream()
        .filter(item -> item.running)
        .map(item -> new LiveFolder.Listed(step, item.key, item.since, true).now())
        .toList();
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
        running(""));
  }
}
