package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.files.Trees;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.report.AfterStatus;
import dev.stet.report.Listener;
import dev.stet.report.Reason;
import dev.stet.report.Rollback;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RollbackTest {
  private Scratch job;

  @BeforeEach
  void setUp(@TempDir Path root) throws IOException {
    job = new Scratch(root);
    job.fill(2, "input");
  }

  private Stet bad() {
    return job.with(once -> once.action("2", task -> Files.writeString(task.out(), "bad")));
  }

  private void assertRefused(String why) throws IOException {
    Map<String, String> before = job.tree("output");
    assertThat(job.stet().rollback().obstacle().orElseThrow()).contains(why);
    assertThatThrownBy(() -> job.stet().rollback(Option.YES)).hasMessageContaining(why);
    assertThat(job.tree("output")).isEqualTo(before);
  }

  @Test
  void itListsTheLastRunThatChangedAnOutputAndGoesBackOnce() throws IOException {
    job.apply();
    job.write("data/new.txt", "new");
    bad().apply();
    bad().apply(Option.FORCE);

    assertThat(job.stet().rollback().changes())
        .extracting(Rollback.Change::path, Rollback.Change::returns)
        .containsExactly(tuple("f00.txt", true), tuple("f01.txt", true), tuple("new.txt", false));
    assertThat(job.read("output/f00.txt")).isEqualTo("bad");
    assertThat(job.stet().rollback(Option.YES).done()).isTrue();
    assertThat(job.stet().rollback(Option.YES).changes()).isEmpty();

    assertThat(job.reasons()).isEqualTo(Map.of("new.txt", Reason.NEW));
    job.delete("data/new.txt");
    job.assertFresh();
  }

  @Test
  void anItemThatFailedInTheRunIsAsBefore() throws IOException {
    job.apply();
    job.write("data/f00.txt", "FAIL");
    job.write("data/f01.txt", "edited");
    job.apply();

    job.stet().rollback(Option.YES);

    job.fill(2, "input");
    job.assertFresh();
  }

  @Test
  void anEditThatOnlyAReadFoundIsFoundAgain() throws IOException {
    job.set(settings -> settings.check(Check.MTIME)).backdate("data/f00.txt");
    job.apply();
    job.editKeepingMtime("data/f00.txt", "INPUT 99");
    bad().apply();

    job.stet().rollback(Option.YES);

    assertThat(job.reasons()).containsOnlyKeys("f00.txt");
  }

  @Test
  void aFileAndALinkThatStetDidNotMakeReturnAsTheyWere() throws Exception {
    job.sh(
        "mkdir output; echo hand > output/f00.txt; chmod 640 output/f00.txt; ln -s ../data/f01.txt output/f01.txt");
    job.backdate("output/f00.txt");
    job.apply();

    job.stet().rollback(Option.YES);

    job.sh(
        "test \"$(stat -c '%a %Y %h' output/f00.txt) $(readlink output/f01.txt)\" = '640 1000000000 1 ../data/f01.txt'");
    assertThat(job.reasons())
        .containsOnly(Map.entry("f00.txt", Reason.NEW), Map.entry("f01.txt", Reason.NEW));
  }

  @Test
  void aFileThatBecameAFolderReturns() throws IOException {
    job.apply();
    job.with(once -> once.shell("mkdir -p {out}/a/empty; cp {in} {out}/a/b")).apply();

    job.stet().rollback(Option.YES);

    job.assertFresh();
  }

  @Test
  void outputsThatWereLostWithTheStateStopIt() throws IOException {
    job.apply();
    job.write("data/f00.txt", "edited");
    job.apply();
    job.delete("output");
    Files.createDirectory(job.at("output"));

    assertRefused("output/f00.txt is missing, and so is stet's record of it");
  }

  @Test
  void anOutputThatWasEditedSinceStopsIt() throws IOException {
    job.apply();
    bad().apply();
    job.write("output/f01.txt", "mended by hand");
    assertRefused("output/f01.txt has been changed since");
    job.delete("output/f01.txt");

    job.stet().rollback(Option.YES);

    job.assertFresh();
  }

  @Test
  void oneAlteredFileInTheCacheStopsIt() throws Exception {
    job.apply();
    bad().apply();
    job.sh("printf 'INPUT 99' > $(grep -rl 'INPUT 01' .stet)");

    assertRefused("output/f01.txt is no longer in the cache");
  }

  @Test
  void anEarlierFileThatIsWrittenAfterItsCheckStopsIt() throws Exception {
    job.apply();
    try (RandomAccessFile stillOpen =
        new RandomAccessFile(job.at("output/f00.txt").toFile(), "rw")) {
      bad().apply();
      job.write("data/sub/new.txt", "new");
      job.write("output/sub", "in the way");
      bad().apply();
      // The warning of that failed run comes after every check, and before the first change.
      Listener writer =
          new Listener() {
            @Override
            public void warning(String message) {
              assertThatCode(() -> stillOpen.write('X')).doesNotThrowAnyException();
            }
          };

      assertThatThrownBy(() -> job.stet().listening(writer).rollback(Option.YES))
          .hasMessageContaining("output/f00.txt was modified");
    }
    assertThat(job.read("output/f00.txt") + job.read("output/f01.txt")).isEqualTo("badbad");
  }

  @Test
  void aLogThatLostItsTailStopsIt() throws Exception {
    job.set(settings -> settings.jobs(1)).apply();
    job.with(
            once ->
                once.action(
                    "2",
                    task -> {
                      while (task.path().equals("f01.txt") && job.items.isEmpty()) {
                        Thread.sleep(5);
                      }
                      Thread.sleep(5);
                      Files.writeString(task.out(), "bad");
                    }))
        .apply();
    job.sh("truncate -s -100 .stet/cache.d/*/last-run.log");

    assertRefused("is cut short");
  }

  @Test
  void aRunWithoutTheCacheIsNotPassedOver() throws IOException {
    job.apply();
    job.write("data/new.txt", "new");
    job.with(JobBuilder::cacheOff).apply();

    assertRefused("cache = \"off\"");
  }

  @Test
  void outputsOnAnotherFileSystemHaveNoPrivateCache() throws IOException {
    Path elsewhere = Files.createTempDirectory(Path.of("/dev/shm"), "stet-test");
    try {
      Files.createSymbolicLink(job.at("output"), elsewhere);
      job.apply();
      bad().apply();
      assertThat(job.warnings).isEmpty();

      assertRefused("one file system");
    } finally {
      Trees.delete(elsewhere);
    }
  }

  @Test
  void effectsAreNamedAndStayOwed() throws IOException {
    job.set(settings -> settings.undo("echo {path} >> .undone")).apply();
    job.write("data/new.txt", "new");
    bad().apply();

    assertThat(job.stet().rollback(Option.YES).effects()).containsExactly("");

    assertThat(job.tree("output")).isEqualTo(Map.of("f00.txt", "INPUT 00", "f01.txt", "INPUT 01"));
    job.delete("data/new.txt");
    assertThat(job.apply().processed()).isEqualTo(2);
    assertThat(job.read(".undone")).isEqualTo("new.txt\n");
  }

  @Test
  void afterIsDueAgain() {
    job.set(settings -> settings.after("true")).apply();
    bad().apply();

    job.stet().rollback(Option.YES);

    assertThat(job.apply().after()).isEqualTo(AfterStatus.RAN);
  }

  @Test
  void aRollbackByMistakeCostsNoCommand() throws IOException {
    job.shell("cat {in} > {out}").apply();
    job.shell("cat {in} {in} > {out}").apply();
    job.stet().rollback(Option.YES);

    assertThat(job.apply().restored()).isEqualTo(2);
  }

  @Test
  void aRunWhosePublishingFailedIsNotTheLast() throws IOException {
    job.apply();
    bad().apply();
    job.write("data/sub/new.txt", "new");
    job.write("output/sub", "in the way");
    assertThat(bad().apply().failed()).isEqualTo(1);

    job.stet().rollback(Option.YES);

    assertThat(job.read("output/f00.txt")).isEqualTo("INPUT 00");
    assertThat(job.warnings).singleElement().asString().contains("an earlier one");
  }

  @Test
  void aFileWhereAFolderWasStopsItBeforeAnyChange() throws IOException {
    job.write("data/sub/a.txt", "a");
    job.apply();
    job.with(once -> once.outName("{stem}.x")).apply();
    job.write("output/sub", "in the way");

    assertRefused("output/sub is not a folder");
  }

  @Test
  void foldersAndUnchangedFilesGetTheirModesBack() throws Exception {
    job.write("data/sub/a.txt", "a");
    job.shell("mkdir {out}; echo same > {out}/x; chmod 600 {out}/x; echo 1 > {out}/y").apply();
    job.sh("chmod 700 output/sub");
    job.with(
            once ->
                once.shell("mkdir {out}; echo same > {out}/x; echo 2 > {out}/y").outName("{name}"))
        .apply();

    job.stet().rollback(Option.YES);

    job.sh(
        "test \"$(stat -c %a output/sub output/f00.txt/x output/sub/a.txt/x | xargs)\" = '700 600 600'");
  }

  @Test
  void anEditOfOneOfTwoEqualFilesReturns() throws IOException {
    job.shell("echo a > {out}; echo a > {out}.twin").apply();
    job.write("output/f00.txt.twin", "b\n");
    job.with(once -> once.shell("echo c > {out}; echo c > {out}.twin")).apply();

    job.stet().rollback(Option.YES);

    assertThat(job.read("output/f00.txt") + job.read("output/f00.txt.twin")).isEqualTo("a\nb\n");
  }

  @Test
  void deleteKeepsOutputsWhoseInputsAreNotGone() throws IOException {
    job.set(
            settings ->
                settings.onDelete(OnDelete.DELETE).each("size", "1", "2").outName("{size}/{path}"))
        .apply();
    Map<String, String> before = job.tree("output");
    job.with(once -> once.each("size", "1", "3")).apply(Option.ALLOW_DELETES);

    job.stet().rollback(Option.YES);

    assertThat(job.tree("output")).isEqualTo(before);
    assertThat(job.apply().items()).isZero();
  }

  @Test
  void undoDoesNotRunASecondTime() throws IOException {
    job.set(settings -> settings.undo("echo {path} >> .undone")).apply();
    job.delete("data/f01.txt");
    bad().apply();
    job.stet().rollback(Option.YES);

    job.apply();

    assertThat(job.read(".undone")).isEqualTo("f01.txt\n");
  }

  @Test
  void itWarnsOfItemsThatAnEarlierRunGaveTheSameRecipe() {
    job.apply();
    job.with(once -> once.action("2", task -> Files.writeString(task.out(), "bad")).only("f00.txt"))
        .apply();
    bad().apply();

    job.stet().rollback(Option.YES);

    assertThat(job.warnings).singleElement().asString().startsWith("1 of the other items");
  }

  @Test
  void aRunIntoAnotherOutIsNotPassedOver() throws IOException {
    Path file =
        job.write("stet.toml", "src = \"data\"\nout = \"output\"\nshell = \"cat {in} > {out}\"\n");
    Stet.of(JobFile.read(file).job()).apply();
    Stet.of(JobFile.read(file).with("out", job.at("other").toString()).job()).apply();

    assertThat(Stet.of(JobFile.read(file).job()).rollback().obstacle().orElseThrow())
        .contains("a different out");
    assertThat(
            Stet.of(JobFile.read(file).with("out", job.at("output").toString()).job())
                .rollback()
                .obstacle())
        .isEmpty();
  }

  @Test
  void aRunWithAFailureIsTakenBackWithoutAWarning() throws IOException {
    job.apply();
    job.write("data/f00.txt", "FAIL");
    job.write("data/f01.txt", "edited");
    job.apply();

    assertThat(job.stet().rollback().changes()).hasSize(1);

    assertThat(job.warnings).isEmpty();
  }

  @Test
  void anAddedOutputStaysIfItsInputHasGoneSince() throws IOException {
    job.apply();
    job.write("data/new.txt", "new");
    bad().apply();
    job.delete("data/new.txt");
    bad().apply();

    job.stet().rollback(Option.YES);

    assertThat(job.tree("output"))
        .isEqualTo(Map.of("f00.txt", "INPUT 00", "f01.txt", "INPUT 01", "new.txt", "bad"));
  }
}
