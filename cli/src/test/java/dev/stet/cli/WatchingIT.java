package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What another terminal sees of a run, while it lasts and afterwards. */
class WatchingIT extends InProject {
  /** It prints before it waits, with no line end, and again at its end. */
  static final String TALKING =
      WORK.replace("case", "printf 'half way' >&2\ncase") + "echo ', done' >&2\n";

  /** The file that ends the wait would else count as a dependency that changed under the item. */
  static final String APPLY = "apply --depends '!go'";

  /** Watches the waiting item of a run that has started, and then lets the run end. */
  static void watchToTheEnd(InProject project, Process run, String path) throws Exception {
    Outside.until("its log shows", () -> project.ok("stet log " + path).out().equals("half way\n"));
    assertThat(project.ok("stet report").out()).containsPattern("running +\\d+ s +" + path);
    Ran followed =
        project.ok(
            "stet log --follow %s > followed & until [ -s followed ]; do sleep 0.05; done; touch go; wait $! && cat followed"
                .formatted(path));
    assertThat(followed.out()).isEqualTo("half way, done\n");
    assertThat(run.waitFor()).isZero();
    assertThat(project.ok("stet log " + path).out()).isEqualTo("half way, done\n");
  }

  @BeforeEach
  void makeTheWorkTalk() throws IOException {
    write("work.sh", TALKING);
  }

  @Test
  void aRunningItemIsInEveryReportAndCanBeFollowed() throws Exception {
    write("data/long.txt", "WAIT");
    Process run = startWaiting(APPLY);
    Outside.until("it is listed", () -> ok("stet report --html -").out().contains(">long.txt<"));
    assertThat(Ran.fields(ok("stet report --json").summary().get("running")).get("items"))
        .asString()
        .startsWith("[{path=long.txt, seconds=");
    watchToTheEnd(this, run, "long.txt");
    assertThat(read("run.out"))
        .endsWith("0 failed. 1 successful item wrote to standard error: see stet log long.txt\n");
    assertThat(ok("stet log output/long.txt --json").lines("log"))
        .singleElement()
        .satisfies(log -> assertThat(log).containsEntry("state", "succeeded"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "TERM"})
  void aDeadRunHasNoRunningItemAndLeavesWhatItsItemHadPrinted(String signal) throws Exception {
    write("data/long.txt", "WAIT");
    Process run = startWaiting(APPLY);
    Outside.until("its log shows", () -> !ok("stet log long.txt").out().isEmpty());
    ok("kill -" + signal + " " + run.pid());
    run.waitFor();
    assertThat(ok("stet report").out()).doesNotContain("running", "In progress");
    Ran log = ok("stet log --follow long.txt");
    assertThat(log.out()).startsWith("half way");
    assertThat(log.err()).contains("long.txt was cut off");
    ok("touch go; stet apply");
    assertThat(ok("stet log long.txt")).isEqualTo(new Ran(0, "half way, done\n", ""));
  }

  @Test
  void anEarlierRunIsShownInEveryForm() throws Exception {
    fill(2, "input");
    ok("stet apply --param size=1");
    write("data/f01.txt", "FAIL");
    sh("stet apply --param size=2").exits(1);
    ok("rm data/f01.txt; stet apply --param size=2");
    assertThat(ok("stet report --run 2").out())
        .startsWith("2 runs back")
        .contains(
            "param size\n      - 1\n      + 2\n", "f01.txt  (the command exited with status 7)")
        .containsPattern("processed +recipe .* peak +f00.txt +\\(wrote to standard error\\)");
    Ran json = ok("stet report --run 2 --json").counts("wrote_errors", 1);
    assertThat(json.reasons()).containsOnlyKeys("f00.txt", "f01.txt");
    assertThat(json.summary())
        .containsEntry(
            "recipe_changes",
            List.of(Map.of("part", "param size", "recorded", "1", "current", "2")));
    assertThat(ok("stet report --run 2 --html -").out()).contains("param size", "status 7");
    assertThat(sh("stet report --run 4").exits(2).err()).contains("run 4 is not on record");
    assertThat(sh("stet report --run 0").exits(2).err()).contains("Give 1 for the last run");
  }

  @Test
  void peakMemoryAndCpuTimeAreInWhyLineageAndTheReport() throws Exception {
    fill(1, "input");
    Object peak = ok("stet apply --json").lines("item").getFirst().get("peak_bytes");
    assertThat(((Number) peak).longValue()).isPositive();
    assertThat(ok("stet lineage").entry("f00.txt"))
        .containsEntry("peak_bytes", peak)
        .containsKey("cpu_seconds");
    assertThat(ok("stet lineage --csv").out())
        .contains("\"peak_bytes\",\"cpu_seconds\"\n", "," + peak + ",");
    assertThat(ok("stet why f00.txt").out()).contains("peak memory", "CPU time");
    assertThat(Ran.fields(ok("stet why f00.txt --json").lines("why").getFirst().get("recorded")))
        .containsEntry("peak_bytes", peak);
    Ran report = ok("stet report --json");
    assertThat(report.lines("item").getFirst())
        .containsEntry("peak_bytes", peak)
        .containsEntry("tries", 1);
    assertThat(report.lines("slow").getFirst()).containsEntry("peak_bytes", peak);
  }

  @Test
  void aFactKeepsItsNameBesideWhatIsMeasured() throws Exception {
    fill(1, "input");
    write("work.sh", WORK + "echo '{\"cpu_seconds\": 77}' > \"$STET_FACTS\"\n");
    assertThat(ok("stet apply -q; stet lineage").entry("f00.txt")).containsEntry("cpu_seconds", 77);
    assertThat(ok("stet lineage --csv").out()).containsOnlyOnce("cpu_seconds");
  }

  @Test
  void theLogsOfAJobFromFlagsNeedOnlyItsOut() throws Exception {
    fill(1, "input");
    ok("rm stet.toml; stet apply --src data --out output -- ./work.sh {in} {out}");
    assertThat(ok("stet log f00.txt --out output").out()).isEqualTo("half way, done\n");
  }
}
