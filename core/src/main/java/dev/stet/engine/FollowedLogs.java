package dev.stet.engine;

import dev.stet.report.ItemLog;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Remembers what a follower has had of each item, so that the log on record can supply the rest. An
 * item may print its last or only words too shortly before its end for a follower to see them.
 */
public final class FollowedLogs {
  /** No log on record is longer, so none can start with a longer text. */
  private static final int MOST_CHARS = 1 << 16;

  private final Consumer<ItemLog> follower;
  private final Map<List<Object>, StringBuilder> shown = new HashMap<>();

  public FollowedLogs(Consumer<ItemLog> follower) {
    this.follower = follower;
  }

  public void pass(ItemLog piece) {
    StringBuilder text = shown.computeIfAbsent(nameOf(piece), _ -> new StringBuilder());
    if (text.length() <= MOST_CHARS) {
      text.append(piece.text());
    }
    follower.accept(piece);
  }

  /** Passes on the last log of each item, less what the follower has had. */
  public void finish(List<ItemLog> logs) {
    Map<List<Object>, ItemLog> latest = new LinkedHashMap<>();
    logs.forEach(log -> latest.put(nameOf(log), log));
    latest.forEach(
        (name, log) -> {
          String had = shown.getOrDefault(name, new StringBuilder()).toString();
          String rest = log.text().startsWith(had) ? log.text().substring(had.length()) : "";
          follower.accept(
              new ItemLog(log.path(), log.state(), rest, log.error(), log.step(), log.each()));
        });
  }

  private static List<Object> nameOf(ItemLog log) {
    return List.of(log.step(), log.path(), log.each());
  }
}
