package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator is told when many things fail, or when nothing moves. */
class MessagesIT extends InProject {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "src = 'output'\nout = 'b'\nshell = 'cp {in} {out}'",
        "src = 'output'\nout = 'b'",
        "out = 'b'",
        "[steps.two.records]\nfrom = 'output/*.csv'\nto = 'b.db'\ntable = 't'"
      })
  void aStepBelowAPlainJobIsRefusedSinceThatJobWouldStopRunning(String step) throws Exception {
    fill(1, "input");
    ok("stet apply");
    write("stet.toml", JOB + "[steps.two]\n" + step + "\n");
    assertThat(sh("stet apply").exits(2).err())
        .contains("stet.toml:", "no step uses", "[steps.first]");
  }

  @Test
  void aJobAtTheTopIsKeptIfAStepUsesEachOfItsKeys() throws Exception {
    fill(1, "input");
    write("stet.toml", JOB + "[steps.one]\n[steps.two]\nfrom = 'one'\nout = 'b'\n");
    ok("stet apply --json").counts("processed", 2);
  }

  @Test
  void theHelpShowsAPipelineThatRuns() throws Exception {
    fill(2, "input");
    String help = ok("stet help steps").out();
    write("stet.toml", help.substring(help.indexOf("[steps.sort]")));
    ok("stet apply --json").counts("processed", 3);
  }

  @Test
  void aSmallJobWhoseOutputsAlwaysDifferIsToldOfCompare() throws Exception {
    fill(2, "input");
    write(
        "stet.toml", "src = 'data'\nout = 'output'\nshell = 'ls > /dev/null; mktemp -u > {out}'\n");
    assertThat(ok("stet apply -q; touch notes; stet apply").out())
        .contains("gained notes", "set compare");
  }

  @Test
  void adoptNamesOutNameIfItFindsNoOutput() throws Exception {
    fill(1, "input");
    write("output/f00.mp3", "made");
    assertThat(ok("stet adopt").out()).contains("f00.txt is missing", "set out-name");
  }

  /**
   * While a lease is held, the kernel makes any other open of the file wait, as on a dead share.
   */
  private static final String STALL =
      """
      import fcntl, os, signal, sys
      held = os.open(sys.argv[1], os.O_RDWR)
      signal.signal(signal.SIGIO, lambda *_: open("stalled", "w").close())
      fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
      open("leased", "w").close()
      sys.stdin.read()
      """;

  @Test
  void identicalFailuresAreShownOnceWithTheirCount() throws Exception {
    fill(30, "input");
    write("data/other.txt", "input");
    write(
        "work.sh",
        """
        #!/bin/sh
        case $1 in *other*) echo "no licence";; *) echo "cannot turn $1 into $2";; esac >&2
        exit 1
        """);
    String run = sh("stet apply -j 1").exits(1).err();
    for (String text : List.of(run, ok("stet report").out())) {
      assertThat(text)
          .containsOnlyOnce("| cannot turn")
          .containsOnlyOnce("| no licence")
          .containsPattern("29 more failed like f\\d\\d.txt: f");
    }
    assertThat(ok("stet report --html -").out())
        .containsOnlyOnce("cannot turn")
        .contains("and 29 more");
    assertThat(ok("stet report --json").lines("failing")).hasSize(31);
  }

  @Test
  void identicalFailuresOfARecordJobAreShownOnceToo() throws Exception {
    write("stet.toml", "[records]\nfrom = 'data/*'\nto = 't.db'\ntable = 't'\nkey = 'id'\n");
    for (String name : List.of("a", "b", "c")) {
      write("data/" + name + ".csv", "x,y\n1," + name + "\n");
    }
    assertThat(sh("stet apply").exits(1).err())
        .containsOnlyOnce("lacks the column id")
        .contains("2 more failed like data/a.csv: data/b.csv, data/c.csv");
  }

  @ParameterizedTest
  @CsvSource({"data/f00.txt, the work on f00.txt", "work.sh, the job's files"})
  void aSignalDuringAStalledReadSaysWhatItWaitsFor(String file, String awaited) throws Exception {
    Outside.need("python3");
    fill(1, "input");
    Process lease =
        new ProcessBuilder("python3", "-c", STALL, file).directory(root.toFile()).start();
    try {
      Outside.until("the lease is held", () -> Files.exists(root.resolve("leased")));
      Process stet =
          new ProcessBuilder(LAUNCHER, "apply")
              .directory(root.toFile())
              .redirectError(root.resolve("run.err").toFile())
              .start();
      try {
        Outside.until("the read stalls", () -> Files.exists(root.resolve("stalled")));
        stet.destroy();
        Outside.until("stet answers", () -> read("run.err").endsWith("\n"));
        assertThat(read("run.err"))
            .contains("still waiting for " + awaited, "src " + root.resolve("data"))
            .doesNotContain("did not stop in time");
        lease.destroy();
        assertThat(stet.waitFor()).isEqualTo(143);
      } finally {
        stet.destroyForcibly();
      }
    } finally {
      lease.destroy();
    }
  }

  @Test
  void aReaderThatLeavesIsNoErrorInAnyLanguage() throws Exception {
    Outside.need("German messages", "LC_ALL=C.UTF-8 LANGUAGE=de cat /none 2>&1 | grep -q Datei");
    fill(1, "input");
    String afterReaderLeft =
        "mkfifo gone; { cat gone; stet plan; echo $? >status; } | { exec <&-; : >gone; }";
    assertThat(ok("export LANGUAGE=de; " + afterReaderLeft).err()).isEmpty();
    assertThat(read("status")).isEqualTo("0\n");
    assertThat(sh("LANGUAGE=de stet plan >/dev/full").exits(5).err()).contains("standard output");
  }

  @Test
  void withoutATerminalNothingAsksForItsSize() throws Exception {
    write("data/a.txt", "input");
    // The command outlasts the bar's first frame.
    ok(
        "STET_JAVA_OPTS='-XX:AOTMode=off -Xlog:class+load:file=classes' stet apply -- sh -c 'sleep 1; : >$0' {out} 2>/dev/null");
    assertThat(read("classes")).contains("view.ProgressBar").doesNotContain("view.TerminalSize");
  }
}
