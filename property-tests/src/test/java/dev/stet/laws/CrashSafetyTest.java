package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.disk.Fault;
import dev.stet.job.Option;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A run is stopped at each of its writes, syncs, renames and removals in turn. */
class CrashSafetyTest extends Cases {
  @Property(tries = 5)
  void aFirstRunSurvivesAFaultAtEveryStep(
      @ForAll("worlds") World world, @ForAll("starts") List<Edit> start, @ForAll Fault fault) {
    Project project = new Project(world);
    start.forEach(edit -> edit.applyTo(project));
    Project empty = new Project(world);
    Faults.atEveryStep(project, fault, survivor -> converge(survivor, empty));
  }

  @Property(tries = 12)
  void aRunAfterEditsSurvivesAFaultAtEveryStep(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("edits") List<Edit> edits,
      @ForAll Fault fault) {
    Project before = built(world, start);
    Project project = new Project(before);
    edits.forEach(edit -> edit.applyTo(project));
    Faults.atEveryStep(project, fault, survivor -> converge(survivor, before));
  }

  @Property(tries = 12)
  void aRunAfterEditsSurvivesALossOfPowerAtEveryStep(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("edits") List<Edit> edits) {
    aRunAfterEditsSurvivesAFaultAtEveryStep(world, start, edits, Fault.POWER_LOSS);
  }

  /** Most inputs change, so that the batches are full. Some fail on their first try. */
  @Property(tries = 16)
  void batchesAndRetriesSurviveAFaultAtEveryStep(
      @ForAll("withBatchesOrRetries") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("starts") List<Edit> edits,
      @ForAll Fault fault) {
    aRunAfterEditsSurvivesAFaultAtEveryStep(world, start, edits, fault);
  }

  /** With other work in the run, that work's syncs would hide one that is missing here. */
  @Property(tries = 16)
  void aRunThatOnlyPrunesSurvivesALossOfPowerAtEveryStep(
      @ForAll("mirrors") World world, @ForAll("starts") List<Edit> start) {
    Project project = built(world, start);
    project.delete("data/d.txt");
    project.delete("data/d/e/b.txt");
    Faults.atEveryStep(project, Fault.POWER_LOSS, Project::assertConverges);
  }

  @Property(tries = 4)
  void aCompactionSurvivesAFaultAtEveryStep(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll boolean first,
      @ForAll Fault fault) {
    Project before = aboutToCompact(built(world, start), first ? 1 : 2);
    Project project = new Project(before);
    new Edit.Revise(Edit.Part.PARAM, 1).applyTo(project);
    Faults.atEveryStep(project, fault, survivor -> converge(survivor, before));
  }

  /** The second run must not count on anything that the first one left in the cache. */
  @Property(tries = 6)
  void aKilledRunThenAGoodOneThenALossOfPowerLoseNothing(
      @ForAll("worlds") World world, @ForAll("starts") List<Edit> start, @ForAll boolean compacts) {
    Project project = compacts ? aboutToCompact(built(world, start), 1) : new Project(world);
    start.forEach(edit -> edit.applyTo(project));
    new Edit.Revise(Edit.Part.PARAM, 1).applyTo(project);
    Faults.atEveryStep(
        project,
        Fault.KILL,
        survivor -> {
          new Edit.Revise(Edit.Part.PARAM, 2).applyTo(survivor);
          survivor.disk.failAt(Integer.MAX_VALUE, Fault.POWER_LOSS);
          survivor.apply().ok();
          assertThat(survivor.assertConverges().items).as("what was lost").isEmpty();
        });
  }

  @Property(tries = 1)
  void aForcedRunThatHasBegunIsFinishedByTheNextWithoutTheGuard(@ForAll("mirrors") World world) {
    Project project = new Project(world);
    project.settings = job -> job.guard(0.5);
    IntStream.range(0, 12).forEach(n -> project.write("data/" + n + ".txt", "p1"));
    project.apply().ok();
    boolean struck = true;
    for (int step = 0; struck; step++) {
      Project survivor = new Project(project);
      survivor.disk.failAt(step, Fault.POWER_LOSS);
      Heard cut = survivor.attempt(_ -> {}, stet -> stet.apply(Option.FORCE));
      struck = survivor.disk.recover(new Random(step));
      if (!cut.ran.isEmpty()) {
        Set<String> redone = new HashSet<>(cut.ran);
        redone.addAll(survivor.apply().ok().ran);
        assertThat(redone).as("after step " + step).hasSize(12);
      }
    }
  }

  private static void converge(Project survivor, Project before) {
    Faults.maybeTakeEditsBack(survivor, before);
    survivor.assertConverges();
  }

  /** Runs a project until one more run that redoes everything would cause its nth compaction. */
  private static Project aboutToCompact(Project young, int nth) {
    Project project = young;
    for (int runs = 0, compactions = 0; runs < 100; runs++) {
      Project older = new Project(project);
      older.recipe =
          new ModelRecipe(project.recipe.version().equals("1") ? "2" : "1", "x", "k", "{path}");
      older.apply().ok();
      if (!Objects.equals(snapshot(older), snapshot(project)) && ++compactions == nth) {
        return project;
      }
      project = older;
    }
    throw new AssertionError("the journal was never compacted");
  }

  private static String snapshot(Project project) {
    return project.stored().get("manifest.snapshot");
  }
}
