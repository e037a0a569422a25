package dev.stet.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.stet.execute.slurm.SlurmExecutor;
import dev.stet.manifest.Entry;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.LiveFolder;
import dev.stet.manifest.LiveFolder.Listed;
import dev.stet.manifest.LiveFolder.OpenLog;
import dev.stet.manifest.Lock;
import dev.stet.process.Deadline;
import dev.stet.report.ItemLog;
import dev.stet.report.Result;
import dev.stet.steps.Step;
import dev.stet.store.ItemKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the logs of items: from the run while it works on them, and else from the state. */
record LogReader(LiveFolder live, List<Wanted> items) {
  private static final Duration POLL = LiveRun.INTERVAL.dividedBy(2);

  /** A run lists an item within this time of its start, even on a busy machine. */
  private static final Duration TO_BE_LISTED = LiveRun.INTERVAL.multipliedBy(5);

  /** An item that was asked for. One that has no record has an empty entry. */
  record Wanted(Step step, Entry entry) {
    boolean isAmong(List<Listed> listed) {
      return listed.stream()
          .anyMatch(item -> item.key().equals(entry.key()) && item.step().equals(step.name()));
    }

    ItemLog log(ItemLog.State state, String text) {
      Entry.Failures failures = state == ItemLog.State.FAILED ? entry.failures() : null;
      return new ItemLog(
          ItemKey.path(entry.key()),
          state,
          text,
          Optional.ofNullable(failures).map(Entry.Failures::error),
          step.name(),
          ItemKey.each(entry.key()));
    }
  }

  /** Each item has one log. A try that was cut off comes as a second, after that on record. */
  List<ItemLog> read() throws IOException {
    List<Listed> listed = live.readList();
    boolean runIsAlive = Lock.holder(live.folder()).isPresent();
    Map<String, Map<String, ItemLogs.Log>> stored = new HashMap<>();
    List<ItemLog> logs = new ArrayList<>();
    for (Wanted item : items) {
      if (item.isAmong(listed)) {
        logs.add(item.log(ItemLog.State.RUNNING, liveText(item)));
        continue;
      }
      if (!stored.containsKey(item.step.name())) {
        stored.put(item.step.name(), storedOf(item.step));
      }
      Entry entry = item.entry;
      String text =
          requireNonNull(stored.get(item.step.name()))
              .getOrDefault(entry.key(), ItemLogs.Log.NONE)
              .text();
      String cutOff = runIsAlive ? "" : liveText(item);
      if (entry.failures() != null) {
        logs.add(item.log(ItemLog.State.FAILED, text));
      } else if (entry.made() != null && entry.made().result() == Result.RESTORED) {
        logs.add(item.log(ItemLog.State.RESTORED, ""));
      } else if (entry.made() != null) {
        logs.add(item.log(ItemLog.State.SUCCEEDED, text));
      } else if (cutOff.isEmpty()) {
        logs.add(item.log(ItemLog.State.NOT_RUN, ""));
      }
      if (!cutOff.isEmpty()) {
        logs.add(item.log(ItemLog.State.CUT_OFF, cutOff));
      }
    }
    return logs;
  }

  /** Passes on what the items print, until none of them is being worked on. */
  void follow(boolean runIsAlive, Consumer<ItemLog> each) throws IOException, InterruptedException {
    List<Follower> followers = items.stream().map(Follower::new).toList();
    Deadline patience = Deadline.after(runIsAlive ? TO_BE_LISTED : Duration.ZERO);
    try {
      for (boolean seen = false; ; Thread.sleep(POLL)) {
        List<Listed> listed = live.readList();
        boolean any = false;
        for (Follower follower : followers) {
          boolean isListed = follower.item.isAmong(listed);
          String text = follower.readOn(isListed);
          if (!text.isEmpty()) {
            each.accept(follower.item.log(ItemLog.State.RUNNING, text));
          }
          any |= isListed;
        }
        if (!any && (seen || patience.isOver())) {
          return;
        }
        seen |= any;
      }
    } finally {
      for (Follower follower : followers) {
        follower.close();
      }
    }
  }

  private Map<String, ItemLogs.Log> storedOf(Step step) throws IOException {
    return ItemLogs.read(
        step.settings().state(),
        items.stream()
            .filter(item -> item.step.name().equals(step.name()))
            .map(Wanted::entry)
            .toList());
  }

  private String liveText(Wanted item) throws IOException {
    try (OpenLog log = open(item)) {
      return log == null ? "" : new String(log.readOn(), UTF_8);
    }
  }

  private @Nullable OpenLog open(Wanted item) throws IOException {
    OpenLog log = live.openLog(item.step.name(), item.entry.key());
    for (Path spool : SlurmExecutor.spools(item.step.settings())) {
      log = log != null ? log : new LiveFolder(spool).openLog("", item.entry.key());
    }
    return log;
  }

  /** Holds an item's log open, so that it can read the end after the run has removed the file. */
  private final class Follower implements Closeable {
    private final Wanted item;
    private @Nullable OpenLog current;

    /** The start of a character whose rest has yet to come. */
    private ByteBuffer undecoded = ByteBuffer.allocate(0);

    Follower(Wanted item) {
      this.item = item;
    }

    String readOn(boolean isListed) throws IOException {
      OpenLog newest = isListed ? open(item) : null;
      OpenLog last = current;
      String text = last == null ? "" : readOn(last);
      if (newest == null) {
        return text;
      }
      boolean goesOn = last != null && last.file().equals(newest.file());
      if (last != null && goesOn && last.began() == newest.began()) {
        newest.close();
        return text;
      }
      close();
      current = newest;
      newest.channel().position(newest.channel().position() + (goesOn ? newest.recap() : 0));
      return text + readOn(newest);
    }

    private String readOn(OpenLog log) throws IOException {
      byte[] more;
      try {
        more = log.readOn();
      } catch (ClosedByInterruptException e) {
        throw e;
      } catch (IOException _) {
        // On NFS a file that another machine has removed is gone at once.
        return "";
      }
      undecoded =
          ByteBuffer.allocate(undecoded.remaining() + more.length).put(undecoded).put(more).flip();
      CharBuffer text = CharBuffer.allocate(undecoded.remaining());
      UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).decode(undecoded, text, false);
      return text.flip().toString();
    }

    @Override
    public void close() throws IOException {
      if (current != null) {
        current.close();
      }
    }
  }
}
