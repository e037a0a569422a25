package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs fixtures/geopandas, whose job calls a function of a nightly script. */
class GeoPandasExampleIT extends InExample {
  GeoPandasExampleIT() {
    super("geopandas", "output");
  }

  @BeforeEach
  void needThePrograms() throws Exception {
    Outside.need("python3-geopandas", "/usr/bin/python3 -c 'import geopandas'");
    Outside.need("ogr2ogr");
  }

  @Test
  void onlyTheChangedFileIsReprojectedAndTheOutputsAreThoseOfTheScriptsOwnLoop() throws Exception {
    assertApplyDoes("processed oceania.gpkg", "processed south-america.gpkg");
    assertThat(ok("ogrinfo -so job/output/oceania.gpkg countries").out())
        .contains("Pseudo-Mercator", "Feature Count: 7");
    assertApplyDoes();

    ok("ogrinfo -q job/data/oceania.gpkg -sql \"delete from countries where name = 'Fiji'\"");
    assertApplyDoes("processed oceania.gpkg");
    assertThat(ok("stet lineage -f job").entry("oceania.gpkg")).containsEntry("rows", 6);
    assertSameAsAFullRebuild();

    ok("cd job/data; ogr2ogr -where \"name = 'Peru'\" peru.gpkg south-america.gpkg");
    assertApplyDoes("processed peru.gpkg");
    assertSameAsAFullRebuild();

    ok("rm job/data/south-america.gpkg");
    assertApplyDoes("pruned south-america.gpkg");
    assertSameAsAFullRebuild();
    assertApplyDoes();

    copySources(root.resolve("job"), "loop");
    ok("cd loop; OGR_CURRENT_DATE=2020-01-01T00:00:00.000Z /usr/bin/python3 reproject.py");
    assertSameFilesAs("loop");
  }

  @Test
  void aMissingCrsFailsOneItemAndAnEditOfTheImportedCheckMakesAllDue() throws Exception {
    ok("cd job/data; ogr2ogr -a_srs None lost.gpkg oceania.gpkg");
    Ran ran =
        sh("stet apply -f job -j 1 --json").exits(1).counts("processed", 2).counts("failed", 1);
    assertThat(ran.lines("item").getFirst().get("error")).asString().contains("has no CRS");
    assertThat(ok("stet log -f job lost.gpkg").out()).contains("Traceback", "in require_crs");
    assertThat(ok("stet lineage -f job").entry("south-america.gpkg")).containsEntry("rows", 13);

    ok("rm job/data/lost.gpkg; stet apply -f job --json").counts("todo", 0);
    assertThat(ok("echo '# edited' >> job/checks.py; stet plan -f job --json").reasons())
        .hasSize(2)
        .containsValue("dependency");
  }
}
