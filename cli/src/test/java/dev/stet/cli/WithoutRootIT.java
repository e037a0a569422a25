package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Faults that root never meets, because modes do not bind it. If the tests run as root, stet runs
 * as nobody.
 */
class WithoutRootIT extends InProject {
  private static final String AS_USER =
      System.getProperty("user.name").equals("root")
          ? "setpriv --reuid nobody --regid nogroup --clear-groups "
          : "";

  /** Makes a read-only tree, with one file that is named after the input's content. */
  private static final String READ_ONLY_TREE =
      """
      src = "data"
      out = "output"
      shell = 'mkdir -p {out}/inner && cp {in} {out}/inner/$(cat {in}) && chmod -R a-w {out}'
      """;

  /** A copy of the launcher's folder, since the checkout may be closed to other users. */
  @TempDir static Path installed;

  @BeforeAll
  static void installForAllUsers() throws Exception {
    Outside.run(
            new ProcessBuilder(
                "sh",
                "-c",
                "cp -a \"${0%/bin/stet}/.\" \"$1\" && chmod -R a+rX \"$1\"",
                LAUNCHER,
                installed.toString()))
        .exits(0);
    Outside.need(
        "a JDK that any user may run", AS_USER + "test -x '" + installed + "/runtime/bin/java'");
  }

  /** JUnit would warn of a link that leads out of a temporary folder. */
  @AfterAll
  static void removeTheLinkToTheJdk() throws IOException {
    Files.delete(installed.resolve("runtime"));
  }

  @BeforeEach
  void giveTheProjectToTheUser() throws Exception {
    write("data/a.txt", "one");
    write("data/b.txt", "other");
    if (!AS_USER.isEmpty()) {
      ok("chown -R nobody .");
    }
  }

  @Test
  void aReadOnlyFolderInAnOutputIsReplacedAndPruned() throws Exception {
    write("stet.toml", READ_ONLY_TREE + "on-delete = 'delete'");
    stet("apply").exits(0);

    write("data/a.txt", "two");
    stet("apply --json").exits(0).counts("processed", 1);
    assertThat(published()).isEqualTo("a.txt/inner/two\nb.txt/inner/other\n");
    assertThat(ok("stat -c %A output/a.txt/inner").out()).doesNotContain("w");

    ok("rm data/a.txt");
    stet("apply --json").exits(0).counts("pruned", 1);
    assertThat(ok("ls output").out()).isEqualTo("b.txt\n");
    assertNothingIsStaged();
  }

  /** The user's file rules out an exchange of the whole folder, so it goes file by file. */
  @Test
  void aReadOnlyFolderThatHoldsAUsersFileIsReplacedAndPrunedAroundIt() throws Exception {
    write("stet.toml", READ_ONLY_TREE + "on-delete = 'delete'");
    stet("apply").exits(0);
    ok("cd output/a.txt/inner && chmod u+w . && echo mine > notes && chmod a-w .");

    write("data/a.txt", "two");
    stet("apply --json").exits(0).counts("processed", 1);
    assertThat(published()).isEqualTo("a.txt/inner/notes\na.txt/inner/two\nb.txt/inner/other\n");

    ok("rm data/a.txt");
    stet("apply --json").exits(0).counts("pruned", 1);
    assertThat(published()).isEqualTo("a.txt/inner/notes\nb.txt/inner/other\n");
  }

  @Test
  void aReadOnlyFolderThatWasKeptIsCleaned() throws Exception {
    write("stet.toml", READ_ONLY_TREE);
    stet("apply").exits(0);
    ok("rm data/a.txt");
    stet("apply").exits(0);

    stet("clean --yes").exits(0);

    assertThat(ok("ls output").out()).isEqualTo("b.txt\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"chmod 644 {out}", "chmod 0 {out}/inner; exit 1", "chmod 0 {out} {outdir}"})
  void aStagedFolderThatCannotBeEnteredStopsNoOtherItemAndNoLaterRun(String ending)
      throws Exception {
    String job =
        """
        src = "data"
        out = "output"
        jobs = 1
        shell = 'mkdir -p {out}/inner; cp {in} {out}/inner/copy; if grep -q one {in}; then %s; fi'
        """;
    write("stet.toml", job.formatted(ending));

    Ran first = stet("apply");

    assertThat(first.status()).as(first.err()).isIn(0, 1);
    assertThat(read("output/b.txt/inner/copy")).isEqualTo("other");
    write("data/a.txt", "two");
    stet("apply --json").exits(0).counts("processed", 1);
    assertThat(read("output/a.txt/inner/copy")).isEqualTo("two");
    assertNothingIsStaged();
  }

  @Test
  void aClosedFolderThatAKilledRunLeftStagedIsRemovedByTheNext() throws Exception {
    write(
        "work.sh",
        """
        #!/bin/sh
        if grep -q one "$1"; then
          mkdir -p "$2/shut/inner" && touch "$2/shut/inner/file" && chmod 0 "$2/shut" && chmod 644 "$2"
          kill -9 "$(cat stet.pid)"
          exit 1
        fi
        cp "$1" "$2"
        """);
    sh("exec " + AS_USER + "sh -c 'echo $$ > stet.pid; exec \"$0\" apply' " + launcher())
        .exits(137);

    write("data/a.txt", "two");
    stet("apply").exits(0);

    assertThat(read("output/a.txt") + read("output/b.txt")).isEqualTo("twoother");
    assertNothingIsStaged();
  }

  @Test
  void nothingIsPrunedUnderAFolderThatCannotBeListed() throws Exception {
    write("data/closed/a.txt", "kept\n");
    write("stet.toml", JOB + "on-delete = \"delete\"\n");
    stet("apply").exits(0);
    ok("echo new > data/c.txt && chmod 0 data/closed");

    Ran ran = stet("apply --allow-deletes");

    ok("chmod 755 data/closed");
    assertThat(ran.exits(1).err()).contains("cannot list", "data/closed: permission denied");
    assertThat(read("output/closed/a.txt") + read("output/c.txt")).isEqualTo("KEPT\nNEW\n");
    stet("apply --json").exits(0).counts("todo", 0);
  }

  private Ran stet(String arguments) throws Exception {
    return sh(AS_USER + launcher() + " " + arguments);
  }

  private static String launcher() {
    return "'" + installed + "/bin/stet'";
  }

  private String published() throws Exception {
    return ok("cd output && find * -type f | sort").out();
  }

  private void assertNothingIsStaged() throws Exception {
    assertThat(ok("find output -name '*.tmp' -prune").out()).isEmpty();
  }

  @Test
  void aFolderThatCouldNotBeListedAndNowCanIsAChange() throws Exception {
    write("stet.toml", "src = 'data'\nout = 'output'\nshell = 'echo parts/* > {out}'\n");
    write("parts/one", "");
    ok("chmod 111 parts");
    stet("apply").exits(0);
    ok("chmod 755 parts");
    stet("apply --json").exits(0).counts("processed", 2);
    assertThat(read("output/a.txt")).isEqualTo("parts/one\n");
  }
}
