package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TuneIT extends InProject {
  private static final String LISTING = "find . -printf '%p %s %T@ %C@ %i\\n' | sort";

  @Test
  void itMeasuresWhatTheJobSelectsWithoutACommandAndWritesNothing() throws Exception {
    write("stet.toml", "src = \"data\"\nout = \"data/out\"\nexclude = [\"*.log\"]\n");
    fill(5, "some");
    Files.write(root.resolve("data/large.bin"), new byte[3 << 20]);
    write("data/out/made.txt", "not an input");
    write("data/noise.log", "nor this");
    String before = ok(LISTING).out();

    Ran ran = ok("stet tune --json").counts("inputs", 6).counts("bytes", 40 + (3 << 20));

    assertThat(ok(LISTING).out()).isEqualTo(before);
    assertThat(ran.err()).isEmpty();
    assertThat(ran.summary()).containsEntry("check", "hash").containsEntry("cache_dropped", true);
    assertThat(ran.lines("policy"))
        .extracting(policy -> policy.get("check"))
        .containsExactly("hash", "stat", "mtime");
    assertThat(ran.lines("speed"))
        .hasSizeGreaterThan(2)
        .allSatisfy(speed -> assertThat(speed.values()).doesNotContain(0));
  }

  @Test
  void itsLastLinesGoIntoAJobFileAsTheyAre() throws Exception {
    fill(2, "some");
    assertThat(ok("stet tune | tee said; tail -n 2 said >> stet.toml").out())
        .contains("2 inputs, 16 B", "can miss here", "bit rot", "check = \"hash\"\nreaders = ");
    ok("stet apply --json").counts("processed", 2);
  }

  @Test
  void aSourceThatIsEmptyOrMissingCannotBeMeasured() throws Exception {
    assertThat(sh("stet tune").exits(5).err()).contains("no inputs in", "Check include");
    assertThat(sh("stet tune --src absent").exits(5).err()).contains("absent does not exist");
  }

  @Test
  void itSeesThroughTheStampsOfARealShare() throws Exception {
    Outside.needServers();
    Outside.need("sshfs with FUSE", "command -v sshfs && test -w /dev/fuse");
    fill(3, "some");
    Ran ran =
        ok(
            "'"
                + CHECKOUT
                + "/benchmarks/tools/slow-share' data share stet tune --src share --json");
    assertThat(ran.lines("volume").getFirst())
        .containsAllEntriesOf(
            Map.of("ctimes", "invented", "inodes", "invented", "mtime_step_nanos", 1_000_000_000));
    assertThat(ran.lines("policy").get(1).get("can_miss").toString())
        .contains("keeps size and mtime");
  }
}
