package dev.stet.cli.view;

import static java.util.Objects.requireNonNull;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.SafeText;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Lays out the steps of a run for the page. Each stands in a column to the right of all that it
 * waits for.
 */
final class StepDrawing {
  private static final int WIDTH = 190;
  private static final int HEIGHT = 86;
  private static final int COLUMN = WIDTH + 44;
  private static final int ROW = HEIGHT + 28;
  private static final int MARGIN = 2;

  private record Place(int column, int row) {
    int left() {
      return MARGIN + column * COLUMN;
    }

    int top() {
      return MARGIN + row * ROW;
    }
  }

  private StepDrawing() {}

  static Map<String, Object> of(List<StepSummary> inOrder) {
    Map<String, Place> places = new HashMap<>();
    List<Map<String, Object>> boxes = new ArrayList<>();
    List<Map<String, Object>> arrows = new ArrayList<>();
    for (StepSummary step : inOrder) {
      int column =
          Stream.concat(step.from().stream(), step.needs().stream())
              .mapToInt(name -> requireNonNull(places.get(name)).column + 1)
              .max()
              .orElse(0);
      Place place =
          new Place(
              column,
              (int) places.values().stream().filter(other -> other.column == column).count());
      places.put(step.name(), place);
      boxes.add(box(step, place));
      step.from()
          .forEach(name -> arrows.add(arrow("from", requireNonNull(places.get(name)), place)));
      step.needs()
          .forEach(name -> arrows.add(arrow("needs", requireNonNull(places.get(name)), place)));
    }
    return Map.of(
        "boxes",
        boxes,
        "arrows",
        arrows,
        "width",
        places.values().stream().mapToInt(Place::left).max().orElseThrow() + WIDTH + MARGIN,
        "height",
        places.values().stream().mapToInt(Place::top).max().orElseThrow() + ROW);
  }

  private static Map<String, Object> box(StepSummary step, Place place) {
    Summary summary = step.summary();
    String state =
        !summary.ok()
            ? "failed"
            : summary.blocked() + summary.deferred() > 0 || summary.guard()
                ? "waiting"
                : summary.items() > 0 ? "worked" : "idle";
    List<Count> counts = Count.of(step).stream().filter(count -> count.value() > 0).toList();
    return Map.of(
        "name",
        SafeText.shown(step.name()),
        "state",
        state,
        "time",
        Amounts.time(summary.time()),
        "counts",
        counts.isEmpty() ? "nothing done" : Count.phrase(counts) + Wording.andCacheSaved(summary),
        "style",
        "left:"
            + place.left()
            + "px;top:"
            + place.top()
            + "px;width:"
            + WIDTH
            + "px;height:"
            + HEIGHT
            + "px");
  }

  /**
   * An arrow that passes a column runs through the gap below its first box, so that no box hides
   * it.
   */
  private static Map<String, Object> arrow(String kind, Place from, Place to) {
    int x = from.left() + WIDTH;
    int y = from.top() + HEIGHT / 2;
    String path = "M" + x + " " + y;
    if (to.column > from.column + 1) {
      int gap = from.top() + (HEIGHT + ROW) / 2;
      path += curve(x, y, from.left() + COLUMN, gap);
      x = to.left() - COLUMN + WIDTH;
      y = gap;
      path += "H" + x;
    }
    return Map.of("kind", kind, "path", path + curve(x, y, to.left(), to.top() + HEIGHT / 2));
  }

  private static String curve(int x, int y, int toX, int toY) {
    int middle = (x + toX) / 2;
    return "C" + middle + " " + y + " " + middle + " " + toY + " " + (toX - 8) + " " + toY + "H"
        + toX;
  }
}
