package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.TraceMode;
import dev.stet.report.AfterStatus;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AfterTest extends JobTest {
  private static final String MERGE = "xargs -0 cat < \"$STET_OUTPUTS0\" > merged\n";

  @BeforeEach
  void merge() throws IOException {
    job.fill(3, "in");
    job.write("merge.sh", MERGE);
    assertThat(job.set(settings -> settings.after("sh merge.sh")).apply().after())
        .isEqualTo(AfterStatus.RAN);
  }

  @Test
  void aTouchOrAnIdenticalOutputDoesNotMakeItDue() throws IOException {
    job.backdate("merge.sh");
    job.delete("output/f00.txt");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.NOT_RUN);
    assertThat(job.stet().report().runs())
        .extracting(run -> run.summary().after())
        .containsExactly(AfterStatus.RAN, AfterStatus.NOT_RUN);
  }

  @Test
  void itIsDueWhenAFileThatItNamesChanges() throws IOException {
    job.write("merge.sh", MERGE + "echo end >> merged\n");
    assertThat(job.stet().plan().afterDue()).isTrue();
    assertThat(job.apply().processed()).isZero();
    assertThat(job.read("merged")).endsWith("end\n");
    assertThat(job.stet().plan().afterDue()).isFalse();
  }

  @Test
  void aFileThatItWritesMakesItDueOnlyWhenThatIsLost() throws IOException {
    job.set(settings -> settings.after("sh merge.sh; date +%N | tee mosaic")).apply();
    assertThat(job.apply().after()).isEqualTo(AfterStatus.NOT_RUN);
    job.delete("mosaic");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.RAN);
  }

  @Test
  void itSeesAnInputThatLeavesAndComesBackUnderKeep() throws IOException {
    Files.move(job.at("data/f01.txt"), job.at("away"));
    job.apply();
    assertThat(job.read("merged")).isEqualTo("IN 00IN 02");
    Files.move(job.at("away"), job.at("data/f01.txt"));
    job.apply();
    assertThat(job.read("merged")).isEqualTo("IN 00IN 01IN 02");
  }

  @Test
  void itsListHoldsOnlySelectedOutputs() throws IOException {
    job.with(settings -> settings.exclude("f00.txt")).apply();
    assertThat(job.read("merged")).isEqualTo("IN 01IN 02");
    job.apply();
    assertThat(job.read("merged")).isEqualTo("IN 00IN 01IN 02");
  }

  @Test
  void itWaitsWhileOnlyOrMaxTimeLeavesARebuildHalfDone() throws IOException {
    job.shell("cp {in} {out}");
    Summary limited = job.with(settings -> settings.only("f00.txt")).apply();
    assertThat(limited.after()).isEqualTo(AfterStatus.WAITING);
    assertThat(limited.ok()).isTrue();
    assertThat(job.warnings).singleElement().asString().contains("after", "waits", "--only");
    assertThat(job.with(settings -> settings.maxTime(Duration.ZERO)).apply().after())
        .isEqualTo(AfterStatus.WAITING);
    assertThat(job.warnings).singleElement().asString().contains("max-time");
    assertThat(job.read("merged")).isEqualTo("IN 00IN 01IN 02");
    job.apply();
    assertThat(job.read("merged")).isEqualTo("in 00in 01in 02");
  }

  @Test
  void aFailedItemHoldsItUpOnlyIfItsOutputIsFromAnotherRecipe() throws IOException {
    job.write("data/f00.txt", "FAIL");
    job.write("data/f01.txt", "new");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.RAN);
    assertThat(job.read("merged")).isEqualTo("IN 00NEWIN 02");
    assertThat(job.shell("grep -v FAIL {in} > {out}").apply().after())
        .isEqualTo(AfterStatus.WAITING);
  }

  @Test
  void aFailedTryStaysDueThoughTheOutputsGoBackToWhatTheyWere() throws IOException {
    job.set(settings -> settings.after("sh merge.sh; ! grep -q BAD merged")).apply();
    job.write("data/f00.txt", "bad");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.FAILED);
    job.write("data/f00.txt", "in 00");
    assertThat(job.apply().after()).isEqualTo(AfterStatus.RAN);
  }

  @Test
  void anOutputThatItAlteredIsAlteredAgainOnceItIsRemade() throws IOException {
    job.set(
            settings ->
                settings.after("for f in $(cat \"$STET_OUTPUTS\"); do printf + >> $f; done"))
        .apply();
    job.apply();
    assertThat(job.read("output/f00.txt")).isEqualTo("IN 00+");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itRunsAgainOnceTheAlteredOutputOfAFailingItemIsMended(boolean keepsStamp)
      throws IOException {
    // The file must be neither in the recipe nor traced, or all items would fail.
    job.set(settings -> settings.trace(TraceMode.OFF));
    job.shell("! ls | grep -q ^broke && tr a-z A-Z < {in} > {out}");
    job.apply();
    job.write("broken", "");
    FileTime stamp = Files.getLastModifiedTime(job.at("output/f01.txt"));
    job.write("output/f01.txt", "WRONG");
    if (keepsStamp) {
      Files.setLastModifiedTime(job.at("output/f01.txt"), stamp);
      job.stet().repair();
    } else {
      job.backdate("output/f01.txt");
    }
    job.write("merge.sh", MERGE + "true\n");
    assertThat(job.stet().apply().failed()).isOne();
    assertThat(job.read("merged")).isEqualTo("IN 00WRONGIN 02");
    assertThat(job.stet().apply().after()).isEqualTo(AfterStatus.NOT_RUN);
    job.delete("broken");
    job.apply();
    assertThat(job.read("merged")).isEqualTo("IN 00IN 01IN 02");
  }
}
