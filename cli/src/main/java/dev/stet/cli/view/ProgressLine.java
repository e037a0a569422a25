package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.SafeText;
import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import dev.stet.report.RunningItem;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;

/** Lays out the progress line for a given width, and leaves out what does not fit. */
final class ProgressLine {
  private static final int SHORTEST_BAR = 8;
  private static final int LONGEST_BAR = 30;
  private static final int SHORTEST_NAME = 12;
  private static final int LEFT_WIDTH = "59 min left".length();
  private static final String GAP = "  ";

  private static final int MOST_ITEM_LINES = 8;
  private static final int TIME_WIDTH = "59 min 59 s".length();

  /** The names of quicker items would only flicker. */
  private static final Duration WORTH_A_LINE = Duration.ofSeconds(1);

  private ProgressLine() {}

  /** The line, and below it the items that have run for a while. It fills half the rows at most. */
  static String withItems(Moment now, int columns, int rows) {
    List<RunningItem> slow =
        now.runningItems().stream()
            .filter(item -> item.time().compareTo(WORTH_A_LINE) >= 0)
            .toList();
    int room = Math.min(MOST_ITEM_LINES, rows / 2 - 1);
    if (slow.isEmpty() || room < 1 || columns <= TIME_WIDTH + 2 * GAP.length() + 2) {
      return of(now, columns);
    }
    List<RunningItem> shown =
        slow.subList(0, slow.size() <= room ? slow.size() : Math.max(1, room - 1));
    List<String> times = shown.stream().map(item -> Wording.timeSoFar(item.time())).toList();
    int timeWidth = times.stream().mapToInt(String::length).max().orElse(0);
    StringJoiner lines = new StringJoiner("\n").add(line(now, columns, false));
    for (int i = 0; i < shown.size(); i++) {
      String start = GAP + padded(times.get(i), timeWidth) + GAP;
      lines.add(start + nameOf(shown.get(i), columns - 1 - start.length()));
    }
    if (shown.size() < Math.min(slow.size(), room)) {
      lines.add(
          widest(columns - 1, List.of(GAP + "and " + (slow.size() - shown.size()) + " more")));
    }
    return lines.toString();
  }

  /** A long path loses its start, and keeps the name of its step if there is room for that. */
  private static String nameOf(RunningItem item, int room) {
    String step = item.step().isEmpty() ? "" : SafeText.shown(item.step()) + ": ";
    String kept = room - step.length() >= SHORTEST_NAME ? step : "";
    return kept
        + endOf(SafeText.shown(Label.of("", item.path(), item.each())), room - kept.length());
  }

  /** The line stays out of the last column, since writing there scrolls some terminals. */
  static String of(Moment now, int columns) {
    return line(now, columns, true);
  }

  private static String line(Moment now, int columns, boolean namesItem) {
    int width = columns - 1;
    if (now.phase() == Phase.AFTER) {
      String time = Amounts.time(now.elapsed());
      return widest(width, List.of("running the after line: " + time, "after: " + time, "after"));
    }
    double share = share(now);
    String label = now.phase() == Phase.EXAMINING ? "checking " : "working  ";
    String percent = "%3d%%".formatted((int) (share * 100));
    String total = Long.toString(now.totalItems());
    String items = padded(now.items() + "/" + total, 2 * total.length() + 1);
    String all = Amounts.bytes(now.totalBytes());
    String bytes = padded(Amounts.bytes(now.bytes(), now.totalBytes()), all.length() + 4);
    String left = left(now, share);
    String figures = String.join(GAP, percent, items, bytes, padded(left, LEFT_WIDTH));
    int bar = Math.min(LONGEST_BAR, width - label.length() - 1 - figures.length());
    if (bar < SHORTEST_BAR) {
      return widest(
          width,
          List.of(
              label + figures,
              figures,
              String.join(" ", percent, items, bytes, left).strip(),
              String.join(" ", percent, items, left).strip(),
              String.join(" ", percent, items).strip(),
              percent.strip()));
    }
    int full = (int) (share * bar);
    String line = label + "█".repeat(full) + "░".repeat(bar - full) + " " + figures;
    int room = width - line.length() - GAP.length();
    return !namesItem || now.runningItems().isEmpty() || room < SHORTEST_NAME
        ? line.stripTrailing()
        : line + GAP + nameOf(now.runningItems().getFirst(), room);
  }

  /** The mean of the shares of items and of bytes, since even an empty input takes time. */
  private static double share(Moment now) {
    double items = now.totalItems() == 0 ? 0 : (double) now.items() / (double) now.totalItems();
    double bytes = now.totalBytes() == 0 ? items : (double) now.bytes() / (double) now.totalBytes();
    return Math.clamp((items + bytes) / 2, 0, 1);
  }

  private static String left(Moment now, double share) {
    if (share == 0 || share == 1 || now.elapsed().compareTo(Duration.ofSeconds(1)) < 0) {
      return "";
    }
    long seconds = (long) Math.ceil((double) now.elapsed().toMillis() / 1e3 * (1 - share) / share);
    if (seconds < 100) {
      return seconds + " s left";
    }
    return (seconds < 99 * 60 ? (seconds + 30) / 60 + " min" : (seconds + 1800) / 3600 + " h")
        + " left";
  }

  private static String widest(int width, List<String> choices) {
    return choices.stream().filter(text -> text.length() <= width).findFirst().orElse("");
  }

  private static String padded(String text, int width) {
    return " ".repeat(Math.max(0, width - text.length())) + text;
  }

  /** Cuts a path from the left. Characters from Hangul upwards may take two columns. */
  private static String endOf(String name, int room) {
    int start = name.length();
    for (int used = 1; start > 0; start = name.offsetByCodePoints(start, -1)) {
      used += name.codePointBefore(start) >= 0x1100 ? 2 : 1;
      if (used > room) {
        return "…" + name.substring(start);
      }
    }
    return name;
  }
}
