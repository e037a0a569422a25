package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which inherited variables a result rests on. Only a whole process can be given other ones. */
class VariablesIT extends InProject {
  private void script(String text) throws IOException {
    fill(1, "input");
    write("run.sh", ". ./lib.sh");
    write("lib.sh", text);
    write("stet.toml", "src = 'data'\nout = 'output'\ncommand = ['sh', 'run.sh']\nstdout = true\n");
  }

  private Ran apply(String variables, int processed) throws Exception {
    return ok(variables + " stet apply --json").counts("processed", processed).counts("tried", 0);
  }

  private void append(String line) throws IOException {
    write("stet.toml", read("stet.toml") + line + "\n");
  }

  @Test
  void oneThatAnImportedScriptNamesCountsSetOrNot() throws Exception {
    script("echo $level $MAX_TOKENS $API_TOKEN $HOME $USER");
    apply("", 1);
    assertThat(apply("level=1", 1).out()).contains("the variable level is now set");
    assertThat(apply("level=2", 1).out()).contains("the variable level changed");
    apply("level=2 API_TOKEN=other USER=other LEVELS=1 SSH_CLIENT=x", 0);
    apply("level=2 MAX_TOKENS=9", 1);
    assertThat(ok("level=2 stet why f00.txt").out()).contains("MAX_TOKENS (a variable)  changed");
    append("depends-env = ['!level']");
    apply("MAX_TOKENS=9", 0);
  }

  @Test
  void aRunThatLacksEarlierVariablesAndProgramsNamesThemAllEvenWhenQuiet() throws Exception {
    script("tool; echo $RATE");
    write("bin/tool", "#!/bin/sh\n").toFile().setExecutable(true);
    String login = "PATH=$PWD/bin:$PATH TZ=UTC0 RATE=";
    apply(login + 1, 1);
    assertThat(ok(login + "2 stet apply -q").err()).isEmpty();
    String[] named = {
      "tool is no longer on PATH", "RATE is no longer set", "TZ is no longer set", "cron"
    };
    assertThat(ok("unset TZ; stet apply -q").err()).contains(named);

    fill(12, "input");
    ok(login + "3 stet apply --yes");
    assertThat(sh("unset TZ; stet apply -q").exits(3).err())
        .contains(named)
        .doesNotContain("adopt");
  }

  @Test
  void anExportedFunctionCountsIfAScriptCallsItUnlessLoginShellsBringIt() throws Exception {
    script("level # which is a function");
    write("stet.toml", read("stet.toml").replace("'sh'", "'bash'"));
    apply("env 'BASH_FUNC_level%%=() { echo 1; }'", 1);
    String changed = "env 'BASH_FUNC_level%%=() { echo 2; }'";
    apply(changed, 1);
    assertThat(read("output/f00.txt")).isEqualTo("2\n");
    apply(changed + " 'BASH_FUNC_other%%=() { :; }' 'BASH_FUNC_which%%=() { :; }'", 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TZ", "PYTHONPATH", "GDAL_CACHEMAX"})
  void someCountUnnamedAndWithoutATrace(String name) throws Exception {
    script("true");
    append("trace = false");
    apply("unset " + name + ";", 1);
    apply(name + "=1", 1);
    apply(name + "=1", 0);
    apply("unset " + name + ";", 1);
  }

  @Test
  void movingOneIntoEnvOrOutOfItRedoesNothingUnlessItsValueDiffers() throws Exception {
    script("echo $LEVEL");
    String plain = read("stet.toml");
    apply("LEVEL=1", 1);
    append("env = { LEVEL = '1' }");
    apply("", 0);
    apply("LEVEL=2", 0);
    write("stet.toml", plain);
    apply("LEVEL=1", 0);
    append("env = { LEVEL = '2' }");
    apply("LEVEL=1", 1);
  }

  @Test
  void pathCountsOnlyByTheProgramsThatItGives() throws Exception {
    script("if command -v tool > /dev/null; then tool; fi");
    for (String folder : List.of("one", "two")) {
      write(folder + "/tool", "#!/bin/sh\necho " + folder).toFile().setExecutable(true);
    }
    ok("mkdir none same; ln -s ../one/tool same");
    String path = "PATH=%s:$PATH";
    apply(path.formatted("$PWD/none"), 1);
    apply(path.formatted("$PWD/one"), 1);
    apply(path.formatted("$PWD/none:$PWD/same:$PWD/two"), 0);
    assertThat(apply(path.formatted("$PWD/two:$PWD/one"), 1).out()).contains("two/tool is now");
    assertThat(read("output/f00.txt")).isEqualTo("two\n");
  }

  @Test
  void aSecretIsNeitherStoredNorShown() throws Exception {
    fill(1, "input");
    write(
        "stet.toml",
        "src = 'data'\nout = 'output'\nprobe = 'echo $DB_PASSWORD'\nshell = 'echo {api-key} $DB_PASSWORD $CI_TOKEN $PWD; false'\n");
    String flags = " --param \"api-key=hush'1\" --env DB_PASSWORD=hush-2";
    String shown =
        sh("export CI_TOKEN=hush-3; stet apply"
                + flags
                + "; stet report --json"
                + flags
                + "; stet why f00.txt"
                + flags
                + " 2>&1")
            .out();
    assertThat(shown).contains("*** *** *** " + root).doesNotContain("hush");
    sh("grep -r hush output/.stet").exits(1);
  }
}
