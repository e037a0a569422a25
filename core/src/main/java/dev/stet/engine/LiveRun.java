package dev.stet.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Trees;
import dev.stet.job.StetException;
import dev.stet.manifest.LiveFolder;
import dev.stet.manifest.LiveFolder.Listed;
import dev.stet.manifest.Lock;
import dev.stet.plan.ProgressMeter;
import dev.stet.process.Transcript;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link LiveFolder} up to date. One thread looks at the meters a few times a second, so
 * lanes write nothing, and an item that starts and ends between two looks costs nothing. The folder
 * is only for show, so a fault in it is passed over.
 */
final class LiveRun implements AutoCloseable {
  static final Duration INTERVAL = Duration.ofMillis(200);

  /** A log that has grown to this size starts again, with a recap. */
  private static final int MOST_LOG_BYTES = 1 << 20;

  private final LiveFolder live;
  private final Map<String, ProgressMeter> meters;
  private final boolean onNode;

  /** The logs by their step and their keys. */
  private final Map<List<Object>, GrowingLog> logs = new HashMap<>();

  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread = Thread.ofPlatform().daemon().name("stet-live").unstarted(this::run);
  private List<Listed> listed = List.of();
  private @Nullable Lock lock;
  private boolean keepsLogs;

  private LiveRun(LiveFolder live, Map<String, ProgressMeter> meters, boolean onNode) {
    this.live = live;
    this.meters = meters;
    this.onNode = onNode;
  }

  /** For the holder of the job's lock. The meters go by the names of their steps. */
  static LiveRun start(LiveFolder live, Map<String, ProgressMeter> meters) {
    LiveRun run = new LiveRun(live, meters, false);
    // Other processes see no other file system.
    if (live.folder().getFileSystem().equals(FileSystems.getDefault())) {
      run.removeFolder();
      run.thread.start();
    }
    return run;
  }

  /** For a Slurm task. Its coordinator lists the items, and removes the folder. */
  static LiveRun startOnNode(Path spool, ProgressMeter meter) {
    LiveRun run = new LiveRun(new LiveFolder(spool), Map.of("", meter), true);
    run.thread.start();
    return run;
  }

  /** Leaves the logs of the items without a result for {@code stet log}, until the next run. */
  void keepUnfinishedLogs() {
    keepsLogs = true;
  }

  @Override
  public void close() {
    closing.countDown();
    try {
      thread.join();
      if (lock != null || onNode) {
        look();
      }
      if (lock != null) {
        lock.close();
        if (!keepsLogs || logs.values().stream().allMatch(log -> log.file == null)) {
          removeFolder();
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (IOException _) {
      // The next run removes the folder.
    }
  }

  private void run() {
    try {
      while (!closing.await(INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
        look();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void look() {
    List<Listed> items = new ArrayList<>();
    for (Map.Entry<String, ProgressMeter> step : meters.entrySet()) {
      // A node never hears of a result, so there an item ends with its command.
      ProgressMeter.Seen seen = step.getValue().watch(step.getKey(), !onNode);
      items.addAll(seen.items());
      seen.commands().forEach(command -> follow(step.getKey(), command));
    }
    try {
      if (lock == null && !onNode && !items.isEmpty()) {
        lock = Lock.acquire(live.folder(), Instant.now());
      }
      if (lock != null || onNode) {
        for (GrowingLog log : logs.values()) {
          log.write();
        }
      }
      // A follower takes an item's leaving the list as its end, so the logs come first.
      if (lock != null && !items.equals(listed)) {
        live.writeList(items);
        listed = items;
      }
    } catch (IOException | StetException _) {
      // The next look tries again.
    }
    Set<List<String>> open = new HashSet<>();
    items.forEach(item -> open.add(List.of(item.step(), item.key())));
    logs.values().removeIf(log -> log.removeUnlessAmong(open));
  }

  private void follow(String step, ProgressMeter.Printing command) {
    logs.computeIfAbsent(List.of(step, command.keys()), _ -> new GrowingLog(step, command.keys()))
        .tries
        .add(command.transcript());
  }

  private void removeFolder() {
    try {
      if (Files.exists(live.folder())) {
        Trees.delete(live.folder());
        // With the state in a bucket, nothing else may need the folder above.
        Files.delete(requireNonNull(live.folder().getParent()));
      }
    } catch (IOException _) {
      // The folder above is not empty, or the next run removes the rest.
    }
  }

  /** The log of one command's items, through all their tries. It has no file until it has text. */
  private final class GrowingLog {
    private final String step;
    private final List<String> keys;
    private final Deque<Transcript> tries = new ArrayDeque<>();
    private @Nullable Path file;
    private long size;
    private boolean endsLine;

    GrowingLog(String step, List<String> keys) {
      this.step = step;
      this.keys = keys;
    }

    void write() throws IOException {
      add(tries.getFirst().takeNew());
      while (tries.size() > 1) {
        tries.removeFirst();
        if (file != null) {
          add(((endsLine ? "" : "\n") + "[stet: another try]\n").getBytes(UTF_8));
        }
        add(tries.getFirst().takeNew());
      }
      if (size > MOST_LOG_BYTES) {
        live.startLog(step, keys, tries.getFirst().text().getBytes(UTF_8));
        size = 0;
      }
    }

    boolean removeUnlessAmong(Set<List<String>> open) {
      if (keys.stream().anyMatch(key -> open.contains(List.of(step, key)))) {
        return false;
      }
      try {
        if (file != null) {
          Files.deleteIfExists(file);
        }
      } catch (IOException _) {
        // It goes with the folder.
      }
      return true;
    }

    private void add(byte[] text) throws IOException {
      if (text.length > 0) {
        file = file != null ? file : live.startLog(step, keys, new byte[0]);
        Files.write(file, text, StandardOpenOption.APPEND);
        size += text.length;
        endsLine = text[text.length - 1] == '\n';
      }
    }
  }
}
