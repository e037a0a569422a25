package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.files.Trees;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.report.Explanation;
import dev.stet.report.Failing;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Report;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OperatingTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.fill(4, "input");
  }

  @Test
  void undoRunsBeforeOtherWorkUntilItSucceeds() throws IOException {
    JobBuilder loader =
        Job.from(Path.of("data"))
            .directory(job.root)
            .shell("echo load {name} >> log")
            .undo("test -d allowed && echo undo {name} >> log");
    Stet stet = Stet.of(loader.build());
    stet.apply();
    job.delete("data/f00.txt");
    assertThat(stet.apply().failed()).isEqualTo(1);
    Files.createDirectory(job.at("allowed"));
    job.write("data/a.txt", "new");
    assertThat(stet.apply().pruned()).isEqualTo(1);
    assertThat(job.read("log")).endsWith("undo f00.txt\nload a.txt\n");
    assertThat(stet.plan().items()).isEmpty();
  }

  @Test
  void afterIsDueUntilItSucceedsAndAgainWhenAnOutputChanges() throws IOException {
    job.set(
        settings ->
            settings
                .onDelete(OnDelete.DELETE)
                .after("test -d allowed && wc -l < \"$STET_OUTPUTS\" >> mosaics"));
    assertThat(job.apply().ok()).isFalse();
    assertThat(job.stet().plan().afterDue()).isTrue();
    Files.createDirectory(job.at("allowed"));
    job.apply();
    job.apply(Option.FORCE);
    job.delete("data/f00.txt");
    job.apply();
    job.apply();
    assertThat(job.read("mosaics")).isEqualTo("4\n3\n");
  }

  @Test
  void aRenamedInputReusesItsOutputsButNeverDamagedOnes() throws IOException {
    job.shell("tr a-z A-Z < {in} > {out}; echo x > {outdir}/{stem}.idx")
        .set(settings -> settings.reuse(true).onDelete(OnDelete.DELETE))
        .apply();
    Files.move(
        job.at("data/f00.txt"), Files.createDirectory(job.at("data/moved")).resolve("here.txt"));
    Files.move(job.at("data/f01.txt"), job.at("data/there.txt"));
    job.editKeepingMtime("output/f01.txt", "WRONG 01");
    Summary summary = job.apply();
    assertThat(List.of(summary.reused(), summary.processed(), summary.pruned()))
        .containsExactly(1L, 1L, 2L);
    assertThat(job.tree("output"))
        .containsEntry("moved/here.txt", "INPUT 00")
        .containsEntry("there.txt", "INPUT 01")
        .containsKey("moved/here.idx")
        .containsEntry("f01.txt", "WRONG 01")
        .hasSize(10);
  }

  @Test
  void aRenamedInputKeepsAnOutputWhoseNameStaysTheSame() throws IOException {
    job.set(settings -> settings.reuse(true).onDelete(OnDelete.DELETE).outName("{stem}.out"))
        .apply();
    Files.move(job.at("data/f00.txt"), job.at("data/f00.text"));
    assertThat(job.apply().reused()).isEqualTo(1);
    assertThat(job.read("output/f00.out")).isEqualTo("INPUT 00");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void reuseDoesNotRenameASidecarThatMerelyBeginsLikeItsOutput() throws IOException {
    Files.move(job.at("data/f00.txt"), Files.createDirectory(job.at("data/old")).resolve("a.txt"));
    job.shell("cp {in} {out}; echo > {outdir}/about")
        .set(settings -> settings.reuse(true).include("a.txt", "b.txt"))
        .apply();
    Files.copy(job.at("data/old/a.txt"), job.at("data/b.txt"));
    job.apply();
    assertThat(job.tree("output")).containsOnlyKeys("old/a.txt", "old/about", "b.txt", "about");
  }

  @Test
  void verifyFindsWhatStampsHideAndRepairMakesItDue() throws IOException {
    job.set(settings -> settings.check(Check.MTIME)).pass(Duration.ofSeconds(3));
    job.apply();
    assertThat(job.stet().verify().todo()).isZero();
    job.editKeepingMtime("output/f00.txt", "WRONG 00");
    job.editKeepingMtime("data/f01.txt", "other 01");
    assertThat(job.stet().verify().todo()).isEqualTo(2);
    assertThat(job.reasons()).isEmpty();
    assertThat(job.stet().why(Path.of("f01.txt")).notes())
        .singleElement()
        .asString()
        .contains("verify --repair");
    job.stet().repair();
    assertThat(job.reasons())
        .isEqualTo(Map.of("f00.txt", Reason.OUTPUT, "f01.txt", Reason.CONTENT));
    job.apply();
    job.assertFresh();
  }

  @Test
  void adoptLeavesWhatIsMissingNewerChangedOrFailed() throws IOException {
    job.fill(6, "input");
    job.apply();
    job.delete("output/.stet");
    job.delete("output/f00.txt");
    job.backdate("output/f01.txt");
    assertThat(job.stet().adopt().adopted()).isEqualTo(4);
    assertThat(job.reasons()).containsOnlyKeys("f00.txt", "f01.txt");
    job.write("data/f02.txt", "FAIL");
    job.apply();
    job.write("data/f02.txt", "input 02");
    job.editKeepingMtime("data/f03.txt", "other 03");
    job.write("output/f04.txt", "altered");
    assertThat(job.set(settings -> settings.recipeVersion("cosmetic")).stet().adopt().adopted())
        .isEqualTo(3);
    assertThat(job.reasons()).containsOnlyKeys("f02.txt", "f03.txt", "f04.txt");
  }

  @Test
  void adoptTrustsAHandWrittenManifestOnlyForItsLatestRecipeAndMatchingHashes() throws IOException {
    List<String> rows = new ArrayList<>();
    for (int n = 0; n < 4; n++) {
      String name = "f0" + n + ".txt";
      job.write("output/" + name, "made");
      job.backdate("output/" + name);
      rows.add(
          "\"%s%s\": {\"hash\": \"%s\", \"recipe\": \"%s\", \"processed_at\": \"%s\", \"rows\": 7}"
              .formatted(
                  n == 3 ? "data\\\\" : "./data/",
                  name,
                  Digests.plain(job.at("data/" + name), 128),
                  n == 0 ? "z-old" : "new",
                  n == 0 ? "2026-08-01T09:00:00+09:00" : "2026-08-01 02:00:00"));
    }
    job.write("data/f01.txt", "other 01");
    job.stet().adopt(job.write("manifest.json", "\uFEFF{" + String.join(",", rows) + "}"));
    assertThat(job.reasons()).containsOnlyKeys("f00.txt", "f01.txt");
    assertThat(job.stet().why(Path.of("f03.txt")).recorded().orElseThrow().facts())
        .containsEntry("rows", BigDecimal.valueOf(7));
    Path broken = job.write("manifest.json", "{\n\"data/a\": {");
    assertThatThrownBy(() -> job.stet().adopt(broken))
        .hasMessageContainingAll("manifest.json", "line 2");
  }

  @Test
  void whyExplainsAnInputItsCompanionAndItsOutput() throws IOException {
    job.write("data/d/a.tif", "raster");
    job.write("data/d/a.tfw", "world");
    job.set(settings -> settings.include("*.tif").outName("{stem}.cog").param("crs", "1")).apply();
    job.set(settings -> settings.param("crs", "2"));
    for (Path path : List.of(Path.of("d/a.tif"), job.at("data/d/a.tfw"), job.at("output/a.cog"))) {
      Explanation why = job.stet().why(path);
      assertThat(why.path()).isEqualTo("d/a.tif");
      assertThat(why.reason()).contains(Reason.RECIPE);
      assertThat(why.recipeChanges())
          .containsExactly(new RecipeChange("param crs", Optional.of("1"), Optional.of("2")));
    }
    assertThat(job.stet().why(Path.of("f00.txt")).selected()).isFalse();
    assertThatThrownBy(() -> job.stet().why(Path.of("nothing.tif")))
        .hasMessageContaining("neither");
  }

  @Test
  void theReportSaysWhatKeepsFailingAndSinceWhen() throws IOException {
    job.apply();
    job.write("data/f00.txt", "FAIL");
    job.apply();
    job.pass(Duration.ofDays(1));
    job.apply();
    Report report = job.stet().report();
    assertThat(report.runs())
        .extracting(Run::outcome)
        .containsExactly(Run.Outcome.DONE, Run.Outcome.FAILED, Run.Outcome.FAILED);
    assertThat(report.lastSuccess().orElseThrow()).isBefore(report.runs().getLast().started());
    assertThat(report.lastItems()).extracting(Item::reason).containsExactly(Reason.RETRY);
    Failing failing = report.failing().getFirst();
    assertThat(failing.runs()).isEqualTo(2);
    assertThat(failing.since()).isBefore(Instant.now());
    assertThat(failing.failure().log()).contains("cannot read this one");
    assertThat(report.slowest()).hasSize(4);
  }

  @Test
  void damagedStateIsNeverTakenForNoneAndIsKept() throws IOException {
    job.apply();
    job.write("output/.stet/manifest.journal", "something else entirely, and long enough");
    assertThat(job.refusal(Option.YES))
        .hasMessageContainingAll("manifest.journal", "adopt", "--force");
    assertThat(job.stet().plan(Option.FORCE).items()).hasSize(4);
    assertThat(job.stet().adopt().adopted()).isEqualTo(4);
    assertThat(Trees.list(job.at("output/.stet")))
        .anyMatch(file -> file.toString().contains("journal.damaged"));
    job.assertFresh();
  }
}
