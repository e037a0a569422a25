package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import dev.stet.job.Option;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** What a run redoes, and what it leaves alone. */
class RunLawsTest extends Cases {
  @Property(tries = 60)
  void aSecondRunDoesNothing(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("edits") List<Edit> edits) {
    Project project = built(world, start);
    edits.forEach(edit -> edit.applyTo(project));
    project.apply().ok();
    Map<String, FileTime> published = mtimes(project);
    project.disk.pass(Duration.ofSeconds(3));

    Heard second = project.apply().ok();

    assertThat(second.items).isEmpty();
    assertThat(second.ran).isEmpty();
    assertThat(mtimes(project)).isEqualTo(published);
    boolean trustsStamps =
        world.check() == Check.MTIME
            || (world.check() == Check.STAT && world.stamps().kind() != Stamps.Kind.INVENTED);
    long bytes = project.inputs().values().stream().mapToLong(String::length).sum();
    assertThat(project.apply().summary.bytesRead())
        .as("read once stamps have settled")
        .isEqualTo(trustsStamps ? 0 : bytes);
  }

  @Property(tries = 80)
  void exactlyTheFailedItemsComeBackUntilTheySucceed(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("someInputs") Set<String> broken,
      @ForAll boolean editIsTakenBack) {
    Assume.that(world.kind() != World.Kind.REUSING);
    Project project = built(world, start);
    Map<String, String> good = project.inputs();
    good.keySet().forEach(input -> project.write("data/" + input, "p9"));
    project.broken.addAll(broken);
    project.broken.retainAll(good.keySet());

    assertThat(project.apply().ended().paths(Result.FAILED)).isEqualTo(project.broken);

    for (String input : project.broken) {
      if (world.kind() != World.Kind.LOADING) {
        assertThat(project.outputs())
            .as("the last good outputs")
            .containsAllEntriesOf(project.rebuilt(input, good.get(input)));
      }
      project.write("data/" + input, editIsTakenBack ? good.get(input) : "p9");
    }
    while (!project.broken.isEmpty()) {
      Set<String> failing = Set.copyOf(project.broken);
      project.broken.remove(Collections.min(failing));
      Heard retry = project.apply().ended();
      assertThat(retry.ran).containsExactlyInAnyOrderElementsOf(failing);
      assertThat(retry.items).allMatch(item -> item.reason() == Reason.RETRY);
      assertThat(retry.paths(Result.FAILED)).isEqualTo(project.broken);
    }
    assertThat(project.assertConverges().items).isEmpty();
  }

  @Property(tries = 150)
  void editsRedoExactlyTheInputsWhoseContentDiffers(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("inputEdits") List<Edit> edits) {
    Project project = built(world, start);
    Map<String, String> before = project.inputs();
    edits.forEach(edit -> edit.applyTo(project));

    Heard run = project.assertConverges();

    assertThat(run.paths(Result.PROCESSED, Result.REUSED))
        .isEqualTo(changed(before, project.inputs()));
    before.keySet().removeAll(project.inputs().keySet());
    assertThat(run.paths(Result.PRUNED)).isEqualTo(before.keySet());
  }

  @Property(tries = 60)
  void aChangeOfTheRecipeRedoesEverything(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll Edit.Part part,
      @ForAll @IntRange(min = 1, max = 2) int value) {
    Project project = built(world, start);
    new Edit.Revise(part, value).applyTo(project);
    Assume.that(!project.recipe.equals(ModelRecipe.FIRST));

    Heard run = project.assertConverges();

    assertThat(run.paths(Result.PROCESSED)).isEqualTo(project.inputs().keySet());
    assertThat(run.items).allMatch(item -> item.reason() == Reason.RECIPE);
  }

  @Property(tries = 60)
  void aTouchACopyToAnotherPlaceAndOtherSettingsRedoNothing(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll Check check,
      @ForAll @IntRange(min = 1, max = 8) int jobs) {
    Project project = built(world, start);
    Map<String, String> all = project.files("");
    project.delete("data");
    project.home = project.disk.path("/some/other place");
    all.forEach(project::write);
    project.settings =
        job -> job.jobs(jobs).readers(jobs).check(check).timeout(Duration.ofHours(jobs)).guard(0.1);

    assertThat(project.assertConverges().items).isEmpty();
  }

  @Property(tries = 100)
  void anInputWrittenWhileItsActionRunsIsNeverTakenForDone(
      @ForAll("worlds") World world,
      @ForAll boolean beforeReading,
      @ForAll boolean takenBack,
      @ForAll boolean settled) {
    Project project = new Project(world);
    project.write("data/a.txt", "p1");
    project.disk.pass(Duration.ofSeconds(settled ? 10 : 0));
    (beforeReading ? project.beforeReading : project.afterReading)
        .put("a.txt", () -> project.write("data/a.txt", "p2"));

    // Between the two tries the action runs on a copy, which shows that it was not the writer.
    assertThat(project.apply().ok().ran).containsExactly("a.txt", "a.txt", "a.txt");

    project.assertRebuilt();
    project.write("data/a.txt", takenBack ? "p1" : "p2");
    project.assertConverges();
  }

  @Property(tries = 60)
  void aFileOfTheRecipeThatChangesDuringARunStopsIt(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll boolean takenBack) {
    Project project = new Project(world);
    start.forEach(edit -> edit.applyTo(project));
    project.beforeReading.put("d/a.txt", () -> project.write("lookup.csv", "l"));

    Heard run = project.apply().ended();

    assertThat(run.summary.problems())
        .singleElement()
        .extracting(Failure::error)
        .asString()
        .contains("lookup.csv changed");
    assertThat(run.paths(Result.PROCESSED)).doesNotContain("d/a.txt");
    new Edit.Revise(Edit.Part.LOOKUP, takenBack ? 0 : 1).applyTo(project);
    project.assertConverges();
  }

  @Property(tries = 60)
  void planWritesNothingAndPredictsTheGuard(
      @ForAll("mirrors") World world,
      @ForAll @IntRange(max = 14) int edited,
      @ForAll @IntRange(max = 14) int removed,
      @ForAll Set<Option> given) {
    int all = 24;
    Project project = new Project(world);
    project.settings = job -> job.guard(0.5);
    IntStream.range(0, all).forEach(n -> project.write("data/" + n + ".txt", "p1"));
    project.apply().ok();
    Map<String, String> before = project.outputs();
    IntStream.range(0, edited).forEach(n -> project.write("data/" + n + ".txt", "p2"));
    IntStream.range(all - removed, all).forEach(n -> project.delete("data/" + n + ".txt"));
    int due = Math.min(edited, all - removed);
    boolean stops =
        (due > 10
                && due > (all - removed) / 2.0
                && !given.contains(Option.YES)
                && !given.contains(Option.FORCE))
            || (removed > all / 2 && !given.contains(Option.ALLOW_DELETES));
    Option[] options = given.toArray(Option[]::new);

    Plan plan = project.plan(_ -> {}, options);
    assertThat(project.disk.steps()).as("the writes of a plan").isZero();
    Heard run = project.apply(options);

    assertThat(plan.guard().isPresent()).isEqualTo(stops);
    if (stops) {
      assertThat(run.stop).hasMessage(plan.guard().get());
      assertThat(project.outputs()).isEqualTo(before);
    } else {
      assertThat(Heard.reasons(run.ok().items)).isEqualTo(Heard.reasons(plan.items()));
      project.assertRebuilt();
    }
  }

  @Property(tries = 60)
  void nothingIsPrunedUnderAFolderThatCannotBeSeen(
      @ForAll("mirrors") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll boolean unmounted) {
    Project project = new Project(world);
    project.disk.byHand(
        () -> project.disk.setMounted(Files.createDirectory(project.at("data/d")), true));
    start.forEach(edit -> edit.applyTo(project));
    project.assertConverges();
    Map<String, String> hidden = project.files("data/d");
    Map<String, String> before = project.files("out/d");
    project.write("data/d.txt", "p9");
    project.disk.setListable(project.at("data/d"), unmounted);
    project.disk.setMounted(project.at("data/d"), !unmounted);
    if (unmounted) {
      hidden.keySet().forEach(name -> project.delete("data/d/" + name));
    }

    Heard run = project.apply().ended();

    assertThat(run.summary.problems())
        .singleElement()
        .extracting(Failure::error)
        .asString()
        .contains("/job/data/d");
    assertThat(run.items).extracting(Item::path).containsExactly("d.txt");
    assertThat(project.files("out/d")).isEqualTo(before);
    project.disk.setListable(project.at("data/d"), true);
    project.disk.setMounted(project.at("data/d"), true);
    hidden.forEach((name, text) -> project.write("data/d/" + name, text));
    assertThat(project.assertConverges().items).isEmpty();
  }

  private static Map<String, FileTime> mtimes(Project project) {
    Map<String, FileTime> mtimes = new TreeMap<>();
    for (String name : project.files("out").keySet()) {
      project.disk.byHand(
          () -> mtimes.put(name, Files.getLastModifiedTime(project.at("out/" + name))));
    }
    return mtimes;
  }
}
