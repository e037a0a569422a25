package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.Ran;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.AfterStatus;
import dev.stet.report.Fingerprint;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Reason;
import dev.stet.report.Report;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunInProgress;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Tracing;
import dev.stet.report.Usage;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The run, the report and the page use the same words for the same results. */
class ResultWordsTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Console console = new Console(out, System.err);

  /** 2 processed, 3 reused, 4 skipped, and 11 gone, of which 5 were kept and 6 deleted. */
  private static Summary summary(AfterStatus after) {
    return Summary.builder()
        .add(Count.INPUTS, 9)
        .add(Count.TODO, 5)
        .add(Count.PROCESSED, 2)
        .add(Count.REUSED, 3)
        .add(Count.SKIPPED, 4)
        .add(Count.GONE, 11)
        .add(Count.PRUNED, 11)
        .add(Count.KEPT, 5)
        .add(Count.DELETED, 6)
        .after(after)
        .build();
  }

  private static Item gone(String path, String note) {
    return new Item(
        path,
        Reason.GONE,
        Result.PRUNED,
        1,
        List.of(),
        Duration.ZERO,
        Usage.NONE,
        0,
        false,
        Optional.of(note),
        Optional.empty(),
        "",
        Map.of());
  }

  private static Report report(AfterStatus after) {
    Run run = new Run(Instant.EPOCH, Run.Outcome.DONE, "ab", "", summary(after), Duration.ZERO);
    return new Report(
        List.of(run, run),
        List.of(gone("a.txt", "kept"), gone("b.txt", "deleted")),
        Map.of(),
        Optional.empty(),
        9,
        9,
        0,
        List.of(),
        List.of(),
        Optional.of(new RunInProgress("process 42 on <db>", Instant.EPOCH, List.of())));
  }

  private String printed() {
    console.flush();
    String text = out.toString(UTF_8);
    out.reset();
    return text;
  }

  @Test
  void aRunSaysKeptOrDeleted() {
    RunView view = RunView.of(console, RunView.RunKind.APPLY, RunView.Detail.VERBOSE, false);
    view.item(gone("a.txt", "kept"));
    view.finished(summary(AfterStatus.NOT_RUN));
    view.end(true);
    assertThat(printed())
        .containsPattern("kept +a.txt  \\[gone]")
        .contains("2 processed, 3 reused, 4 skipped, 0 failed, 5 kept, 6 deleted\n")
        .doesNotContain("pruned", "after");
  }

  @Test
  void theReportAndThePageCountReusedKeptAndDeletedApart() {
    ReportView.text(report(AfterStatus.NOT_RUN), "state", console);
    assertThat(printed())
        .containsPattern(
            "processed +reused +skipped +failed +kept +deleted +time\n.* 2 +3 +4 +0 +5 +6 ")
        .containsPattern("deleted +gone +b.txt")
        .doesNotContain("pruned");
    String page = ReportPage.of(report(AfterStatus.NOT_RUN), "job", Instant.EPOCH);
    assertThat(page.substring(page.indexOf("<body>")).replaceAll("<[^>]*>", " "))
        .containsPattern("Processed +2 +of 9 items · 3 reused")
        .containsPattern("done +2 +3 +4 +0 +5 +6 ")
        .doesNotContain("pruned");
  }

  @ParameterizedTest
  @CsvSource({"RAN, after line ran", "FAILED, after line failed", "WAITING, after line waits"})
  void everyViewShowsWhatBecameOfTheAfterLine(AfterStatus status, String words) {
    RunView view = RunView.of(console, RunView.RunKind.APPLY, RunView.Detail.NORMAL, false);
    view.finished(summary(status));
    view.end(true);
    assertThat(printed()).contains(words);
    ReportView.text(report(status), "state", console);
    assertThat(printed()).contains(words);
    assertThat(ReportPage.of(report(status), "job", Instant.EPOCH)).contains(words);
    ReportView.json(report(status), console);
    assertThat(Ran.object(printed().lines().toList().getLast()))
        .containsAllEntriesOf(
            Map.of("after", Amounts.word(status), "pruned", 11, "kept", 5, "deleted", 6));
  }

  @Test
  void aReusedInputIsNotAmongTheSlowest() {
    Fingerprint input = new Fingerprint("ab", 8, Instant.EPOCH, Instant.EPOCH, 1, "cd");
    List<Lineage> slowest =
        Stream.of(Result.PROCESSED, Result.REUSED)
            .map(
                how ->
                    new Lineage(
                        how + ".txt",
                        input,
                        Optional.empty(),
                        List.of(),
                        Instant.EPOCH,
                        Duration.ofSeconds(9),
                        Usage.NONE,
                        true,
                        Map.of(),
                        how,
                        List.of(),
                        Tracing.OFF,
                        "",
                        Map.of(),
                        List.of(),
                        Instant.EPOCH))
            .toList();
    ReportView.text(
        new Report(
            List.of(),
            List.of(),
            Map.of(),
            Optional.empty(),
            2,
            16,
            0,
            List.of(),
            slowest,
            Optional.empty()),
        "state",
        console);
    assertThat(printed()).contains("PROCESSED.txt").doesNotContain("REUSED.txt");
  }

  @Test
  void everyReportShowsARunInProgress() {
    Report report = report(AfterStatus.NOT_RUN);
    ReportView.text(report, "state", console);
    assertThat(printed()).startsWith("In progress: a run by process 42 on <db>, since ");
    assertThat(ReportPage.of(report, "job", Instant.EPOCH)).contains("process 42 on &lt;db&gt;");
    ReportView.json(report, console);
    assertThat(Ran.object(printed().lines().toList().getLast()))
        .containsEntry(
            "running",
            Map.of(
                "holder",
                "process 42 on <db>",
                "since",
                "1970-01-01T00:00:00Z",
                "items",
                List.of()));
  }
}
