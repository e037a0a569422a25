package dev.stet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import dev.stet.report.ItemLog;
import dev.stet.report.ItemLog.State;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.RunDetails;
import dev.stet.report.RunningItem;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a run shows of its items: their logs, those that run, and those of earlier runs. */
@Timeout(120)
class LogsTest {
  private static final Path FIRST = Path.of("f00.txt");
  private static final String WAIT = "until [ -e go ]; do sleep 0.05; done; ";

  @TempDir Path root;
  private Scratch job;

  @BeforeEach
  void makeTheJob() throws IOException {
    job = new Scratch(root).set(each -> each.trace(TraceMode.OFF).depends("!go", "!end"));
    job.fill(2, "text");
  }

  private String textOf(String path) {
    List<ItemLog> logs = job.stet().log(Path.of(path));
    assertThat(logs).hasSize(1);
    return logs.getFirst().text();
  }

  private static void until(Callable<Boolean> holds) throws Exception {
    while (!holds.call()) {
      Thread.sleep(20);
    }
  }

  private static <T> FutureTask<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().start(task);
    return task;
  }

  @Test
  void theCommandAndValidateShareALogThatAnInputOrAnOutputFinds() {
    job.shell("echo made {name}; cp {in} {out}")
        .set(each -> each.outName("{stem}.out").validate("[ {name} = f01.txt ] || echo odd >&2"));
    assertThat(job.stet().log(FIRST)).extracting(ItemLog::state).containsExactly(State.NOT_RUN);
    assertThat(job.apply().wroteErrors()).isOne();
    job.apply();
    assertThat(textOf("f00.txt")).isEqualTo("made f00.txt\nodd\n");
    assertThat(textOf("f01.out")).isEqualTo("made f01.txt\n");
    assertThatThrownBy(() -> textOf("other.txt")).hasMessageContaining("other.txt is neither");
  }

  @Test
  void aFailureHasTheWholeLogAndShowsThatOfTheLineThatFailed() {
    job.shell("echo made >&2; cp {in} {out}").set(each -> each.validate("echo too small; false"));
    assertThat(job.apply().wroteErrors()).isZero();
    ItemLog log = job.stet().log(FIRST).getFirst();
    assertThat(log.state()).isEqualTo(State.FAILED);
    assertThat(log.error()).contains("validate exited with status 1");
    assertThat(log.text()).isEqualTo("made\ntoo small\n");
    assertThat(job.stet().report().failing().getFirst().failure().log()).isEqualTo("too small\n");
  }

  @Test
  void silenceMakesNoFileAndReplacesAnOlderLog() throws IOException {
    job.shell("grep loud {in} || true; cp {in} {out}").apply();
    assertThat(job.at("output/.stet/logs.d")).doesNotExist();
    job.write("data/f00.txt", "loud");
    job.apply();
    assertThat(textOf("f00.txt")).isEqualTo("loud\n");
    job.write("data/f00.txt", "quiet");
    job.apply();
    assertThat(textOf("f00.txt")).isEmpty();
  }

  @Test
  void aGoneItemsLogLeavesTheDisk() throws IOException {
    job.write("data/f00.txt", "Zq8#kW");
    job.shell("cat {in}; cp {in} {out}").apply();
    Path file = job.at("output/.stet/logs.d/items.lz4");
    assertThat(file).content(ISO_8859_1).contains("Zq8#kW");
    job.delete("data/f00.txt");
    job.apply();
    assertThat(file).content(ISO_8859_1).doesNotContain("Zq8#kW");
    assertThat(textOf("f01.txt")).isEqualTo("text 01");
  }

  @Test
  void aTrialLeavesTheLogOfThePublishedResult() {
    job.shell("echo published; cp {in} {out}").apply();
    job.shell("echo only tried; sleep 0.5; cp {in} {out}");
    assertThat(job.stet().tryItems(2).trials().tried()).isEqualTo(2);
    assertThat(textOf("f00.txt")).isEqualTo("published\n");
  }

  @Test
  void aWorkerHasALogForEachItemAndHearsOfALaterAttempt() {
    job.shell(
            """
            while read -r line; do
              echo "$line" | grep -o '"path.*' >&2
              case $line in *f00*attempt*|*f01*) ok=true;; *) ok=false;; esac
              touch "$(echo "$line" | cut -d'"' -f8)"
              echo "{\\"ok\\":$ok}"
            done
            """)
        .set(each -> each.worker(true).jobs(1).retries(1).retryDelay(Duration.ofMillis(1)));
    assertThat(job.apply().wroteErrors()).isEqualTo(2);
    assertThat(textOf("f00.txt")).contains("f00.txt", "\"attempt\":2").hasLineCount(1);
    assertThat(textOf("f01.txt")).contains("f01.txt").doesNotContain("attempt").hasLineCount(1);
  }

  @Test
  void theItemsOfABatchShareItsLogAndAreAllFollowed() throws Exception {
    job.shell("echo both >&2; " + WAIT + "cp {in} {outdir}").set(each -> each.batch(2).jobs(1));
    FutureTask<Summary> run = start(job.stet()::apply);
    until(() -> textOf("f01.txt").equals("both\n"));
    job.write("go", "");
    assertThat(run.get().wroteErrors()).isEqualTo(2);
    assertThat(List.of(textOf("f00.txt"), textOf("f01.txt"))).containsOnly("both\n");
  }

  @Test
  void anActionsExceptionIsItsLog() throws IOException {
    job.write("data/f00.txt", "FAIL");
    job.apply();
    assertThat(textOf("f00.txt")).contains("cannot read this one", "upperCase");
  }

  @Test
  void aPathMeansTheStepThatIsNamedOrMakesItOrElseAll() throws IOException {
    Path file =
        job.write(
            "stet.toml",
            """
            steps.one = { src = "data", out = "one", shell = "echo one; cp {in} {out}" }
            steps.all = { from = "one", group = "all.txt", out = "all", shell = "echo all; cat {in} > {out}" }
            [steps.two]
            from = "one"
            out = "two"
            each = { n = [1, 2] }
            out-name = "{n}/{path}"
            shell = "echo two {n}; cp {in} {out}"
            """);
    Pipeline pipeline = JobFile.read(file).pipeline();
    Stet stet = Stet.of(pipeline);
    stet.apply();
    assertThat(stet.log(FIRST))
        .extracting(ItemLog::text)
        .containsExactlyInAnyOrder("one\n", "all\n", "two 1\n", "two 2\n");
    assertThat(stet.log(job.at("one/f00.txt"), job.at("two/2/f01.txt"), Path.of("all.txt")))
        .extracting(ItemLog::step, ItemLog::text)
        .containsExactly(tuple("one", "one\n"), tuple("two", "two 2\n"), tuple("all", "all\n"));
    assertThat(Stet.of(pipeline.upTo("two")).log(job.at("one/f00.txt")))
        .extracting(ItemLog::each)
        .containsExactly(Map.of("n", "1"), Map.of("n", "2"));
  }

  @Test
  void aRemovedTemporaryOutputIsExplainedAndStillFindsItsLogs() throws IOException {
    Path file =
        job.write(
            "stet.toml",
            """
            steps.big = { src = "data", out = "big", temporary = true, shell = "echo big; cp {in} {out}" }
            steps.small = { from = "big", out = "small", shell = "echo small; cp {in} {out}" }
            """);
    Stet stet = Stet.of(JobFile.read(file).pipeline());
    Path output = job.at("big/f00.txt");
    stet.apply(Option.KEEP_TEMPORARY);
    assertThat(stet.why(output).notes()).isEmpty();
    stet.apply(Option.FORCE);
    assertThat(output).doesNotExist();
    assertThat(stet.why(output).notes()).singleElement().asString().contains("has been removed");
    assertThat(stet.log(output)).extracting(ItemLog::text).containsExactly("big\n");
    assertThat(stet.log(FIRST)).extracting(ItemLog::text).containsExactly("big\n", "small\n");
  }

  @Test
  void aRunningItemIsReportedAndFollowedThroughItsTriesWithItsSecretMasked() throws Exception {
    job.delete("data/f01.txt");
    job.shell(
            "printf 'try %s %s\\r' $STET_ATTEMPT $DB_PASSWORD; "
                + WAIT
                + "[ $STET_ATTEMPT = 2 ]; printf end; cp {in} {out}")
        .set(
            each ->
                each.env("DB_PASSWORD", "hunter22").retries(1).retryDelay(Duration.ofMillis(600)));
    Stet stet = job.stet();
    FutureTask<Summary> run = start(stet::apply);
    until(() -> stet.report().running().filter(now -> !now.items().isEmpty()).isPresent());
    assertThat(stet.report().running().orElseThrow().items())
        .extracting(RunningItem::path)
        .containsExactly("f00.txt");
    List<ItemLog> pieces = new CopyOnWriteArrayList<>();
    FutureTask<Boolean> follower =
        start(
            () -> {
              stet.followLog(pieces::add, FIRST);
              return true;
            });
    until(() -> pieces.stream().anyMatch(piece -> piece.text().endsWith("\r")));
    assertThat(stet.log(FIRST))
        .extracting(ItemLog::state, ItemLog::text)
        .containsExactly(tuple(State.RUNNING, "try 1 ***\r"));
    job.write("go", "");
    follower.get();
    assertThat(pieces.stream().map(ItemLog::text).collect(Collectors.joining()))
        .isEqualTo("try 1 ***\r\n[stet: another try]\ntry 2 ***\rend");
    assertThat(pieces.getLast().state()).isEqualTo(State.SUCCEEDED);
    assertThat(run.get().processed()).isOne();
    assertThat(stet.report().lastItems()).extracting(Item::tries).containsExactly(2);
    assertThat(job.at("output/.stet/live.tmp")).doesNotExist();
  }

  @Test
  void aFloodStaysBoundedWhileItRunsAndAFollowerGetsNoLineTwice() throws Exception {
    job.delete("data/f01.txt");
    job.shell(
        "echo 0; "
            + WAIT
            + "for n in $(seq 12); do seq ${n}000000 ${n}025000; sleep 0.25; done; "
            + "until [ -e end ]; do sleep 0.05; done; cp {in} {out}");
    Stet stet = job.stet();
    FutureTask<Summary> run = start(stet::apply);
    until(() -> !textOf("f00.txt").isEmpty());
    List<ItemLog> pieces = new CopyOnWriteArrayList<>();
    FutureTask<Boolean> follower =
        start(
            () -> {
              stet.followLog(pieces::add, FIRST);
              return true;
            });
    until(() -> !pieces.isEmpty());
    job.write("go", "");
    until(() -> textOf("f00.txt").endsWith("12025000\n"));
    assertThat(textOf("f00.txt")).startsWith("0\n").hasSizeLessThan(1_500_000);
    job.write("end", "");
    follower.get();
    run.get();
    String followed = pieces.stream().map(ItemLog::text).collect(Collectors.joining());
    assertThat(followed).endsWith("12025000\n");
    assertThat(followed.lines().filter(line -> line.matches("0|\\d{8}")).toList())
        .doesNotHaveDuplicates();
  }

  @Test
  void anEarlierRunHasItsItemsAndItsRecipeChangesWithoutSecrets() throws IOException {
    job.set(each -> each.env("DB_PASSWORD", "hunter22")).shell("cp {in} {out}").apply();
    job.shell("echo hunter22 >&2; cp {in} {out}").apply();
    job.write("data/f01.txt", "edited");
    job.apply();
    RunDetails second = job.stet().report(2);
    assertThat(second.items())
        .extracting(Item::reason, Item::wroteErrors, Item::tries)
        .containsExactly(tuple(Reason.RECIPE, true, 1), tuple(Reason.RECIPE, true, 1));
    assertThat(second.recipeChanges())
        .isEqualTo(
            Map.of(
                "",
                List.of(
                    new RecipeChange(
                        "shell",
                        Optional.of("cp {in} {out}"),
                        Optional.of("echo *** >&2; cp {in} {out}")))));
    assertThat(job.stet().report(1).items()).extracting(Item::path).containsExactly("f01.txt");
    assertThat(job.stet().report(1).recipeChanges()).isEmpty();
    assertThatThrownBy(() -> job.stet().report(4))
        .isInstanceOf(StetException.class)
        .hasMessageContainingAll("run 4 is not on record", "3 the oldest");
  }
}
