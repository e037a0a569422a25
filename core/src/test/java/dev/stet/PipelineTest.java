package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.report.Explanation;
import dev.stet.report.Item;
import dev.stet.report.KeptOutput;
import dev.stet.report.Lineage;
import dev.stet.report.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipelines from job files, with real commands. */
class PipelineTest {
  private static final String CHAIN =
      """
      on-delete = "delete"
      trace = false
      [steps.all]
      from = "upper"
      group = "all.txt"
      out = "all"
      shell = "cat {in} > {out}"
      [steps.upper]
      src = "data"
      out = "upper"
      shell = "! grep -q fail {in} && tr a-z A-Z < {in} > {out}"
      """;

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root);
    scratch.write("data/a", "a");
    scratch.write("data/b", "b");
  }

  private Stet stet(String text) throws IOException {
    scratch.items.clear();
    scratch.warnings.clear();
    return Stet.of(JobFile.read(scratch.write("stet.toml", text)).pipeline()).listening(scratch);
  }

  private List<String> done() {
    return scratch.items.stream()
        .map(item -> item.step() + " " + item.path() + " " + item.reason() + " " + item.result())
        .toList();
  }

  @Test
  void aPlanAndWhyFollowTheChain() throws IOException {
    stet(CHAIN).apply();
    scratch.write("data/a", "x");
    assertThat(stet(CHAIN).plan().items())
        .extracting(Item::step, Item::reason)
        .containsExactly(tuple("upper", Reason.CONTENT), tuple("all", Reason.UPSTREAM));
    Explanation cause = stet(CHAIN).why(scratch.at("all/all.txt")).cause().orElseThrow();
    assertThat(cause)
        .extracting(Explanation::step, Explanation::path)
        .containsExactly("upper", "a");
  }

  @Test
  void aNewInputThatFailsBlocksItsGroupUnlessTheStepGoesOn() throws IOException {
    stet(CHAIN).apply();
    scratch.write("data/a", "x");
    scratch.write("data/c", "fail");
    assertThat(stet(CHAIN).apply().blocked()).isOne();
    assertThat(scratch.items.getLast().note().orElseThrow()).contains("c of the step upper failed");
    assertThat(scratch.read("all/all.txt")).isEqualTo("AB");
    assertThat(stet("on-failure = 'continue'\n" + CHAIN).apply().ok()).isFalse();
    assertThat(scratch.read("all/all.txt")).isEqualTo("XB");
    assertThat(scratch.warnings).anyMatch(warning -> warning.contains("last good outputs"));
  }

  @Test
  void renamingOrRemovingAStepRedoesAndRemovesNothing() throws IOException {
    for (String top : List.of("", "state = 'var'\n")) {
      stet(top + CHAIN).apply();
      assertThat(
              stet(top
                      + CHAIN
                          .replace("steps.upper", "steps.big")
                          .replace("from = \"upper", "from = \"big"))
                  .apply()
                  .todo())
          .isZero();
      assertThat(
              stet(top + CHAIN.replaceAll("(?s)\\[steps.all].*(?=\\[steps)", "")).apply().items())
          .isZero();
      assertThat(scratch.read("all/all.txt")).isEqualTo("AB");
    }
  }

  @Test
  void adoptVerifyRepairAndLineageCoverEveryStep() throws IOException {
    stet(CHAIN).apply();
    for (String state : List.of(".stet", "all/.stet", "upper/.stet")) {
      scratch.delete(state);
    }
    assertThat(stet(CHAIN).adopt().adopted()).isEqualTo(3);
    scratch.editKeepingMtime("all/all.txt", "??");
    assertThat(stet(CHAIN).verify().items()).isOne();
    stet(CHAIN).repair();
    assertThat(stet(CHAIN).apply().processed()).isOne();
    List<Lineage> lineage = new ArrayList<>();
    stet(CHAIN).lineage(lineage::add);
    assertThat(lineage)
        .extracting(Lineage::step, Lineage::path)
        .containsExactly(tuple("upper", "a"), tuple("upper", "b"), tuple("all", "all.txt"));
  }

  @Test
  void aKeptOutputLeavesItsGroupAndCanBeCleaned() throws IOException {
    String keeping = CHAIN.replace("\"delete\"", "\"keep\"");
    stet(keeping).apply();
    scratch.delete("data/a");
    stet(keeping).apply();
    assertThat(done()).containsExactly("upper a GONE PRUNED", "all all.txt MEMBERS PROCESSED");
    assertThat(scratch.read("all/all.txt")).isEqualTo("B");
    assertThat(stet(keeping).clean(Option.YES))
        .extracting(KeptOutput::step)
        .containsExactly("upper");
    assertThat(scratch.at("upper/a")).doesNotExist();
  }

  @Test
  void independentStepsRunSideBySideAndNeverShareASlot() throws IOException {
    String step =
        """
        [steps.%s]
        src = "data"
        out = "%1$s"
        jobs = 1
        timeout = "30s"
        shell = '''mkdir slot-$STET_SLOT; touch began-%1$s; until [ -e began-%s ]; do sleep 0.02; done
          echo $STET_SLOT > {out}; rmdir slot-$STET_SLOT'''
        """;
    assertThat(
            stet("jobs = 2\ntrace = false\ndepends = '!began-*'\n"
                    + step.formatted("left", "right")
                    + step.formatted("right", "left"))
                .apply()
                .processed())
        .isEqualTo(4);
    assertThat(List.of(scratch.read("left/a"), scratch.read("right/a")))
        .containsExactlyInAnyOrder("0\n", "1\n");
  }

  @Test
  void aWorkerGetsTheMembersOfItsGroup() throws IOException {
    scratch.script(
        "worker",
        "while read -r line; do out=${line#*\\\"out\\\":\\\"}; echo \"$line\" > \"${out%%\\\"*}\"; echo '{\"ok\":true}'; done\n");
    stet("[steps.one]\nsrc = 'data'\nout = 'one'\ngroup = 'all'\nworker = true\ncommand = './worker'\n")
        .apply();
    assertThat(scratch.read("one/all"))
        .contains(
            "\"members\":[\"%s\",\"%s\"]".formatted(scratch.at("data/a"), scratch.at("data/b")));
  }

  @Test
  void aDroppedValueOfEachIsGoneAndANewOneIsNew() throws IOException {
    String job =
        "[steps.cut]\nsrc = 'data'\ninclude = 'a'\nout = 'cut'\non-delete = 'delete'\nout-name = '{path}{n}'\neach = { n = [%s] }\nshell = 'echo {n} > {out}'\n";
    stet(job.formatted("1, 2")).apply();
    stet(job.formatted("2, 3")).apply();
    assertThat(scratch.items)
        .extracting(Item::each, Item::reason)
        .containsExactly(tuple(Map.of("n", "1"), Reason.GONE), tuple(Map.of("n", "3"), Reason.NEW));
    assertThat(scratch.tree("cut")).isEqualTo(Map.of("a2", "2\n", "a3", "3\n"));
  }

  @Test
  void theLongestItemsStartFirstAndFailingOnesLast() throws IOException {
    scratch.write("data/a", "FAIL" + "a".repeat(9000));
    scratch.apply();
    scratch.apply();
    scratch.write("data/g", "g");
    scratch.write("data/y", "y".repeat(8000));
    scratch.write("data/z", "z".repeat(8000));
    CyclicBarrier pairs = new CyclicBarrier(2);
    scratch
        .with(
            job ->
                job.jobs(2)
                    .action(
                        "1",
                        task -> {
                          scratch.ran.add(task.path());
                          pairs.await();
                          Files.writeString(task.out(), "done");
                        }))
        .apply();
    assertThat(scratch.ran.subList(0, 2)).containsExactlyInAnyOrder("y", "z");
  }

  private static final String NESTED =
      """
      trace = false
      on-delete = "delete"
      [steps.outer]
      src = "data"
      out = "output"
      shell = "%s"
      [steps.inner]
      src = "other"
      out = "%s"
      command = ["cp", "{in}", "{out}"]
      """;

  @ParameterizedTest
  @ValueSource(strings = {"output/sub", "link"})
  void aStepNeverPublishesInTheOutOfAnother(String inner) throws IOException {
    scratch.write("other/x", "inner");
    Files.createSymbolicLink(scratch.at("link"), Files.createDirectories(scratch.at("output/sub")));
    String text = NESTED.formatted("cp {in} {out}", inner);
    assertThat(stet(text).apply().processed()).isEqualTo(3);
    scratch.write("data/sub/x", "outer");
    assertThatThrownBy(() -> stet(text).apply()).hasMessageContainingAll("sub/x", "another step");
    assertThat(scratch.read("output/sub/x")).isEqualTo("inner");
  }

  @Test
  void aFolderOutputNeverReplacesTheOutOfAnotherStep() throws IOException {
    scratch.write("other/x", "inner");
    assertThat(stet(NESTED.formatted("mkdir {out}; cp {in} {out}/x", "output/a")).apply().failed())
        .isOne();
    assertThat(scratch.failure().error()).contains("another step");
    assertThat(scratch.read("output/a/x")).isEqualTo("inner");
  }

  @Test
  void aDamagedIntermediateIsNeverReadUnderItsRecordedDigest() throws IOException {
    stet(CHAIN).apply();
    scratch.editKeepingMtime("upper/a", "?");
    scratch.write("data/b", "x");
    assertThat(stet(CHAIN).apply().failed()).isOne();
    assertThat(scratch.failure().error()).contains("upper/a", "verify --repair");
    assertThat(scratch.read("all/all.txt")).isEqualTo("AB");
    stet(CHAIN).repair();
    assertThat(stet(CHAIN).apply().ok()).isTrue();
    assertThat(scratch.read("all/all.txt")).isEqualTo("AX");
  }

  @Test
  void repairAlsoRedoesAnAfterLineThatReadTheDamage() throws IOException {
    String merging = CHAIN + "after = 'xargs cat < \"$STET_OUTPUTS\" > merged'\n";
    stet(merging).apply();
    scratch.editKeepingMtime("upper/a", "?");
    scratch.write("data/b", "x");
    stet(merging).apply();
    stet(merging).repair();
    stet(merging).apply();
    assertThat(scratch.read("merged")).isEqualTo("AX");
  }

  @Test
  void aStepThatRewritesAnIntermediateDoesSoOnce() throws IOException {
    String rewriting =
        CHAIN
            .replace("trace = false", "depends = '!ran'")
            .replace("cat {in} > {out}", "sed -i s/A/AA/ {in}; touch {out}; echo ran >> ran");
    for (int run = 0; run < 3; run++) {
      assertThat(stet(rewriting).apply().failed()).isOne();
      assertThat(scratch.failure().error()).contains("rewrote its own input");
    }
    assertThat(scratch.read("ran")).isEqualTo("ran\n");
    assertThat(scratch.read("upper/a")).isEqualTo("A");
  }
}
