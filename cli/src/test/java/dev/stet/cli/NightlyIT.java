package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class NightlyIT extends InProject {
  @Test
  void aRunSaysWhatItFoundAndDidAndTheNextDoesNothing() throws Exception {
    fill(5, "input");
    Ran first = ok("stet apply");
    assertThat(first.out())
        .matches(
            "5 items, 5 to process \\(5 new\\)\ndone in .*: 5 processed, 0 skipped, 0 failed\n");
    assertThat(first.err()).isEmpty();
    assertThat(read("output/f03.txt")).isEqualTo("INPUT 03\n");
    assertThat(ok("stet apply --quiet")).isEqualTo(new Ran(0, "", ""));
    ok("stet apply --json").counts("skipped", 5).counts("todo", 0);
  }

  @Test
  void planAndApplyGiveEachChangeItsReason() throws Exception {
    fill(6, "input");
    ok("stet apply");
    write("data/f00.txt", "a longer input\n");
    editKeepingMtime("data/f01.txt", "other 01\n");
    write("data/deep/new.txt", "new\n");
    ok("rm output/f02.txt data/f03.txt; touch data/f04.txt");
    Map<Object, Object> wanted =
        Map.of(
            "f00.txt",
            "size",
            "f01.txt",
            "content",
            "deep/new.txt",
            "new",
            "f02.txt",
            "output",
            "f03.txt",
            "gone");

    assertThat(ok("stet plan").out())
        .contains("  content  f01.txt\n", "6 items, 4 to process", "1 gone", "estimated time");
    assertThat(ok("stet plan --verbose").out()).contains("which includes ./work.sh");
    assertThat(ok("stet apply --dry-run --json").counts("processed", 0).reasons())
        .isEqualTo(wanted);
    Ran applied =
        ok("stet apply --json --on-delete delete").counts("processed", 4).counts("pruned", 1);
    assertThat(applied.reasons()).isEqualTo(wanted);
    assertThat(applied.lines("start").getFirst()).containsEntry("schema", 1).containsKey("recipe");
    assertThat(root.resolve("output/f03.txt")).doesNotExist();
  }

  @Test
  void planWritesNothing() throws Exception {
    fill(2, "input");
    String before = ok("find . | sort").out();
    ok("stet plan --json").counts("todo", 2);
    assertThat(ok("find . | sort").out()).isEqualTo(before);
  }

  @Test
  void aFlagOverrulesTheFileAndOnlyTheRecipeRedoesWork() throws Exception {
    fill(2, "input");
    write("stet.toml", JOB + "[params]\ncrs = 27700\n");
    ok("stet apply");
    ok("stet apply --json --param crs=27700 -j1 --guard 0.9").counts("processed", 0);
    assertThat(ok("stet apply --json --param crs=3857").reasons().values())
        .containsExactly("recipe", "recipe");
  }

  @Test
  void aFailureShowsItsInputCommandStatusAndLogEvenWhenQuiet() throws Exception {
    fill(2, "input");
    ok("stet apply");
    write("data/f00.txt", "FAIL\n");
    Ran failed = sh("stet apply --quiet").exits(1);
    assertThat(failed.out()).isEmpty();
    assertThat(failed.err())
        .contains("failed: f00.txt", "7", "$ ./work.sh", "| cannot read this one");
    assertThat(read("output/f00.txt")).isEqualTo("INPUT 00\n");
    assertThat(sh("stet apply --json").exits(1).lines("item").getFirst())
        .containsEntry("reason", "retry")
        .containsEntry("result", "failed")
        .containsKey("error");
    assertThat(ok("stet report").out())
        .contains("f00.txt (since ", "2 runs", "| cannot read this one");
  }

  @Test
  void theGuardExits3AndEachFlagPassesItsOwnRule() throws Exception {
    fill(12, "input");
    ok("stet apply");
    fill(12, "other");
    assertThat(ok("stet plan").out()).contains("apply would stop", "--yes");
    Ran stopped = sh("stet apply --json").exits(3);
    assertThat(stopped.summary()).containsEntry("guard", true);
    assertThat(stopped.err()).contains("12", "--yes");
    ok("stet apply --json --yes").counts("processed", 12);
    ok("stet apply --json --force --only 'f0[01].txt'").counts("processed", 2);
    assertThat(sh("rm data/*; stet apply --yes").exits(3).out()).doesNotContain("done");
    ok("stet apply --json --allow-deletes").counts("pruned", 12);
  }

  @Test
  void flagsAloneMakeAJob() throws Exception {
    write("data/a/b.txt", "text\n");
    write("data/a/c.md", "left out\n");
    ok(
        "rm stet.toml; stet apply --src data --include '*.txt' --out zipped --out-name '{dir}/{stem}.gz' --stdout -- gzip -c {}");
    assertThat(ok("ls zipped/a; gzip -dc zipped/a/b.gz").out()).isEqualTo("b.gz\ntext\n");
    assertThat(ok("stet lineage --out zipped").entry("a/b.txt")).containsEntry("output", "a/b.gz");
  }

  @Test
  void aJobFilesPathsStartAtItsFolderAndAFlagsAtTheCurrentOne() throws Exception {
    fill(1, "input");
    write("nightly.toml", JOB);
    write("elsewhere/lib/codes.csv", "one");
    String apply =
        "cd elsewhere; stet apply --json -f ../nightly.toml --out made --depends 'lib/*.csv'";
    ok(apply).counts("processed", 1);
    assertThat(read("elsewhere/made/f00.txt")).isEqualTo("INPUT 00\n");
    assertThat(root.resolve("elsewhere/made/.stet/nightly")).isDirectory();
    write("elsewhere/lib/codes.csv", "two");
    ok(apply).counts("processed", 1);
  }

  @Test
  void theEnginesComplaintsShowTheirLineAndStatus() throws Exception {
    fill(1, "input");
    write("stet.toml", JOB.replace("{in}", "{input}"));
    assertThat(sh("stet apply").exits(2).err()).contains("stet.toml:3:", "{input}", "3 | command");
    assertThat(sh("stet apply -- no-such-program {in}").exits(2).err())
        .contains("no-such-program")
        .doesNotContain("stet.toml");
    assertThat(sh("stet apply --src nowhere -- cat").exits(5).err()).contains("nowhere");
    assertThat(sh("stet apply --debug --src nowhere -- cat").exits(5).err()).contains("\n\tat ");
  }

  @Test
  void ofManyGeoPackagesOnlyTheEditedOneIsReprojected() throws Exception {
    Outside.need("ogr2ogr");
    Outside.need("sqlite3");
    ok("cp '" + CHECKOUT + "'/fixtures/geopandas/data/*.gpkg data; rm stet.toml");
    ok(
        "stet init --src data --include '*.gpkg' --out output --param crs=EPSG:3857 -- ogr2ogr -t_srs {crs} {out} {in}");
    ok("stet apply --json").counts("processed", 2);
    ok("sqlite3 data/oceania.gpkg \"DELETE FROM countries WHERE name = 'Fiji'\"");
    assertThat(ok("stet apply --json").reasons()).containsOnlyKeys("oceania.gpkg");
    assertThat(
            ok("sqlite3 output/oceania.gpkg 'SELECT srs_id FROM gpkg_contents; SELECT count(*) FROM countries'")
                .out())
        .isEqualTo("3857\n6\n");
    ok("stet apply --json").counts("processed", 0);
    write("data/broken.gpkg", "not a database");
    assertThat(sh("stet apply").exits(1).err()).contains("Unable to open");
  }
}
