package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens the state that each release stored. */
class ReleasedStateIT extends InProject {
  static List<Path> releases() throws IOException {
    try (Stream<Path> folders = Files.list(CHECKOUT.resolve("fixtures/released"))) {
      return folders.filter(Files::isDirectory).toList();
    }
  }

  /** Steps, dependencies and the other modes of record jobs came after 0.1.0. */
  static List<Path> laterReleases() throws IOException {
    return releases().stream().filter(release -> !release.endsWith("0.1.0")).toList();
  }

  private void unpack(Path archive) throws Exception {
    ok("tar -x --no-same-owner -f '%s'".formatted(archive));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aFileJobOpensWholeAndHasNothingToDo(Path release) throws Exception {
    unpack(release.resolve("files.tar.gz"));
    assertThat(root.resolve("output/.stet/manifest.snapshot")).isNotEmptyFile();

    // Jackson refuses a key with the lone surrogate that stands for a byte that is not UTF-8.
    String readable = " | sed 's/\\\\udce9/%E9/gI'";
    Ran lineage = ok("stet lineage" + readable);
    Map<String, Object> released = Ran.object(ok("cat lineage.json" + readable).out());
    assertThat(released).containsKey("caf%E9.txt");
    assertThat(Ran.object(lineage.out())).containsOnlyKeys(released.keySet());
    released.forEach(
        (path, entry) -> assertThat(lineage.entry(path)).containsAllEntriesOf(Ran.fields(entry)));

    Ran report = ok("stet report --json");
    assertThat(report.lines("run"))
        .extracting(run -> run.get("outcome"))
        .containsExactly("done", "failed", "done");
    assertThat(report.lines("failing"))
        .extracting(failing -> failing.get("path"))
        .containsExactly("bad.txt");
    assertThat(ok("stet why data/roads.dbf --param label=second").out())
        .contains("- first", "+ second");

    assertThat(ok("stet plan --json").summary()).containsEntry("after_due", false);
    assertThat(
            ok("stet apply --json").counts("inputs", 102).counts("todo", 0).counts("gone", 0).err())
        .isEmpty();
    ok("stet verify");
    ok("echo new > data/new.txt; stet apply --json").counts("processed", 1).counts("skipped", 102);
    assertThat(ok("stet report --json").lines("run")).as("old runs and new").hasSize(5);
  }

  /** The names in these projects sort differently in format 1 and in format 2. */
  @ParameterizedTest
  @CsvSource({"blocks, 512", "journal-only, 8", "cut-off, 8"})
  void format1IsReadAsItIsAndThenMigratedWithNothingRedone(String project, int inputs)
      throws Exception {
    unpack(CHECKOUT.resolve("fixtures/format1/states.tar.gz"));
    String there = "cd " + project + "; ";
    ok(there + "cp -r output/.stet ../before; stet lineage > ../lineage");
    ok(there + "stet plan --json").counts("inputs", inputs).counts("todo", 0).counts("gone", 0);
    ok(there + "stet report && stet why \"data/$(printf '\\360\\237\\227\\272').txt\" >&2");
    ok(there + "diff -r output/.stet ../before");

    ok(there + "stet apply --json").counts("skipped", inputs).counts("gone", 0);
    byte[] snapshot = Files.readAllBytes(root.resolve(project + "/output/.stet/manifest.snapshot"));
    assertThat(ByteBuffer.wrap(snapshot).getInt(8)).as("its format").isEqualTo(2);
    ok(there + "stet lineage | sed 's/,\"reads\":[^}]*//' | cmp - ../lineage && stet verify");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aRecordJobHasNothingToReadAndKeepsItsTombstones(Path release) throws Exception {
    Outside.need("sqlite3");
    unpack(release.resolve("records.tar.gz"));
    ok("stet apply --json").counts("read", 0);
    ok("stet verify");

    ok("sed -n 2p incoming/1.jsonl > incoming/2.jsonl; stet apply --json")
        .counts("read", 1)
        .counts("inserted", 0);
    assertThat(
            ok("sqlite3 warehouse.db 'SELECT id, cents FROM events; SELECT count(*) FROM _stet_rejects'")
                .out())
        .isEqualTo("a|1999\n1\n");
  }

  @ParameterizedTest
  @MethodSource("laterReleases")
  void aPipelineHasNothingToDoAndKnowsWhatEachItemRead(Path release) throws Exception {
    Outside.need("sqlite3");
    unpack(release.resolve("steps.tar.gz"));
    ok("stet apply --json").counts("todo", 0).counts("processed", 0);
    ok("stet verify");

    ok("echo new > notes/south.txt; stet apply --json").counts("processed", 1);
    ok("echo name,count > header; stet plan --step merge --json").counts("todo", 1);
    ok("echo name,people > header; stet plan --json").counts("todo", 0);
    ok("echo s/10/20/ >> rules/north.sed; stet apply --json").counts("skipped", 1);
    assertThat(ok("sqlite3 warehouse.db 'SELECT name, people FROM towns ORDER BY 1'").out())
        .isEqualTo("north-city|20\nsouth-city|10\n");
  }

  @ParameterizedTest
  @MethodSource("laterReleases")
  void eachModeOfRecordJobGoesOnFromItsCheckpoint(Path release) throws Exception {
    Outside.need("sqlite3");
    unpack(release.resolve("modes.tar.gz"));
    for (String mode : List.of("append", "snapshot", "cursor", "whole", "tables")) {
      String there = "cd " + mode + "; ";
      ok(there + "stet apply --json")
          .counts("inserted", 0)
          .counts("updated", 0)
          .counts("deleted", 0);
      String edit =
          Files.exists(root.resolve(mode + "/1.csv"))
              ? "echo 3,Bodo >> 1.csv"
              : "sqlite3 source.db \"INSERT INTO towns VALUES (3, 'Bodo', 3)\"";
      ok(there + edit + "; stet apply --json").counts("inserted", 1).counts("updated", 0);
      assertThat(ok(there + "sqlite3 warehouse.db 'SELECT name FROM towns ORDER BY id'").out())
          .as(mode)
          .isEqualTo("Oslo\nBergen\nBodo\n");
      ok(there + "stet verify");
    }
  }
}
