package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.report.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What belongs to an input besides the bytes of its own file. */
class InputMembersTest extends JobTest {
  @BeforeEach
  void takeAnyInput() {
    job.set(settings -> settings.action("1", task -> Files.writeString(task.out(), "made")));
  }

  @ParameterizedTest
  @CsvSource({
    "a.img,a.ige", "a.img,a.hdr", "a.img,a.rrd", "a.anything,a.hdr", "a,a.hdr", "a.bil,a.bil.hdr",
    "a.bil,a.clr", "a.sdat,a.sgrd", "a.rst,a.rdc", "a.tif,a.RPB", "a.TIF,a_RPC.TXT", "a.tif,a.aux",
    "a.ntf,a_rpc.txt", "a.csv,a.csvt", "a.b.ers,a.b", "a.gml,a.xsd"
  })
  void aSidecarThatComesChangesOrGoesIsNamed(String input, String sidecar) throws IOException {
    job.write("data/" + input, "main");
    job.set(settings -> settings.include(input).check(Check.MTIME)).apply();
    job.write("data/" + sidecar, "first");
    assertRedone(input, sidecar + " is new");
    job.write("data/" + sidecar, "second");
    assertRedone(input, sidecar + " changed");
    job.backdate("data/" + sidecar);
    assertThat(job.reasons()).isEmpty();
    job.delete("data/" + sidecar);
    assertRedone(input, sidecar + " is gone");
  }

  @ParameterizedTest
  @CsvSource({"a.gml,a.gfs", "a.shp,a.qix", "a.tex,a.aux", "a.tif,a.txt", "a.tif,ab.hdr"})
  void whatACommandDropsBesideItsInputIsNoChange(String input, String dropped) throws IOException {
    for (String name : new String[] {input, "a.shx", "a.dbf"}) {
      job.write("data/" + name, "main");
    }
    job.set(settings -> settings.include(input))
        .shell("date +%N > data/" + dropped + "; echo ran >> runs; cp {in} {out}");
    job.set(settings -> settings.depends("!runs", "!data/*"));
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.apply().todo()).isZero();
    assertThat(job.read("runs")).hasLineCount(1);
  }

  @ParameterizedTest
  @EnumSource(Check.class)
  void runBitsAndEmptyFoldersAreChangesUnderEveryPolicy(Check check) throws IOException {
    for (String name : new String[] {"a.sh", "b.tif", "b.tfw", "c.app/bin/start"}) {
      job.write("data/" + name, "text");
    }
    job.set(settings -> settings.include("*.{sh,tif}", "*.app").check(check)).apply();
    trustStamps();
    job.at("data/a.sh").toFile().setExecutable(true);
    assertRedone("a.sh", "a.sh became executable");
    job.at("data/a.sh").toFile().setExecutable(false);
    assertRedone("a.sh", "a.sh is no longer executable");
    job.at("data/b.tfw").toFile().setExecutable(true);
    assertRedone("b.tif", "b.tfw became executable");
    job.at("data/c.app/bin/start").toFile().setExecutable(true);
    assertRedone("c.app", "bin/start became executable");
    Files.createDirectories(job.at("data/c.app/var/cache"));
    assertRedone("c.app", "the empty folder var/cache is new");

    job.delete("data/c.app/var");
    assertRedone("c.app", "the empty folder var/cache is gone");
  }

  @Test
  void aLockFileCountsInAFolderThatIsNoGeodatabase() throws IOException {
    job.write("data/c.app/main.rs", "x");
    job.set(
            settings ->
                settings.include("*.app").action("1", task -> Files.writeString(task.out(), "")))
        .apply();
    job.write("data/c.app/Cargo.lock", "x");
    assertRedone("c.app", "Cargo.lock is new");
    job.write("data/c.app/Cargo.lock", "yy");
    assertRedone("c.app", "Cargo.lock changed");
  }

  @Test
  void aNoteNamesFiveMembersAndCountsTheRest() throws IOException {
    job.fill(8, "old");
    Files.move(job.at("data"), job.at("a.set"));
    Files.move(job.at("a.set"), Files.createDirectory(job.at("data")).resolve("a.set"));
    job.set(settings -> settings.include("*.set")).apply();
    for (int n = 0; n < 7; n++) {
      job.write("data/a.set/f0" + n + ".txt", "new 00");
    }
    assertThat(job.stet().why(Path.of("a.set")).notes())
        .singleElement()
        .asString()
        .startsWith("f00.txt changed, ")
        .endsWith("f04.txt changed, and 2 more");
  }

  @Test
  void aCompanionsEntryThatMatchesNothingGetsOneWarning() throws IOException {
    job.fill(3, "input");
    job.write("data/f01.XMP", "x");
    job.write("data/meta/f02.json", "x");
    job.set(
        settings ->
            settings.include("*.txt").companions("{stem}.xmp", "{stem}.xpm", "meta/{stem}.json"));
    job.apply();
    assertThat(job.warnings).singleElement().asString().contains("{stem}.xpm matches no file");
    job.stet().why(Path.of("f00.txt"));
    assertThat(job.warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "a.gdb/table, *.gdb, *.gdb, a.gdb/",
    "a.gdb/a.gdb, *.gdb, *.gdb, a.gdb/",
    "a.gdb/table, *.gdb, a*b, nothing",
    "a.gdb/table, *.gdb, *.gdb, a.*",
    "a.tif, *.tif, a.tif/, nothing",
    "d/a.tif, *.tif, *.tif, d/"
  })
  void anInputThatTheGlobsStopSelectingIsNotGone(
      String file, String before, String include, String exclude) throws IOException {
    job.write("data/" + file, "main");
    job.write("data/a.tfw", "world");
    job.write("data/z.keep", "other");
    job.set(settings -> settings.onDelete(OnDelete.DELETE));
    job.with(settings -> settings.include(before, "*.keep")).apply();
    Map<String, String> outputs = job.tree("output");
    assertThat(outputs).hasSize(2);
    assertThat(
            job.with(settings -> settings.include(include, "*.keep").exclude(exclude))
                .plan()
                .items())
        .noneMatch(item -> item.reason() == Reason.GONE);
    job.delete("data/" + file.split("/", -1)[0]);
    assertThat(job.with(settings -> settings.include(before, "*.keep")).apply().pruned())
        .isEqualTo(1);
  }

  @Test
  void aFileThatAFolderReplacedIsGone() throws IOException {
    job.write("data/a.tif", "main");
    job.write("data/a.hdr", "header");
    job.apply();
    job.delete("data/a.tif");
    job.write("data/a.tif/inner", "x");
    assertThat(job.reasons()).containsEntry("a.tif", Reason.GONE);
  }

  private void assertRedone(String input, String note) {
    assertThat(job.reasons()).isEqualTo(Map.of(input, Reason.CONTENT));
    assertThat(job.stet().why(Path.of(input)).notes()).containsExactly(note);
    assertThat(job.apply().processed()).isEqualTo(1);
    trustStamps();
  }

  /** After this, a policy that goes by stamps reads nothing unless a stamp changes. */
  private void trustStamps() {
    job.pass(Duration.ofSeconds(5));
    assertThat(job.apply().todo()).isZero();
  }
}
