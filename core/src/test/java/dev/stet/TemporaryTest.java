package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.report.AfterStatus;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps whose outputs are removed once they are used, with real commands and default settings. */
@Timeout(120)
class TemporaryTest {
  /** It notes each run outside the project, and fails on an input that says so. */
  private static final String UNPACK =
      step(
          "big",
          "echo {path} >> ../ran; grep -v 'fail big' {in} > {out}",
          "src = 'data'",
          "temporary = true");

  private static final String NOISY =
      step(
          "big",
          "echo {path} >> ../ran; (cat {in}; date +noise%N) > {out}",
          "src = 'data'",
          "temporary = true");

  private static final String SHRINK = clean("small", "from = 'big'");

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root.resolve("project"));
    for (String name : List.of("n/a", "n/b", "s/c")) {
      scratch.write("data/" + name, name + "\n");
    }
  }

  private static String step(String name, String shell, String... keys) {
    return "[steps.%s]\nout = '%1$s'\nshell = '''%s '''\n%s\n"
        .formatted(name, shell, String.join("\n", keys));
  }

  /** A step that copies its inputs without their noise. */
  private static String clean(String name, String... keys) {
    return step(name, "cat {in} | grep -v -e noise -e 'fail " + name + "' > {out}", keys);
  }

  private Pipeline pipeline(String text) throws IOException {
    return file(text).pipeline();
  }

  private JobFile file(String text) throws IOException {
    scratch.items.clear();
    scratch.warnings.clear();
    scratch.trials.clear();
    Files.deleteIfExists(scratch.at("../ran"));
    return JobFile.read(scratch.write("stet.toml", "jobs = 2\n" + text));
  }

  private Stet stet(String text) throws IOException {
    return Stet.of(pipeline(text)).listening(scratch);
  }

  private void apply(String text, Option... options) throws IOException {
    Summary summary = stet(text).apply(options);
    assertThat(summary.ok()).as("%s %s", scratch.items, summary.problems()).isTrue();
    assertThat(summary.blocked()).isZero();
    assertThat(scratch.warnings).isEmpty();
  }

  private List<String> itemsThatWere(Result result) {
    return scratch.items.stream()
        .filter(item -> item.result() == result)
        .map(item -> item.step() + " " + item.path())
        .sorted()
        .toList();
  }

  /** A small file without an ending may be a script, and would stay. */
  private void nameAsText() throws IOException {
    for (String name : scratch.tree("data").keySet()) {
      Files.move(scratch.at("data/" + name), scratch.at("data/" + name + ".txt"));
    }
  }

  private List<String> ran() throws IOException {
    return Files.exists(scratch.at("../ran"))
        ? scratch.read("../ran").lines().sorted().toList()
        : List.of();
  }

  private void assertIdleAndRemoved(String text) throws IOException {
    assertThat(scratch.tree("big")).isEmpty();
    Summary summary = stet(text).apply();
    assertThat(summary.items() + summary.trials().tried()).as("%s", scratch.items).isZero();
    assertThat(summary.after()).isEqualTo(AfterStatus.NOT_RUN);
    assertThat(scratch.warnings).isEmpty();
    assertThat(stet(text).verify().ok()).isTrue();
  }

  @Test
  void anEditRedoesOneItemAndTheSameBytesStopThere() throws IOException {
    apply(UNPACK + SHRINK);
    assertIdleAndRemoved(UNPACK + SHRINK);

    scratch.write("data/n/a", "edited\n");
    scratch.write("data/n/b", "n/b\nfail big, which is left out\n");
    apply(UNPACK + SHRINK);

    assertThat(itemsThatWere(Result.PROCESSED)).containsExactly("big n/a", "big n/b", "small n/a");
    assertThat(scratch.tree("small"))
        .isEqualTo(Map.of("n/a", "edited\n", "n/b", "n/b\n", "s/c", "s/c\n"));
    assertIdleAndRemoved(UNPACK + SHRINK);
  }

  @Test
  void whatAGroupNeedsIsPlannedAndMadeAgainThroughAllSteps() throws IOException {
    String text =
        UNPACK
            + clean("middle", "from = 'big'", "temporary = true")
            + clean("sum", "from = 'middle'", "group = '{dir}'");
    apply(text);
    scratch.write("data/n/a", "edited\n");

    Plan plan = stet(text).plan();
    apply(text);

    List<String> all = List.of("big n/a", "big n/b", "middle n/a", "middle n/b", "sum n");
    assertThat(plan.items()).extracting(item -> item.step() + " " + item.path()).isEqualTo(all);
    assertThat(plan.items().get(1).note())
        .contains("its temporary output is needed by n/b of the step middle");
    assertThat(plan.summary().todo()).isEqualTo(5);
    assertThat(itemsThatWere(Result.PROCESSED)).isEqualTo(all);
    assertThat(scratch.read("sum/n")).isEqualTo("edited\nn/b\n");
    assertThat(scratch.tree("middle")).isEmpty();
    assertIdleAndRemoved(text);
  }

  @Test
  void finishedItemsStayFinishedIfTheBytesComeOutDifferently() throws IOException {
    String text = NOISY + SHRINK + clean("sum", "from = 'big'", "group = 'all'");
    apply(text);

    for (String lost : List.of("small/n/a", "sum/all", "small/n/a")) {
      scratch.delete(lost);
      apply(text);

      assertThat(itemsThatWere(Result.PROCESSED))
          .filteredOn(item -> !item.startsWith("big"))
          .containsExactly(lost.replaceFirst("/", " "));
      assertIdleAndRemoved(text);
    }
    scratch.write("data/n/a", "edited\n");
    apply(text);
    assertThat(scratch.read("small/n/a") + scratch.read("sum/all"))
        .isEqualTo("edited\nedited\nn/b\ns/c\n");
  }

  @Test
  void aDependencyThatChangesAsItIsMadeAgainReachesTheFinishedItems() throws IOException {
    Job first =
        Job.from(Path.of("data"))
            .directory(scratch.root)
            .out(Path.of("big"))
            .temporary(true)
            .action(
                "1",
                task -> {
                  if (Files.deleteIfExists(scratch.at("../race"))) {
                    scratch.write("rules", "second\n");
                    scratch.backdate("rules");
                  }
                  Files.writeString(task.out(), scratch.read("rules"));
                  task.reads(scratch.at("rules"));
                })
            .build();
    Pipeline.Builder steps = Pipeline.builder().step("big", first);
    for (String name : List.of("one", "two")) {
      steps.step(
          name,
          Job.fromSteps("big")
              .directory(scratch.root)
              .out(Path.of(name))
              .action("1", task -> Files.copy(task.in(), task.out()))
              .build());
    }
    scratch.write("rules", "first\n");
    scratch.backdate("rules");
    Stet stet = Stet.of(steps.build());
    stet.apply();

    scratch.delete("one/n/a");
    scratch.write("../race", "");
    stet.apply();
    stet.apply();

    assertThat(scratch.tree("two").values()).containsOnly("second\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"second", "first"})
  void aNewRecipeReachesTheItemsThatOtherBytesHadLeftFinished(String service) throws IOException {
    String rest = SHRINK + clean("sum", "from = 'big'", "group = 'all'");
    String first =
        step(
            "big",
            "cat {in} $(echo ..)/service > {out}",
            "src = 'data'",
            "temporary = true",
            "trace = false");
    scratch.write("../service", "first\n");
    apply(first + rest);
    scratch.write("../service", "second\n");
    scratch.delete("sum/all");
    apply(first + rest);
    scratch.write("../service", service + "\n");

    apply(first + "recipe-version = '2'\n" + rest);

    assertThat(scratch.read("small/n/a")).isEqualTo("n/a\n" + service + "\n");
    assertThat(scratch.read("sum/all"))
        .isEqualTo("n/a\n%s\nn/b\n%1$s\ns/c\n%1$s\n".formatted(service));
    apply(first + "recipe-version = '3'\n" + rest);
    assertThat(itemsThatWere(Result.PROCESSED)).allMatch(item -> item.startsWith("big"));
  }

  @Test
  void anItemInDoubtThatIsMadeAgainPassesItsChangeOn() throws IOException {
    String text =
        step("big", "cat {in} *.cfg > {out}", "src = 'data'", "temporary = true")
            + SHRINK
            + clean("sum", "from = 'big'", "group = 'all'");
    scratch.write("1.cfg", "one\n");
    apply(text);
    scratch.write("2.cfg", "two\n");
    scratch.write("data/n/a", "edited\n");

    Stet.of(file(text).with("only", "n/a").pipeline()).listening(scratch).apply();
    assertThat(scratch.warnings)
        .anyMatch(warning -> warning.contains("s/c was made again for a later step"));
    apply(text);

    assertThat(scratch.tree("small").values()).allMatch(result -> result.endsWith("one\ntwo\n"));
    assertIdleAndRemoved(text);
  }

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

  @Test
  void theInputOfAFailedOrDeferredItemIsKeptForTheNextRun() throws IOException {
    scratch.write("data/n/a", "fail small\n");

    assertThat(stet(UNPACK + SHRINK).apply().failed()).isOne();
    assertThat(scratch.tree("big")).containsOnlyKeys("n/a");
    assertThat(stet(UNPACK + SHRINK).apply().failed()).isOne();
    assertThat(ran()).isEmpty();

    String other = step("small", "cp {in} {out}", "from = 'big'");
    assertThat(stet(UNPACK + other + "max-time = '0s'\n").apply().deferred()).isEqualTo(3);
    assertThat(ran()).isEmpty();
    assertThat(scratch.tree("big")).containsOnlyKeys("n/a");

    apply(UNPACK + other);
    assertThat(ran()).containsExactly("n/b", "s/c");
    assertIdleAndRemoved(UNPACK + other);
  }

  @Test
  void aFailureToMakeItAgainBlocksTheLaterItemAndDeletesNothing() throws IOException {
    String text =
        "on-delete = 'delete'\ntrace = false\n"
            + step(
                "big",
                "[ ! -e $(echo ..)/down ]; cp {in} {out}",
                "src = 'data'",
                "temporary = true")
            + SHRINK
            + clean("other", "from = 'big'", "on-failure = 'continue'");
    apply(text);
    scratch.write("../down", "");
    scratch.delete("small/n/a");

    for (int run = 0; run < 2; run++) {
      stet(text).apply();
      assertThat(itemsThatWere(Result.FAILED)).containsExactly("big n/a");
      assertThat(itemsThatWere(Result.BLOCKED)).containsExactly("small n/a");
      assertThat(scratch.tree("other")).hasSize(3);
    }
    scratch.delete("../down");
    apply(text);
    assertThat(scratch.tree("small")).hasSize(3);
    assertIdleAndRemoved(text);
  }

  @Test
  void outputsThatWereKeptAreUsedOrRemovedByTheNextRun() throws IOException {
    apply(UNPACK + SHRINK, Option.KEEP_TEMPORARY);
    assertThat(scratch.tree("big")).hasSize(3);
    scratch.delete("small/n/a");
    scratch.delete("data/s/c");

    apply(UNPACK + SHRINK);

    assertThat(ran()).isEmpty();
    assertIdleAndRemoved(UNPACK + SHRINK);
  }

  @Test
  void aStepThatIsLeftOutKeepsThem() throws IOException {
    String text = UNPACK + SHRINK + clean("other", "from = 'big'");

    Stet.of(pipeline(text).upTo("small")).apply();
    assertThat(scratch.tree("big")).hasSize(3);
    apply(text);

    assertThat(ran()).isEmpty();
    assertIdleAndRemoved(text);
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

  @Test
  void trialsWorkOnBothSides() throws IOException {
    apply(UNPACK + SHRINK);

    stet(UNPACK + SHRINK).tryItems(1, scratch.at("small/n/a"), scratch.at("big/s/c"));

    assertThat(scratch.trials)
        .extracting(Trial::step, Trial::path, Trial::same)
        .containsExactly(
            tuple("big", "s/c", true), tuple("small", "n/a", true), tuple("small", "s/c", true));
    apply(UNPACK + SHRINK);
    assertIdleAndRemoved(UNPACK + SHRINK);
  }

  @Test
  void aChangedRecipeCanBeAdopted() throws IOException {
    apply(UNPACK + SHRINK);
    String text = UNPACK + "recipe-version = '2'\n" + SHRINK;

    assertThat(stet(text).adopt().adopted()).isEqualTo(3);

    assertIdleAndRemoved(text);
  }

  @Test
  void aWorkerGetsItsInputsBack() throws IOException {
    scratch.script(
        "worker",
        "while read -r line; do cp $(echo \"$line\" | cut -d'\"' -f4,8 | tr '\"' ' '); echo '{\"ok\":true}'; done");
    String text =
        UNPACK
            + "[steps.small]\nfrom = 'big'\nout = 'small'\nworker = true\ncommand = './worker'\n";
    apply(text);
    scratch.delete("small/n");

    apply(text);

    assertThat(ran()).containsExactly("n/a", "n/b");
    assertThat(scratch.tree("small")).isEqualTo(scratch.tree("data"));
    assertIdleAndRemoved(text);
  }

  /** Each later command counts the files of the temporary steps. */
  @ParameterizedTest
  @ValueSource(
      strings = {"out = 'small'", "out = 'small'\nmatch = '{n}-{year}'\ngroup = '{year}'", ""})
  void fewOutputsAreOnDiskAtATime(String keys) throws IOException {
    scratch.delete("data");
    for (int n = 0; n < 60; n++) {
      scratch.write("data/%02d-%d".formatted(n, 2000 + n % 20), "x".repeat(n + 1) + "\n");
    }
    String text =
        "trace = false\n"
            + UNPACK
            + clean("middle", "from = 'big'", "temporary = true")
            + "[steps.small]\nfrom = 'middle'\n"
            + keys
            + "\nshell = 'sleep 0.03; for s in big middle; do ls $s | wc -l; done >> $(echo ..)/counts; cat {in} > "
            + (keys.isEmpty() ? "/dev/null" : "{out}")
            + "'\n";

    apply(text);
    assertThat(ran()).hasSize(60);
    apply(text + "recipe-version = '2'\n", Option.YES);
    assertThat(ran()).hasSize(60);

    assertThat(scratch.read("../counts").lines().mapToInt(Integer::parseInt).max().orElseThrow())
        .isLessThan(25);
  }

  @Test
  void fewPileUpWhileTheLaterStepWaitsForAnotherOrHasALoss() throws IOException {
    scratch.write("more/index.txt", "index\n");
    String text =
        "trace = false\n"
            + UNPACK
            + step("index", "sleep 1; cp {in} {out}", "src = 'more'")
            + step(
                "small",
                "ls big | wc -l >> $(echo ..)/counts; cat {in} index/index.txt > {out}",
                "from = 'big'");
    scratch.fill(40, "text");
    apply(text);
    scratch.delete("data/n/a");
    for (int n = 0; n < 40; n++) {
      scratch.write("data/new" + n, "new\n");
    }

    apply(text, Option.YES);

    assertThat(scratch.read("../counts").lines().map(Integer::valueOf))
        .hasSize(83)
        .allMatch(count -> count < 20);
  }

  @Test
  void aStepWithBatchGathersItsItems() throws IOException {
    scratch.fill(37, "text");
    String text =
        UNPACK + step("small", "echo >> ../calls; cp {in} {outdir}", "from = 'big'", "batch = 10");

    apply(text);

    assertThat(scratch.tree("small")).hasSize(40);
    assertThat(scratch.read("../calls")).hasSizeLessThanOrEqualTo(8);
  }

  @Test
  void outputsThatNobodyWouldUseAreRefusedBeforeAnyWork() throws IOException {
    assertThatThrownBy(() -> stet(UNPACK + SHRINK + "temporary = true\n").apply())
        .hasMessageContainingAll(
            "step small", "temporary", "no step has this one in from or needs");
    assertThatThrownBy(() -> stet(UNPACK + SHRINK + "probe = 'cat big/n/a'\n").apply())
        .hasMessageContainingAll("step small", "probe", "big/n/a");
    assertThat(scratch.set(job -> job.temporary(true)).refusal())
        .hasMessageContaining("nothing would use the outputs");
    assertThat(ran()).isEmpty();
  }
}
