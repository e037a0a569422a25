package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands get the caller's variables, whatever a shell of stet's own would do to them. */
class CallerEnvironmentIT extends InProject {
  /** Starts a program with variables that shells drop or change, and two that are very long. */
  static final String ODD_CALLER =
      """
      long=$(printf %0120000d 0)
      env 'BASH_FUNC_greet%%=() { echo "hello $1"; }' 'my.prop=two
      lines
      ' 1st= IFS=: OPTIND=7 stet_home=mine LC_ALL=POSIX "a-b=$(printf '\\377')" A=$long B=$long\s""";

  /** A job whose output lists its command's variables. */
  static final String LISTING =
      """
      src = 'data'
      out = 'output'
      command = ['env', '-0']
      stdout = true
      depends-env = ['LC_ALL']
      """;

  static void assertAllArrived(InProject project) throws Exception {
    String listed = project.ok("tr '\\377' '?' < output/f00.txt").out();
    assertThat(List.of(listed.split("\0", -1)))
        .contains("BASH_FUNC_greet%%=() { echo \"hello $1\"; }", "my.prop=two\nlines\n", "1st=")
        .contains("IFS=:", "OPTIND=7", "stet_home=mine", "LC_ALL=POSIX", "a-b=?")
        .contains("A=" + "0".repeat(120_000), "B=" + "0".repeat(120_000))
        .noneMatch(variable -> variable.startsWith("STET_CALLER_"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "bash --posix"})
  void theStartScriptHandsOnEveryVariableUnderEitherShell(String shell) throws Exception {
    fill(1, "input");
    write("stet.toml", LISTING);
    ok(ODD_CALLER + shell + " '" + LAUNCHER + "' apply");
    assertAllArrived(this);
  }

  @Test
  void theScriptOfACheckoutHandsOnEveryVariable() throws Exception {
    fill(1, "input");
    write("stet.toml", LISTING);
    // This checkout has the build and no sources, so it is never built again.
    ok(
        "mkdir -p checkout/cli; cp '%s/stet' checkout; ln -s '%1$s/cli/target' checkout/cli"
            .formatted(CHECKOUT));
    ok(ODD_CALLER + "checkout/stet apply");
    assertAllArrived(this);
  }

  @Test
  void aScriptThatAShellLineStartsGetsFunctionsAndNoneOfThatLinesOptions() throws Exception {
    fill(1, "input");
    write("work.sh", "#!/bin/bash\nfalse\ngreet $UNSET you\nprintenv my.prop\n");
    write("stet.toml", "src = 'data'\nout = 'output'\nshell = './work.sh > {out}'");
    ok(ODD_CALLER + "SHELLOPTS=hashall stet apply");
    assertThat(read("output/f00.txt")).isEqualTo("hello you\ntwo\nlines\n\n");
  }
}
