package dev.stet.laws;

import dev.stet.disk.Fault;
import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * Commands that write in place lose neither the last good outputs nor a user's files, wherever a
 * fault strikes. {@link MakesProject} checks that after every run. With ten times the cases, the
 * laws try each layout with each fault.
 */
class MakesLawsTest {
  private static final Set<String> ALL_FAIL = Set.copyOf(MakesProject.STEMS);
  private static final Set<String> NONE_FAILS = Set.of();

  /** Without check-outputs, which would mend some faults before they were seen. */
  private static final World PLAIN = new World(World.Kind.UNCHECKED, Check.STAT, Stamps.EXACT, 1);

  private sealed interface Event {}

  private record Write(String stem, int version) implements Event {}

  private record Remove(String stem) implements Event {}

  private record AddUsersFiles(String stem, String name) implements Event {}

  private record Run(Set<String> failing) implements Event {}

  private record CutRun(int step, Fault fault, Set<String> failing) implements Event {}

  @Provide
  Arbitrary<World> worlds() {
    return World.of(World.Kind.MIRROR, World.Kind.UNCHECKED, World.Kind.KEEPING_APART);
  }

  @Provide
  Arbitrary<MadeLayout> singleEntries() {
    return Arbitraries.of(EnumSet.complementOf(EnumSet.of(MadeLayout.ALL)));
  }

  @Provide
  Arbitrary<MadeLayout> folders() {
    return Arbitraries.of(MadeLayout.NEW_FOLDER, MadeLayout.STANDING_FOLDER);
  }

  @Provide
  Arbitrary<List<Event>> histories() {
    Arbitrary<String> stems = Arbitraries.of(MakesProject.STEMS);
    Arbitrary<Set<String>> failing = stems.set().ofMaxSize(2);
    Arbitrary<Integer> steps = Arbitraries.randomValue(random -> random.nextInt(200));
    Arbitrary<Event> writes = Combinators.combine(stems, Arbitraries.of(1, 2, 3, 4)).as(Write::new);
    Arbitrary<Event> cuts =
        Combinators.combine(steps, Arbitraries.of(Fault.class), failing).as(CutRun::new);
    Arbitrary<Event> usersFiles =
        Combinators.combine(stems, Arbitraries.of("notes", ".keep")).as(AddUsersFiles::new);
    return Cases.evenly(
        Arbitraries.oneOf(
            List.of(
                writes,
                writes,
                cuts,
                cuts,
                usersFiles,
                stems.map(Remove::new),
                failing.map(Run::new))),
        4,
        20);
  }

  /**
   * Each kind of entry is alone here, because the syncs for one would hide another's missing sync.
   */
  @Property(tries = 8, shrinking = ShrinkingMode.OFF)
  void eachKindOfOutputSurvivesALossOfPowerAtEveryStep(
      @ForAll("singleEntries") MadeLayout layout, @ForAll boolean isFirstRun) {
    MakesProject project =
        isFirstRun ? new MakesProject(PLAIN, layout, seeded()) : built(layout, "a");
    project.write("a", 2);
    atEveryStep(project, _ -> {}, Fault.POWER_LOSS, NONE_FAILS);
  }

  /** One item changes. The other fails, and has files of the user's among its outputs. */
  @Property(tries = 2, shrinking = ShrinkingMode.OFF)
  void severalItemsSurviveAFaultAtEveryStep(@ForAll MadeLayout layout, @ForAll Fault fault) {
    MakesProject project = built(layout, "a", "b");
    project.addUsersFiles("b", "notes");
    project.write("a", 2);
    project.write("b", 2);
    atEveryStep(project, _ -> {}, fault, Set.of("b"));
  }

  @Property(tries = 2, shrinking = ShrinkingMode.OFF)
  void theRunAfterAKillSurvivesAFaultAtEveryStep(@ForAll MadeLayout layout, @ForAll Fault fault) {
    MakesProject project = built(layout, "a");
    project.addUsersFiles("a", "notes");
    project.write("a", 2);
    atEveryStep(project, MakesProject::runUntilKilledInCommand, fault, NONE_FAILS);
  }

  /** The recovery must not count on anything that the killed run left without a sync. */
  @Property(tries = 1, shrinking = ShrinkingMode.OFF)
  void aKillAtEveryStepAndThenALossOfPowerAtEveryStepOfTheRecoveryLoseNothing(
      @ForAll("singleEntries") MadeLayout layout) {
    MakesProject project = built(layout, "a");
    project.write("a", 2);
    boolean struck = true;
    for (int kill = 0; struck; kill++) {
      MakesProject killed = new MakesProject(project);
      struck = killed.runUntil(kill, Fault.KILL, NONE_FAILS);
      boolean isRecovering = killed.needsRecovery();
      for (int step = 0; isRecovering; step++) {
        // A copy of a disk is all synced, so the kill is played again.
        MakesProject survivor = new MakesProject(project);
        try {
          survivor.runUntil(kill, Fault.KILL, NONE_FAILS);
          survivor.runUntil(step, Fault.POWER_LOSS, ALL_FAIL);
          isRecovering = survivor.needsRecovery();
          survivor.run(ALL_FAIL);
        } catch (AssertionError e) {
          throw new AssertionError("at steps " + kill + " and " + step + ": " + e.getMessage(), e);
        }
      }
    }
  }

  /** The last run shows whether stet still knows who creates the folder. */
  @Property(tries = 2, shrinking = ShrinkingMode.OFF)
  void aKilledFirstRunThenAGoodOneThenALossOfPowerLoseNothing(
      @ForAll("folders") MadeLayout layout) {
    Random random = seeded();
    boolean struck = true;
    for (int kill = 0; struck; kill++) {
      MakesProject project = new MakesProject(PLAIN, layout, random);
      project.write("a", 1);
      try {
        struck = project.runUntil(kill, Fault.KILL, NONE_FAILS);
        project.runUntil(Integer.MAX_VALUE, Fault.POWER_LOSS, NONE_FAILS);
        project.write("a", 2);
        project.run(NONE_FAILS).ok();
      } catch (AssertionError e) {
        throw new AssertionError("after a kill at step " + kill + ": " + e.getMessage(), e);
      }
    }
  }

  @Property(tries = 60)
  void anyHistoryOfEditsFailuresAndFaultsLosesNothing(
      @ForAll("worlds") World world,
      @ForAll MadeLayout layout,
      @ForAll("histories") List<Event> history) {
    MakesProject project = new MakesProject(world, layout, seeded());
    project.write("a", 1);
    project.write("b", 1);
    for (Event event : history) {
      switch (event) {
        case Write(String stem, int version) -> project.write(stem, version);
        case Remove(String stem) -> project.remove(stem);
        case AddUsersFiles(String stem, String name) -> project.addUsersFiles(stem, name);
        case Run(Set<String> failing) -> project.run(failing);
        case CutRun(int step, Fault fault, Set<String> failing) ->
            project.runUntil(step, fault, failing);
      }
    }
    project.run(ALL_FAIL);
    project.assertConverges();
  }

  private static MakesProject built(MadeLayout layout, String... stems) {
    MakesProject project = new MakesProject(PLAIN, layout, seeded());
    for (String stem : stems) {
      project.write(stem, 1);
      project.assertConverges();
    }
    return project;
  }

  /** After each fault, a run whose commands all fail shows what stet has brought back. */
  private static void atEveryStep(
      MakesProject project, Consumer<MakesProject> first, Fault fault, Set<String> failing) {
    boolean struck = true;
    for (int step = 0; struck; step++) {
      MakesProject survivor = new MakesProject(project);
      try {
        first.accept(survivor);
        struck = survivor.runUntil(step, fault, failing);
        survivor.run(ALL_FAIL);
        survivor.run(NONE_FAILS).ok();
      } catch (AssertionError e) {
        throw new AssertionError("after " + fault + " at step " + step + ": " + e.getMessage(), e);
      }
    }
  }

  /** Decides what a loss of power keeps. */
  private static Random seeded() {
    return new Random(Long.getLong("stet.laws.seed", 1));
  }
}
