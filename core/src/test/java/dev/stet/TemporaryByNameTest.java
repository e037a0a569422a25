package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.AfterStatus;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Temporary outputs that are reached by a name, a glob or a link, or by an after line. */
class TemporaryByNameTest extends WithTemporarySteps {
  @Test
  void aTemporaryLinkThatWasDeletedIsMadeAgain() throws IOException {
    String text =
        "on-delete = 'delete'\n"
            + step("big", "ln -s {in} {out}", "src = 'data'", "temporary = true")
            + SHRINK;
    apply(text);
    scratch.delete("big/n/a");

    apply(text);

    assertThat(itemsThatWere(Result.PROCESSED)).contains("big n/a");
    assertThat(scratch.tree("small")).isEqualTo(scratch.tree("data"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGlobBesideTheInputFindsAllItsNeighbours(boolean temporary) throws IOException {
    String text =
        step("big", "cp {in} {out}", "src = 'data'", "jobs = 1", "temporary = " + temporary)
            + step("small", "cat $(dirname {in})/* > {out}", "from = 'big'");
    apply(text);
    assertThat(scratch.tree("small/n").values()).containsOnly("n/a\nn/b\n");
    scratch.write("data/n/d", "n/d\n");

    apply(text);

    assertThat(scratch.tree("small/n").values()).hasSize(3).containsOnly("n/a\nn/b\nn/d\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat {in} big/n/a.txt > {out}|",
        "cat {in} big/n/a.txt > {out}|trace = false",
        "cat {in} $(echo big)/n/a.txt > {out}|",
        "cat {in} $(echo big)/n/a.txt > {out}|needs = 'big'\ntrace = false\ndepends = 'big/*/*'",
        "(cat {in}; cat $(echo big)/n/a.txt || true) > {out}|needs = 'big'",
        "cat {in} $(ls $(echo big)/n/* | head -1) > {out}|",
        "cat {in} big/n/{ext}.txt > {out}|trace = false"
      })
  void anOutputThatIsReadByNameIsNotMissedAndIsMadeAgain(String how) throws IOException {
    int bar = how.lastIndexOf('|');
    String text =
        NOISY
            + SHRINK
            + step("notes", how.substring(0, bar), "src = 'more'", how.substring(bar + 1));
    nameAsText();
    scratch.write("more/x.a", "x\n");
    apply(text);
    assertIdleAndRemoved(text);

    scratch.write("more/y.a", "y\n");
    apply(text);

    assertThat(itemsThatWere(Result.PROCESSED))
        .filteredOn(item -> !item.startsWith("big"))
        .containsExactly("notes y.a");
    assertThat(scratch.read("notes/y.a")).startsWith("y\nn/a\n");
    assertIdleAndRemoved(text);

    scratch.write("data/n/a.txt", "edited\n");
    apply(text);

    assertThat(scratch.tree("notes").values()).allMatch(note -> note.contains("edited")).hasSize(2);
    assertIdleAndRemoved(text);
  }

  @Test
  void aProgramAScriptAndTheTargetOfALinkStay() throws IOException {
    scratch.write("source/tool.bin", "#!/bin/sh\ntr a-z A-Z\n");
    scratch.write("source/rules.awk", "{ print }\n");
    scratch.write("source/linked.txt", "linked\n");
    scratch.write("source/table.txt", "table\n");
    Files.createSymbolicLink(scratch.at("link"), Path.of("big/linked.txt"));
    String text =
        step(
                "big",
                "cp {in} {out}; [ {ext} != bin ] || chmod +x {out}",
                "src = 'source'",
                "temporary = true")
            + step(
                "loud",
                "awk -f $(echo big)/rules.awk {in} link big/table.txt | big/tool.bin > {out}",
                "src = 'data'",
                "needs = 'big'");
    apply(text);
    apply(text);
    assertThat(scratch.items).isEmpty();
    scratch.write("data/n/a", "edited\n");

    apply(text);

    assertThat(itemsThatWere(Result.PROCESSED)).containsExactly("big table.txt", "loud n/a");
    assertThat(scratch.read("loud/n/a")).isEqualTo("EDITED\nLINKED\nTABLE\n");
    assertThat(scratch.tree("big")).containsOnlyKeys("tool.bin", "rules.awk", "linked.txt");
  }

  @Test
  void aCommandThatListsItsInputsFolderIsNotPutInDoubt() throws IOException {
    String text =
        step(
                "big",
                "mkdir {out}; cp {in} {out}/part.txt; echo > {out}/README; echo > {out}.log",
                "src = 'data'",
                "temporary = true")
            + step(
                "small",
                "ls $(dirname {in})/.. $(dirname {in}) > /dev/null; cp {in} {out}",
                "from = 'big'",
                "include = '*.txt'");

    apply(text);

    assertThat(scratch.tree("small")).hasSize(3);
    assertIdleAndRemoved(text);
  }

  @Test
  void whatALinkLeadsToStays() throws IOException {
    String text = UNPACK + step("links", "ln -s {in} {out}", "from = 'big'", "include = 'n/*'");

    apply(text);
    apply(text);

    assertThat(scratch.items).isEmpty();
    assertThat(scratch.tree("big")).containsOnlyKeys("n/a", "n/b");
    scratch.delete("big/n");
    apply(text);
    assertThat(scratch.read("links/n/a")).isEqualTo("n/a\n");
  }

  @Test
  void afterGetsAllOutputsInAPlainJob() throws IOException {
    scratch
        .shell("cp {in} {out}")
        .set(
            job ->
                job.temporary(true)
                    .after("xargs -0 cat < $STET_OUTPUTS0 > all.txt; test -s output/n/a"));
    scratch.apply();
    assertThat(scratch.apply().after()).isEqualTo(AfterStatus.NOT_RUN);
    scratch.write("data/n/a", "edited\n");

    assertThat(scratch.stet().plan().items()).hasSize(3);
    assertThat(scratch.apply().processed()).isEqualTo(3);

    assertThat(scratch.read("all.txt")).isEqualTo("edited\nn/b\ns/c\n");
    assertThat(scratch.tree("output")).isEmpty();
    assertThat(scratch.apply().items()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"big/n/a.txt", "$(echo big)/n/a.txt"})
  void theAfterLineOfALaterStepFindsWhatItReads(String file) throws IOException {
    nameAsText();
    String text =
        NOISY + SHRINK + "after = 'cat " + file + " small/s/c.txt | grep -v noise > all.txt'\n";
    assertThat(stet(text).apply().ok()).isTrue();
    assertIdleAndRemoved(text);
    scratch.write("data/s/c.txt", "edited\n");

    apply(text);

    assertThat(scratch.read("all.txt")).isEqualTo("n/a\nedited\n");
    assertIdleAndRemoved(text);
  }
}
