package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Action;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.report.KeptOutput;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeptOutputsTest extends JobTest {
  @BeforeEach
  void loseAnInput() throws IOException {
    job.fill(3, "in");
    job.shell("cp {in} {out}; if grep -q in {in}; then echo x > {outdir}/{stem}.idx; fi").apply();
    job.delete("data/f00.txt");
    Summary summary = job.apply();
    assertThat(List.of(summary.pruned(), summary.kept(), summary.deleted()))
        .containsExactly(1L, 1L, 0L);
  }

  @Test
  void cleanListsThemAndRemovesThemOnlyWhenToldTo() throws IOException {
    job.write("output/mine.txt", "not stet's");
    assertThat(job.apply().items()).isZero();
    assertThat(job.stet().clean())
        .extracting(KeptOutput::path)
        .containsExactly("f00.idx", "f00.txt");
    assertThat(job.tree("output")).hasSize(7);
    assertThat(job.stet().clean(Option.YES)).hasSize(2).allMatch(KeptOutput::removed);
    assertThat(job.tree("output"))
        .containsOnlyKeys("f01.txt", "f01.idx", "f02.txt", "f02.idx", "mine.txt");
    assertThat(job.stet().clean()).isEmpty();
  }

  @Test
  void anItemOfWhichOneFileWasAlteredStaysWhole() throws IOException {
    job.editKeepingMtime("output/f00.txt", "my 00");
    assertThat(job.stet().clean(Option.YES))
        .hasSize(2)
        .allMatch(
            output -> !output.removed() && output.objection().orElseThrow().contains("altered"));
    assertThat(job.tree("output")).containsKeys("f00.txt", "f00.idx");
  }

  @Test
  void anInputThatIsBackKeepsThemAndLosesTheSidecarsThatItNoLongerMakes() throws IOException {
    job.write("data/f00.txt", "back");
    assertThat(job.stet().clean(Option.YES)).hasSize(2).noneMatch(KeptOutput::removed);
    assertThat(job.reasons()).isEqualTo(Map.of("f00.txt", Reason.NEW));
    job.apply();
    assertThat(job.stet().clean(Option.YES)).isEmpty();
    assertThat(job.tree("output")).containsEntry("f00.txt", "back").doesNotContainKey("f00.idx");
  }

  @Test
  void aNameThatAnotherInputHasTakenIsNotRemoved() throws IOException {
    job.write("data/f00.csv", "in 00");
    assertThat(job.apply().ok()).isTrue();
    assertThat(job.stet().clean(Option.YES))
        .extracting(KeptOutput::path)
        .containsExactly("f00.txt");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aNameThatAnotherJobHasTakenIsNotRemoved() throws IOException {
    job.write("other/f00.txt", "in 00");
    Stet other =
        Stet.of(
            Job.from(Path.of("other"))
                .directory(job.root)
                .name("other")
                .out(Path.of("output"))
                .shell("cp {in} {out}")
                .build());
    other.apply();
    assertThat(job.stet().clean(Option.YES))
        .extracting(KeptOutput::path)
        .containsExactly("f00.idx");
    assertThat(other.plan().items()).isEmpty();
  }

  @Test
  void aMirrorDeletesAndKeepsNothing() throws IOException {
    job.delete("data/f01.txt");
    assertThat(job.with(settings -> settings.onDelete(OnDelete.DELETE)).apply().deleted())
        .isEqualTo(1);
    assertThat(job.stet().clean()).extracting(KeptOutput::input).containsOnly("f00.txt");
  }

  @Test
  void aGroupWaitsForAMemberThatComesBack() throws IOException {
    Action copy =
        task -> {
          // The other member is published long before this one.
          Thread.sleep(task.path().equals("back.txt") ? 300 : 0);
          Files.copy(task.in(), task.out());
        };
    Stet steps =
        Stet.of(
            Pipeline.builder()
                .jobs(2)
                .step(
                    "one",
                    Job.from(Path.of("parts"))
                        .directory(job.root)
                        .out(Path.of("one"))
                        .action("1", copy)
                        .build())
                .step(
                    "all",
                    Job.fromSteps("one")
                        .directory(job.root)
                        .group("all")
                        .out(Path.of("all"))
                        .shell("cat {in} > {out}")
                        .build())
                .build());
    job.write("parts/a.txt", "a");
    job.write("parts/back.txt", "b");
    steps.apply();
    job.delete("parts/back.txt");
    steps.apply();
    job.write("parts/a.txt", "A");
    job.write("parts/back.txt", "b");

    assertThat(steps.apply().steps().getLast().summary().processed()).isEqualTo(1);
  }
}
