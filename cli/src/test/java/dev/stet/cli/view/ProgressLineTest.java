package dev.stet.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import dev.stet.report.RunningItem;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
  private static final Moment QUARTER =
      new Moment(
          Phase.WORKING,
          Duration.ofSeconds(60),
          225,
          900,
          900_000_000,
          3_600_000_000L,
          List.of(
              new RunningItem(
                  "a/very/long/way/down/to/north/roads.gpkg", Duration.ZERO, "", Map.of())));

  @Test
  void aWideLineHasTheBarItemsBytesTimeLeftAndCurrentInput() {
    assertThat(ProgressLine.of(QUARTER, 140))
        .contains(
            "█".repeat(7) + "░".repeat(23),
            "25%",
            "225/900",
            "0.9/3.6 GB",
            "3 min left",
            "roads.gpkg");
  }

  @Test
  void aNarrowLineKeepsTheFiguresAndNoneReachesTheLastColumn() {
    assertThat(ProgressLine.of(QUARTER, 40)).contains("25%", "225/900", "0.9/3.6 GB", "3 min left");
    for (int columns = 1; columns < 200; columns++) {
      assertThat(ProgressLine.of(QUARTER, columns)).hasSizeLessThan(columns);
    }
  }

  @Test
  void noTimeIsGuessedBeforeAnythingIsKnown() {
    Moment start = new Moment(Phase.EXAMINING, Duration.ofSeconds(5), 0, 0, 0, 0, List.of());
    assertThat(ProgressLine.of(start, 80)).contains("0%").doesNotContain("left");
  }

  private static Moment withRunning(int... seconds) {
    List<RunningItem> items =
        Arrays.stream(seconds)
            .mapToObj(
                time ->
                    new RunningItem(
                        "far/down/in/the/tree/clip\n" + time,
                        Duration.ofSeconds(time),
                        "video",
                        Map.of()))
            .toList();
    return new Moment(Phase.WORKING, Duration.ofSeconds(60), 1, 9, 1, 9, items);
  }

  @Test
  void itemsThatHaveRunForAWhileGetALineWithTheirStepAndTime() {
    assertThat(ProgressLine.withItems(withRunning(260, 3, 0), 40, 24).lines().skip(1))
        .containsExactly(
            "  4 min 20 s  video: …he/tree/clip\\n260", "         3 s  video: …/the/tree/clip\\n3");
  }

  @Test
  void theItemsFitAnyTerminalAndTheRestAreCounted() {
    Moment many = withRunning(IntStream.range(3590, 3610).toArray());
    assertThat(ProgressLine.withItems(many, 80, 24)).hasLineCount(9).endsWith("and 13 more");
    for (int columns = 1; columns < 100; columns++) {
      for (int rows = 1; rows < 24; rows++) {
        List<String> lines = ProgressLine.withItems(many, columns, rows).lines().toList();
        assertThat(lines).hasSizeLessThanOrEqualTo(Math.max(1, rows / 2));
        assertThat(lines.stream().mapToInt(String::length).max().orElse(0)).isLessThan(columns);
      }
    }
  }
}
