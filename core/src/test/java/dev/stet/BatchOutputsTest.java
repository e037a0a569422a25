package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Item;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch never gives one item another's output. */
class BatchOutputsTest extends BatchJobTest {
  @ParameterizedTest
  @CsvSource({
    "x/a.txt, y/a.txt, 2",
    "x/a.txt, y/A.TXT, 2",
    "x/a.txt, y/a.md, 2",
    "x/a.txt, y/a.txt.gz, 2",
    "x/a-1.txt, y/a.txt, 2",
    "x/a, y/a.txt, 2",
    "x/a1.txt, y/a10.txt, 1",
    "x/a.1.txt, y/a.2.txt, 1"
  })
  void itemsWhoseFilesCouldShareANameRunApart(String one, String other, int commands)
      throws IOException {
    job.write("data/" + one, "one");
    job.write("data/" + other, "other");
    job.apply();
    assertThat(calls()).hasSize(commands);
    job.assertFresh();
  }

  @Test
  void clashingNamesStillMakeFullBatches() throws IOException {
    for (int n = 0; n < 30; n++) {
      job.write("data/" + n % 3 + "/f" + n / 3 + ".txt", "input " + n);
    }
    job.apply();
    assertThat(calls()).containsExactly(10, 10, 10);
    job.assertFresh();
  }

  @Test
  void aCommandThatIgnoresOutNameCannotSwapOutputs() throws IOException {
    job.write("data/x_y.txt", "one");
    job.write("data/y_x.txt", "other");
    job.set(more -> more.match("{a}_{b}.txt").outName("{b}_{a}.txt"));
    assertThat(job.apply().failed()).isEqualTo(2);
  }

  @Test
  void furtherFilesAndFoldersGoWithTheirItems() throws IOException {
    job.write("data/x/a.txt", "1");
    job.write("data/y/b.txt", "2");
    forEachInput(
        """
        cd "$folder"; mkdir $name; echo $text > $name/part; touch $stem-$text.png
        [ $text = 2 ] || touch $name.log
        """);
    job.apply();
    assertThat(calls()).containsExactly(2);
    assertThat(job.items)
        .map(Item::outputs)
        .containsExactlyInAnyOrder(
            List.of("x/a.txt", "x/a-1.png", "x/a.txt.log"), List.of("y/b.txt", "y/b-2.png"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"readme", "a.html"})
  void aFileWhoseNameShowsNoOwnerIsTracedByHalving(String further) throws IOException {
    for (String input : List.of("w/a", "x/b", "y/c", "z/d")) {
      job.write("data/" + input + ".txt", input);
    }
    forEachInput(UPPER_CASE + "; [ $stem != c ] || echo $text > \"$folder/" + further + "\"");
    assertThat(job.apply().processed()).isEqualTo(4);
    assertThat(job.tree("output")).hasSize(5).containsEntry("y/" + further, "y/c\n");
    assertThat(job.warnings).singleElement().asString().contains("a batch left " + further);
  }

  @Test
  void anInputThatIsSkippedInSilenceFailsAlone() throws IOException {
    job.fill(5, "input");
    forEachInput("[ $stem = f02 ] || " + UPPER_CASE);
    assertThat(job.apply().processed()).isEqualTo(4);
    assertThat(calls()).containsExactly(5, 1);
    assertThat(job.failure().error()).contains("made no output f02.txt");
  }

  @Test
  void anOptionalOutputIsMissedOnlyIfTheCommandReadTheInput() throws IOException {
    job.fill(5, "input");
    forEachInput("case $stem in f01) continue;; f03) exit 0;; esac; " + UPPER_CASE);
    assertThat(job.set(more -> more.optionalOutput(true)).apply().processed()).isEqualTo(5);
    assertThat(calls()).containsExactly(5, 1);
    assertThat(job.tree("output")).containsOnlyKeys("f00.txt", "f02.txt", "f04.txt");
    job.write("data/f00.txt", "edited");
    assertDue("f00.txt");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ln -sr \"$file\" \"$folder/$name\"",
        "cp \"$file\" \"$folder/$name.real\"; ln -s \"$folder/$name.real\" \"$folder/$name\"",
        "if [ $stem = f00 ] || [ $# = 1 ]; then cp \"$file\" \"$folder\"; else ln -s f00.txt \"$folder/$name\"; fi"
      })
  void aLinkLeadsToItsOwnItemsFile(String line) throws IOException {
    job.fill(2, "input");
    forEachInput(line);
    job.apply();
    assertThat(paths(Result.PROCESSED)).hasSize(2);
    assertThat(job.read("output/f01.txt")).isEqualTo("input 01");
  }

  @Test
  void anOutputThatHoldsTheSharedFoldersPathGetsAWarning() throws IOException {
    job.fill(2, "input");
    forEachInput("echo \"$folder/$name\" > \"$folder/$name\"");
    job.apply();
    assertThat(job.warnings).singleElement().asString().contains("path of a private folder");
  }

  @Test
  void outputsForASetGidFolderAreMadeApart() throws Exception {
    for (String input : List.of("x/a", "x/b", "y/c", "y/d")) {
      job.write("data/" + input + ".txt", input);
    }
    job.sh("mkdir -p output/x && chmod g+s output/x");
    forEachInput(
        "[ -g \"$folder\" ] && echo set > \"$folder/$name\" || echo not > \"$folder/$name\"");
    job.apply();
    assertThat(calls()).containsExactly(2, 2);
    assertThat(job.tree("output"))
        .isEqualTo(
            Map.of("x/a.txt", "set\n", "x/b.txt", "set\n", "y/c.txt", "not\n", "y/d.txt", "not\n"));
    assertThat(Files.exists(job.at("output/.stet/staging.tmp"))).isFalse();
  }
}
