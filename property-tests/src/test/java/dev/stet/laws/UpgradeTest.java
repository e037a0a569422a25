package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import dev.stet.disk.Stamps;
import dev.stet.job.StetException;
import dev.stet.job.TraceMode;
import dev.stet.manifest.Manifest;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The first run on the state of each release, with a fault at each write, sync and rename in turn.
 * The jobs are those of {@code fixtures/upgrade/make}. No command can run on this disk, so a run
 * that redid anything would fail.
 */
class UpgradeTest {
  @TempDir Path unpacked;

  @ParameterizedTest
  @CsvSource({"0.1.0, copies", "0.1.0, effects", "0.2.0, copies", "0.2.0, effects"})
  void aFaultAtAnyStepRedoesNothingAndHidesNoChange(String release, String project)
      throws Exception {
    MigrationTest.unpack("upgrade/" + release + ".tar.gz", unpacked);
    Disk old = diskWith(unpacked.resolve(project));
    boolean hasOut = project.equals("copies");
    assertIdle(job(old, hasOut).plan(), "before the upgrade");
    assertThat(old.steps()).as("the writes of a plan").isZero();

    Random luck = new Random(1);
    for (Fault fault : Fault.values()) {
      boolean struck = true;
      for (int step = 0; struck; step++) {
        Disk disk = old.copy();
        disk.failAt(step, fault);
        try {
          job(disk, hasOut).apply();
        } catch (StetException e) {
          assertThat(disk.steps()).as(e.toString()).isGreaterThan(step);
        }
        struck = disk.recover(luck);
        assertGoesOn(disk, hasOut, "after " + fault + " at step " + step);
      }
    }
  }

  private static void assertGoesOn(Disk disk, boolean hasOut, String when) throws IOException {
    assertIdle(job(disk, hasOut).plan(), when);

    Disk edited = disk.copy();
    edited.byHand(
        () -> {
          // Each keeps its size, so only a digest or a time can tell.
          Files.writeString(edited.path("/job/data/scene.RPB"), "DATA/SCENE.RPB\n");
          Files.writeString(edited.path("/job/notes/plain.note"), "NOTES/PLAIN.NOTE\n");
        });
    // Without out, a file that an argument names is taken for the command's own.
    assertThat(job(edited, hasOut).plan().items())
        .as(when)
        .extracting(Item::path)
        .isEqualTo(hasOut ? List.of("plain.txt", "scene.tif") : List.of("scene.tif"));

    job(disk, hasOut).apply();
    assertIdle(job(disk, hasOut).plan(), when);
    try (Manifest manifest =
        Manifest.read(disk.path(hasOut ? "/job/output/.stet" : "/job/.stet"))) {
      assertThat(manifest.jobRecord().upgraded()).as(when).isTrue();
    }
  }

  private static void assertIdle(Plan plan, String when) {
    assertThat(plan.items()).as(when).isEmpty();
    assertThat(plan.afterDue()).as(when).isFalse();
  }

  private static Stet job(Disk disk, boolean hasOut) {
    List<String> words =
        new ArrayList<>(
            List.of("sh", "work.sh", "{in}", "notes/{stem}.note", "ref/dem.img", "{token}"));
    JobBuilder job =
        Job.from(disk.path("/job/data"))
            .directory(disk.path("/job"))
            .clock(disk::now)
            .include("*.txt", "*.tif", "*.app")
            .depends("conf")
            .after("sh after.sh")
            .param("token", "made-up-password")
            .trace(TraceMode.OFF);
    if (hasOut) {
      words.add("{out}");
      job.out(disk.path("/job/output"));
    }
    return Stet.of(job.command(words.toArray(String[]::new)).build());
  }

  private static Disk diskWith(Path project) throws IOException {
    Disk disk = new Disk(Stamps.EXACT);
    try (Stream<Path> tree = Files.walk(project)) {
      // The job file would keep a job that is made in Java from using the state.
      for (Path file : tree.filter(each -> !each.endsWith("stet.toml")).toList()) {
        Path copy = disk.path("/job/" + project.relativize(file));
        disk.byHand(
            () -> {
              if (Files.isDirectory(file)) {
                Files.createDirectories(copy);
              } else {
                Files.write(copy, Files.readAllBytes(file));
              }
              Files.setLastModifiedTime(copy, Files.getLastModifiedTime(file));
            });
      }
    }
    // An edit on this disk must be newer than the records.
    Instant recorded = Files.getLastModifiedTime(project).toInstant();
    disk.pass(Duration.between(disk.now(), recorded).abs().plusDays(1));
    return disk;
  }
}
