package dev.stet.laws;

import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The laws of rollback for one job, with sidecars, folder outputs, kept items and failed ones. */
class JobRollbackLawsTest extends RollbackLaws {
  private static final String NEWCOMER = "new.txt";

  /** If {@code meetsAFile}, a new input's output replaces a file that stet did not make. */
  record JobNight(
      World world, List<Edit> start, List<Edit> edits, Set<String> broken, boolean meetsAFile)
      implements Night {
    @Override
    public Subject prepare() {
      Project before = built(world, start);
      Project project = new Project(before);
      edits.forEach(edit -> edit.applyTo(project));
      project.broken.addAll(broken);
      if (meetsAFile) {
        project.write("data/" + NEWCOMER, "p1");
        project.write("out/" + project.recipe.outputOf(NEWCOMER), OneJob.BY_HAND);
      }
      return new OneJob(project, before);
    }
  }

  private record OneJob(Project project, Project before) implements Subject {
    static final String BY_HAND = "made by hand";

    @Override
    public Subject copy() {
      return new OneJob(new Project(project), before);
    }

    @Override
    public Disk disk() {
      return project.disk;
    }

    @Override
    public Heard attempt(Consumer<Stet> operation) {
      return project.attempt(_ -> {}, operation);
    }

    @Override
    public Map<String, String> outputs() {
      Map<String, String> files = project.outputs();
      files.keySet().removeIf(name -> name.contains("/.stet-"));
      return files;
    }

    @Override
    public void putBack() {
      project.disk.pass(Duration.ofSeconds(3));
      project.broken.clear();
      Faults.takeEditsBack(project, before);
    }

    /** A rebuild in a mirror would not make the user's file, and stet must not remove it. */
    @Override
    public void assertConverges() {
      project.broken.clear();
      run(RollbackLaws::apply).ok();
      project.outputs().entrySet().stream()
          .filter(file -> file.getValue().equals(BY_HAND))
          .filter(_ -> !project.inputs().containsKey(NEWCOMER))
          .forEach(file -> project.delete("out/" + file.getKey()));
      project.assertRebuilt();
      project.assertConverges();
    }

    @Override
    public boolean mayBeFinal(Heard run) {
      return project.world.kind() == World.Kind.SPREAD || (project.world.isMirror() && pruned(run));
    }
  }

  @Property(tries = 4)
  void aRollbackSurvivesEachFaultAtEveryWrite(@ForAll("reversibleNights") Night night) {
    assertRollbackSurvivesEachFault(night);
  }

  @Property(tries = 6)
  void aRunThatWasKilledAtAnyWriteIsRolledBack(@ForAll("reversibleNights") Night night) {
    assertCutRunIsRolledBack(night, Fault.KILL);
  }

  @Property(tries = 6)
  void aRunThatMetAnotherFaultIsRolledBackWhollyOrNotAtAll(
      @ForAll("reversibleNights") Night night, @ForAll("otherFaults") Fault fault) {
    assertCutRunIsRolledBack(night, fault);
  }

  @Provide
  Arbitrary<Night> reversibleNights() {
    return nights().filter(RollbackLaws::canBeRolledBack);
  }

  @Provide
  Arbitrary<Night> nights() {
    Arbitrary<Edit> revisions =
        Combinators.combine(Arbitraries.of(Edit.Part.class), Arbitraries.of(1, 2))
            .as(Edit.Revise::new);
    return Combinators.combine(
            Arbitraries.oneOf(worlds(), withBatchesOrRetries()).filter(World::hasOut),
            starts(),
            evenly(Arbitraries.oneOf(Edit.ofInputs(), Edit.ofInputs(), revisions), 1, 5),
            someInputs().map(inputs -> inputs.size() > 2 ? Set.<String>of() : inputs),
            Arbitraries.of(false, true))
        .<Night>as(JobNight::new)
        .withoutEdgeCases();
  }
}
