package dev.stet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.files.Trees;
import dev.stet.job.OnDelete;
import dev.stet.job.Option;
import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import dev.stet.report.Lineage;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateCacheTest {
  private Scratch job;

  @BeforeEach
  void setUp(@TempDir Path root) throws IOException {
    job = new Scratch(root).shell("(cat {in}; echo {level}) > {out}");
    job.fill(2, "input");
  }

  private Summary atLevel(String level, Option... options) {
    return job.with(once -> once.param("level", level)).apply(options);
  }

  private List<Path> heldWith(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String name : Trees.files(job.at(".stet"), _ -> true)) {
      if (Files.readString(job.at(".stet/" + name), ISO_8859_1).contains(text)) {
        found.add(job.at(".stet/" + name));
      }
    }
    return found;
  }

  @Test
  void aReplacedOutputIsMovedInAndOutAndNeverCopied() throws IOException {
    atLevel("1");
    Object file = Files.getAttribute(job.at("output/f00.txt"), "unix:ino");
    assertThat(heldWith("input 00")).isEmpty();
    atLevel("2");
    assertThat(Files.getAttribute(heldWith("input 001").getFirst(), "unix:ino")).isEqualTo(file);
    assertThat(heldWith("input 002")).isEmpty();
    FileTime replaced = Files.getLastModifiedTime(job.at("output/f00.txt"));

    assertThat(atLevel("1").restored()).isEqualTo(2);

    assertThat(Files.readAttributes(job.at("output/f00.txt"), "unix:ino,nlink"))
        .isEqualTo(Map.of("ino", file, "nlink", 1));
    assertThat(Files.getLastModifiedTime(job.at("output/f00.txt"))).isGreaterThan(replaced);
    assertThat(heldWith("input 001")).isEmpty();
    assertThat(atLevel("1").todo()).isZero();
  }

  @Test
  void aRestoredItemKeepsItsFactsItsDependenciesAndTheTimeOfItsCommand() throws IOException {
    job.write("rule", "a");
    job.shell("f=$(echo rule); cat $f {in} > {out}; echo '{\"rows\": {level}}' > $STET_FACTS");
    atLevel("1");
    Lineage first =
        job.with(once -> once.param("level", "1")).why(Path.of("f00.txt")).recorded().orElseThrow();
    atLevel("2");
    job.pass(Duration.ofHours(1));

    assertThat(atLevel("1").timeSaved()).isGreaterThanOrEqualTo(first.time());

    Lineage again =
        job.with(once -> once.param("level", "1")).why(Path.of("f00.txt")).recorded().orElseThrow();
    assertThat(again.result()).isEqualTo(Result.RESTORED);
    assertThat(again.facts()).isEqualTo(first.facts()).isNotEmpty();
    assertThat(again.firstMadeAt()).isEqualTo(first.processedAt()).isBefore(again.processedAt());
    job.write("rule", "b");
    assertThat(atLevel("1").processed()).isEqualTo(2);
  }

  @Test
  void theGuardCountsOnlyWhatTheCacheCannotServe() throws IOException {
    job.fill(14, "input");
    atLevel("1");
    atLevel("2", Option.YES);

    Plan plan = job.with(once -> once.param("level", "1")).plan();

    assertThat(plan.guard()).isEmpty();
    assertThat(plan.items()).extracting(Item::result).containsOnly(Result.RESTORED).hasSize(14);
    assertThat(job.with(once -> once.param("level", "3")).plan().guard()).isPresent();
  }

  @Test
  void theGuardOfALaterStepWaitsToSeeWhatTheCacheServes() throws IOException {
    job.fill(14, "input");
    BiFunction<String, String, Stet> steps =
        (one, two) ->
            Stet.of(
                Pipeline.builder()
                    .step("one", marking(Job.from(Path.of("data")), "one", one))
                    .step("two", marking(Job.fromSteps("one"), "two", two))
                    .build());
    steps.apply("1", "1").apply();
    steps.apply("2", "2").apply(Option.YES);

    assertThat(steps.apply("1", "1").apply().restored()).isEqualTo(28);

    assertThatThrownBy(() -> steps.apply("2", "3").apply())
        .hasMessageContaining("more than the guard allows");
    assertThat(job.read("two/f00.txt")).isEqualTo("input 001\n1\n");
  }

  private Job marking(JobBuilder step, String out, String level) {
    return step.directory(job.root)
        .out(Path.of(out))
        .param("level", level)
        .shell("(cat {in}; echo {level}) > {out}")
        .build();
  }

  @Test
  void anInputThatComesBackTakesItsKeptOutput() throws IOException {
    atLevel("1");
    job.delete("data/f01.txt");
    atLevel("1");
    job.fill(2, "input");

    assertThat(atLevel("1").restored()).isEqualTo(1);
  }

  @Test
  void foldersModesLinksAndUnchangedSidecarsComeBack() throws Exception {
    job.shell(
        "mkdir -p {out}/empty{level} {out}/sub; echo {level} > {out}/sub/a; cp {out}/sub/a {out}/twin; chmod 75{level} {out}/sub/a {out}/sub;"
            + " ln -s sub/ {out}/link{level}; ln -s $(printf 'x\\377') {out}/odd{level}; ln -sr {in} {out}/source; echo same > {out}.prj");
    String listing =
        "find output -path output/.stet -prune -o -printf '%p %y %m %l\\n' | sort; cat output/*/twin output/*.prj";
    atLevel("1");
    job.sh("(" + listing + ") > .before");
    atLevel("5");

    assertThat(atLevel("1").restored()).isEqualTo(2);

    job.sh("(" + listing + ") | cmp - .before; test -z \"$(find output -type f -links +1)\"");
  }

  @Test
  void twoFilesWithTheSameContentComeBackAsTwoFiles() throws IOException {
    job.shell("(cat {in}; echo {level}) > {out}; cp {out} {out}.copy");
    atLevel("1");
    atLevel("2");

    assertThat(atLevel("1").restored()).isEqualTo(2);

    for (String name : List.of("output/f00.txt", "output/f00.txt.copy")) {
      assertThat(job.at(name)).hasContent("input 001");
      assertThat(Files.getAttribute(job.at(name), "unix:nlink")).isEqualTo(1);
    }
  }

  @Test
  void anAlteredFileIsAMiss() throws IOException {
    atLevel("1");
    atLevel("2");
    Files.writeString(heldWith("input 001").getFirst(), "INPUT 001\n");

    Summary summary = atLevel("1");

    assertThat(List.of(summary.restored(), summary.processed())).containsOnly(1L);
    assertThat(job.read("output/f00.txt")).isEqualTo("input 001\n");
    assertThat(job.warnings).isEmpty();
  }

  @Test
  void forceDropsTheEarlierResultsOfItsItems() {
    atLevel("1");
    atLevel("2");

    assertThat(atLevel("1", Option.FORCE).processed()).isEqualTo(2);

    assertThat(atLevel("2").restored()).isZero();
  }

  @Test
  void whatNoTraceVouchesForIsNotServed() {
    job.set(settings -> settings.trace(TraceMode.OFF));
    atLevel("1");
    atLevel("2");
    job.set(settings -> settings.trace(TraceMode.ON));
    assertThat(atLevel("1").restored()).isZero();

    job.with(once -> once.param("level", "3")).adopt();
    atLevel("4");
    assertThat(atLevel("3").restored()).isZero();
  }

  @Test
  void aCommandThatLeavesAFileElsewhereRunsAgain() throws IOException {
    job.write("work.sh", "cp \"$1\" \"$2\"; echo \"$3\" > \"qc-${1##*/}\"");
    job.shell("sh work.sh {in} {out} {level}");
    atLevel("1");
    atLevel("2");

    assertThat(atLevel("1").processed()).isEqualTo(2);

    assertThat(job.read("qc-f00.txt")).isEqualTo("1\n");
  }

  @Test
  void aLogInAListedFolderCostsNoHit() throws IOException {
    job.write("work.sh", "ls > /dev/null; echo ran >> ran.log; (cat \"$1\"; echo \"$3\") > \"$2\"");
    job.shell("sh work.sh {in} {out} {level}");
    atLevel("1");
    atLevel("2");

    assertThat(atLevel("1").restored()).isEqualTo(2);
  }

  @Test
  void deleteAlsoForgetsWhatWasMadeFromAGroupOfTheInput() throws IOException {
    job.write("data/f00.txt", "personal");
    Function<String, Stet> steps =
        level ->
            Stet.of(
                Pipeline.builder()
                    .step(
                        "one",
                        marking(Job.from(Path.of("data")).onDelete(OnDelete.DELETE), "one", level))
                    .step(
                        "all",
                        marking(
                            Job.fromSteps("one").group("all").onDelete(OnDelete.DELETE),
                            "all",
                            level))
                    .step(
                        "last",
                        marking(Job.fromSteps("all").onDelete(OnDelete.DELETE), "last", level))
                    .build());
    steps.apply("1").apply();
    steps.apply("2").apply();
    assertThat(heldWith("personal")).hasSize(3);
    job.delete("data/f00.txt");

    steps.apply("2").apply();

    assertThat(heldWith("personal")).isEmpty();
    assertThat(heldWith("input 011")).hasSize(1);
    assertThat(steps.apply("2").rollback().obstacle().orElseThrow()).contains("on-delete");
  }

  @Test
  void resultsGoAfterFourteenDaysButNotOnAnIdleNight() throws IOException {
    atLevel("1");
    atLevel("2");
    job.pass(Duration.ofDays(15));
    atLevel("2");
    assertThat(heldWith("input 001")).hasSize(1);

    atLevel("3");

    assertThat(heldWith("input 001")).isEmpty();
    assertThat(heldWith("input 002")).hasSize(1);
  }

  @Test
  void beyondItsSizeTheOldestResultsGo() throws IOException {
    job.write("data/f00.txt", "x".repeat(100_000));
    job.set(settings -> settings.cacheSize(250_000));
    List.of("1", "2", "3", "4").forEach(this::atLevel);

    assertThat(heldWith("x1")).isEmpty();
    assertThat(job.with(once -> once.param("level", "4")).cache().caches().getFirst().bytes())
        .isBetween(200_000L, 250_000L);
    assertThat(atLevel("2").restored()).isEqualTo(2);
  }

  @Test
  void withReuseAnEarlierResultServesAnotherPath() throws IOException {
    job.set(settings -> settings.reuse(true));
    atLevel("1");
    job.write("data/f00.txt", "other");
    atLevel("1");
    job.write("data/g.txt", "input 00");

    assertThat(atLevel("1").restored()).isEqualTo(1);

    assertThat(job.read("output/g.txt")).isEqualTo("input 001\n");
  }

  @Test
  void offKeepsNothing() {
    job.set(JobBuilder::cacheOff);
    atLevel("1");
    atLevel("2");

    assertThat(atLevel("1").processed()).isEqualTo(2);
    assertThat(job.at(".stet")).doesNotExist();
  }

  @Test
  void aLinkIntoTheProjectIsMadeAgainWhenTheProjectMoves(@TempDir Path elsewhere)
      throws IOException {
    job.shell("ln -s {in} {out}").apply();
    Scratch moved =
        new Scratch(Files.move(job.root, elsewhere.resolve("moved"))).shell("ln -s {in} {out}");
    Files.createDirectory(job.root);

    moved.apply();

    assertThat(moved.read("output/f00.txt")).isEqualTo("input 00");
  }

  @Test
  void aParamThatFailedGoesBackWithoutACommand() {
    job.shell("test {level} != bad; (cat {in}; echo {level}) > {out}");
    atLevel("1");
    assertThat(atLevel("bad").failed()).isEqualTo(2);
    assertThat(atLevel("1").restored()).isEqualTo(2);
    atLevel("bad");
    atLevel("2");

    assertThat(atLevel("1").restored()).isEqualTo(2);
  }

  @Test
  void aForcedRunThatFailedIsNotPassedOver() throws IOException {
    job.shell("test ! -e .broken; (cat {in}; echo {level}) > {out}")
        .set(settings -> settings.depends("!.broken"));
    atLevel("1");
    atLevel("2");
    atLevel("1");
    job.write(".broken", "");
    atLevel("1", Option.FORCE);
    job.delete(".broken");

    assertThat(atLevel("1").processed()).isEqualTo(2);
  }

  @Test
  void aResultThatATrialRejectedServesWhenTheFileGoes() throws IOException {
    job.write("1.sed", "s/input/one/\n");
    job.shell("cat *.sed | sed -f - {in} > {out}").apply();
    job.write("2.sed", "s/one/two/\n");
    job.apply();
    job.delete("2.sed");
    assertThat(job.stet().plan().summary().restored()).isEqualTo(2);

    assertThat(job.apply().restored()).isEqualTo(2);
    assertThat(job.trials).isEmpty();
    assertThat(job.read("output/f01.txt")).isEqualTo("one 01");
  }

  @Test
  void aResultIsServedOnlyWithTheExclusionsThatItWasMadeWith() throws IOException {
    job.write("conf", "a");
    job.shell("(cat {in} $(echo conf); echo {level}) > {out}");
    job.with(once -> once.param("level", "1").depends("!conf")).apply();
    atLevel("2");
    job.write("conf", "b");

    assertThat(atLevel("1").restored()).isZero();
    job.with(once -> once.param("level", "3").depends("!*.log")).apply();
    assertThat(atLevel("1").restored()).isEqualTo(2);
  }

  @Test
  void aPlanPromisesNoResultThatIsTooOld() {
    atLevel("1");
    atLevel("2");
    job.pass(Duration.ofDays(15));

    assertThat(job.with(once -> once.param("level", "1")).plan().summary().restored()).isZero();
  }

  @Test
  void deleteReachesAStepThatReadsTheOutputInALaterRun() throws IOException {
    job.write("data/f00.txt", "personal");
    job.write("lists/all", "x");
    Pipeline steps =
        Pipeline.builder()
            .step("one", marking(Job.from(Path.of("data")).onDelete(OnDelete.DELETE), "one", "1"))
            .step(
                "two",
                Job.from(Path.of("lists"))
                    .directory(job.root)
                    .out(Path.of("two"))
                    .needs("one")
                    .onDelete(OnDelete.DELETE)
                    .shell("cat one/*.txt > {out}")
                    .build())
            .build();
    Stet.of(steps).apply();
    job.delete("data/f00.txt");
    Stet.of(steps.upTo("one")).apply();

    Stet.of(steps).apply();

    assertThat(job.read("two/all")).isEqualTo("input 011\n");
    assertThat(heldWith("personal")).isEmpty();
  }

  @Test
  void deleteReachesResultsThatNoEntryLeadsToAnyMore() throws IOException {
    job.set(settings -> settings.onDelete(OnDelete.DELETE)).write("data/f00.txt", "personal");
    atLevel("1");
    atLevel("2");
    Files.move(job.at("output"), job.at("moved"));
    job.set(settings -> settings.out(Path.of("moved")));
    atLevel("3");
    job.delete("data/f00.txt");

    atLevel("3");

    assertThat(heldWith("personal")).isEmpty();
  }

  @Test
  void aLostStateCostsOnlyTheResultsOfInputsThatWentWithIt() throws IOException {
    job.set(settings -> settings.onDelete(OnDelete.DELETE)).write("data/f00.txt", "personal");
    atLevel("1");
    atLevel("2");
    job.delete("output");
    job.delete("data/f00.txt");

    assertThat(atLevel("1").restored()).isEqualTo(1);

    assertThat(heldWith("personal")).isEmpty();
  }

  @Test
  void deleteReachesAValueThatEachHasLostAndAGroupThatLeftTheInputOut() throws IOException {
    job.write("data/f00.txt", "personal");
    BiFunction<String, String, Stet> steps =
        (size, leftOut) ->
            Stet.of(
                Pipeline.builder()
                    .step(
                        "one",
                        marking(
                            Job.from(Path.of("data"))
                                .onDelete(OnDelete.DELETE)
                                .each("size", size)
                                .outName("{size}/{path}"),
                            "one",
                            "1"))
                    .step(
                        "all",
                        marking(
                            Job.fromSteps("one")
                                .group("all")
                                .exclude(leftOut)
                                .onDelete(OnDelete.DELETE),
                            "all",
                            "1"))
                    .build());
    steps.apply("1", "none").apply();
    steps.apply("2", "**/f00.txt").apply(Option.ALLOW_DELETES);
    assertThat(heldWith("personal")).hasSize(2);
    job.delete("data/f00.txt");

    steps.apply("2", "**/f00.txt").apply();

    assertThat(heldWith("personal")).isEmpty();
  }

  @Test
  void deleteReachesALaterItemThatHadFailedOnTheLastVersion() throws IOException {
    job.write("data/f00.txt", "personal");
    Stet steps =
        Stet.of(
            Pipeline.builder()
                .step(
                    "one", marking(Job.from(Path.of("data")).onDelete(OnDelete.DELETE), "one", "1"))
                .step(
                    "two",
                    Job.fromSteps("one")
                        .directory(job.root)
                        .out(Path.of("two"))
                        .onDelete(OnDelete.DELETE)
                        .shell("grep -v broken {in} > {out}")
                        .build())
                .build());
    steps.apply();
    job.write("data/f00.txt", "broken");
    assertThat(steps.apply().failed()).isEqualTo(1);
    job.delete("data/f00.txt");

    steps.apply();

    assertThat(heldWith("personal")).isEmpty();
  }

  @Test
  void cleanRemovesTheEarlierResultsToo() throws IOException {
    atLevel("1");
    atLevel("2");
    job.delete("data/f00.txt");
    atLevel("2");

    job.with(once -> once.param("level", "2")).clean(Option.YES);

    assertThat(heldWith("input 00")).isEmpty();
  }

  @Test
  void aTeamReadsOldOutputsOnlyIfItCanReadTheNewOnes() throws Exception {
    job.sh("chmod 2775 .; mkdir -m 700 output");
    atLevel("1");

    job.sh("test -z \"$(find .stet/cache.d -mindepth 1 -maxdepth 1 -type d -perm /077)\"");
  }
}
