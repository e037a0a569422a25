package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Temporary outputs under the real launcher. */
class TemporaryIT extends InProject {
  /** The first step's bytes differ each time. OUT stands for the folder of all outputs. */
  static final String STEPS =
      """
      [steps.unpack]
      src = "data"
      out = "OUT/big"
      temporary = true
      shell = "(cat {in}; date +noise%N) > {out}"
      [steps.each]
      from = "unpack"
      out = "OUT/each"
      shell = "grep -v noise {in} > {out}"
      [steps.sum]
      from = "unpack"
      group = "all"
      out = "OUT/sum"
      shell = "cat {in} | grep -v noise > {out}"
      """;

  /** Makes all, edits one input, and checks that only the group needs the other one back. */
  static void editOneOfTwo(InProject project) throws Exception {
    project.write("data/one", "one\n");
    project.write("data/two", "two\n");
    project.ok("stet apply --json").counts("processed", 5);
    project.write("data/one", "edited\n");

    assertThat(project.ok("stet apply --only one --json").lines("item"))
        .extracting(item -> item.get("step") + " " + item.get("path"))
        .containsExactlyInAnyOrder("unpack one", "unpack two", "each one", "sum all");
    project.ok("stet apply --json").counts("todo", 0);
  }

  @Test
  void anItemThatOnlyLeavesOutIsMadeAgainUnlessItHasChanged() throws Exception {
    write("stet.toml", STEPS.replace("OUT", "output"));
    editOneOfTwo(this);
    write("data/one", "again\n");
    write("data/two", "changed\n");

    Ran limited = sh("stet apply --only one --json").counts("processed", 2).counts("blocked", 1);

    assertThat(limited.out())
        .contains("two of the step unpack is temporary, and cannot be made again as it was");
    assertThat(read("output/sum/all")).isEqualTo("edited\ntwo\n");
    ok("stet apply");
    assertThat(read("output/sum/all") + read("output/each/two"))
        .isEqualTo("again\nchanged\nchanged\n");
  }

  @Test
  void theRunAfterAKillUsesOrRemovesWhatWasLeft() throws Exception {
    write(
        "stet.toml",
        """
        jobs = 2
        trace = false
        [steps.unpack]
        src = "data"
        out = "big"
        temporary = true
        command = ["cp", "{in}", "{out}"]
        [steps.shrink]
        from = "unpack"
        out = "output"
        command = ["./work.sh", "{in}", "{out}"]
        """);
    fill(20, "text");
    write("data/long.txt", "WAIT for long");

    startWaiting("apply").destroyForcibly().waitFor();
    assertThat(root.resolve("big/long.txt")).exists();
    Ran next = ok("touch go; stet apply --json");

    assertThat(next.lines("item"))
        .filteredOn(item -> item.get("path").equals("long.txt"))
        .extracting(item -> item.get("step"))
        .containsExactly("shrink");
    assertThat(ok("ls big").out()).isEmpty();
    assertThat(ok("ls output").out()).isEqualTo(ok("ls data").out());
  }
}
