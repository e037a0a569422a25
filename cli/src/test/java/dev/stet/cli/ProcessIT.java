package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessIT extends InProject {
  @Test
  void aSecondRunIsRefusedAndNamesTheFirst() throws Exception {
    write("data/slow.txt", "WAIT\n");
    Process first = startWaiting("apply");
    assertThat(sh("stet apply").exits(4).err()).contains(Long.toString(first.pid()));
    ok("stet plan");
    write("go", "");
    assertThat(first.waitFor()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143"})
  void aSignalEndsTheCommandAndKeepsWhatWasFinished(String signal, int status) throws Exception {
    write("data/a.txt", "quick\n");
    write("data/b.txt", "WAIT\n");
    Process run = startWaiting("apply -j 1");
    Outside.until("a.txt is published", () -> Files.exists(root.resolve("output/a.txt")));
    ok("kill -" + signal + " " + run.pid());
    assertThat(run.waitFor()).isEqualTo(status);
    assertThat(commandLives()).isFalse();
    assertThat(read("run.out")).contains("stopped after", "1 processed");
    assertThat(ok("ls -A output").out()).isEqualTo(".stet\na.txt\n");
    assertThat(ok("touch go; stet apply --json").reasons()).containsOnlyKeys("b.txt");
  }

  @Test
  void kill9LeavesNoOrphanNoLockAndNoPartialOutput() throws Exception {
    write("data/a.txt", "quick\n");
    write("data/b.txt", "WAIT\n");
    Process run = startWaiting("apply -j 1 --json");
    Outside.until("a.txt is reported", () -> read("run.out").contains("a.txt"));
    run.destroyForcibly().waitFor();
    Outside.until("the orphan is ended", () -> !commandLives());
    assertThat(root.resolve("output/b.txt")).doesNotExist();
    assertThat(ok("touch go; stet apply --json").reasons()).containsOnlyKeys("b.txt");
  }

  @Test
  void anyNameSurvivesCronsEnvironmentAndIsShownSafely() throws Exception {
    write("data/Zürich 東京.txt", "a");
    write("data/line\nbreak\033[2J.txt", "b");
    ok("echo c > \"data/caf$(printf '\\351').txt\"");
    String cron = "env -i PATH=\"$PATH\" HOME=\"$HOME\" ${JAVA_HOME:+JAVA_HOME=\"$JAVA_HOME\"} ";
    assertThat(ok(cron + "stet plan").out())
        .contains("Zürich 東京.txt", "line\\nbreak\\x1b[2J.txt", "caf\\xe9.txt");
    Ran applied = ok(cron + "stet apply --json").counts("processed", 3);
    assertThat(applied.out()).matches("\\p{ASCII}*");
    assertThat(applied.reasons()).containsKeys("Zürich 東京.txt", "caf\uDCE9.txt");
    assertThat(ok(cron + "stet why data/caf*").out()).startsWith("caf\\xe9.txt: fresh");
  }

  @Test
  void aCommandInheritsEveryByteOfTheEnvironmentButNotTheCallersLocale() throws Exception {
    write("data/a.txt", "a");
    write("raw.toml", "src = 'data'\nout = 'raw'\ncommand = ['env']\nstdout = true\n");
    ok("RAW=$(printf 'caf\\351') LC_ALL=C stet apply -f raw.toml");
    assertThat(Files.readAllLines(root.resolve("raw/a.txt"), StandardCharsets.ISO_8859_1))
        .contains("RAW=café", "LANG=C.UTF-8")
        .noneMatch(line -> line.startsWith("LC_"));
    String passing =
        "RAW=$(printf 'caf\\%s') LC_ALL=C stet apply --json -f raw.toml --depends-env LC_ALL --depends-env RAW";
    ok(passing.formatted("351"));
    assertThat(Files.readAllLines(root.resolve("raw/a.txt"), StandardCharsets.ISO_8859_1))
        .contains("LC_ALL=C");
    ok(passing.formatted("351")).counts("todo", 0);
    ok(passing.formatted("352")).counts("processed", 1);
  }

  @Test
  void onlyARunThatStartsACommandSetsUpTheLauncher() throws Exception {
    fill(1, "input");
    String logged = "STET_JAVA_OPTS=-Xlog:class+init stet apply --quiet";
    assertThat(ok(logged).out()).contains("process/Spawner");
    assertThat(ok(logged).out().lines().filter(line -> line.contains("Initializing")))
        .noneMatch(line -> line.contains("process/Spawner"));
  }

  @Test
  void theWorkIsDoneWhenTheReaderOfItsOutputHasLeft() throws Exception {
    fill(3, "input");
    Ran ran = ok("{ stet apply --json; echo $? > status; } | true");
    assertThat(ran.err()).isEmpty();
    assertThat(read("status")).isEqualTo("0\n");
    assertThat(read("output/f02.txt")).isEqualTo("INPUT 02\n");
  }

  @Test
  void resultsThatCannotBeWrittenAreAnError() throws Exception {
    Outside.need("/dev/full", "test -c /dev/full");
    fill(1, "input");
    assertThat(sh("stet apply > /dev/full").exits(5).err()).contains("standard output", "No space");
    assertThat(read("output/f00.txt")).isEqualTo("INPUT 00\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {120, 34})
  void aTerminalShowsProgressOnOneLineAndKeepsNoneOfIt(int columns) throws Exception {
    Outside.need("tmux");
    write("data/a.txt", "quick\n");
    write("data/b.txt", "WAIT!\n");
    String tmux = "tmux -u -f /dev/null -S tmux.socket ";
    // The screen is filled first. What a resize pushes off its top is beyond any program's reach.
    ok(
        tmux
            + "new-session -d -x "
            + columns
            + " -y 20 'yes \"\" | head -n 30; stet apply -j 1; echo ended; read _'");
    try {
      Callable<String> screen = () -> ok(tmux + "capture-pane -p -J -S -").out().strip();
      Outside.until(
          "the time left and the slow item are shown",
          () -> screen.call().matches("(?s).* left.*\\n +\\d+ s  b\\.txt"));
      assertThat(screen.call().lines())
          .hasSize(3)
          .element(1)
          .asString()
          .contains("50%", "1/2", "6/12 B");
      ok(tmux + "resize-window -x 24");
      write("go", "");
      Outside.until("the run ends", () -> screen.call().contains("ended"));
      assertThat(screen.call()).contains("done in").doesNotContain("%", "█", "░", "left");
    } finally {
      sh(tmux + "kill-session");
    }
  }

  private boolean commandLives() throws Exception {
    String state = sh("cat /proc/" + read("waiting").strip() + "/stat").out();
    return !state.isEmpty() && !state.contains(") Z ");
  }
}
