package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs a copy of each example in fixtures/ that has no test class of its own. */
class ExamplesIT extends InProject {
  private void copy(String... examples) throws Exception {
    for (String example : examples) {
      ok("cp -R '%s/fixtures/%s' . && rm -rf %2$s/output".formatted(CHECKOUT, example));
    }
  }

  @Test
  void theDemoSummarisesEachContinentOnce() throws Exception {
    copy("demo");
    assertThat(ok("stet apply -f demo/stet.toml --json").counts("processed", 6).err()).isEmpty();
    assertThat(read("demo/output/south-america.txt"))
        .isEqualTo("13 countries, 427 million people\n  Brazil\n  Colombia\n");
    assertThat(ok("stet lineage -f demo").entry("europe.csv"))
        .containsEntry("rows", 39)
        .containsEntry("hash", ok("stet hash demo/data/europe.csv").out().substring(0, 64));
    ok("stet apply -f demo/stet.toml --json").counts("processed", 0);
  }

  @Test
  void theMosaicFollowsItsTiles() throws Exception {
    Outside.need("gdalbuildvrt");
    copy("cogs");
    ok("stet apply -f cogs --json").counts("processed", 4);
    assertThat(ok("gdalinfo cogs/output/mosaic.vrt").out()).contains("Size is 1440, 720");
    ok("rm cogs/data/south-*; stet apply -f cogs --json")
        .counts("processed", 0)
        .counts("pruned", 2);
    assertThat(ok("gdalinfo cogs/output/mosaic.vrt").out()).contains("Size is 1440, 360");
  }

  @Test
  void oneEditRedoesOneItemOfEachStep() throws Exception {
    Outside.need("ogrmerge.py");
    Outside.need("sqlite3");
    copy("pipeline");
    String edit =
        "cd pipeline; ogrinfo -q suppliers/south-america/peru.gpkg -sql 'update countries set %s'; stet apply --json";
    assertThat(ok("stet apply -f pipeline --json").counts("processed", 9).err()).isEmpty();
    assertThat(ok(edit.formatted("pop_est = 7")).lines("item"))
        .extracting(item -> item.get("step"))
        .containsExactly("clean", "region", "world", "sheet", "load");
    assertThat(
            ok("sqlite3 pipeline/output/countries.db 'select name from countries where pop_est + 0 = 7'")
                .out())
        .isEqualTo("Peru\n");
    // The first step drops this column, so its output is the same.
    ok(edit.formatted("gdp_md_est = 7")).counts("processed", 1);
    assertThat(ok("echo '# edited' >> pipeline/rules.py; stet plan -f pipeline --json").reasons())
        .containsEntry("oceania/australia.gpkg", "dependency")
        .containsEntry("world.gpkg", "upstream");
  }

  @Test
  void archivesBecomeTilesAndNoRasterStaysOnDisk() throws Exception {
    Outside.need("gdal2tiles.py");
    Outside.need("unzip");
    copy("tiles");
    String rasters = "find tiles/output -name '*.tif'";

    assertThat(ok("stet apply -f tiles --json").counts("processed", 10).err()).isEmpty();
    assertThat(ok(rasters).out()).isEmpty();
    ok("stet apply -f tiles --json").counts("todo", 0).counts("tried", 0);

    // The raster in this archive is the same, so nothing after it is redone.
    ok("cd tiles; echo 2027 > README.txt; zip -q archives/north/east.zip README.txt; stet apply --json")
        .counts("processed", 1);

    ok(
        "cd tiles; unzip -q archives/south/west.zip population.tif; gdal_translate -q -scale 0 1 0 3 population.tif more.tif; mv more.tif population.tif; zip -qm archives/south/west.zip population.tif");
    List<String> redone =
        List.of(
            "unpack south/east.zip",
            "unpack south/west.zip",
            "paint south/east/population.tif",
            "paint south/west/population.tif",
            "tiles south");
    for (String command : List.of("plan", "apply")) {
      assertThat(ok("stet " + command + " -f tiles --json").lines("item"))
          .extracting(item -> item.get("step") + " " + item.get("path"))
          .containsExactlyInAnyOrderElementsOf(redone);
    }
    assertThat(ok(rasters).out()).isEmpty();
    ok(
        "mv tiles/output/tiles updated; rm -r tiles/output tiles/.stet; stet apply -f tiles; diff -r -x .stet updated tiles/output/tiles");
    assertThat(ok("gdalinfo updated/south/2/1/0.png").out()).contains("Size is 256, 256");
  }

  @Test
  void aJavaProgramRunsAJobWithALambda() throws Exception {
    copy("demo", "java-api");
    String java =
        "'%s/bin/java' -XX:TieredStopAtLevel=1 -cp '%s/../lib/*' java-api/CountRows.java demo/data counts"
            .formatted(System.getProperty("java.home"), Path.of(LAUNCHER).getParent());
    assertThat(ok(java).out()).isEqualTo("6 processed, 0 skipped\nkernel: scalar\n");
    assertThat(ok("echo 'Atlantis,ATL,1,1' >> demo/data/oceania.csv; " + java).out())
        .isEqualTo("1 processed, 5 skipped\nkernel: scalar\n");
    assertThat(read("counts/oceania.count")).isEqualTo("8\n");
  }
}
