package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishingTest extends JobTest {
  @Test
  void sidecarsArePublishedAndOnlyRecordedOnesRemoved() throws IOException {
    job.write("data/d/a.txt", "idx aux");
    job.shell(
            "cp {in} {out}; for e in $(cat {in}); do mkdir {outdir}/$e; echo x > {outdir}/$e/{stem}; done")
        .apply();
    assertThat(job.items.getFirst().outputs()).containsExactly("d/a.txt", "d/aux/a", "d/idx/a");
    job.write("output/d/a.txt.aux.xml", "a reader's");
    job.write("output/d/a.notes", "a user's");
    job.write("data/d/a.txt", "aux");
    job.apply();
    assertThat(job.tree("output")).containsOnlyKeys("d/a.txt", "d/aux/a", "d/a.notes");
    assertThat(job.at("output/d/idx")).doesNotExist();
    assertThat(job.warnings).singleElement().asString().contains("a.txt.aux.xml");
  }

  @Test
  void anIdenticalOutputIsLeftUntouched() throws IOException {
    job.write("data/a.txt", "same");
    job.apply();
    Stamp before = Stat.of(job.at("output/a.txt")).stamp();
    job.write("data/a.txt", "SAME");
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(Stat.of(job.at("output/a.txt")).stamp()).isEqualTo(before);
  }

  @Test
  void anOutputMayTurnFromAFileIntoAFolderAndBack() throws IOException {
    job.write("data/a", "x");
    job.apply();
    assertThat(job.shell("mkdir -p {out}/empty; cp {in} {out}/b").apply().processed()).isEqualTo(1);
    assertThat(job.at("output/a/empty")).isEmptyDirectory();
    assertThat(job.reasons()).isEmpty();
    assertThat(job.shell("ln -s {in} {out}").apply().processed()).isEqualTo(1);
    assertThat(job.at("output/a")).isSymbolicLink();
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aUsersFileInAnOutputFolderSurvives() throws IOException {
    job.write("data/a", "one");
    job.shell("mkdir {out}; cp {in} {out}/$(cat {in})").apply();
    job.write("output/a/notes", "mine");
    job.write("data/a", "two");
    job.apply();
    assertThat(job.tree("output")).containsOnlyKeys("a/notes", "a/two");
    assertThat(job.warnings).singleElement().asString().contains("output/a/notes", "no record");
  }

  @Test
  void twoInputsWithOneOutputStopTheRunEvenIfOneIsFresh() throws IOException {
    job.write("data/north/roads.txt", "n");
    job.set(settings -> settings.outName("{name}")).apply();
    job.write("data/south/roads.txt", "s");
    assertThat(job.refusal()).hasMessageContainingAll("north/roads.txt", "south/roads.txt");
    job.delete("data/north");
    assertThat(job.apply(Option.ALLOW_DELETES).processed()).isEqualTo(1);
    assertThat(job.read("output/roads.txt")).isEqualTo("S");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../data/{path}", "/tmp/{path}", ".stet/{path}", "link/{path}", "."})
  void anOutputNeverLeavesOut(String outName) throws IOException {
    job.write("data/a.txt", "a");
    Files.createSymbolicLink(
        Files.createDirectory(job.at("output")).resolve("link"), job.at("data"));
    assertThat(job.set(settings -> settings.outName(outName)).refusal().kind())
        .isEqualTo(StetException.Kind.INVALID_JOB);
    assertThat(job.ran).isEmpty();
  }

  @Test
  void noItemReplacesAnothersSidecar() throws IOException {
    job.fill(3, "input");
    job.shell("cp {in} {out}; cp {in} {outdir}/shared.log");
    assertThat(job.apply().failed()).isEqualTo(2);
    String first = job.read("output/shared.log");
    assertThat(job.apply().failed()).isEqualTo(2);
    assertThat(job.failure().error()).contains("shared.log", "is an output of");
    assertThat(job.read("output/shared.log")).isEqualTo(first);
  }

  @Test
  void outputsMaySwapNamesUnderANewRecipe() throws IOException {
    job.write("data/a.b", "one");
    job.write("data/b.a", "two");
    job.set(settings -> settings.outName("{stem}").jobs(1)).apply();
    assertThat(job.set(settings -> settings.outName("{ext}")).apply().ok()).isTrue();
    assertThat(job.tree("output")).isEqualTo(Map.of("b", "ONE", "a", "TWO"));
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void outputsMaySwapNamesAfterBothItemsFailedAndThoughOneIsAFolder() throws IOException {
    job.write("data/a.b", "one");
    job.write("data/b.a", "two");
    job.shell("if grep one {in}; then mkdir {out}; cp {in} {out}/part; else cp {in} {out}; fi");
    job.set(settings -> settings.outName("{stem}")).apply();
    job.set(settings -> settings.outName("{ext}"));
    assertThat(job.with(settings -> settings.shell("false")).apply().failed()).isEqualTo(2);
    assertThat(job.apply().processed()).isEqualTo(2);
    assertThat(job.tree("output")).isEqualTo(Map.of("b/part", "one", "a", "two"));
    assertThat(job.reasons()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/part", "/part/rows"})
  void anOutputThatDiffersOnlyInItsPermissionsIsPublished(String name) throws Exception {
    job.write("data/a", "one");
    String line = "mkdir -p {out}/part; cp {in} {out}/part/rows; chmod %s {out}" + name;
    for (String mode : List.of("755", "700", "750", "755")) {
      assertThat(job.shell(line.formatted(mode)).apply().ok()).isTrue();
      job.sh("test $(stat -c %a output/a" + name + ") = " + mode);
      assertThat(job.reasons()).isEmpty();
    }
  }

  @Test
  void validateAndStandardErrorCanFailAnItem() throws IOException {
    job.write("data/good.txt", "good");
    job.write("data/bad.txt", "bad");
    job.with(settings -> settings.validate("grep GOOD {out}")).apply();
    assertThat(job.failure().error()).startsWith("validate");
    assertThat(job.tree("output")).containsOnlyKeys("good.txt");
    job.shell("cp {in} {out}; echo ERROR on stdout; grep -q good {in} || printf 'x\\nERROR 1' >&2");
    assertThat(job.with(settings -> settings.failOnStderr("^ERROR")).apply().failed()).isEqualTo(1);
    assertThat(job.failure().error()).endsWith("ERROR 1");
  }

  @Test
  void theOnlyCopyOfAnInputThatItsCommandMovedIsKept() throws IOException {
    job.write("data/a.txt", "precious");
    assertThat(job.shell("mv {in} {out}").apply().failed()).isEqualTo(1);
    String kept = job.warnings.getFirst().replaceFirst(".* kept in (.*)\\. A command.*", "$1");
    job.apply(Option.ALLOW_DELETES);
    assertThat(job.read(kept + "/a.txt")).isEqualTo("precious");
  }

  @Test
  void anArchivedFileThatStandsInTheWayOfAFolderIsNamed() throws IOException {
    job.write("data/a", "file");
    job.apply();
    job.delete("data/a");
    job.write("data/a/b/c", "below");
    job.apply(Option.ALLOW_DELETES);
    assertThat(job.failure().error()).contains("output/a: a file stands", "Move it");
    assertThat(job.read("output/a")).isEqualTo("FILE");
  }

  @Test
  void aCommandThatMakesNoOutputFails() throws IOException {
    job.write("data/a.txt", "a");
    job.shell("cp {in} {outdir}/other").apply();
    assertThat(job.failure().error()).contains("no output a.txt", "It made other");
  }

  @Test
  void namedJobsShareAnOut() throws IOException {
    job.fill(2, "input");
    job.with(settings -> settings.name("other").outName("{stem}.other")).apply();
    job.apply();
    assertThat(job.with(settings -> settings.name("other").outName("{stem}.other")).apply().todo())
        .isZero();
    assertThat(job.tree("output")).hasSize(4);
    assertThat(job.read("output/.stet/.gitignore")).isEqualTo("*\n");
  }

  @Test
  void aStateFolderThatHoldsTheUsersFilesIsNotHiddenFromGit() throws IOException {
    job.write("state/notes.md", "mine");
    job.set(settings -> settings.state(Path.of("state"))).apply();
    assertThat(job.at("state/.gitignore")).doesNotExist();
  }
}
