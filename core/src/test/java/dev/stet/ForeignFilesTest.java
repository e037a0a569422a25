package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** stet deletes only what it made, and only while that is as it left it. */
class ForeignFilesTest extends JobTest {
  @BeforeEach
  void runOnce() throws IOException {
    job.fill(3, "input");
    job.set(settings -> settings.state(Path.of("state")).onDelete(OnDelete.DELETE)).apply();
  }

  private void moveOutTo(String folder) {
    job.set(settings -> settings.out(Path.of(folder)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"precious", "INPUT 00"})
  void aNewOutKeepsFilesWithTheNamesOfOldOutputs(String content) throws IOException {
    job.write("live/f00.txt", content);
    job.write("live/f01.txt", "INPUT 01");
    job.delete("data/f01.txt");
    moveOutTo("live");
    job.set(settings -> settings.outName("{stem}.new")).apply();
    job.stet().clean(Option.YES);
    assertThat(job.tree("live"))
        .isEqualTo(
            Map.of(
                "f00.txt",
                content,
                "f01.txt",
                "INPUT 01",
                "f00.new",
                "INPUT 00",
                "f02.new",
                "INPUT 02"));
    assertThat(job.tree("output")).hasSize(3);
  }

  @Test
  void cleanRemovesNothingFromANewOut() throws IOException {
    job.delete("data/f01.txt");
    job.with(settings -> settings.onDelete(OnDelete.KEEP)).apply();
    job.write("live/f01.txt", "INPUT 01");
    moveOutTo("live");
    assertThat(job.stet().clean(Option.YES)).isEmpty();
    assertThat(job.tree("live")).containsOnlyKeys("f01.txt");
  }

  @Test
  void outputsThatWereMovedToTheNewOutAreNotRedone() throws IOException {
    Files.move(job.at("output"), job.at("live"));
    job.delete("data/f01.txt");
    moveOutTo("live");
    assertThat(job.apply().processed()).isZero();
    assertThat(job.tree("live")).containsOnlyKeys("f00.txt", "f02.txt");
    assertThat(job.warnings).isEmpty();
  }

  @Test
  void aNewOutIsFilledEvenWithoutCheckOutputs() throws IOException {
    moveOutTo("live");
    job.with(settings -> settings.checkOutputs(false)).apply();
    assertThat(job.tree("live")).isEqualTo(job.tree("output"));
  }

  @Test
  void aMistypedOutThatTheGuardStopsCostsNothing() throws IOException {
    job.fill(12, "input");
    job.apply();
    assertThatThrownBy(() -> job.with(settings -> settings.out(Path.of("typo"))).apply())
        .hasMessageContaining("Is out the right folder");
    assertThat(job.apply().todo()).isZero();
  }

  @Test
  void anAlteredOutputOfAGoneInputIsKept() throws IOException {
    job.editKeepingMtime("output/f00.txt", "BY HAND!");
    job.delete("data/f00.txt");
    job.delete("data/f01.txt");
    Summary summary = job.apply();
    assertThat(List.of(summary.kept(), summary.deleted())).containsExactly(1L, 1L);
    assertThat(job.warnings).singleElement().asString().contains("f00.txt", "not deleted");
    assertThat(job.tree("output")).isEqualTo(Map.of("f00.txt", "BY HAND!", "f02.txt", "INPUT 02"));
  }

  @Test
  void anAlteredOutputOutlivesANewOutName() throws IOException {
    job.write("output/f00.txt", "by hand");
    job.set(settings -> settings.outName("{stem}.new")).apply();
    assertThat(job.tree("output"))
        .containsOnlyKeys("f00.txt", "f00.new", "f01.new", "f02.new")
        .containsEntry("f00.txt", "by hand");
  }

  @Test
  void anAlteredPartThatIsNoLongerMadeIsSetAside() throws IOException {
    job.shell("mkdir {out}; cp {in} {out}/a; cp {in} {out}/b").apply();
    job.write("output/f00.txt/b", "by hand");
    job.shell("mkdir {out}; cp {in} {out}/a").apply();
    assertThat(job.tree("output")).containsOnlyKeys("f00.txt/a", "f01.txt/a", "f02.txt/a");
    assertThat(job.tree("output/.stet").values()).containsExactly("by hand");
  }
}
