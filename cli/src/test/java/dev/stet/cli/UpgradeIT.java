package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens jobs with all that a release passed over. {@code fixtures/upgrade/make} has the jobs. */
class UpgradeIT extends InProject {
  private String there = "";

  private void unpack(String release, String project) throws Exception {
    ok("tar -x --no-same-owner -f '%s/fixtures/upgrade/%s.tar.gz'".formatted(CHECKOUT, release));
    there = "cd " + project + "; ";
  }

  private Ran inJob(String line) throws Exception {
    return ok(there + line);
  }

  @ParameterizedTest
  @CsvSource({
    "0.1.0, copies",
    "0.1.0, effects",
    "0.2.0, copies",
    "0.2.0, effects",
    "0.2.0, traced"
  })
  void nothingIsRedoneAndOnlyAWriterChangesTheState(String release, String project)
      throws Exception {
    unpack(release, project);
    inJob("cp -a . ../before");
    assertThat(inJob("stet plan --json").counts("todo", 0).summary())
        .containsEntry("after_due", false);
    inJob("stet why data/scene.tif && stet verify && stet report && diff -r . ../before");

    inJob("stet apply --json").counts("processed", 0).counts("skipped", 4);
    inJob("stet apply --json").counts("processed", 0).counts("skipped", 4);
    assertThat(read(project + "/after.log")).isEqualTo("ran\n");
    assertThat(inJob("grep -r -l made-up-password .").out()).isEqualTo("./stet.toml\n");
  }

  /** An edit counts whether it comes before the conversion or after it. */
  @ParameterizedTest
  @CsvSource({
    "echo edit > data/scene.RPB, 1",
    "echo edit > notes/plain.note, 1",
    "mkdir data/tool.app/new, 1",
    "echo edit > conf/.env, 4",
    "echo edit > ref/dem.hdr, 4",
    "cp -p conf/main.ini conf/older.ini, 4",
    "cp -p ref/dem.prj ref/dem.wld, 4"
  })
  void whatTheFirstReleasePassedOverCounts(String edit, int due) throws Exception {
    unpack("0.1.0", "copies");
    ok("cp -a copies converted; cd converted; stet apply; " + edit + "; stet plan --json >../plan");
    ok("cat plan").counts("todo", due);
    inJob(edit + "; stet plan --json").counts("todo", due);
    // The run stores the conversion, and leaves at least one of the items.
    inJob("stet apply --yes --only run.txt");
    inJob("stet plan --json").counts("todo", due == 1 ? 1 : 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.1.0", "0.2.0"})
  void afterRunsIfItsScriptHasChanged(String release) throws Exception {
    unpack(release, "effects");
    inJob("echo 'echo again >>after.log' > after.sh; stet apply --json").counts("processed", 0);
    assertThat(read("effects/after.log")).isEqualTo("ran\nagain\n");
  }

  @Test
  void anInputThatTheFirstRunLeavesOutOrCannotSeeIsNotRedoneLater() throws Exception {
    unpack("0.1.0", "copies");
    inJob("mv data/scene.* ..; stet apply --exclude run.txt --only plain.txt; mv ../scene.* data");
    inJob("stet apply --json").counts("processed", 0).counts("skipped", 4);
  }

  @ParameterizedTest
  @CsvSource({
    "cat {in} $NEVER_SET > {out}, set strict = false, set compare",
    "sort {in} > {out}, set LANG in env, set strict"
  })
  void aTrialOfUntracedOutputsNamesTheKeyThatMayExplainIt(String line, String named, String other)
      throws Exception {
    fill(12, "input");
    write("stet.toml", "src = 'data'\nout = 'output'\nshell = '%s'\n".formatted(line));
    ok("mkdir output; for name in $(ls data); do echo earlier > output/$name; done; stet adopt");
    assertThat(sh("stet apply").exits(3).err()).contains(named).doesNotContain(other);
  }

  @Test
  void aCleanBeforeTheFirstRunLosesNothing() throws Exception {
    unpack("0.1.0", "copies");
    inJob("stet clean --yes >&2; stet apply --json").counts("processed", 0).counts("skipped", 4);
  }

  @Test
  void aListedFolderStillCountsAndItsChangeIsNamed() throws Exception {
    unpack("0.2.0", "traced");
    ok("cp -a traced edited; cd edited; touch ref/more; stet plan --json").counts("todo", 4);
    inJob("stet apply --json").counts("processed", 0);
    inJob("touch ref/more; stet plan --json").counts("todo", 4);
    assertThat(inJob("stet plan").out()).contains("ref gained more").doesNotContain("other names");
  }
}
