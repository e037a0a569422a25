package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.Outside;
import dev.stet.cli.Ran;
import dev.stet.report.Failing;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Report;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunInProgress;
import dev.stet.report.RunningItem;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Usage;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens the page in a real browser, and asks it what it shows. */
class ReportPageIT {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>\"{{title}}</pre></script>";
  private static final String PROBE =
      """
      <script>
      const box = document.querySelector("#failing input");
      box.value = "SHEET-999.";
      box.dispatchEvent(new Event("input"));
      const seen = {
        injected: document.querySelectorAll("img, link, [src], [href]").length,
        name: document.querySelector("#failing .path").textContent,
        bars: [...document.querySelectorAll(".bar i.processed")].filter(i => i.offsetHeight > 20).length,
        matches: [...document.querySelectorAll("#failing .row")].filter(row => row.offsetHeight).length,
        overflows: document.documentElement.scrollWidth > innerWidth,
        background: getComputedStyle(document.body).backgroundColor,
      };
      </script>
      """;

  private static final String STEP_PROBE =
      """
      <script>
      const steps = [...document.querySelectorAll("#steps .step")];
      const boxes = steps.map(step => step.getBoundingClientRect());
      const lefts = [...new Set(boxes.map(box => box.left))].sort((a, b) => a - b);
      const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      const seen = {
        columns: boxes.map(box => lefts.indexOf(box.left)),
        overlaps: boxes.filter(a => boxes.some(b => meet(a, b))).length,
        arrows: [...document.querySelectorAll("#steps svg > path")].filter(path => path.getTotalLength() > 20).length,
        counts: steps.map(step => step.querySelector("b").innerText + ": " + step.querySelector("p").innerText),
      };
      </script>
      """;

  /** Making it takes seconds, so the tests share it. */
  private static final String LARGE_PAGE = ReportPage.of(largeReport(), HOSTILE, Instant.EPOCH);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, 1280, 'rgb(245, 246, 248)'", "0, 500, 'rgb(17, 20, 24)'"})
  void aLargeJobsPageIsSmallShowsTextAsTextAndFitsItsWindow(
      int scheme, int width, String background) throws Exception {
    Outside.need("chromium");
    assertThat(LARGE_PAGE).hasSizeLessThan(2_000_000).contains("And 99,000 more");
    assertThat(open(LARGE_PAGE + PROBE, scheme, width))
        .isEqualTo(
            Map.of(
                "injected",
                0,
                "name",
                HOSTILE,
                "bars",
                30,
                "matches",
                1,
                "overflows",
                false,
                "background",
                background));
  }

  @Test
  void stepsAreDrawnFromLeftToRightWithTheirCounts() throws Exception {
    Outside.need("chromium");
    Files.writeString(Files.createDirectory(folder.resolve("data")).resolve("a"), "a");
    Path job =
        Files.writeString(
            folder.resolve("stet.toml"),
            """
      command = "cp {in} {out}"
      steps.first = { src = "data", out = "first" }
      steps.good = { from = "first", out = "good" }
      steps.bad = { from = "first", out = "bad", shell = "grep a {in} > {out}" }
      steps.last = { from = ["good", "bad"], out = "last" }
      """);
    Stet stet = Stet.of(JobFile.read(job).pipeline());
    stet.apply();
    Files.writeString(folder.resolve("data/a"), "other");
    stet.apply();
    assertThat(open(ReportPage.of(stet.report(), "steps", Instant.EPOCH) + STEP_PROBE, 1, 1280))
        .isEqualTo(
            Map.of(
                "columns",
                List.of(0, 1, 1, 2),
                "overlaps",
                0,
                "arrows",
                4,
                "counts",
                List.of(
                    "first: 1 processed",
                    "good: 1 processed",
                    "bad: 1 failed",
                    "last: 1 processed, 1 blocked")));
  }

  @Test
  void runningItemsTriesPeaksAndAWholeShortLogAreVisibleInANarrowWindow() throws Exception {
    Outside.need("chromium");
    Files.createDirectory(folder.resolve("data"));
    for (String name : List.of("bad", "flaky")) {
      Files.writeString(folder.resolve("data").resolve(name), name);
    }
    String work = "seq 30; [ {name}$STET_ATTEMPT = flaky2 ]; cp {in} {out}";
    Job job =
        Job.from(Path.of("data"))
            .directory(folder)
            .out(Path.of("out"))
            .shell(work)
            .retries(1)
            .retryDelay(Duration.ofMillis(1))
            .build();
    Stet.of(job).apply();
    Report idle = Stet.of(job).report();
    RunningItem item = new RunningItem(HOSTILE, Duration.ofSeconds(75), "", Map.of());
    Report busy =
        new Report(
            idle.runs(),
            idle.lastItems(),
            Map.of(),
            idle.lastSuccess(),
            1,
            1,
            1,
            idle.failing(),
            idle.slowest(),
            Optional.of(new RunInProgress("process 1", Instant.EPOCH, List.of(item))));
    String probe =
        """
        <script>
        const text = selector => document.querySelector(selector).innerText;
        const seen = {
          running: text("#running tbody"), log: text("#failing pre"), items: text("#items .scroll"),
          overflows: [document.documentElement, ...document.querySelectorAll("#items .scroll, #slowest .scroll")]
            .some(box => box.scrollWidth > box.clientWidth),
        };
        </script>
        """;
    Map<String, Object> seen = open(ReportPage.of(busy, "job", Instant.EPOCH) + probe, 1, 500);
    assertThat(seen.get("running")).asString().contains(HOSTILE, "1 min 15 s");
    assertThat(seen.get("log"))
        .asString()
        .endsWith(
            IntStream.rangeClosed(1, 30).mapToObj(n -> "\n" + n).collect(Collectors.joining()));
    assertThat(seen.get("items"))
        .asString()
        .containsPattern("flaky\\s+2 tries\\s.*processed.*\\d [kM]B");
    assertThat(seen).containsEntry("overflows", false);
  }

  /** Returns what the page's probe has seen. */
  private Map<String, Object> open(String page, int scheme, int width) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("report.html"),
            page
                + "<script>document.body.textContent = 'SEEN' + encodeURIComponent(JSON.stringify(seen)) + 'SEEN'</script>");
    Ran browser =
        Outside.run(
            new ProcessBuilder(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + folder.resolve("profile"),
                "--blink-settings=preferredColorScheme=" + scheme,
                "--window-size=" + width + ",900",
                "--dump-dom",
                file.toUri().toString()));
    return Ran.object(URLDecoder.decode(browser.exits(0).out().split("SEEN")[1], UTF_8));
  }

  /** A rebuild of 100,000 inputs, 29 ordinary nights, and one in which everything fails. */
  private static Report largeReport() {
    List<Run> runs = new ArrayList<>();
    for (int night = 0; night <= 30; night++) {
      long failed = night == 30 ? 100_000 : 0;
      long done = night == 0 ? 100_000 : night == 30 ? 0 : 20 + night;
      Summary summary =
          Summary.builder()
              .add(Count.INPUTS, 100_000)
              .add(Count.TODO, done + failed)
              .add(Count.PROCESSED, done)
              .add(Count.SKIPPED, 100_000 - done - failed)
              .add(Count.FAILED, failed)
              .add(Reason.CONTENT, done + failed)
              .add(Count.BYTES_READ, 1L << 40)
              .time(Duration.ofSeconds(60 + done))
              .build();
      Run.Outcome outcome = failed > 0 ? Run.Outcome.FAILED : Run.Outcome.DONE;
      runs.add(
          new Run(
              Instant.EPOCH.plus(Duration.ofDays(night)),
              outcome,
              "ab",
              "",
              summary,
              Duration.ofHours(9)));
    }
    String log = (HOSTILE + "\n").repeat(1000);
    // The last two fail alike, and so share a row.
    List<Failing> failing =
        IntStream.range(0, 1000)
            .mapToObj(
                n ->
                    new Failing(
                        n == 0 ? HOSTILE : "sheet-" + n + ".gpkg",
                        Instant.EPOCH,
                        1,
                        new Failure(HOSTILE + Math.min(n, 998), HOSTILE, log),
                        "",
                        Map.of()))
            .toList();
    List<Item> items =
        failing.stream()
            .map(
                f ->
                    new Item(
                        f.path(),
                        Reason.CONTENT,
                        Result.FAILED,
                        9,
                        List.of(),
                        Duration.ZERO,
                        Usage.NONE,
                        0,
                        false,
                        Optional.empty(),
                        Optional.empty(),
                        "",
                        Map.of()))
            .toList();
    return new Report(
        runs,
        items,
        Map.of(),
        Optional.empty(),
        100_000,
        1L << 40,
        100_000,
        failing,
        List.of(),
        Optional.empty());
  }
}
