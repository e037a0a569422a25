package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Reason;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What commands write outside their private folders, and what others do to such files. */
class WrittenFilesTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.fill(3, "input");
    job.set(each -> each.command("sh", "run.sh", "{in}", "{stem}").stdout(true).jobs(1));
  }

  private void build(String script) throws IOException {
    job.write("run.sh", script);
    assertThat(job.apply().ok()).as("%s", job.items).isTrue();
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aLogThatIsStampedAndAppendedToMayBeRotated() throws IOException {
    build("[ -e run.log ] || echo start > run.log; echo $2 >> run.log; ls > /dev/null");
    job.delete("run.log");
    assertThat(job.apply().trials().inDoubt()).isZero();
    assertThat(job.items).isEmpty();
  }

  @Test
  void aCacheThatEveryItemRewritesIsAChangeOnlyByAnothersHand() throws IOException {
    job.write("cache", "");
    build("grep edited cache; echo $2 >> cache");
    job.write("data/new.txt", "new");
    assertThat(job.apply().processed()).isOne();
    assertThat(job.reasons()).isEmpty();
    job.write("cache", "edited\n");
    assertThat(job.with(each -> each.only("f00.txt")).apply().processed()).isOne();
    assertThat(job.reasons()).containsOnlyKeys("f01.txt", "f02.txt", "new.txt");
    job.apply();
    job.apply();
    assertThat(job.tree("output").values()).containsOnly("edited\n");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aScratchFileThatWasLeftMayGo() throws IOException {
    build("cp \"$1\" $2.mid; cat $2.mid");
    job.delete("f01.mid");
    assertThat(job.reasons()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat \"$1\" > mid; sleep .3; cat mid",
        "ln -sf \"$1\" mid; sleep .3; cat mid",
        "cp \"$1\" $2.tmp; mv $2.tmp mid; sleep .3; cat mid; rm mid"
      })
  void itemsThatShareAScratchFileRunAgainOneAtATime(String script) throws IOException {
    job.write("run.sh", script);
    assertThat(job.set(each -> each.jobs(3)).apply().ok()).as("%s", job.items).isTrue();
    assertThat(job.warnings).singleElement().asString().contains("overwrote and read mid");
    assertThat(job.tree("output")).isEqualTo(job.tree("data"));
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aScratchFileThatIsTakenOutOfTheRecipeIsStillNotShared() throws IOException {
    // The first cp creates the file, and the others overwrite it.
    job.shell("[ {stem} = f00 ] || sleep .2; cp {in} mid; sleep .5; cp mid {out}")
        .set(each -> each.jobs(3).depends("!mid"));
    assertThat(job.apply().ok()).isTrue();
    assertThat(job.tree("output")).isEqualTo(job.tree("data"));
  }

  @Test
  void aFileThatAnotherEditsWhileTheCommandHasItOpenForBothVoidsTheResult() throws Exception {
    job.write("table", "old");
    job.write(
        "run.sh",
        "cat <> table; echo > started; while [ \"$(cat table)\" = old ]; do sleep .01; done");
    CompletableFuture<Summary> run = CompletableFuture.supplyAsync(job::apply);
    job.awaitFile("started");
    job.write("table", "new");
    assertThat(run.get().ok()).isTrue();
    assertThat(job.tree("output").values()).containsOnly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"touch parts/2 parts/.2.swp; rm parts/.2.swp", "rm parts/0"})
  void aListedFolderThatChangesDuringTheCommandVoidsItsResult(String edit) throws Exception {
    job.write("parts/0", "");
    job.write("parts/1", "");
    job.write("run.sh", "echo parts/*; echo > started; until [ -p go ]; do sleep .01; done");
    job.set(each -> each.depends("!go"));
    CompletableFuture<Summary> run = CompletableFuture.supplyAsync(job::apply);
    job.awaitFile("started");
    job.sh(edit + "; mkfifo go");
    assertThat(run.get().ok()).isTrue();
    assertThat(job.tree("output").values())
        .containsOnly(edit.startsWith("rm") ? "parts/1\n" : "parts/0 parts/1 parts/2\n");
  }

  @Test
  void whatAJobWithoutOutWritesIsItsResult(@TempDir Path other) throws Exception {
    Scratch load = new Scratch(other);
    load.need("sqlite3");
    load.fill(3, "input");
    load.write(
        "load.sh",
        "sqlite3 tables/all.db 'CREATE TABLE IF NOT EXISTS t(a); INSERT INTO t VALUES (1)'");
    Stet stet =
        Stet.of(
            Job.from(Path.of("data")).directory(other).jobs(1).command("sh", "load.sh").build());
    Files.createDirectory(load.at("tables"));
    assertThat(stet.apply().processed()).isEqualTo(3);
    load.sh("sqlite3 tables/all.db 'CREATE INDEX i ON t(a)'");
    assertThat(stet.apply().todo()).isZero();
    load.sh("[ $(sqlite3 tables/all.db 'SELECT count(*) FROM t') = 3 ]");
  }

  @Test
  void anIndexBesideAnOutputGoesWithItButAnotherJobsOutputStays() throws IOException {
    build("cat \"$1\"");
    job.with(each -> each.outName("{path}.sum").state(Path.of("output/.stet/sums"))).apply();
    job.write("output/f00.txt.fai", "old index");
    job.write("data/f00.txt", "edited");
    job.apply();
    assertThat(job.warnings).singleElement().asString().contains("f00.txt.fai");
    assertThat(job.tree("output")).containsKey("f00.txt.sum").doesNotContainKey("f00.txt.fai");
  }

  @Test
  void anItemAlwaysGetsTheSameOutAndIsWarnedOfKeepingIt() throws IOException {
    build("echo $STET_OUT");
    Map<String, String> before = job.tree("output");
    job.delete("output/f02.txt");
    job.apply();
    assertThat(job.tree("output")).isEqualTo(before);
    assertThat(job.warnings).singleElement().asString().contains("f02.txt holds the path");
  }

  @Test
  void onlyAnOutputThatHoldsTheProjectsPathFollowsAMove() throws IOException {
    build("head -c 262140 /dev/zero; [ $2 != f01 ] || pwd");
    Path moved = Files.move(job.root, job.root.resolveSibling("moved"));
    job.set(each -> each.directory(moved));
    assertThat(job.reasons()).isEqualTo(Map.of("f01.txt", Reason.DEPENDENCY));
  }
}
