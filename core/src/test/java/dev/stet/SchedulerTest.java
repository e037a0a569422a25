package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.report.AfterStatus;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When the items of a pipeline run, with real commands and default settings. */
@Timeout(120)
class SchedulerTest {
  /**
   * An input that holds "wait FILE" is finished once that file exists, and one with "fail" never.
   */
  private static final String WORK =
      """
      read -r verb file < "$1"
      [ "$verb" = fail ] && exit 1
      [ "$verb" = wait ] && timeout 60 sh -c 'until [ -e "$0" ]; do sleep 0.02; done' "$file"
      cp "$1" "$2"
      """;

  private static final String FIRST =
      """
      jobs = 2
      [steps.first]
      src = "data"
      out = "middle"
      trace = false
      command = ["sh", "work.sh", "{in}", "{out}"]
      """;

  private static final String UNPACK =
      """
      [steps.unpack]
      src = "data"
      out = "parts"
      shell = "mkdir {out}; echo licence > {out}/README; grep -v fail {in} > {out}/{name}.tif"
      [steps.warp]
      from = "unpack"
      include = "*.tif"
      out = "warped"
      command = ["cp", "{in}", "{out}"]
      [steps.merge]
      from = "warp"
      match = "{region}/{sheet}/{file}.tif"
      group = "{region}.tif"
      out = "output"
      shell = "cat {in} > {out}"
      """;

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root);
    scratch.write("work.sh", WORK);
  }

  private static String step(String name, String shell, String... keys) {
    return "[steps.%s]\nout = '%1$s'\nshell = '''%s '''\n%s\n"
        .formatted(name, shell, String.join("\n", keys));
  }

  private static String copy(String name, String... keys) {
    return step(name, "cat {in} > {out}", keys);
  }

  private JobFile file(String text) throws IOException {
    scratch.items.clear();
    scratch.warnings.clear();
    return JobFile.read(scratch.write("stet.toml", text));
  }

  private Stet stet(String text) throws IOException {
    return Stet.of(file(text).pipeline()).listening(scratch);
  }

  private List<String> itemsThatWere(Result result) {
    return scratch.items.stream()
        .filter(item -> item.result() == result)
        .map(item -> item.step() + " " + item.path())
        .toList();
  }

  private void assertIdle(String text) throws IOException {
    Summary summary = stet(text).apply();
    assertThat(summary.items() + summary.trials().tried()).isZero();
    assertThat(summary.ok()).isTrue();
  }

  @Test
  void aQuickItemGoesThroughAllStepsWhileASlowOneRuns() throws IOException {
    String text = FIRST + copy("second", "from = 'first'") + copy("third", "from = 'second'");
    for (String round : List.of("", "again")) {
      Files.deleteIfExists(scratch.at("third/quick"));
      scratch.write("data/slow", "wait third/quick\n" + round);
      scratch.write("data/quick", "quick\n" + round);
      Summary summary = stet(text).apply();

      assertThat(summary)
          .extracting(Summary::inputs, Summary::todo, Summary::processed)
          .containsOnly(6L);
      assertThat(itemsThatWere(Result.PROCESSED)).containsSubsequence("third quick", "second slow");
    }
    assertIdle(text);
  }

  @Test
  void aGroupRunsOnceItsOwnMembersAreMade() throws IOException {
    scratch.write("data/north/a", "wait merged/south\n");
    scratch.write("data/north/b", "b\n");
    scratch.write("data/south/c", "c\n");
    stet(FIRST
            + copy("second", "from = 'first'")
            + copy("merged", "from = 'second'", "group = '{dir}'"))
        .apply();

    assertThat(itemsThatWere(Result.PROCESSED))
        .containsSubsequence("merged south", "second north/a", "merged north")
        .hasSize(8);
    assertThat(scratch.read("merged/north")).isEqualTo("wait merged/south\nb\n");
  }

  @Test
  void aFolderAndAShapefileWaitForAllTheirFiles() throws IOException {
    scratch.write("data/set.gdb/a", "a\n");
    scratch.write("data/set.gdb/b", "wait second/free\n");
    scratch.write("data/map.shp", "shp\n");
    scratch.write("data/map.shx", "shx\n");
    scratch.write("data/map.dbf", "dbf\n");
    scratch.write("data/map.prj", "wait second/free\n");
    scratch.write("data/free", "free\n");
    String first =
        FIRST.replace("jobs = 2", "jobs = 3") + "include = ['*.gdb/?', 'map.*', 'free']\n";
    String second =
        step(
            "second",
            "find {in} $(echo {in} | sed s/shp$/prj/) -type f | sort -u | wc -l > {out}",
            "from = 'first'",
            "include = ['*.gdb/', '*.shp', 'free']");

    assertThat(stet(first + second).apply().ok()).isTrue();
    assertThat(scratch.tree("second"))
        .isEqualTo(Map.of("set.gdb", "2\n", "map.shp", "2\n", "free", "1\n"));
    assertThat(itemsThatWere(Result.PROCESSED)).doesNotHaveDuplicates();
  }

  @Test
  void aFreeSlotGoesToTheDeepestStep() throws IOException {
    for (int i = 0; i < 30; i++) {
      scratch.write("data/" + i, "x");
    }
    stet("jobs = 1\n"
            + step("one", "sleep 0.05; cp {in} {out}", "src = 'data'")
            + copy("two", "from = 'one'"))
        .apply();

    List<String> order = itemsThatWere(Result.PROCESSED);
    assertThat(order.indexOf("two 0")).isLessThan(order.indexOf("one 9"));
  }

  @Test
  void aCorruptArchiveBlocksTheMosaicOfItsRegionAndNoOther() throws IOException {
    scratch.write("data/eu/a", "a\n");
    scratch.write("data/eu/b", "fail\n");
    scratch.write("data/eu2/c", "c\n");
    for (int run = 0; run < 2; run++) {
      assertThat(stet(UNPACK).apply().failed()).isOne();
      assertThat(scratch.tree("output")).containsOnlyKeys("eu2.tif");
      assertThat(itemsThatWere(Result.BLOCKED)).containsExactly("merge eu.tif");
      assertThat(scratch.items.getLast().note()).contains("eu/b of the step unpack failed");
    }
    scratch.write("data/eu/b", "b\n");
    stet(UNPACK).apply();
    assertThat(scratch.read("output/eu.tif")).isEqualTo("a\nb\n");
  }

  @Test
  void anAfterLineWaitsWhileTheInputsOfItsStepAreIncomplete() throws IOException {
    Map.of("a", "a", "b", "fail").forEach(this::writeInput);
    Summary summary =
        stet(FIRST + copy("second", "from = 'first'", "after = 'touch merged'")).apply();

    assertThat(summary.after()).isEqualTo(AfterStatus.WAITING);
    assertThat(scratch.at("merged")).doesNotExist();
    assertThat(scratch.warnings).singleElement().asString().contains("b of the step first failed");
  }

  @Test
  void aNewFileThatFailsBlocksOnlyTheGroupThatItsNameFits() throws IOException {
    Map.of("s_R1", "1", "s_R2", "2", "s2_R1", "3", "s2_R2", "fail").forEach(this::writeInput);
    stet(FIRST
            + copy("second", "from = 'first'")
            + copy("pairs", "from = 'second'", "match = '{sample}_R{read}'", "group = '{sample}'"))
        .apply();

    assertThat(scratch.tree("pairs")).isEqualTo(Map.of("s", "12"));
    assertThat(itemsThatWere(Result.BLOCKED)).containsExactly("pairs s2");
  }

  @Test
  void aPlanNamesOnlyItemsThatExistAndWarnsOfNothing() throws IOException {
    scratch.write("data/eu/a", "a\n");
    Plan first = stet(UNPACK).plan();
    assertThat(first.items()).extracting(Item::path).containsExactly("eu/a");
    assertThat(first.summary().steps())
        .extracting(step -> step.summary().stepsNotKnown())
        .containsExactly(0L, 1L, 1L);
    assertThat(scratch.warnings).isEmpty();
    assertThat(stet(UNPACK).apply().stepsNotKnown()).isZero();
    assertThat(scratch.warnings).isEmpty();

    scratch.write("data/eu/b", "b\n");
    assertThat(stet(UNPACK).plan().items())
        .extracting(Item::path, Item::reason)
        .containsExactly(tuple("eu/b", Reason.NEW), tuple("eu.tif", Reason.UPSTREAM));
  }

  @ParameterizedTest
  @ValueSource(strings = {"from = 'first'", "src = 'data'"})
  void aPatternThatFitsNothingIsNamed(String source) throws IOException {
    scratch.write("data/a.txt", "a");
    stet(FIRST + copy("second", source, "match = '{x}.text'")).apply();
    assertThat(scratch.warnings)
        .singleElement()
        .asString()
        .contains("match {x}.text selects nothing");
  }

  @ParameterizedTest
  @ValueSource(strings = {"needs = 'first'", ""})
  void aFailureBlocksOnlyTheItemsThatReadItsOutput(String needs) throws IOException {
    String text = FIRST + step("call", "cat middle/$(cat {in}) > {out}", "src = 'pairs'", needs);
    for (String name : List.of("a", "b")) {
      writeInput(name, name);
      scratch.write("pairs/" + name, name);
    }
    assertThat(stet(text).apply().ok()).isTrue();
    writeInput("a", "aa");
    writeInput("b", "fail");
    scratch.write("pairs/new", "b");
    stet(text).apply();

    assertThat(itemsThatWere(Result.BLOCKED)).containsExactly("call b", "call new");
    assertThat(scratch.tree("call")).isEqualTo(Map.of("a", "aa", "b", "b"));
  }

  @Test
  void withoutATraceAFailureBlocksAllOfAStepThatNeedsIt() throws IOException {
    writeInput("a", "fail");
    scratch.write("pairs/b", "b");
    stet(FIRST + copy("call", "src = 'pairs'", "needs = 'first'", "trace = false")).apply();
    assertThat(itemsThatWere(Result.BLOCKED)).containsExactly("call b");
  }

  /** The reader comes first in the file, and finds its file in a different way each time. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cat index/genome",
        "d=$(echo index); cat $d/genome",
        "d=$(echo index); cat $d/*",
        "d=$(echo index); cat $d/genome || true"
      })
  void aForgottenNeedsIsLearned(String reading) throws IOException {
    scratch.write("data/a", "a");
    String text =
        "jobs = 2\n"
            + step("use", "(" + reading + ") > {out}", "src = 'data'")
            + step("index", "sleep 0.5; cat {in} > {out}", "src = 'ref'");
    for (String genome : List.of("one", "two")) {
      scratch.write("ref/genome", genome);
      assertThat(stet(text).apply().processed()).isEqualTo(2);
      assertThat(scratch.read("use/a")).isEqualTo(genome);
      assertThat(stet(text).plan().items()).isEmpty();
    }
    assertIdle(text);
  }

  @Test
  void anAfterLineWaitsForTheOutputsThatItReads() throws IOException {
    scratch.write("data/a", "a");
    String text =
        "jobs = 2\n"
            + copy("use", "src = 'data'", "after = 'cat index/genome > joined'")
            + step("index", "sleep 0.5; cat {in} > {out}", "src = 'ref'");
    for (String genome : List.of("one", "two")) {
      scratch.write("ref/genome", genome);
      assertThat(stet(text).apply().ok()).isTrue();
      assertThat(scratch.read("joined")).isEqualTo(genome);
    }
  }

  @Test
  void readingTheOutputOfALaterStepIsPointedOut() throws IOException {
    scratch.write("data/a", "a");
    String text =
        step("one", "d=$(echo two); cat {in} $d/a > {out} || true", "src = 'data'")
            + step("two", "echo same > {out}", "from = 'one'");
    stet(text).apply();
    assertThat(stet(text).apply().ok()).isTrue();
    assertThat(scratch.warnings)
        .singleElement()
        .asString()
        .contains("step one", "step two", "a run behind");
  }

  /**
   * Nothing announces these files, so they are found by looking again once the first step has
   * ended.
   */
  @ParameterizedTest
  @ValueSource(strings = {"cat $(dirname {in})/*.csv", "cat side", "f=$(echo side); cat $f"})
  void whatAnEarlierStepWritesBesideAnInputCountsInTheSameRun(String reading) throws IOException {
    writeInput("a.txt", "a");
    writeInput("1.csv", "1");
    scratch.write("side", "1");
    String text =
        step(
                "one",
                "case {name} in 2.csv) sleep 0.3; printf 12 > side;; esac; cp {in} {out}",
                "src = 'data'",
                "depends = '!side'")
            + step("two", reading + " > {out}", "from = 'one'", "include = '*.txt'");
    stet(text).apply();
    writeInput("2.csv", "2");

    assertThat(stet(text).apply().ok()).isTrue();
    assertThat(scratch.read("two/a.txt")).isEqualTo("12");
    assertIdle(text);
  }

  /** The first step has only ever made one file an item, so nothing announces the warning. */
  @ParameterizedTest
  @ValueSource(strings = {"from = 'one'", "src = 'data'"})
  void anOutputThatAnItemGainsUnannouncedCountsInTheSameRun(String source) throws IOException {
    Map.of("a.txt", "a", "b.txt", "b").forEach(this::writeInput);
    String text =
        step(
                "one",
                "cp {in} {out}; if grep -q W {in}; then sleep 0.3; printf ! > {out}.warn; fi",
                "src = 'data'")
            + step(
                "two",
                "d=$(echo one); cat {in} > {out}; if [ -f $d/b.txt.warn ]; then cat $d/b.txt.warn >> {out}; fi",
                source,
                "include = 'a.txt'");
    stet(text).apply();
    writeInput("b.txt", "W");

    assertThat(stet(text).apply().ok()).isTrue();
    assertThat(scratch.read("two/a.txt")).isEqualTo("a!");
    assertIdle(text);
  }

  @Test
  void aStepThatOnlyLookedAtAnothersOutputsPassesOnWhatItsLastLookFinds() throws IOException {
    Map.of("a.txt", "a", "b.txt", "b").forEach(this::writeInput);
    String text =
        step(
                "one",
                "cp {in} {out}; if grep -q W {in}; then sleep 0.5; printf ! > {out}.warn; fi",
                "src = 'data'")
            + step(
                "two",
                "cat {in} $(echo one)/b.txt.warn > {out} || true",
                "src = 'data'",
                "include = 'a.txt'")
            + copy("three", "from = 'two'");
    stet(text).apply();
    writeInput("b.txt", "W");
    stet(text).apply();
    assertThat(scratch.read("three/a.txt")).isEqualTo("a!");
  }

  @Test
  void anItemThatFailedForWantOfAnUnannouncedFileIsTriedAgain() throws IOException {
    Map.of("a.txt", "a", "b.txt", "b").forEach(this::writeInput);
    String text =
        "jobs = 2\n"
            + step(
                "one",
                "cp {in} {out}; if grep -q b {in}; then sleep 0.5; printf ! > {outdir}/table; fi",
                "src = 'data'")
            + step(
                "two",
                "cat {in} $(dirname {in})/table > {out}",
                "from = 'one'",
                "include = 'a.txt'");

    assertThat(stet(text).apply().ok()).isTrue();
    assertThat(itemsThatWere(Result.FAILED)).isEmpty();
    assertThat(scratch.read("two/a.txt")).isEqualTo("a!");
  }

  @ParameterizedTest
  @CsvSource({"{stem}.csv,{stem}.log,{s}.{kind}", "{stem}_R1.csv,{stem}_R2.csv,{s}_{kind}.csv"})
  void aFailedItemBlocksTheGroupsOfItsFurtherOutputs(String main, String other, String match)
      throws IOException {
    Map.of("a.txt", "a", "b.txt", "fail").forEach(this::writeInput);
    String text =
        "jobs = 2\n"
            + step(
                "split",
                "if grep -q fail {in}; then sleep 0.5; exit 1; fi; cp {in} {out}; cp {in} {outdir}/"
                    + other,
                "src = 'data'",
                "out-name = '" + main + "'")
            + copy("merged", "from = 'split'", "match = '" + match + "'", "group = '{kind}'");
    for (int run = 0; run < 2; run++) {
      assertThat(stet(text).apply().blocked()).isEqualTo(2);
      assertThat(itemsThatWere(Result.PROCESSED)).noneMatch(item -> item.startsWith("merged"));
    }
  }

  @Test
  void aLogBesideEachOutputBlocksNoOtherGroup() throws IOException {
    Map.of("a.csv", "fail", "b.csv", "b").forEach(this::writeInput);
    String text =
        step("one", "grep -v fail {in} > {out}; touch {outdir}/{stem}_n.log", "src = 'data'")
            + copy("merged", "from = 'one'", "include = '*.csv'", "group = '{stem}'");
    stet(text).apply();
    writeInput("b.csv", "c");
    stet(text).apply();
    assertThat(scratch.tree("merged")).isEqualTo(Map.of("b", "c\n"));
  }

  @Test
  void aFailureBeyondOnlyStillBlocksItsGroup() throws IOException {
    Map.of("eu/a", "a", "eu/b", "fail").forEach(this::writeInput);
    String text = FIRST + copy("merged", "from = 'first'", "group = '{dir}'");
    stet(text).apply();
    assertThat(Stet.of(file(text).with("only", "eu/a").pipeline()).apply().blocked()).isOne();
    assertThat(scratch.at("merged/eu")).doesNotExist();
  }

  @Test
  void aFileMayMoveToAnotherArchiveWhileItsOwnFails() throws IOException {
    Map.of("1", "x y", "2", "z").forEach(this::writeInput);
    String text =
        "on-delete = 'delete'\n"
            + step(
                "unpack",
                "mkdir {out}; for n in $(cat {in}); do [ $n != fail ]; echo {name} > {out}/$n; done",
                "src = 'data'")
            + copy("flat", "from = 'unpack'", "out-name = '{name}'");
    stet(text).apply();
    Map.of("1", "fail", "2", "x z").forEach(this::writeInput);
    assertThat(stet(text).apply().ok()).isFalse();
    writeInput("1", "y");

    assertThat(stet(text).apply().ok()).isTrue();
    assertThat(scratch.tree("flat")).isEqualTo(Map.of("x", "2\n", "y", "1\n", "z", "2\n"));
  }

  @Test
  void anEffectThatCameTooEarlyIsPointedOut() throws IOException {
    writeInput("a", "a");
    String load =
        "[steps.load]\nsrc = 'data'\nshell = 'd=$(echo one); cat $d/a >> loaded || true'\n";
    stet("jobs = 2\n"
            + step(
                "one",
                "until [ -e loaded ]; do sleep 0.02; done; cp {in} {out}",
                "src = 'data'",
                "trace = false",
                "depends = '!loaded'")
            + load)
        .apply();

    assertThat(scratch.read("loaded")).isEqualTo("a");
    assertThat(scratch.warnings)
        .satisfiesExactly(
            text -> assertThat(text).contains("neither {in} nor {out}"),
            text -> assertThat(text).contains("step one", "needs"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"needs = 'bin'", ""})
  void aProbeRunsOnceAndAfterTheStepThatBuildsItsTool(String needs) throws IOException {
    scratch.fill(20, "x");
    String text =
        step("bin", "cp {in} {out}", "src = 'source'")
            + copy("use", "src = 'data'", needs, "probe = 'bin/tool; echo x >> probed'");
    for (String version : List.of("1", "2")) {
      scratch.script("source/tool", "echo " + version + "\n");
      Files.deleteIfExists(scratch.at("probed"));
      assertThat(stet(text).plan().summary().stepsNotKnown()).isOne();
      assertThat(stet(text).apply().processed()).isEqualTo(21);
      assertThat(scratch.read("probed")).isEqualTo("x\n");
    }
  }

  @Test
  void afterAndUndoLinesShareTheJobs() throws IOException {
    writeInput("a", "a");
    writeInput("b", "b");
    String line = "'echo start >> order; sleep 0.2; echo end >> order'";
    String keys = "src = 'data'\ndepends = '!order'\nafter = " + line + "\nundo = " + line;
    String text = "jobs = 1\n" + copy("left", keys) + copy("right", keys);
    stet(text).apply();
    scratch.delete("data/b");
    stet(text).apply();
    assertThat(scratch.read("order")).isEqualTo("start\nend\n".repeat(6));
  }

  @Test
  void forceWithOnlyRedoesWhatComesFromThoseInputs() throws IOException {
    Map.of("eu/a", "a", "eu/b", "b", "af/c", "c").forEach(this::writeInput);
    String text =
        FIRST
            + copy("second", "from = 'first'")
            + copy("merged", "from = 'second'", "group = '{dir}'");
    stet(text).apply();
    Stet.of(file(text).with("only", "eu/a").pipeline()).listening(scratch).apply(Option.FORCE);

    assertThat(itemsThatWere(Result.PROCESSED))
        .containsExactly("first eu/a", "second eu/a", "merged eu");
    assertIdle(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"from = 'first'", "src = 'data'"})
  void aNewGroupWithATakenNameIsRefusedBeforeItsCommandRuns(String source) throws IOException {
    writeInput("x/eu/a", "a");
    String text =
        FIRST
            + step(
                "merged",
                "echo {group} >> ran; cat {in} > {out}",
                source,
                "group = '{dir}'",
                "out-name = '{name}'");
    stet(text).apply();
    writeInput("y/eu/b", "b");

    assertThatThrownBy(() -> stet(text).apply()).hasMessageContaining("would both make eu");
    assertThat(scratch.read("ran")).isEqualTo("x/eu\n");
  }

  @Test
  void aRenamedInputTakesOverTheOutputOfItsOldNameInALaterStep() throws IOException {
    writeInput("old/a", "a");
    String text =
        "on-delete = 'delete'\n" + FIRST + copy("flat", "from = 'first'", "out-name = '{name}'");
    stet(text).apply();
    scratch.delete("data/old");
    writeInput("new/a", "b");

    assertThat(stet(text).apply(Option.ALLOW_DELETES).ok()).isTrue();
    assertThat(scratch.tree("flat")).isEqualTo(Map.of("a", "b"));
    assertIdle(text);
  }

  private void writeInput(String name, String text) {
    try {
      scratch.write("data/" + name, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
