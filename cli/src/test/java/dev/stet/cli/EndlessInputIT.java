package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that would make stet wait for ever, or run out of stack or memory. */
class EndlessInputIT extends InProject {
  private static final String FOLDERS = "src = 'data'\nout = 'output'\n";

  @ParameterizedTest
  @ValueSource(strings = {"plan -f pipe", "plan -f link", "plan -f /dev/null", "adopt --from pipe"})
  void aPipeOrADeviceIsRefusedWithoutOpeningIt(String line) throws Exception {
    ok("mkfifo pipe; ln -s pipe link");
    assertThat(sh("stet " + line).exits(2).err())
        .contains(line.split(" ")[2] + ": it is a pipe, a socket or a device");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          shell   ¦ $(      ¦ nested more than 100 deep
          shell   ¦ "$(     ¦ nested more than 100 deep
          shell   ¦ (x;     ¦ nested more than 100 deep
          shell   ¦ "`      ¦ nested more than 100 deep
          shell   ¦ <(      ¦ nested more than 100 deep
          shell   ¦ ${a:-$( ¦ nested more than 100 deep
          shell   ¦ a[      ¦ nested more than 100 deep
          include ¦ {a,     ¦ nested more than 100 deep
          match   ¦ *?      ¦ more than 1000 characters
          """)
  void whatIsNestedTooDeeplyIsRefusedAtItsLine(String key, String opener, String advice)
      throws Exception {
    String line = key + " = '" + opener.repeat(20_000) + "'\n";
    write("stet.toml", line + (key.equals("shell") ? FOLDERS : JOB));
    assertThat(sh("stet plan").exits(2).err()).contains("stet.toml:1: " + key, advice);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[", "{a="})
  void soAreArraysAndTables(String opener) throws Exception {
    write("stet.toml", "params = " + opener.repeat(20_000) + "\n" + JOB);
    assertThat(sh("stet plan").exits(2).err()).contains("stet.toml:1: Nesting is too deep");
  }

  @Test
  void theLimitCountsDepthAndNotSubstitutions() throws Exception {
    fill(1, "input");
    String deepest = "$(echo ".repeat(100) + "a" + ")".repeat(100);
    write("stet.toml", FOLDERS + "shell = 'echo " + deepest + deepest + " > {out}'\n");
    ok("stet apply");
    assertThat(read("output/f00.txt")).isEqualTo("aa\n");
  }

  @Test
  void aLineThatKeepsDoublingAVariableCanBePlanned() throws Exception {
    fill(1, "input");
    write("stet.toml", FOLDERS + "shell = 'a=x; " + "a=$a$a; ".repeat(60) + "'\n");
    assertThat(ok("stet plan").out()).contains("1 to process");
  }
}
