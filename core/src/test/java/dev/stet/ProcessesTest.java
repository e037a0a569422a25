package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.StetException;
import dev.stet.report.Summary;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessesTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.fill(2, "input");
    job.set(settings -> settings.jobs(1));
  }

  @Test
  void aFailureShowsCommandStatusAndTheEndOfAHugeLog() {
    job.shell("head -c 200000000 /dev/zero | tr '\\0' '\\377'; echo the end of {name}; exit 7")
        .apply();
    assertThat(job.failure().error()).contains("status 7");
    assertThat(job.failure().command()).contains("the end of f00.txt");
    assertThat(job.failure().log())
        .hasSizeBetween(65_000, 1 << 16)
        .contains("bytes are left out")
        .endsWith("the end of f00.txt\n");
  }

  @Test
  void aCommandIsAProgramNotABuiltInAndItsInputIsClosed() throws IOException {
    job.with(settings -> settings.command("echo", "a\\nb", "{{in}}", "${x}", "{stem}").stdout(true))
        .apply();
    assertThat(job.read("output/f00.txt")).isEqualTo("a\\nb {in} ${x} f00\n");
    job.with(settings -> settings.command("cat").stdout(true)).apply();
    assertThat(job.read("output/f01.txt")).isEmpty();
  }

  @Test
  void aTimeoutEndsGrandchildrenThatResist() throws Exception {
    job.delete("data/f01.txt");
    job.shell("trap '' TERM; setsid sleep 600 & echo $! > sleeper; sleep 600")
        .set(settings -> settings.timeout(Duration.ofSeconds(1)))
        .apply();
    assertThat(job.failure().error()).contains("timed out after 1s");
    job.awaitDeath("sleeper");
  }

  @Test
  void whatACommandLeavesRunningIsEnded() throws Exception {
    assertThat(job.shell("cp {in} {out}; sleep 600 & echo $! > sleeper").apply().processed())
        .isEqualTo(2);
    job.awaitDeath("sleeper");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill 0", "kill -9 0", "kill -9 $$", "kill -HUP 0"})
  void aCommandThatKillsItsGroupFailsAlone(String suicide) {
    Summary summary =
        job.shell("[ {stem} = f01 ] || { " + suicide + "; sleep 5; }; cp {in} {out}").apply();
    assertThat(List.of(summary.failed(), summary.processed())).containsExactly(1L, 1L);
  }

  @Test
  void anInterruptEndsTheChildrenKeepsFinishedItemsAndFreesTheLock() throws Exception {
    job.shell("cp {in} {out}; [ {stem} = f00 ] || { echo $$ > waiting; sleep 600; }");
    FutureTask<StetException> first = new FutureTask<>(job::refusal);
    Thread thread = Thread.ofPlatform().start(first);
    job.awaitFile("waiting");
    assertThat(job.refusal()).hasMessageContaining("process " + ProcessHandle.current().pid());
    thread.interrupt();
    assertThat(first.get().kind()).isEqualTo(StetException.Kind.INTERRUPTED);
    job.awaitDeath("waiting");
    assertThat(job.tree("output")).containsOnlyKeys("f00.txt");
    assertThat(job.at("output/.stet/staging.tmp")).doesNotExist();
    assertThat(job.with(settings -> settings.maxTime(Duration.ZERO)).apply().skipped())
        .isEqualTo(1);
  }

  @Test
  void anActionCanBeTimedOut() {
    job.set(
        settings ->
            settings.action("1", _ -> Thread.sleep(600_000)).timeout(Duration.ofMillis(50)));
    assertThat(job.apply().failed()).isEqualTo(2);
  }

  @Test
  void factsThatAreNotJsonCostAWarningNotTheOutput() {
    assertThat(job.shell("cp {in} {out}; echo rows=3 > \"$STET_FACTS\"").apply().processed())
        .isEqualTo(2);
    assertThat(job.warnings).hasSize(2).allMatch(warning -> warning.contains("STET_FACTS"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ echo head; sleep 0.5; echo tail; } > {out} &",
        "echo head > {out}; (sleep 0.5; echo tail >> {out}) > /dev/null 2>&1 &",
        "echo head > {out}; timeout 30 ./later.sh > /dev/null 2>&1 &",
        "echo head > {out}; setsid ./later.sh {out} > /dev/null 2>&1 &",
        "echo head > {out}; find $(yes later.sh | head -9999) data -name data -exec ./later.sh ';' & sleep .05",
        "(sleep 0.5; printf 'head\\ntail\\n') | cat > {out} & sleep 0.1"
      })
  void aChildThatStillWritesIsWaitedFor(String line) throws IOException {
    job.script("later.sh", "sleep 0.5; echo tail >> \"$STET_OUT\"");
    job.shell(line).apply();
    assertThat(job.tree("output").values()).containsExactly("head\ntail\n", "head\ntail\n");
  }

  @Test
  void aChildThatIsLoadingAnotherProgramIsWaitedFor() throws IOException {
    for (int i = 0; i < 40; i++) {
      job.write("data/more" + i + ".txt", "x");
    }
    job.script("later.sh", "echo tail >> \"$STET_OUT\"");
    job.shell("echo head > {out}; setsid " + "env ".repeat(40) + "./later.sh {out} >&- 2>&- &")
        .apply();
    assertThat(job.tree("output").values()).hasSize(42).containsOnly("head\ntail\n");
  }

  @Test
  void aChildThatDoesNotFinishFailsTheItemAndPublishesNothing() throws Exception {
    job.delete("data/f01.txt");
    job.shell("echo head > {out}; sleep 600 >> {out} & echo $! > sleeper").apply();
    assertThat(job.failure().error()).contains("left sleep running", "wait");
    assertThat(job.tree("output")).isEmpty();
    job.awaitDeath("sleeper");
  }

  @Test
  void anEffectInTheBackgroundIsNotCutShortEither() throws IOException {
    job.set(settings -> settings.after("(sleep 0.5; echo done > merged) &"));
    job.shell("cp {in} {out}").apply();
    assertThat(job.read("merged")).isEqualTo("done\n");
  }

  @Test
  void aWorkerThatAnswersWithItsOutputOpenFailsTheItem() throws IOException {
    job.delete("data/f01.txt");
    job.script(
        "worker.sh",
        """
        while read -r line; do
          out=${line#*'"out":"'}
          exec 3> "${out%%'"'*}"
          echo '{"ok": true}'
        done
        """);
    job.set(settings -> settings.command("./worker.sh").worker(true)).apply();
    assertThat(job.failure().error()).contains("still had the output open");
    assertThat(job.tree("output")).isEmpty();
  }
}
