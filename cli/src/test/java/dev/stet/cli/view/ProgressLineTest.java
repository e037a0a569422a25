package dev.stet.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Progress.Moment;
import dev.stet.report.Progress.Phase;
import java.time.Duration;
import java.util.List;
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
          List.of("a/very/long/way/down/to/north/roads.gpkg"));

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
}
