package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Job;
import dev.stet.Stet;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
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
    return releasesWithout("0.1.0");
  }

  /** Caches, the further kinds of steps and the notes of record jobs came after 0.2.0. */
  static List<Path> releasesWithCaches() throws IOException {
    return releasesWithout("0.1.0", "0.2.0");
  }

  private static List<Path> releasesWithout(String... versions) throws IOException {
    return releases().stream()
        .filter(release -> Stream.of(versions).noneMatch(release::endsWith))
        .toList();
  }

  /**
   * Variables and programs are dependencies, so stet gets those with which the jobs were frozen.
   */
  @Override
  String variables() {
    return """
        units=metres
        bare() { env -i PATH=/usr/bin:/bin HOME="$HOME" UNITS=$units "$@"; }
        stet() { bare '%s' "$@"; }
        """
        .formatted(LAUNCHER);
  }

  private void unpack(Path archive) throws Exception {
    ok("tar -x --no-same-owner -f '%s'".formatted(archive));
  }

  /** Checks that the lineage still has all that the release printed, and returns that. */
  private Map<String, Object> lineageAsReleased() throws Exception {
    // Jackson refuses a key with the lone surrogate that stands for a byte that is not UTF-8.
    String readable = " | sed 's/\\\\udce9/%E9/gI'";
    Ran lineage = ok("stet lineage" + readable);
    Map<String, Object> released = Ran.object(ok("cat lineage.json" + readable).out());
    assertThat(Ran.object(lineage.out())).containsOnlyKeys(released.keySet());
    released.forEach(
        (path, entry) -> assertThat(lineage.entry(path)).containsAllEntriesOf(Ran.fields(entry)));
    return released;
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aFileJobOpensWholeAndHasNothingToDo(Path release) throws Exception {
    unpack(release.resolve("files.tar.gz"));
    assertThat(root.resolve("output/.stet/manifest.snapshot")).isNotEmptyFile();

    assertThat(lineageAsReleased()).containsKey("caf%E9.txt");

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
    Ran first = ok("stet apply --json").counts("inputs", 102).counts("todo", 0).counts("gone", 0);
    // A traced job says which of the system's files differ from those of the machine that froze it.
    assertThat(first.err().lines())
        .allMatch(
            line -> line.matches("stet: (warning: since .*after.* ran, )?/(etc|usr|lib|bin).*"));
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

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void aRecordJobRemembersWhatItsFilesHeld(Path release) throws Exception {
    Outside.need("sqlite3");
    unpack(release.resolve("notes.tar.gz"));
    // The mended file keeps its place before the third. A new file may lack the field `note`.
    ok("sed -i s/unknown/€2/ prices-2.csv; stet apply --json").counts("read", 1);
    write("prices-5.json", "[{\"id\": \"d\", \"price\": 5}]");
    ok("stet apply --json").counts("read", 1).counts("inserted", 1);
    assertThat(ok("sqlite3 warehouse.db 'SELECT id, price, note FROM prices ORDER BY id'").out())
        .isEqualTo("a|1|first\nb|3|late\nc|4|\nd|5|\n");

    write("prices-6.csv", "id,price,note\ne,$6,other\n");
    assertThat(sh("stet apply").exits(1).err()).contains("mixed-currencies");
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void eachKindOfStepOpensWholeAndHasNothingToDo(Path release) throws Exception {
    Outside.need("/usr/bin/python3");
    unpack(release.resolve("kinds.tar.gz"));
    assertThat(Ran.fields(lineageAsReleased().get("count: oslo.txt")))
        .containsEntry("letters", 4)
        .containsKeys("peak_bytes", "cpu_seconds", "reads");
    assertThat(ok("stet log data/oslo.txt --step unpack").out())
        .contains("unpacking oslo.txt", "a warning");
    assertThat(ok("stet report --run 1 --json").lines("item"))
        .filteredOn(item -> item.get("tries").equals(2))
        .extracting(item -> item.get("path"))
        .containsExactly("B");

    ok("stet plan --json").counts("inputs", 9).counts("todo", 0);
    // On another machine the items are tried, and a trial of `copy` needs its temporary inputs
    // back.
    assertThat(ok("stet apply --json").lines("item"))
        .allMatch(item -> item.get("step").equals("unpack") && item.get("reason").equals("output"));
    ok("stet apply --json").counts("skipped", 9).counts("in_doubt", 0);
    ok("stet verify");
    assertThat(root.resolve("unpacked/oslo.txt")).doesNotExist();
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void eachKindOfStepRedoesOnlyWhatAChangeTouches(Path release) throws Exception {
    Outside.need("/usr/bin/python3");
    unpack(release.resolve("kinds.tar.gz"));
    ok("stet apply");
    assertThat(ok("units=feet; stet plan --json").reasons())
        .containsExactly(Map.entry("summary", "dependency"));

    ok(
        "echo second > rules/2.txt; rm copies/oslo.txt; sed -i 's/A,10,/A,10,seen/; s/20/30/' *.csv");
    assertThat(ok("stet apply --json").lines("item"))
        .extracting(item -> item.get("step") + ": " + item.get("path"))
        .containsExactlyInAnyOrder(
            "summary: summary", "unpack: oslo.txt", "copy: oslo.txt", "samples: B");
    assertThat(ok("cat pages/1.txt copies/oslo.txt samples/B.txt").out())
        .isEqualTo("metres\nfirst\nsecond\nOSLO\n30\n");
    assertThat(root.resolve("unpacked/oslo.txt")).doesNotExist();
    ok("echo '# edited' >> code/count.py; stet plan --json").counts("todo", 2);
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void aKilledRunIsReportedAndTheOutputThatItSetAsideComesBack(Path release) throws Exception {
    unpack(release.resolve("killed.tar.gz"));
    assertThat(ok("stet report --json").lines("run"))
        .extracting(run -> run.get("outcome"))
        .containsExactly("done", "interrupted");
    assertThat(read("result.txt")).isEqualTo("half\n");
    sh("echo false > work.sh; stet apply").exits(1);
    assertThat(read("result.txt")).isEqualTo("whole\n");
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void theLastRunIsRolledBack(Path release) throws Exception {
    unpack(release.resolve("caches.tar.gz"));
    ok("cd private; stet rollback --yes --json").counts("restore", 2).counts("remove", 1);
    assertThat(ok("cat private/output/*").out()).isEqualTo("first bergenfirst oslo");
    ok("cd private; rm data/bodo.txt; stet apply --json").counts("todo", 0).counts("skipped", 2);
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void theSharedCacheServesAProjectThatHasNotRun(Path release) throws Exception {
    unpack(release.resolve("caches.tar.gz"));
    ok("cd clone; stet apply --cache ../shared --json")
        .counts("restored", 2)
        .counts("processed", 0);
    assertThat(ok("cat clone/output/*").out()).isEqualTo("first bergenfirst oslo");
  }

  @ParameterizedTest
  @MethodSource("releasesWithCaches")
  void thePrivateCacheServesAnEarlierParam(Path release) throws Exception {
    unpack(release.resolve("caches.tar.gz"));
    String java =
        "bare '%s/bin/java' -cp '%s' '%s'"
            .formatted(
                System.getProperty("java.home"),
                System.getProperty("java.class.path"),
                DayAfterFreezing.class.getName());
    assertThat(ok("cd private; rm stet.toml data/bodo.txt; " + java).out())
        .isEqualTo("2 restored, 0 processed");
    assertThat(read("private/output/oslo.txt")).isEqualTo("first oslo");
  }

  /** A private cache serves a result for only 14 days, and only the Java API can set the clock. */
  static final class DayAfterFreezing {
    static void main() throws IOException {
      Instant then = Files.getLastModifiedTime(Path.of("say")).toInstant().plus(Duration.ofDays(1));
      Job job =
          Job.from(Path.of("data"))
              .out(Path.of("output"))
              .command("./say", "{label} {stem}", "{in}")
              .stdout(true)
              .param("label", "first")
              .clock(Clock.offset(Clock.systemUTC(), Duration.between(Instant.now(), then)))
              .build();
      Summary run = Stet.of(job).apply();
      System.out.print(run.restored() + " restored, " + run.processed() + " processed");
    }
  }
}
