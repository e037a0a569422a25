package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Stat;
import dev.stet.job.Check;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangesTest extends JobTest {
  @Test
  void aFirstRunDoesEverythingAndTheSecondNothing() throws IOException {
    job.fill(300, "input");
    assertThat(job.apply().processed()).isEqualTo(300);
    assertThat(job.at("output/.stet/manifest.snapshot")).exists();
    job.assertFresh();
  }

  @Test
  void eachChangeHasItsReason() throws IOException {
    job.fill(9, "input");
    job.apply();
    job.write("data/f00.txt", "a longer input");
    job.editKeepingMtime("data/f01.txt", "other 01");
    job.write("data/deep/er/new.txt", "new");
    job.delete("output/f02.txt");
    job.backdate("data/f03.txt");
    job.write("output/f04.txt", "WRONG 04");
    job.backdate("output/f04.txt");
    job.backdate("output/f05.txt");
    assertThat(job.reasons())
        .isEqualTo(
            Map.of(
                "f00.txt",
                Reason.SIZE,
                "f01.txt",
                Reason.CONTENT,
                "deep/er/new.txt",
                Reason.NEW,
                "f02.txt",
                Reason.OUTPUT,
                "f04.txt",
                Reason.OUTPUT));
    assertThat(job.apply().processed()).isEqualTo(5);
    job.assertFresh();
  }

  @Test
  void aGlobThatSelectsNothingIsPointedOut() throws IOException {
    job.fill(3, "input");
    job.with(settings -> settings.include("*.txr")).apply();
    assertThat(job.warnings).singleElement().asString().contains("*.txr");
    job.with(settings -> settings.only("data/f00.txt")).apply();
    assertThat(job.warnings).singleElement().asString().contains("data/f00.txt");
  }

  @Test
  void aPlanWritesNothing() throws IOException {
    job.fill(3, "input");
    assertThat(job.stet().plan().summary().todo()).isEqualTo(3);
    assertThat(job.at("output")).doesNotExist();
  }

  @Test
  void aRunWithNothingToDoLeavesTheManifestAsItIs() throws IOException {
    job.fill(3, "input");
    job.apply();
    byte[] before = Files.readAllBytes(job.at("output/.stet/manifest.journal"));
    job.pass(Duration.ofHours(1));
    assertThat(job.apply().bytesRead()).isEqualTo(24);
    assertThat(job.at("output/.stet/manifest.journal")).hasBinaryContent(before);
  }

  @ParameterizedTest
  @EnumSource(names = {"STAT", "MTIME"})
  void aStampIsTrustedOnlyAfterAReadOnceItsTickIsOver(Check check) throws IOException {
    job.write("data/a.txt", "one");
    Instant now = Instant.now();
    job.set(settings -> settings.check(check));
    job.with(settings -> settings.clock(() -> now)).apply();
    assertThat(job.with(settings -> settings.clock(() -> now)).apply().bytesRead()).isEqualTo(3);
    job.pass(Duration.ofSeconds(3));
    assertThat(job.apply().bytesRead()).isEqualTo(3);
    assertThat(job.apply().bytesRead()).isZero();
  }

  @Test
  void statSeesAnEditThatKeepsSizeAndMtime() throws Exception {
    job.fill(3, "input");
    job.set(settings -> settings.check(Check.STAT)).pass(Duration.ofSeconds(3));
    job.apply();
    long recorded = Stat.of(job.at("data/f01.txt")).stamp().ctime();
    do {
      job.editKeepingMtime("data/f01.txt", "other 01");
    } while (Stat.of(job.at("data/f01.txt")).stamp().ctime() == recorded);
    assertThat(job.reasons()).isEqualTo(Map.of("f01.txt", Reason.CONTENT));
  }

  @Test
  void theAuditReadsEveryInputOnceInItsPeriodAShareEachNight() throws IOException {
    job.fill(14, "input");
    job.set(settings -> settings.check(Check.MTIME)).pass(Duration.ofSeconds(3));
    job.apply();
    job.editKeepingMtime("data/f09.txt", "other 09");
    long processed = 0;
    for (int night = 0; night < 7; night++) {
      job.pass(Duration.ofDays(1).plusSeconds(1));
      Summary summary = job.apply();
      processed += summary.processed();
      assertThat(summary.bytesRead()).isBetween(16L, night < 6 ? 16L : 32L);
    }
    assertThat(processed).isEqualTo(1);
    job.assertFresh();
  }

  @Test
  void aChangeFoundByReadingIsNotForgottenWhenItIsDeferred() throws IOException {
    job.fill(2, "input");
    job.set(settings -> settings.check(Check.MTIME)).pass(Duration.ofSeconds(3));
    job.apply();
    job.editKeepingMtime("data/f01.txt", "other 01");
    assertThat(job.reasons()).isEmpty();
    assertThat(
            job.with(settings -> settings.check(Check.HASH).maxTime(Duration.ZERO))
                .apply()
                .deferred())
        .isEqualTo(1);
    assertThat(job.reasons()).isEqualTo(Map.of("f01.txt", Reason.CONTENT));
  }

  @Test
  void anInputEditedWhileItRunsIsRunAgain() throws IOException {
    job.write("data/a.txt", "first");
    job.set(
        settings ->
            settings.action(
                "1",
                task -> {
                  job.upperCase(task);
                  if (job.ran.size() == 1) {
                    Files.writeString(task.in(), "and later");
                  }
                }));
    assertThat(job.apply().processed()).isEqualTo(1);
    job.assertFresh();
  }

  @Test
  void anInputThatKeepsChangingFailsUntilItStops() throws IOException {
    Path arriving = job.write("data/a.txt", "first");
    Summary summary =
        job.with(
                settings ->
                    settings.action(
                        "1",
                        task -> {
                          job.upperCase(task);
                          Files.writeString(arriving, Files.readString(arriving) + " more");
                        }))
            .apply();
    assertThat(summary.failed()).isEqualTo(1);
    assertThat(job.failure().error()).contains("each of two tries");
    assertThat(job.tree("output")).isEmpty();
    job.apply();
    job.assertFresh();
  }

  @Test
  void aCommandMayLinkItsInput() throws IOException {
    job.write("data/a.txt", "SAME");
    job.set(settings -> settings.command("ln", "{in}", "{out}"));
    assertThat(job.apply().processed()).isEqualTo(1);
    job.assertFresh();
  }

  @Test
  void aFileStillArrivingWaitsAndOneDatedYearsAheadDoesNot() throws IOException {
    job.fill(3, "input");
    job.backdate("data/f00.txt");
    Files.setLastModifiedTime(
        job.at("data/f01.txt"), FileTime.from(Instant.now().plus(Duration.ofDays(900))));
    assertThat(job.with(settings -> settings.settle(Duration.ofHours(1))).apply().deferred())
        .isEqualTo(1);
    assertThat(job.reasons()).containsOnlyKeys("f02.txt");
  }

  @Test
  void aFailureKeepsTheLastGoodOutputAndComesBackLast() throws IOException {
    job.fill(3, "input");
    job.set(settings -> settings.jobs(1)).apply();
    job.write("data/f00.txt", "FAIL");
    assertThat(job.apply().ok()).isFalse();
    assertThat(job.read("output/f00.txt")).isEqualTo("INPUT 00");
    job.fill(3, "input");
    job.write("data/f02.txt", "changed");
    assertThat(job.reasons()).containsEntry("f00.txt", Reason.RETRY);
    job.apply();
    assertThat(job.ran).containsExactly("f02.txt", "f00.txt");
    job.assertFresh();
  }

  @Test
  void anEmptyInputFailsUnlessAllowed() throws IOException {
    job.write("data/a.txt", "");
    job.apply();
    assertThat(job.failure().error()).contains("allow-empty");
    assertThat(job.with(settings -> settings.allowEmpty(true)).apply().processed()).isEqualTo(1);
  }
}
