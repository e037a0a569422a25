package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Action;
import dev.stet.job.TraceMode;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An item depends on what its batch read, less the files of the other items. */
class BatchDependenciesTest extends BatchJobTest {
  @BeforeEach
  void fill() throws IOException {
    job.write("data/x/a.txt", "a");
    job.write("data/x/b.txt", "b");
    job.write("data/y/c.txt", "c");
    job.set(more -> more.include("*.txt", "*.h"));
  }

  @Test
  void aFileThatTheBatchReadRedoesAllItsItems() throws IOException {
    job.write("lookup", "1");
    forEachInput("cat lookup > \"$folder/$name\"");
    job.apply();
    job.write("lookup", "2");
    assertDue("x/a.txt", "x/b.txt", "y/c.txt");
  }

  @Test
  void aFellowInputMayChangeComeOrGoWithItsSidecarsAndItsFolder() throws IOException {
    job.write("data/x/b.txt.ovr", "overview");
    forEachInput("ls \"${file%/*}\"; cat \"$file.ovr\" \"${file%.*}.xmp\"; " + UPPER_CASE);
    job.set(more -> more.companions("{stem}.xmp")).apply();

    job.write("data/x/b.txt", "edited");
    job.write("data/x/b.txt.ovr", "edited");
    job.write("data/y/c.xmp", "new");
    job.write("data/y/c.txt.ovr", "new");
    job.write("data/x/d.txt", "new");
    assertDue("x/b.txt", "y/c.txt", "x/d.txt");
    job.write("data/y/notes", "new");
    job.delete("data/x/b.txt");
    job.delete("data/x/b.txt.ovr");
    assertDue("x/b.txt", "y/c.txt", "x/d.txt");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatDependsNamesIsOneItems(boolean traced) throws IOException {
    job.write("subs/a.srt", "1");
    job.write("subs/b.srt", "1");
    forEachInput("cat subs/$stem.srt; " + UPPER_CASE);
    job.set(more -> more.depends("subs/{stem}.srt").set("trace", "" + traced)).apply();
    job.write("subs/a.srt", "2");
    job.write("subs/c.srt", "2");
    assertDue("x/a.txt", "y/c.txt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x/b.txt", "header.h"})
  void anInputThatIsAlsoReadForOthersStaysTheirDependency(String header) throws IOException {
    job.write("data/" + header, "1");
    forEachInput("echo $text $(cat data/" + header + ") > \"$folder/$name\"");
    job.apply();
    for (String text : new String[] {"2", "3"}) {
      job.write("data/" + header, text);
      job.apply();
      assertThat(job.read("output/y/c.txt")).isEqualTo("c " + text + "\n");
    }
    job.write("data/x/a.txt", "edited");
    assertDue("x/a.txt");
  }

  @Test
  void aKnownNeighbourIsNotLostWhenItJoinsTheBatch() throws IOException {
    job.write("data/x/b.txt", "1");
    job.shell(
        """
        b=$(cat data/x/b.txt)
        for f in {in}; do
          if [ ${f##*/} = b.txt ]; then echo $b; else echo $(cat $f) $b; fi > {outdir}/${f##*/}
        done
        """);
    job.with(more -> more.batch(1)).apply();
    for (String text : new String[] {"2", "3"}) {
      job.write("data/x/b.txt", text);
      job.apply();
      assertThat(job.read("output/y/c.txt")).isEqualTo("c " + text + "\n");
    }
  }

  @Test
  void aReportOfAllInputsAddsOnlyTheOtherFiles() throws IOException {
    job.write("lookup", "1");
    job.backdate("lookup");
    job.shell("cp {in} {outdir}; printf '%s\\n' {in} lookup > $STET_READS");
    job.set(more -> more.trace(TraceMode.OFF)).apply();
    job.write("data/x/a.txt", "edited");
    assertDue("x/a.txt");
    job.write("lookup", "2");
    assertDue("x/a.txt", "x/b.txt", "y/c.txt");
  }

  @Test
  void untracedItemsLearnTheirOwnFilesFromATrial() throws IOException {
    for (String stem : new String[] {"a", "b", "c"}) {
      job.write("tables/" + stem, stem);
    }
    forEachInput("cat tables/$stem > \"$folder/$name\"");
    job.with(more -> more.trace(TraceMode.OFF)).apply();
    assertThat(job.apply().processed()).isZero();
    job.write("tables/c", "edited");
    job.apply();
    assertThat(job.read("output/y/c.txt")).isEqualTo("edited");
  }

  @Test
  void aRenamedInputIsCopiedAndNeedsNoBatch() throws IOException {
    job.set(more -> more.reuse(true)).apply();
    job.delete("data/x/b.txt");
    job.write("data/y/d.txt", "b");
    assertThat(job.apply().reused()).isEqualTo(1);
    assertThat(calls()).containsExactly(3);
  }

  @Test
  void anActionMayReportAFellowInput() throws IOException {
    Action action =
        batch -> {
          for (Action.Task task : batch.batch()) {
            job.upperCase(task);
            task.reads(task.in());
            task.reads(job.at("data/x/b.txt"));
          }
        };
    job.set(more -> more.action("1", action)).apply();
    job.write("data/x/a.txt", "edited");
    assertDue("x/a.txt");
    job.write("data/x/b.txt", "edited");
    assertDue("x/a.txt", "x/b.txt", "y/c.txt");
  }
}
