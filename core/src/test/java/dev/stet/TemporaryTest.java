package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.Option;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.report.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Temporary outputs that later steps have as their inputs. */
class TemporaryTest extends WithTemporarySteps {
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
