package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.files.Trees;
import dev.stet.job.Action;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Item;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which items share a command, and what happens when that command fails. */
class BatchesTest extends BatchJobTest {
  @ParameterizedTest
  @CsvSource({"25,10,1,10 10 5", "10,100,4,3 3 2 2", "3,100,8,1 1 1", "50,10,2,10 10 10 10 5 5"})
  void batchesFillAllJobs(int inputs, int batch, int jobs, String sizes) throws IOException {
    job.fill(inputs, "input");
    assertThat(job.set(more -> more.batch(batch).jobs(jobs)).apply().processed()).isEqualTo(inputs);
    assertThat(calls()).map(String::valueOf).containsExactlyInAnyOrder(sizes.split(" "));
    job.assertFresh();
  }

  @Test
  void theLongestItemsAreSpreadOverTheBatches() throws IOException {
    for (int size = 1; size <= 4; size++) {
      job.write("data/" + size + ".txt", "x".repeat(size));
    }
    forEachInput("for each; do basename $each; done | xargs > \"$folder/$name\"");
    job.set(more -> more.jobs(2)).apply();
    assertThat(job.read("output/4.txt")).isEqualTo("2.txt 4.txt\n");
  }

  @Test
  void aBatchFitsACommandLine() throws IOException {
    String folder = "data/" + ("d".repeat(200) + "/").repeat(15);
    for (int n = 0; n < 100; n++) {
      job.write(folder + n + ".txt", "input");
    }
    job.set(more -> more.batch(1000).shell("set -- {in}; echo $# >> ../calls; cp {in} {outdir}"));
    assertThat(job.apply().processed()).isEqualTo(100);
    assertThat(calls()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 10})
  void theInputsAreListedHoweverManyTheyAre(int batch) throws IOException {
    job.fill(3, "INPUT");
    job.shell("test -s $STET_INPUTS; xargs -0 cp -t {outdir} < $STET_INPUTS0");
    job.set(more -> more.batch(batch)).apply();
    job.assertFresh();
  }

  @Test
  void gainingOrChangingBatchRedoesNothing() throws IOException {
    job.fill(4, "INPUT");
    Scratch plain = new Scratch(job.root).shell("cp {in} {outdir}");
    assertThat(plain.apply().processed()).isEqualTo(4);
    assertThat(plain.with(more -> more.batch(3)).apply().todo()).isZero();
    plain.with(more -> more.batch(3)).apply(Option.FORCE);
    assertThat(plain.with(more -> more.batch(2)).apply().todo()).isZero();
    assertThat(plain.apply().todo()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cp {in} {out}            | {out} differs between the items of a batch
          cp {in} {outdir}/{name}  | {name} differs between the items of a batch
          cp {in} {outdir}/{n}     | {n} differs between the items of a batch
          cp "{in}" {outdir}       | {in} stands for all inputs of a batch
          """)
  void aPlaceholderOfOneItemIsRefused(String line, String error) {
    job.shell(line).set(more -> more.match("{n}.txt"));
    assertThat(job.refusal()).hasMessageContaining(error);
  }

  @ParameterizedTest
  @CsvSource({"stdout,true,standard output", "worker,true,a worker", "group,{dir},one group"})
  void aKeyThatCannotWorkInABatchIsRefused(String key, String value, String error) {
    assertThat(job.set(more -> more.set(key, value)).refusal()).hasMessageContaining(error);
  }

  @Test
  void aBatchOfOneTakesAnyCommand() throws IOException {
    job.fill(2, "input");
    job.shell("tr a-z A-Z < \"{in}\" > {out}").set(more -> more.batch(1)).apply();
    job.assertFresh();
  }

  @Test
  void aBatchHasOneValueOfEach() throws IOException {
    job.fill(3, "input");
    job.shell("echo 0 >> ../calls; for f in {in}; do echo {n} > {outdir}/${f##*/}; done");
    job.set(more -> more.each("n", "1", "2").outName("{n}/{path}")).apply();
    assertThat(calls()).hasSize(2);
    assertThat(job.tree("output"))
        .hasSize(6)
        .allSatisfy((name, text) -> assertThat(name).startsWith(text.strip()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit 1", "echo ERROR >&2", "sleep 600"})
  void aBadInputFailsAloneAndNothingOfAFailedCommandIsPublished(String fault) throws IOException {
    job.fill(4, "input");
    job.write("data/f03.txt", "bad");
    forEachInput("echo $# > \"$folder/$name\"; [ \"$text\" != bad ] || " + fault);
    job.set(more -> more.failOnStderr("ERROR"));
    job.set(more -> more.timeout(Duration.ofSeconds(fault.startsWith("sleep") ? 3 : 50))).apply();
    assertThat(paths(Result.FAILED)).containsExactly("f03.txt");
    assertThat(calls()).containsExactly(4, 2, 2, 1, 1);
    assertThat(job.tree("output"))
        .isEqualTo(Map.of("f00.txt", "2\n", "f01.txt", "2\n", "f02.txt", "1\n"));
  }

  @Test
  void aCommandThatAlwaysFailsRunsLessThanTwiceForEachItem() throws IOException {
    job.fill(10, "input");
    forEachInput("exit 1");
    assertThat(job.apply().failed()).isEqualTo(10);
    assertThat(calls()).hasSize(19);
  }

  @Test
  void theHalvesOfAFailedBatchDoNotStartAfterMaxTime() throws IOException {
    job.fill(4, "input");
    forEachInput("sleep 3; exit 1");
    assertThat(job.set(more -> more.maxTime(Duration.ofSeconds(3))).apply().deferred())
        .isEqualTo(4);
  }

  @Test
  void validateJudgesEachItemWithItsOwnValues() throws IOException {
    job.fill(3, "input");
    job.set(more -> more.validate("tr a-z A-Z < \"{in}\" | cmp - {out}; [ {stem} != f01 ]"));
    job.apply();
    assertThat(paths(Result.FAILED)).containsExactly("f01.txt");
    assertThat(calls()).containsExactly(3);
    assertThat(job.tree("output")).containsOnlyKeys("f00.txt", "f02.txt");
  }

  @Test
  void anInputThatChangesUnderTheCommandVoidsOnlyItself() throws IOException {
    job.fill(3, "input");
    job.set(
        more ->
            more.action(
                "1",
                batch -> {
                  for (Action.Task task : batch.batch()) {
                    job.upperCase(task);
                  }
                  if (job.ran.size() == 3) {
                    job.write("data/f01.txt", "edited meanwhile");
                  }
                }));
    assertThat(job.apply().processed()).isEqualTo(3);
    assertThat(job.ran.subList(3, job.ran.size())).containsOnly("f01.txt");
    job.assertFresh();
  }

  @Test
  void aCommandThatRewritesItsInputsAndFailsIsNotRunOnThemAgain() throws IOException {
    job.fill(4, "input");
    forEachInput("echo ' more' >> \"$file\"; [ $name != f01.txt ] || exit 1");
    assertThat(job.apply().failed()).isEqualTo(4);
    assertThat(job.tree("data").values()).allMatch(text -> text.matches("input \\d+ more\n"));
  }

  @Test
  void inputsThatAFailedBatchMovedAreKept() throws IOException {
    job.fill(2, "input");
    job.shell("mv {in} {outdir}; false").apply();
    assertThat(Trees.files(job.at("output/.stet"), _ -> true))
        .filteredOn(name -> name.startsWith("rescued-"))
        .hasSize(2);
  }

  @Test
  void factsUnderAnInputsPathAreThatItems() throws IOException {
    job.fill(2, "input");
    job.shell(
        """
        cp {in} {outdir}; set -- {in}
        printf '{"tool": "cp", "%s": {"rows": 1}}' "$1" > $STET_FACTS
        """);
    job.apply();
    assertThat(factsOf("f00.txt")).isEqualTo(Map.of("tool", "cp", "rows", BigDecimal.ONE));
    assertThat(factsOf("f01.txt")).isEqualTo(Map.of("tool", "cp"));
  }

  @Test
  void theItemsShareTheTimeOfTheirCommand() throws IOException {
    job.fill(10, "input");
    Duration whole = job.shell("sleep 0.3; cp {in} {outdir}").apply().time();
    assertThat(job.items.stream().map(Item::time).reduce(Duration.ZERO, Duration::plus))
        .isBetween(Duration.ofMillis(290), whole);
  }

  @Test
  void anActionGetsTheItemsOfItsBatch() throws IOException {
    job.fill(4, "input");
    job.write("data/f02.txt", "FAIL");
    Action action =
        batch -> {
          assertThat(batch.members())
              .isEqualTo(batch.batch().stream().map(Action.Task::in).toList());
          for (Action.Task task : batch.batch()) {
            job.upperCase(task);
            task.fact("number", task.params().get("n"));
          }
          batch.fact("of", batch.batch().size());
        };
    job.set(more -> more.action("1", action).match("f{n}.txt")).apply();
    assertThat(paths(Result.FAILED)).containsExactly("f02.txt");
    assertThat(factsOf("f01.txt")).isEqualTo(Map.of("number", "01", "of", BigDecimal.TWO));
    assertThat(factsOf("f03.txt")).isEqualTo(Map.of("number", "03", "of", BigDecimal.ONE));
  }

  @Test
  void anActionThatKnowsNoBatchesIsToldOfThem() throws IOException {
    job.fill(1, "input");
    job.set(more -> more.action("1", job::upperCase)).apply();
    assertThat(job.failure().error()).contains("task.batch()");
  }

  @Test
  void eachItemOfAFailedBatchWithEffectsIsUndoneOnceItIsGone() throws IOException {
    job.fill(3, "input");
    forEachInput("touch \"$folder/$name\"; [ $name != f02.txt ] || exit 1");
    job.set(more -> more.undo("echo {name} >> ../undone")).apply();
    job.delete("data/f01.txt");
    job.delete("data/f02.txt");
    job.apply();
    assertThat(job.read("../undone").lines()).containsExactlyInAnyOrder("f01.txt", "f02.txt");
  }

  @Test
  void aJobWithoutOutputsBatchesInputsOfOneName() throws IOException {
    job.write("data/a/same.txt", "a");
    job.write("data/b/same.txt", "b");
    Job loading =
        Job.from(job.at("data"))
            .directory(job.root)
            .shell("cat {in} >> ../loaded; echo >> ../loaded")
            .batch(5)
            .jobs(1)
            .build();
    assertThat(Stet.of(loading).apply().processed()).isEqualTo(2);
    assertThat(Stet.of(loading).apply().todo()).isZero();
    assertThat(Files.readAllLines(job.at("../loaded"))).isEqualTo(List.of("ab"));
  }

  @Test
  void anInterruptEndsTheBatchAndStartsNoHalves() throws Exception {
    job.fill(4, "input");
    forEachInput(UPPER_CASE + "; echo $$ > ../pid; sleep 600");
    FutureTask<Summary> run = new FutureTask<>(job::apply);
    Thread thread = Thread.ofPlatform().start(run);
    job.awaitFile("../pid");
    thread.interrupt();
    assertThatThrownBy(run::get).hasCauseInstanceOf(StetException.class);
    job.awaitDeath("../pid");
    assertThat(calls()).containsExactly(4);
    assertThat(job.tree("output")).isEmpty();
  }

  @Test
  void aTrialOfAFewItemsIsOneBatch() throws IOException {
    job.fill(8, "input");
    job.apply();
    calls();
    forEachInput("# The same again.\n" + UPPER_CASE);
    job.stet().tryItems(3);
    assertThat(job.trials).hasSize(3).allMatch(trial -> trial.difference().isEmpty());
    assertThat(calls()).containsExactly(3);
  }

  private Map<String, Object> factsOf(String input) {
    return job.stet().why(Path.of(input)).recorded().orElseThrow().facts();
  }
}
