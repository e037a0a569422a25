package dev.stet.cli;

import static dev.stet.cli.ManualTest.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands make of their flags, short of running a job. */
class CommandLineTest {
  @TempDir Path folder;

  private Ran init(String flags) {
    List<String> words = new ArrayList<>(List.of("init", "-f", folder.toString()));
    words.addAll(List.of(flags.split(" ")));
    return run(words.toArray(new String[0]));
  }

  private String written() throws IOException {
    return Files.readString(folder.resolve("stet.toml"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "apply -f a --file b",
        "init -f a -f b",
        "apply --since a --since b",
        "adopt --from a --from b",
        "report --html a --html b",
        "report --prometheus a --prometheus b",
        "man --dir a --dir b"
      })
  void aSecondValueIsNeverDroppedInSilence(String line) {
    assertThat(run(line.split(" ")).exits(2).err()).contains("takes one value", "a and b");
  }

  @Test
  void aLaterFlagOverridesAKey() throws IOException {
    init("--jobs 2 -j3 --stdout --no-stdout").exits(0);
    assertThat(written()).contains("\njobs = 3\n", "\nstdout = false\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          --out o -- cp {inn} {out}          ¦ unknown placeholder {inn}
          -- cp {in} {out}                   ¦ Set out
          --out o --out-name {stme}.tif      ¦ unknown placeholder {stme}
          --after {in}                       ¦ has no value here
          --companions *.xmp                 ¦ must name one file
          --param in=1                       ¦ cannot be a param's name
          -- sh -c {in}                      ¦ would run a file's name as code
          --stdout                           ¦ Set out
          --src data --out .                 ¦ out:
          --timeout 5                        ¦ --timeout: "5" is not a time
          """)
  void initRefusesWhatPlanWouldAndWritesNothing(String flags, String advice) {
    assertThat(init(flags).exits(2).err()).contains(advice);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void initWritesStrictOnlyToTurnItOff() throws IOException {
    init("-- not-installed-yet {in}").exits(0);
    assertThat(written()).doesNotContain("strict");
    Files.delete(folder.resolve("stet.toml"));
    init("--no-strict").exits(0);
    assertThat(written()).contains("\nstrict = false\n").doesNotContain("strict = true");
  }
}
