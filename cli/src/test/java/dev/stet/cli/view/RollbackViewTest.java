package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.Rollback;
import dev.stet.report.Rollback.Change;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RollbackViewTest {
  private static final Optional<Instant> RUN = Optional.of(Instant.EPOCH);
  private static final String HEADING =
      "The last run that changed an output began "
          + Amounts.date(Instant.EPOCH, "uuuu-MM-dd HH:mm z")
          + ".";
  private static final List<Change> CHANGES =
      List.of(
          new Change("tiles", "a\n.tif", true),
          new Change("tiles", "b.tif", false),
          new Change("map", "all.vrt", true));

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Console console = new Console(out, System.err);

  private List<String> text(Rollback rollback, int mostChanges) {
    RollbackView.text(rollback, mostChanges, console);
    return printed();
  }

  private List<String> printed() {
    console.flush();
    List<String> lines = out.toString(UTF_8).lines().toList();
    out.reset();
    return lines;
  }

  @Test
  void theListNamesEachChangeTheStepsWithEffectsAndTheWayOn() {
    assertThat(
            text(new Rollback(RUN, CHANGES, List.of("load", "mail"), Optional.empty(), false), 3))
        .containsExactly(
            HEADING,
            "  restore  tiles: a\\n.tif",
            "  remove   tiles: b.tif",
            "  restore  map: all.vrt",
            "These steps also had effects outside out, which are not undone: load, mail",
            "2 outputs to restore, 1 to remove. To take the run back, add --yes.");
  }

  @Test
  void aListThatIsCutStillCountsEveryChange() {
    assertThat(text(new Rollback(RUN, CHANGES, List.of(), Optional.empty(), false), 1))
        .containsExactly(
            HEADING,
            "  restore  tiles: a\\n.tif",
            "  and 2 more. To see all, run: stet rollback | less",
            "2 outputs to restore, 1 to remove. To take the run back, add --yes.");
  }

  @Test
  void afterwardsItAsksForTheJobFileToBePutBack() {
    List<Change> changes = List.of(new Change("", "a", true), new Change("", "b", false));
    List<String> lines = text(new Rollback(RUN, changes, List.of(""), Optional.empty(), true), 2);
    assertThat(lines)
        .startsWith(
            HEADING,
            "  restored a",
            "  removed  b",
            "That run also had effects outside out, which are not undone.",
            "1 output restored, 1 removed.");
    assertThat(lines.getLast()).contains("Also undo the edit", "the next apply");
  }

  @Test
  void withAnObstacleItNeitherOffersYesNorSaysThatItIsDone() {
    Optional<String> obstacle = Optional.of("b.tif was edited");
    assertThat(text(new Rollback(RUN, CHANGES, List.of(), obstacle, false), 3))
        .endsWith("2 outputs to restore, 1 to remove.");
    assertThat(text(new Rollback(RUN, List.of(), List.of(), obstacle, false), 3))
        .containsExactly(HEADING);
    assertThat(text(new Rollback(Optional.empty(), List.of(), List.of(), obstacle, false), 3))
        .isEmpty();
  }

  @Test
  void aSecondCallSaysThatOnlyOneRunCanBeTakenBack() {
    assertThat(text(new Rollback(RUN, List.of(), List.of(), Optional.empty(), false), 3))
        .containsExactly(
            HEADING, "That run has been taken back already, and rollback goes back only one run.");
  }

  @Test
  void jsonHasALineForEachChangeAndEndsWithTheCounts() {
    RollbackView.json(new Rollback(RUN, CHANGES, List.of("load"), Optional.empty(), true), console);
    assertThat(printed())
        .hasSize(5)
        .contains(
            "{\"type\":\"change\",\"path\":\"b.tif\",\"step\":\"tiles\",\"action\":\"remove\"}")
        .endsWith(
            """
            {"type":"summary","started":"1970-01-01T00:00:00Z","restore":2,"remove":1,\
            "effects":["load"],"obstacle":null,"done":true}""");
  }
}
