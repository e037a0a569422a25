package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Reason;
import dev.stet.report.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GuardTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.fill(24, "input");
  }

  @Test
  void itStopsWhenMoreThanHalfNeedWork() throws IOException {
    job.apply();
    job.fill(12, "half");
    assertThat(job.stet().plan().guard()).isEmpty();
    job.fill(13, "most");
    assertThat(job.refusal()).hasMessageContainingAll("13 of 24", "--yes");
    assertThat(job.ran).isEmpty();
    assertThat(job.stet().report().runs().getLast().outcome()).isEqualTo(Run.Outcome.GUARD);
    assertThat(job.apply(Option.YES).processed()).isEqualTo(13);
  }

  @Test
  void itNamesTheLikelyCause() throws IOException {
    job.set(settings -> settings.param("crs", "27700")).apply();
    assertThat(job.with(settings -> settings.param("crs", "3857")).plan().guard().orElseThrow())
        .contains("param crs: 27700 -> 3857");
    job.delete("output/.stet");
    assertThat(job.refusal()).hasMessageContainingAll("no manifest", "adopt");
    assertThat(job.refusal()).hasMessageContaining("no manifest");
  }

  @Test
  void whatIsLeftOfAnAcceptedRunPassesButNewSurprisesDoNot() throws IOException {
    assertThat(job.with(settings -> settings.only("f00.txt")).apply().processed()).isEqualTo(1);
    assertThat(job.stet().plan().guard()).isEmpty();
    assertThat(job.with(settings -> settings.param("new", "recipe")).plan().guard()).isPresent();
    assertThat(job.apply().processed()).isEqualTo(23);
    job.fill(24, "changed");
    assertThat(job.with(settings -> settings.maxTime(Duration.ZERO)).apply(Option.YES).deferred())
        .isEqualTo(24);
    assertThat(job.apply().processed()).isEqualTo(24);
    job.fill(24, "again");
    assertThat(job.refusal().kind()).isEqualTo(StetException.Kind.GUARD);
  }

  @Test
  void aForcedRunThatIsCutOffIsFinishedByTheNext() {
    job.apply();
    job.with(settings -> settings.maxTime(Duration.ZERO)).apply(Option.FORCE);
    assertThat(job.reasons().values()).hasSize(24).containsOnly(Reason.FORCED);
    assertThat(job.apply().processed()).isEqualTo(24);
    assertThat(job.with(settings -> settings.only("f03.txt")).apply(Option.FORCE).processed())
        .isEqualTo(1);
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void retriesAreNotCounted() throws IOException {
    job.fill(24, "FAIL");
    job.apply();
    assertThat(job.apply().failed()).isEqualTo(24);
  }

  @Test
  void onlyAllowDeletesEmptiesAMirror() throws IOException {
    job.set(settings -> settings.onDelete(OnDelete.DELETE)).apply();
    job.write("output/notes.md", "mine");
    job.delete("data");
    assertThat(job.refusal().kind()).isEqualTo(StetException.Kind.CANNOT_RUN);
    Files.createDirectory(job.at("data"));
    assertThat(job.refusal(Option.YES, Option.FORCE)).hasMessageContaining("--allow-deletes");
    assertThat(job.apply(Option.ALLOW_DELETES).pruned()).isEqualTo(24);
    assertThat(job.tree("output")).containsOnlyKeys("notes.md");
  }

  @Test
  void anArchiveKeepsOutputsAndNarrowerGlobsPruneNothing() throws IOException {
    job.apply();
    job.delete("data/f00.txt");
    assertThat(job.with(settings -> settings.only("f0*")).apply().pruned()).isZero();
    assertThat(
            job.with(settings -> settings.include("f1*").onDelete(OnDelete.DELETE))
                .apply()
                .pruned())
        .isZero();
    assertThat(job.apply().pruned()).isEqualTo(1);
    assertThat(job.tree("output")).hasSize(24);
    assertThat(job.reasons()).isEmpty();
  }
}
