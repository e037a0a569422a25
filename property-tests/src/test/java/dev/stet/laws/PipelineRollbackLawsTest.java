package dev.stet.laws;

import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import dev.stet.job.OnDelete;
import dev.stet.laws.PipelineLawsTest.Break;
import dev.stet.laws.PipelineLawsTest.Event;
import dev.stet.laws.PipelineLawsTest.Revise;
import dev.stet.laws.PipelineLawsTest.Setup;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The laws of rollback for random graphs of steps, some of them temporary, batched or failing. */
class PipelineRollbackLawsTest extends RollbackLaws {
  record PipelineNight(Setup setup, OnDelete onDelete, List<Event> edits) implements Night {
    @Override
    public Subject prepare() {
      ModelPipeline before = PipelineLawsTest.start(setup);
      // An item fails if it reads a kept output by name.
      if (setup.graph().stream().allMatch(step -> step.needs().isEmpty())) {
        before.onDelete = onDelete;
      }
      before.run().ok();
      before.project.disk.pass(Duration.ofSeconds(3));
      before.assertConverges();
      ModelPipeline pipeline = before.copy();
      edits.forEach(edit -> PipelineLawsTest.play(pipeline, edit));
      return new Steps(pipeline, before);
    }
  }

  private record Steps(ModelPipeline pipeline, ModelPipeline before) implements Subject {
    @Override
    public Subject copy() {
      return new Steps(pipeline.copy(), before);
    }

    @Override
    public Disk disk() {
      return pipeline.project.disk;
    }

    @Override
    public Heard attempt(Consumer<Stet> operation) {
      return pipeline.attempt(operation);
    }

    @Override
    public Map<String, String> outputs() {
      return pipeline.outputs();
    }

    @Override
    public void putBack() {
      disk().pass(Duration.ofSeconds(3));
      pipeline.broken.clear();
      pipeline.versions.putAll(before.versions);
      Faults.takeEditsBack(pipeline.project, before.project);
    }

    @Override
    public void assertConverges() {
      pipeline.assertConverges();
    }

    @Override
    public boolean mayBeFinal(Heard run) {
      boolean lostAnInput =
          !pipeline
              .project
              .files("data")
              .keySet()
              .containsAll(before.project.files("data").keySet());
      return pipeline.onDelete == OnDelete.DELETE && (lostAnInput || pruned(run));
    }
  }

  @Property(tries = 1)
  void aRollbackSurvivesEachFaultAtEveryWrite(@ForAll("reversibleNights") Night night) {
    assertRollbackSurvivesEachFault(night);
  }

  @Property(tries = 2)
  void aRunThatWasKilledAtAnyWriteIsRolledBack(@ForAll("reversibleNights") Night night) {
    assertCutRunIsRolledBack(night, Fault.KILL);
  }

  @Property(tries = 2)
  void aRunThatMetAnotherFaultIsRolledBackWhollyOrNotAtAll(
      @ForAll("reversibleNights") Night night, @ForAll("otherFaults") Fault fault) {
    assertCutRunIsRolledBack(night, fault);
  }

  /** A longer pipeline has so many writes that one case would take a minute. */
  @Provide
  Arbitrary<Night> reversibleNights() {
    return nights()
        .filter(night -> ((PipelineNight) night).setup.graph().size() == 2)
        .filter(RollbackLaws::canBeRolledBack);
  }

  @Provide
  Arbitrary<Night> nights() {
    PipelineLawsTest plain = new PipelineLawsTest();
    Arbitrary<Setup> setups =
        Arbitraries.oneOf(plain.setups(), new HeavyLawsTest().setups())
            .filter(setup -> setup.inBucket() == ModelPipeline.Place.NOTHING);
    Arbitrary<Integer> step = Arbitraries.of(0, 1, 2, 3);
    Arbitrary<Event> revisions = step.map(number -> new Revise(number, "w"));
    Arbitrary<Event> edits =
        Arbitraries.oneOf(plain.writes(), plain.writes(), revisions, step.map(Break::new));
    return Combinators.combine(setups, Arbitraries.of(OnDelete.class), evenly(edits, 2, 5))
        .<Night>as(PipelineNight::new)
        .withoutEdgeCases();
  }
}
