package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.Ran;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.Detail;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.report.Explanation;
import dev.stet.report.Fingerprint;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Report;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Tracing;
import dev.stet.report.Usage;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Every view that shows results tells those from the cache from the others. */
class RestoredResultTest {
  private static final Instant FIRST_MADE = Instant.parse("2020-02-03T04:05:06Z");
  private static final Instant RESTORED_AT = Instant.parse("2021-01-01T00:00:00Z");
  private static final Summary COUNTS =
      Summary.builder()
          .add(Count.INPUTS, 9)
          .add(Count.TODO, 5)
          .add(Reason.RECIPE, 5)
          .add(Count.PROCESSED, 2)
          .add(Count.RESTORED, 3)
          .add(Count.MILLIS_SAVED, 120_000)
          .add(Count.SKIPPED, 4)
          .build();
  private static final StepSummary STEP =
      new StepSummary("tiles", List.of(), List.of(), COUNTS, Map.of());
  private static final Summary SUMMARY = Summary.builder().add(COUNTS).step(STEP).build();
  private static final String PHRASE = "2 processed, 3 restored, 4 skipped, 0 failed";
  private static final String SAVED = "The cache saved 2 min of work";

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Console console = new Console(out, System.err);

  private static Item item(String path, Result result) {
    return new Item(
        path,
        Reason.RECIPE,
        result,
        1,
        List.of(path),
        Duration.ZERO,
        Usage.NONE,
        0,
        false,
        Optional.empty(),
        Optional.empty(),
        "",
        Map.of());
  }

  private static Lineage record(String path, Result result, Map<String, Object> facts) {
    Fingerprint input = new Fingerprint("ab", 8, Instant.EPOCH, Instant.EPOCH, 1, "cd");
    return new Lineage(
        path,
        input,
        Optional.of(path),
        List.of(path),
        RESTORED_AT,
        Duration.ofSeconds(40),
        Usage.NONE,
        true,
        facts,
        result,
        List.of(),
        Tracing.OFF,
        "",
        Map.of(),
        List.of(),
        result == Result.RESTORED ? FIRST_MADE : RESTORED_AT);
  }

  private static Report twoRuns() {
    Run run = new Run(Instant.EPOCH, Run.Outcome.DONE, "ab", "", SUMMARY, Duration.ZERO);
    return new Report(
        List.of(run, run),
        List.of(item("a", Result.RESTORED)),
        Map.of(),
        Optional.empty(),
        9,
        9,
        0,
        List.of(),
        List.of(record("slow", Result.RESTORED, Map.of())),
        Optional.empty());
  }

  private String printed() {
    console.flush();
    String text = out.toString(UTF_8);
    out.reset();
    return text;
  }

  @Test
  void aPlanSaysWhichItemsTheCacheWouldServe() {
    List<Item> items = List.of(item("a", Result.RESTORED), item("b", Result.PLANNED));
    RunView.of(console, RunKind.PLAN, Detail.NORMAL, false)
        .planned(
            new Plan("ab", List.of(), items, COUNTS, Optional.empty(), false, Optional.empty()));
    assertThat(printed().lines())
        .startsWith(
            "  recipe   a  from the cache",
            "  recipe   b",
            "9 items, 5 to process (5 recipe), 3 of them from the cache");
  }

  @Test
  void aRunCountsThemAndSaysHowMuchWorkWasSaved() {
    RunView view = RunView.of(console, RunKind.APPLY, Detail.VERBOSE, false);
    view.item(item("a", Result.RESTORED));
    view.stepFinished(STEP);
    view.finished(SUMMARY);
    view.end(true);
    assertThat(printed().lines())
        .containsExactly(
            "  restored   a  [recipe]",
            "  tiles: " + PHRASE + " (0 ms). " + SAVED,
            "done in 0 ms: " + PHRASE + ". " + SAVED);
  }

  @Test
  void theReportHasTheLastRunsHitsAndThoseOfAllRuns() {
    ReportView.text(twoRuns(), "state", console);
    assertThat(printed())
        .contains(
            "  " + PHRASE + ". " + SAVED,
            "Cache: 6 results restored in 2 runs, which saved 4 min of work")
        .containsPattern("processed +restored +skipped +failed +time\n.* 2 +3 +4 +0 ")
        .containsPattern("Slowest:\n +40 s .* slow\n");
    ReportView.json(twoRuns(), console);
    Map<String, Object> hits = Map.of("restored", 3, "cache_saved_seconds", 120.0);
    List<Map<String, Object>> lines = printed().lines().map(Ran::object).toList();
    assertThat(lines)
        .filteredOn(line -> List.of("run", "step", "summary").contains(line.get("type")))
        .hasSize(4)
        .allSatisfy(line -> assertThat(line).containsAllEntriesOf(hits));
    assertThat(lines.getLast())
        .containsEntry("total_restored", 6)
        .containsEntry("total_cache_saved_seconds", 240.0);
  }

  @Test
  void thePageShowsThemInItsTilesItsStepsAndItsChart() {
    String page = ReportPage.of(twoRuns(), "job", Instant.EPOCH);
    assertThat(page).contains("<i class=\"restored\" style=\"height:60.00%\">", "And 4 more");
    assertThat(page.substring(page.indexOf("<body>")).replaceAll("<[^>]*>", " "))
        .contains("of 9 items · 3 restored · 4 skipped", "3 restored, 4 skipped. " + SAVED)
        .containsPattern("From the cache +6 +in 2 runs · 4 min of work saved");
  }

  @Test
  void theMetricsHaveTheHitsAndTheSecondsOfTheRunAndOfEachStep() {
    assertThat(
            Metrics.of(twoRuns(), "job", Path.of("s"))
                .replace("name=\"job\",state=\"s\"", "")
                .lines())
        .contains(
            "stet_last_run_items{,result=\"restored\"} 3",
            "stet_last_run_cache_saved_seconds{} 120.000",
            "stet_last_run_step_restored_items{,step=\"tiles\"} 3",
            "stet_last_run_step_cache_saved_seconds{,step=\"tiles\"} 120.000");
  }

  @Test
  void whySaysWhenTheResultWasRestoredAndWhenItWasFirstMade() {
    Lineage record = record("a", Result.RESTORED, Map.of());
    Explanation why =
        new Explanation(
            "a",
            true,
            Optional.empty(),
            List.of(),
            List.of(),
            Optional.of(record),
            Optional.of(record.input()),
            List.of(),
            Optional.empty(),
            List.of(),
            List.of(),
            "",
            Map.of(),
            Optional.empty());
    WhyView.text(why, false, console);
    assertThat(printed().lines())
        .containsSequence(
            "restored: " + Amounts.date(RESTORED_AT),
            "  from the cache, first made " + Amounts.date(FIRST_MADE) + ", in 40 s",
            "  restored a");
    WhyView.json(why, console);
    assertThat(Ran.fields(Ran.object(printed()).get("recorded")))
        .containsEntry("result", "restored")
        .containsEntry("processed_at", RESTORED_AT.toString())
        .containsEntry("first_made_at", FIRST_MADE.toString());
  }

  @Test
  void theLineageMarksThemAndLeavesAFactOfTheSameNameAlone() {
    List<Lineage> records =
        List.of(
            record("a", Result.RESTORED, Map.of()),
            record("b", Result.PROCESSED, Map.of()),
            record("c", Result.RESTORED, Map.of("restored", "in 1970")));
    LineageView.json(records::forEach, console);
    Map<String, Object> lineage = Ran.object(printed());
    assertThat(Ran.fields(lineage.get("a")))
        .containsEntry("restored", true)
        .containsEntry("first_made_at", FIRST_MADE.toString());
    assertThat(Ran.fields(lineage.get("b"))).doesNotContainKeys("restored", "first_made_at");
    assertThat(Ran.fields(lineage.get("c"))).containsEntry("restored", "in 1970");

    LineageView.csv(records.subList(0, 2)::forEach, console);
    assertThat(printed().replace("\"", "").lines())
        .satisfiesExactly(
            header -> assertThat(header).endsWith(",current,restored,first_made_at"),
            a -> assertThat(a).endsWith(",true,true," + FIRST_MADE),
            b -> assertThat(b).endsWith(",true,,"));
  }
}
