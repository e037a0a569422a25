package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user sees of the cache, and of {@code stet rollback}. */
class CacheIT extends InProject {
  private static final String LEVELS =
      """
      src = "data"
      out = "output"
      shell = "echo made at {level} >&2; echo {level} | cat {in} - > {out}"
      params = { level = "1" }
      """;

  @BeforeEach
  void writeAJobWithAParam() throws IOException {
    write("stet.toml", LEVELS);
    fill(3, "input");
  }

  @Test
  void everyCommandSaysThatAResultWasRestored() throws Exception {
    ok("stet apply");
    Map<String, Object> made = ok("stet lineage").entry("f00.txt");
    ok("stet apply --param level=2");

    assertThat(ok("stet plan").out())
        .contains("f00.txt  from the cache", "3 to process (3 recipe), 3 of them from the cache")
        .doesNotContain("estimated time");
    assertThat(ok("stet plan --json").counts("restored", 3).lines("item"))
        .extracting("result")
        .containsExactly("restored", "restored", "restored");
    assertThat(ok("stet apply").out())
        .startsWith("3 items, 3 to process (3 recipe), 3 of them from the cache\n")
        .contains("0 processed, 3 restored, 0 skipped, 0 failed. The cache saved ");

    Map<String, Object> restored = ok("stet lineage").entry("f00.txt");
    assertThat(restored)
        .containsEntry("restored", true)
        .containsEntry("first_made_at", made.get("processed_at"))
        .containsEntry("seconds", made.get("seconds"));
    assertThat(Instant.parse((String) restored.get("processed_at")))
        .isAfter(Instant.parse((String) made.get("processed_at")));
    assertThat(ok("stet why output/f00.txt").out()).contains("from the cache, first made ");
    Ran log = ok("stet log f00.txt");
    assertThat(log.out()).isEmpty();
    assertThat(log.err())
        .isEqualTo("stet: f00.txt was restored from the cache, so no command ran\n");

    Map<String, Object> report = ok("stet report --json").counts("total_restored", 3).summary();
    assertThat((Double) report.get("cache_saved_seconds")).isPositive();
    assertThat(ok("stet cache --json").counts("runs", 3).counts("restored", 3).summary())
        .containsEntry("cache_saved_seconds", report.get("cache_saved_seconds"));
    assertThat(ok("stet report --run 1 --json").lines("item"))
        .hasSize(3)
        .allSatisfy(item -> assertThat(item).doesNotContainKeys("tries", "cpu_seconds"));
    assertThat(ok("stet report --prometheus -").out()).contains("result=\"restored\"} 3\n");
  }

  @Test
  void rollbackListsTheLastRunAndTakesItBackOnlyWhenTold() throws Exception {
    ok(
        "stet apply; echo new > data/new.txt; stet apply --param level=2; stet apply --param level=2");

    assertThat(ok("stet rollback").out())
        .contains(
            "restore  f00.txt", "remove   new.txt", "3 outputs to restore, 1 to remove", "--yes");
    Ran listed = ok("stet rollback --json").counts("restore", 3).counts("remove", 1);
    assertThat(listed.summary()).containsEntry("done", false).containsEntry("obstacle", null);
    assertThat(listed.lines("change"))
        .extracting("path", "action")
        .endsWith(tuple("f02.txt", "restore"), tuple("new.txt", "remove"));
    assertThat(read("output/f00.txt")).isEqualTo("input 00\n2\n");

    assertThat(ok("stet rollback --yes").out())
        .contains("3 outputs restored, 1 removed", "job file");
    assertThat(read("output/f00.txt")).isEqualTo("input 00\n1\n");
    assertThat(root.resolve("output/new.txt")).doesNotExist();
    assertThat(ok("stet rollback --yes").out()).contains("taken back already");
    ok("rm data/new.txt; stet plan --json").counts("todo", 0).counts("gone", 0);
  }

  @Test
  void rollbackActsOnAllStepsAndNamesThoseWithEffects() throws Exception {
    write(
        "stet.toml",
        """
        steps.copy = { src = "data", out = "copy", command = "cp {in} {out}" }
        steps.join = { from = "copy", group = "all", out = "join", shell = "cat {in} > {out}" }
        steps.mail = { from = "join", shell = "cat {in} >> sent.log" }
        """);
    ok("stet apply; echo wrong > data/f01.txt; stet apply");

    assertThat(sh("stet rollback --step copy").exits(2).err()).contains("--step");
    Ran ran = ok("stet rollback --yes --json");
    assertThat(ran.lines("change"))
        .extracting("step", "path")
        .containsExactly(tuple("copy", "f01.txt"), tuple("join", "all"));
    assertThat(ran.summary()).containsEntry("effects", List.of("mail")).containsEntry("done", true);
    assertThat(read("join/all")).isEqualTo("input 00\ninput 01\ninput 02\n");
  }

  @Test
  void anObstacleExits5AndChangesNothing() throws Exception {
    assertThat(sh("stet rollback --json").exits(5).summary()).containsEntry("started", null);
    ok("stet apply; stet apply --param level=2; echo by hand > output/f01.txt");

    Ran listed = sh("stet rollback").exits(5);
    assertThat(listed.err()).contains("f01.txt");
    assertThat(listed.out()).doesNotContain("--yes");
    assertThat((String) sh("stet rollback --json").exits(5).summary().get("obstacle"))
        .contains("f01.txt");
    assertThat(sh("stet rollback --yes").exits(5).err()).contains("f01.txt");
    assertThat(ok("cat output/f00.txt output/f01.txt").out()).isEqualTo("input 00\n2\nby hand\n");
  }

  @Test
  void clearingEmptiesThePrivateCacheAndLeavesTheOutputs() throws Exception {
    ok("stet apply; stet apply --param level=2");
    assertThat(ok("stet cache").out()).contains("The private cache ", ": 3 results, ");
    assertThat(ok("stet cache --clear --json").lines("cache"))
        .extracting("shared", "entries")
        .containsExactly(tuple(false, 3));

    assertThat(ok("stet cache --json").lines("cache")).extracting("entries").containsExactly(0);
    sh("stet rollback --yes").exits(5);
    ok("stet verify --param level=2");
    ok("stet apply --json").counts("processed", 3).counts("restored", 0);
  }

  @Test
  void theVariableNamesASharedCacheWhichClearingSparesIfItIsReadOnly() throws Exception {
    String shared = "export STET_CACHE=\"$PWD/.shared\"; ";
    ok(shared + "stet apply --quiet; stet cache --clear --cache-read-only");
    assertThat(ok(shared + "stet cache --cache-size 1M --json").lines("cache").getLast())
        .containsEntry("location", root.toRealPath().resolve(".shared").toString())
        .containsEntry("shared", true)
        .containsEntry("entries", 3)
        .containsEntry("limit_bytes", 1 << 20);

    assertThat(ok(shared + "stet cache --clear").out()).contains("Emptied the shared cache");
    assertThat(ok(shared + "stet cache --json").lines("cache").getLast())
        .containsEntry("entries", 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo 'cache = \"off\"' >> stet.toml; flags=",
        "echo 'cache = false' >> stet.toml; flags=",
        "export STET_CACHE=off; flags=",
        "mkdir elsewhere; cd elsewhere; flags='-f .. --cache off'"
      })
  void aCacheThatIsOffKeepsNothing(String setUp) throws Exception {
    String runs =
        "; stet apply -q $flags; stet apply -q $flags --param level=2; stet apply --json $flags; stet cache $flags >&2";
    assertThat(ok(setUp + runs).counts("processed", 3).err()).isEqualTo("The job has no cache.\n");
    assertThat(ok("find . -name off -o -name false -o -name cache.d").out()).isEmpty();
  }

  @Test
  void thePrivateCacheOfAJobFromFlagsIsNotTakenForItsState() throws Exception {
    ok("rm stet.toml; stet apply --src data --out output -- cp {in} {out}");
    assertThat(root.resolve(".stet/cache.d")).isDirectory();
    assertThat(sh("stet lineage").exits(2).err()).contains("there is no stet.toml");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "cache"})
  void aRecordJobIsRefused(String command) throws Exception {
    write("stet.toml", "records = { from = \"*.jsonl\", to = \"a.db\", table = \"events\" }");
    assertThat(sh("stet " + command).exits(2).err()).contains(command + " is for file jobs");
  }
}
