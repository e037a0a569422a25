package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StagedOutputsTest extends JobTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ln -sr {in} {out}",
        "ln -s ../../data/{path} {out}",
        "cp {in} {outdir}/copy; ln -s {outdir}/copy {out}",
        "cp {in} {outdir}/copy; ln -sr {outdir}/copy {out}"
      })
  void aLinkLeadsToTheSameFileOnceItIsPublished(String line) throws IOException {
    job.write("data/d/a.txt", "text");
    assertThat(job.shell(line).apply().processed()).isEqualTo(1);
    assertThat(job.at("output/d/a.txt")).isSymbolicLink().hasContent("text");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aLinkInsideAFolderIsKeptWorkingToo() throws IOException {
    job.write("data/a.txt", "text");
    job.shell("mkdir -p {out}/sub; ln -sr {in} {out}/sub/link; ln -s nowhere {out}/odd").apply();
    assertThat(job.at("output/a.txt/sub/link")).hasContent("text");
    assertThat(Files.readSymbolicLink(job.at("output/a.txt/odd"))).hasToString("nowhere");
  }

  @Test
  void aLinkToNothingFailsItsItem() throws IOException {
    job.write("data/a.txt", "text");
    job.shell("ln -s missing {out}").apply();
    assertThat(job.failure().error()).contains("link to missing");
    assertThat(job.at("output/a.txt")).doesNotExist();
  }

  @Test
  void aFileWrittenBesideThePrivateFolderIsKeptAndNamed() throws IOException {
    job.write("data/a.txt", "text");
    job.shell("cp {in} {out}; cp {in} {outdir}/../2026").apply();
    assertThat(job.warnings).singleElement().asString().contains("wrote 2026");
    assertThat(
            job.read(job.warnings.getFirst().replaceFirst(".* kept in (.*)\\. Have.*", "$1/2026")))
        .isEqualTo("text");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a.shp.ovr", "a.shp.aux.xml", "a.shp-wal", "a.shp-journal", "a.qix", "a.sbn"})
  void aViewersFileIsMovedAsideEvenIfTheOldOutputIsGone(String name) throws IOException {
    job.write("data/d/a.txt", "one");
    job.set(settings -> settings.outName("{dir}/{stem}.shp")).apply();
    job.write("output/d/" + name, "a viewer's");
    job.apply(Option.FORCE);
    assertThat(job.warnings).as("an identical output is not replaced").isEmpty();
    job.delete("output/d/a.shp");
    job.write("data/d/a.txt", "two");
    job.apply();
    assertThat(job.tree("output")).containsOnlyKeys("d/a.shp");
    assertThat(job.read(job.warnings.getFirst().replaceFirst(".* moved to ", "")))
        .isEqualTo("a viewer's");
  }

  @Test
  void theIndexOfEachReplacedOutputIsMovedAsideHoweverManyDotsItsNameHas() throws IOException {
    List<String> names = List.of("a.vcf.gz", "b.bam", "c", "d.vcf.gz");
    for (String name : names) {
      job.write("data/" + name, "one");
    }
    job.set(settings -> settings.jobs(1)).apply();
    for (String name : names) {
      job.write("output/" + name + ".idx", "an index");
      job.write("data/" + name, "two");
    }
    job.write("output/e.bam.idx", "another's");

    job.apply();

    assertThat(job.tree("output"))
        .containsOnlyKeys("a.vcf.gz", "b.bam", "c", "d.vcf.gz", "e.bam.idx");
  }

  @Test
  void aViewersFileInsideAFolderIsMovedAsideToo() throws IOException {
    job.write("data/a", "one");
    job.shell("mkdir {out}; cp {in} {out}/b.tif").apply();
    job.write("output/a/b.tif.ovr", "a viewer's");
    job.write("data/a", "two");
    job.apply();
    assertThat(job.tree("output")).isEqualTo(Map.of("a/b.tif", "two"));
    assertThat(job.warnings).singleElement().asString().contains("b.tif.ovr", "moved");
  }

  @Test
  void anotherItemsOutputIsNoViewersFile() throws IOException {
    job.write("data/a.tif", "one");
    job.write("data/a.tif.ovr", "overview");
    job.apply();
    job.write("data/a.tif", "two");
    job.apply();
    job.assertFresh();
  }

  @Test
  void aLogThatSpeaksOfAFullDiskFailsOnlyItsItem() throws IOException {
    job.fill(3, "in");
    Summary summary =
        job.shell("grep 00 {in} && echo No space left on device >&2 && exit 1; cp {in} {out}")
            .apply();
    assertThat(List.of(summary.failed(), summary.processed())).containsExactly(1L, 2L);
  }

  @Test
  void anItemThatWasCutOffGetsItsUndo() throws Exception {
    job.write("data/a.txt", "a");
    job.shell("cp {in} effect; sleep 60; cp {in} {out}")
        .set(settings -> settings.undo("rm effect"));
    Thread run =
        Thread.ofPlatform().start(() -> catchThrowableOfType(StetException.class, job::apply));
    job.awaitFile("effect");
    run.interrupt();
    run.join();
    job.delete("data/a.txt");
    assertThat(job.apply().pruned()).isEqualTo(1);
    assertThat(job.at("effect")).doesNotExist();
  }

  @Test
  void theItemsOfAWorkerThatFailsAtItsEndAreDueAgain() throws IOException {
    job.fill(2, "in");
    String worker =
        "while read -r line; do echo '{\"ok\": true}'; done; test -d open || { echo no commit >&2; exit 3; }";
    Stet stet =
        Stet.of(
            Job.from(Path.of("data"))
                .directory(job.root)
                .shell(worker)
                .worker(true)
                .jobs(1)
                .build());
    assertThat(stet.apply().problems())
        .singleElement()
        .extracting(Failure::log)
        .asString()
        .contains("no commit");
    assertThat(stet.plan().items())
        .extracting(Item::reason)
        .containsExactly(Reason.RETRY, Reason.RETRY);
    Files.createDirectory(job.at("open"));
    assertThat(stet.apply().ok()).isTrue();
    assertThat(stet.plan().items()).isEmpty();
  }
}
