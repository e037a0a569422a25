package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Names;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputsTest extends JobTest {
  @ParameterizedTest
  @CsvSource({
    "a.shp,a.dbf",
    "a.shp,a.PRJ",
    "a.tif,a.tfw",
    "a.tif,a.tif.aux.xml",
    "a.png,a.png.ovr",
    "a.gpkg,a.gpkg-wal",
    "a.TAB,a.DAT",
    "a.raw,a.xmp",
    "d/a.raw,meta/d/a.json"
  })
  void anInputChangesWithItsCompanion(String input, String companion) throws IOException {
    job.write("data/" + input, "main");
    job.write("data/a.shx", "index");
    job.write("data/a.dbf", "table");
    job.set(
            settings ->
                settings
                    .include(Names.name(input))
                    .companions("{stem}.xmp", "meta/{dir}/{stem}.json"))
        .apply();
    job.write("data/" + companion, "first");
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.apply().todo()).isZero();
    job.write("data/" + companion, "other");
    assertThat(job.reasons()).isEqualTo(Map.of(input, Reason.CONTENT));
  }

  @Test
  void aShapefileWithoutItsTableFails() throws IOException {
    job.write("data/a.shp", "main");
    job.write("data/a.shx", "index");
    job.set(settings -> settings.include("*.shp")).apply();
    assertThat(job.failure().error()).contains("a.dbf");
    assertThat(job.ran).isEmpty();
  }

  @Test
  void anEmptyWalAndSharedMemoryMeanNothing() throws IOException {
    job.write("data/a.gpkg", "main");
    job.set(settings -> settings.include("*.gpkg")).apply();
    job.write("data/a.gpkg-wal", "");
    job.write("data/a.gpkg-shm", "x");
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void aFolderIsOneInputLessItsLocks() throws IOException {
    job.write("data/city.gdb/a", "a");
    job.write("data/city.gdb/sub/b", "b");
    job.set(settings -> settings.include("*.gdb").command("cp", "-r", "{in}", "{out}"));
    assertThat(job.apply().inputs()).isEqualTo(1);
    assertThat(job.items.getFirst().outputs()).containsExactly("city.gdb");
    job.write("data/city.gdb/a.sr.lock", "x");
    assertThat(job.reasons()).isEmpty();
    job.delete("data/city.gdb/a.sr.lock");
    Files.move(job.at("data/city.gdb/sub/b"), job.at("data/city.gdb/c"));
    FileTime untouched = Files.getLastModifiedTime(job.at("output/city.gdb/a"));
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.tree("output")).isEqualTo(job.tree("data"));
    assertThat(Files.getLastModifiedTime(job.at("output/city.gdb/a"))).isEqualTo(untouched);
    assertThat(job.reasons()).isEmpty();
  }

  @Test
  void linksAreFollowedLoopsSkippedAndDanglingOnesFail() throws IOException {
    job.write("elsewhere/real.txt", "one");
    Files.createSymbolicLink(job.at("data/folder"), job.at("elsewhere"));
    Files.createSymbolicLink(job.at("data/loop"), job.at("data"));
    Files.createSymbolicLink(job.at("data/self.txt"), Path.of("self.txt"));
    Files.createSymbolicLink(job.at("data/dangling.txt"), job.at("nowhere"));
    Summary summary = job.apply();
    assertThat(List.of(summary.processed(), summary.failed())).containsExactly(1L, 1L);
    assertThat(job.failure().error()).contains("link to nothing");
    assertThat(job.warnings).hasSize(2).allMatch(warning -> warning.contains("loop"));
  }

  @Test
  void aLinkedFolderThatLeadsNowherePrunesNothing() throws IOException {
    job.fill(3, "input");
    job.write("elsewhere/real.txt", "one");
    Files.createSymbolicLink(job.at("data/north"), job.at("elsewhere"));
    job.set(settings -> settings.include("*.txt").onDelete(OnDelete.DELETE)).apply();
    job.delete("elsewhere");
    assertThat(job.apply().problems())
        .singleElement()
        .asString()
        .contains("north", "--allow-deletes");
    assertThat(job.at("output/north/real.txt")).exists();
    assertThat(job.apply(Option.ALLOW_DELETES).pruned()).isEqualTo(1);
    assertThat(job.at("output/north")).doesNotExist();
  }

  @Test
  void aMountPointThatIsNoLongerOnePrunesNothing() throws IOException {
    job.fill(3, "input");
    Path volume = Files.createTempDirectory(Path.of("/dev/shm"), "stet");
    try {
      Files.writeString(volume.resolve("a.txt"), "a");
      Files.createSymbolicLink(job.at("data/north"), volume);
      job.set(settings -> settings.onDelete(OnDelete.DELETE)).apply();
    } finally {
      job.delete(volume.toString());
    }
    Files.delete(job.at("data/north"));
    Files.createDirectory(job.at("data/north"));
    for (int run = 0; run < 2; run++) {
      assertThat(job.apply(Option.YES).problems())
          .singleElement()
          .asString()
          .contains("north", "mount point");
    }
    assertThat(job.at("output/north/a.txt")).exists();
    assertThat(job.apply(Option.ALLOW_DELETES).pruned()).isEqualTo(1);
    assertThat(job.apply().ok()).isTrue();
  }

  @Test
  void outputsInsideTheSourceAreNotInputs() throws IOException {
    job.fill(2, "input");
    job.set(settings -> settings.out(Path.of("data/made")).state(Path.of("data/state"))).apply();
    Files.createSymbolicLink(job.at("data/alias"), job.at("data/made"));
    assertThat(job.apply().inputs()).isEqualTo(2);
    assertThat(job.at("data/made/.stet")).doesNotExist();
  }

  @Test
  void namesThatSortAroundASlashAreMergedRightly() throws IOException {
    for (String name :
        List.of("a.txt", "a/b.txt", "a-b/c.txt", "a b", "a0", "a/b/c", "\uD83D\uDE00", "\uFF21")) {
      job.write("data/" + name, "x");
    }
    job.apply();
    job.assertFresh();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tr a-z A-Z < {in} > {out}",
        "tr a-z A-Z < \"{in}\" > '{out}'",
        "printf %s \"$(tr a-z A-Z < {in})\" > {outdir}/{name}",
        "tr a-z A-Z < \"$STET_IN\" > \"$STET_OUT\""
      })
  void anyNameIsOnlyAName(String line) throws IOException {
    for (String name :
        List.of(
            "-rf",
            "a  b",
            "it's \"x\"",
            "$(touch owned)",
            "`touch owned`",
            "line\nbreak",
            "{out}",
            "*",
            "back\\slash",
            "Z\u00fcrich",
            "Zu\u0308rich",
            "caf\udce9/a",
            "caf\udce8",
            "\uFFFD")) {
      job.write("data/" + name, "text " + name.hashCode());
    }
    assertThat(job.shell(line).apply().processed()).isEqualTo(14);
    job.assertFresh();
    assertThat(job.at("owned")).doesNotExist();
  }

  @Test
  void anInputJoinsTheGroupOfItsOwnFolderWhicheverInputCameBefore() throws IOException {
    for (String name : List.of("0.in", "d/a.in", "d/e/b.in", "d/z.in", "dd/a.in", "z.in")) {
      job.write("data/" + name, name + " ");
    }
    job.set(each -> each.include("*.in").group("{dir}/sum")).shell("cat {in} > {out}");

    assertThat(job.apply().processed()).isEqualTo(4);
    assertThat(job.read("output/sum")).isEqualTo("0.in z.in ");
    assertThat(job.read("output/d/sum")).isEqualTo("d/a.in d/z.in ");
    assertThat(job.read("output/d/e/sum")).isEqualTo("d/e/b.in ");
    assertThat(job.read("output/dd/sum")).isEqualTo("dd/a.in ");
  }

  @ParameterizedTest
  @EnumSource(OnDelete.class)
  void theRecordOfAnInputThatIsUnselectedAndGoneIsDroppedAndItsOutputStays(OnDelete onDelete)
      throws IOException {
    for (String name : List.of("a.png", "b.png", "c.txt")) {
      job.write("data/" + name, name);
    }
    job.set(each -> each.onDelete(onDelete)).apply();
    job.delete("data/a.png");
    job.with(each -> each.include("*.txt")).apply();

    List<String> recorded = new ArrayList<>();
    job.stet().lineage(lineage -> recorded.add(lineage.path()));
    assertThat(recorded).containsExactly("b.png", "c.txt");
    assertThat(job.at("output/a.png")).exists();
    assertThat(job.apply().processed()).isZero();
    assertThat(Files.exists(job.at("output/a.png"))).isEqualTo(onDelete == OnDelete.KEEP);
  }
}
