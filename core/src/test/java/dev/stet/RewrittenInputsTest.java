package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.job.TraceMode;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A command that rewrites its own input does so once, whether or not it is traced. */
class RewrittenInputsTest extends JobTest {
  private static final String APPEND = "echo again >> {in}; cp {in} {out}";

  @BeforeEach
  void fill() throws IOException {
    job.write("data/a.txt", "original\n");
  }

  private void assertFailsAndLeaves(String content, Option... options) throws IOException {
    assertThat(job.apply(options).failed()).isPositive();
    assertThat(job.failure().error()).contains("rewrote its own input", "--force");
    assertThat(job.read("data/a.txt")).isEqualTo(content);
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF", "ON"})
  void itRunsAgainOnlyAfterAChangeOrByForce(TraceMode trace) throws IOException {
    job.shell(APPEND).set(settings -> settings.trace(trace));
    assertFailsAndLeaves("original\nagain\n");
    job.backdate("data/a.txt");
    assertFailsAndLeaves("original\nagain\n");
    assertThat(job.stet().plan().items().getFirst().note().orElseThrow()).contains("will not run");
    assertFailsAndLeaves("original\nagain\nagain\n", Option.FORCE);
    job.write("data/a.txt", "new\n");
    assertFailsAndLeaves("new\nagain\n");
    assertThat(job.tree("output")).isEmpty();
    assertThat(job.shell("cp {in} {out}").apply().processed()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "OFF, sed -i s/i/ii/",
    "ON, sed -i s/i/ii/",
    "OFF, ./in-place.sh",
    "ON, ./in-place.sh"
  })
  void everyWayOfRewritingCounts(TraceMode trace, String command) throws IOException {
    job.script("in-place.sh", "text=$(sed s/i/ii/ \"$1\"); echo \"$text\" 1<> \"$1\"");
    job.shell(command + " {in}; cp {in} {out}").set(settings -> settings.trace(trace));
    assertFailsAndLeaves("oriiginal\n");
    assertFailsAndLeaves("oriiginal\n");
  }

  @Test
  void soDoesAJavaAction() throws IOException {
    job.set(
        settings ->
            settings.action(
                "1", task -> Files.writeString(task.in(), Files.readString(task.in()) + "!")));
    assertFailsAndLeaves("original\n!");
    assertFailsAndLeaves("original\n!");
  }

  @Test
  void oneItemHoldsBackTheOthersOfItsInput() throws IOException {
    job.shell(APPEND)
        .set(settings -> settings.each("n", "1", "2", "3").outName("{n}/{path}").jobs(1));
    assertFailsAndLeaves("original\nagain\n");
    assertFailsAndLeaves("original\nagain\n");
  }

  @Test
  void anUntracedCommandThatFindsItsInputByItselfIsStoppedToo() throws IOException {
    job.shell("echo again >> data/{path}; touch {out}").apply();
    assertFailsAndLeaves(job.read("data/a.txt"));
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF", "ON"})
  void anEditBySomeoneElseIsTriedAgain(TraceMode trace) throws Exception {
    job.shell("cat 0<> {in} > {out}; echo 1 > waiting; until [ -e go ]; do sleep 0.02; done")
        .set(settings -> settings.trace(trace).depends("!go"));
    FutureTask<Summary> run = new FutureTask<>(job::apply);
    Thread.ofPlatform().start(run);
    job.awaitFile("waiting");
    job.write("data/a.txt", "edited\n");
    job.write("go", "");
    assertThat(run.get().processed()).isOne();
    assertThat(job.read("output/a.txt")).isEqualTo("edited\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF", "ON"})
  void foldingALogInIsNoRewriting(TraceMode trace) throws Exception {
    job.need("sqlite3");
    job.sh(
        """
        rm data/a.txt
        sqlite3 live.db 'PRAGMA journal_mode = WAL' 'CREATE TABLE t(x); INSERT INTO t VALUES (1)' \\
          '.shell cp live.db live.db-wal data'
        """);
    job.shell("sqlite3 {in} 'SELECT count(*) FROM t' > {out}")
        .set(settings -> settings.include("*.db").trace(trace));
    assertThat(job.apply().processed()).isOne();
    assertThat(job.at("data/live.db-wal")).doesNotExist();
    assertThat(job.read("output/live.db")).isEqualTo("1\n");
  }
}
