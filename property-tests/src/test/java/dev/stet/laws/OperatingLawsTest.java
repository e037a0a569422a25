package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.disk.Fault;
import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import dev.stet.job.Option;
import dev.stet.report.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Adopt, reuse, verify and max-time each spare or spread work, and none of them breaks the law. */
class OperatingLawsTest extends Cases {
  @Property(tries = 80)
  void adoptAfterACosmeticChangeLeavesExactlyWhatChangedOrFailed(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("inputEdits") List<Edit> edits,
      @ForAll("someInputs") Set<String> broken) {
    Project project = built(world, start);
    project.broken.addAll(broken);
    Set<String> failed = project.apply(Option.FORCE).ended().paths(Result.FAILED);
    Map<String, String> before = project.inputs();
    before.keySet().removeAll(failed);
    project.disk.pass(Duration.ofSeconds(3));
    edits.forEach(edit -> edit.applyTo(project));
    Set<String> due = changed(before, project.inputs());
    // Without outputs only its stamp tells that an input is new, so that must be right.
    boolean datable =
        !world.stamps().skew().isNegative() && world.stamps().kind() != Stamps.Kind.NO_CTIME;
    Assume.that(world.kind() != World.Kind.LOADING || datable);
    project.settings = job -> job.recipeVersion("a comment was added");

    Heard adoption = project.run(_ -> {}, Stet::adopt).ok();

    assertThat(adoption.ran).isEmpty();
    assertThat(adoption.paths(Result.PLANNED)).isEqualTo(due);
    assertThat(project.assertConverges().paths(Result.PROCESSED, Result.REUSED)).isEqualTo(due);
  }

  @Property(tries = 40)
  void adoptAfterALostManifestLeavesExactlyTheInputsNewerThanTheirOutputs(
      @ForAll("archives") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("someInputs") Set<String> edited) {
    Project project = built(world, start);
    project.delete("out/.stet");
    edited.forEach(input -> project.write("data/" + input, "p9"));

    project.run(_ -> {}, Stet::adopt).ok();

    assertThat(project.assertConverges().ran).containsExactlyInAnyOrderElementsOf(edited);
  }

  @Property(tries = 8)
  void adoptSurvivesAFaultAtEveryStep(
      @ForAll("mirrors") World world, @ForAll("starts") List<Edit> start, @ForAll Fault fault) {
    Project project = built(world, start);
    project.write("data/d.txt", "p9");
    project.settings = job -> job.recipeVersion("a comment was added");
    boolean struck = true;
    for (int step = 0; struck; step++) {
      Project survivor = new Project(project);
      survivor.disk.failAt(step, fault);
      survivor.attempt(_ -> {}, Stet::adopt);
      struck = survivor.disk.recover(new Random(step));
      survivor.run(_ -> {}, Stet::adopt).ok();
      assertThat(survivor.assertConverges().ran).containsExactly("d.txt");
    }
  }

  @Property(tries = 80)
  void reuseRunsNothingForContentThatAnotherInputHadUnlessItsOutputIsSpoilt(
      @ForAll("reusing") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("inputEdits") List<Edit> edits,
      @ForAll boolean spoilt) {
    Assume.that(edits.stream().noneMatch(Edit.Companion.class::isInstance));
    Project project = built(world, start);
    Map<String, String> before = project.inputs();
    if (spoilt) {
      project
          .outputs()
          .forEach((name, text) -> project.write("out/" + name, text.replace('|', '!')));
    }
    edits.forEach(edit -> edit.applyTo(project));
    Map<String, String> now = project.inputs();

    Heard run = project.apply().ok();
    // An altered output is never deleted, so the user removes those of the inputs that are gone.
    for (String gone : spoilt ? run.paths(Result.PRUNED) : Set.<String>of()) {
      assertThat(project.outputs().entrySet()).anyMatch(file -> file.getKey().startsWith(gone));
      project.delete("out/" + gone);
      project.delete("out/" + gone + ".aux");
    }
    assertThat(project.assertConverges().items).isEmpty();

    assertThat(run.ran)
        .containsExactlyInAnyOrderElementsOf(
            now.keySet().stream()
                .filter(input -> spoilt || !before.containsValue(now.get(input)))
                .toList());
  }

  @Property(tries = 40)
  void verifyFindsWhatNoStampShowsAndRepairHasExactlyThatRedone(
      @ForAll("mirrors") World world,
      @ForAll("someInputs") Set<String> rotten,
      @ForAll boolean inputs) {
    Project project =
        built(
            world,
            Edit.INPUTS.stream()
                .<Edit>map(input -> new Edit.Write(input, "p1", Edit.Dated.NOW))
                .toList());
    rotten.forEach(name -> project.disk.rot(project.at((inputs ? "data/" : "out/") + name)));

    assertThat(project.run(_ -> {}, Stet::verify).ok().paths(Result.PLANNED)).isEqualTo(rotten);
    project.run(_ -> {}, Stet::repair).ok();

    assertThat(project.assertConverges().ran).containsExactlyInAnyOrderElementsOf(rotten);
  }

  @Property(tries = 20)
  void theAuditFindsRotWithinItsPeriodHoweverOftenTheJobRuns(
      @ForAll("mirrors") World world,
      @ForAll("someInputs") Set<String> rotten,
      @ForAll @IntRange(min = 1, max = 14) int runs) {
    Project project =
        built(
            world,
            Edit.INPUTS.stream()
                .<Edit>map(input -> new Edit.Write(input, "p1", Edit.Dated.NOW))
                .toList());
    rotten.forEach(name -> project.disk.rot(project.at("data/" + name)));
    List<String> ran = new ArrayList<>();

    for (int run = 0; run < runs; run++) {
      project.disk.pass(Project.AUDIT.dividedBy(runs).plusMillis(1));
      ran.addAll(project.apply().ok().ran);
    }

    assertThat(ran).containsExactlyInAnyOrderElementsOf(rotten);
    project.assertRebuilt();
  }

  @Property(tries = 5)
  void maxTimeSpreadsARebuildOverNightsWithoutTheGuardAndWithNothingDoneTwice(
      @ForAll @IntRange(max = 3) int slow, @ForAll boolean forced) {
    Duration maxTime = Duration.ofMillis(100);
    Project project = new Project(new World(World.Kind.MIRROR, Check.HASH, Stamps.EXACT, 1));
    project.settings = job -> job.guard(0.5);
    IntStream.range(10, 26).forEach(n -> project.write("data/" + n + ".txt", "p1"));
    project.apply().ok();
    new Edit.Revise(Edit.Part.PARAM, forced ? 0 : 1).applyTo(project);
    String last = 10 + slow + ".txt";
    project.afterReading.put(last, () -> sleep(maxTime));

    Heard first =
        project
            .run(
                job -> job.maxTime(maxTime), stet -> stet.apply(forced ? Option.FORCE : Option.YES))
            .ok();

    assertThat(first.ran).allMatch(input -> input.compareTo(last) <= 0);
    assertThat(project.assertConverges().ran)
        .containsExactlyInAnyOrderElementsOf(first.paths(Result.DEFERRED))
        .hasSize(16 - first.ran.size());
  }

  @Provide
  Arbitrary<World> archives() {
    return World.of(World.Kind.ARCHIVE);
  }

  @Provide
  Arbitrary<World> reusing() {
    return World.of(World.Kind.REUSING);
  }

  private static void sleep(Duration time) {
    try {
      Thread.sleep(time);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
