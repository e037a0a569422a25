package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.disk.Fault;
import dev.stet.job.OnFailure;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;

/** The one law, for random graphs of steps as a whole. */
class PipelineLawsTest extends Cases {
  private static final List<String> INPUTS = List.of("n/a", "n/b", "s/c");

  sealed interface Event {}

  /** Empty text removes the input. */
  record Write(String input, String text) implements Event {}

  record Revise(int step, String version) implements Event {}

  record Break(int step) implements Event {}

  record LoseOutput(int index) implements Event {}

  record RunUpTo(int step) implements Event {}

  record Run(int faultAt, Fault fault) implements Event {}

  /** What stays the same throughout one case. */
  record Setup(
      World world,
      List<ModelStep> graph,
      ModelPipeline.Place inBucket,
      ModelPipeline.Heavy heavy) {}

  /** Dependencies and leases are judged by the job's clock, so the disk's is not skewed. */
  @Provide
  Arbitrary<Setup> setups() {
    return Combinators.combine(
            mirrors().filter(world -> world.stamps().skew().isZero()),
            ModelStep.graphs(),
            places(),
            heavy())
        .as(Setup::new);
  }

  /**
   * The second step takes each output of the first, so that it can overtake. Neither has batches,
   * which gather their items first.
   */
  @Provide
  Arbitrary<Setup> setupsWithThreeJobs() {
    return setups()
        .filter(setup -> setup.world.jobs() == 3 && !setup.graph.get(1).from().isEmpty())
        .filter(setup -> setup.heavy.batched() % 4 == 0);
  }

  Arbitrary<ModelPipeline.Place> places() {
    return Arbitraries.just(ModelPipeline.Place.NOTHING);
  }

  Arbitrary<ModelPipeline.Heavy> heavy() {
    return Arbitraries.just(ModelPipeline.Heavy.NONE);
  }

  @Provide
  Arbitrary<Event> writes() {
    return Combinators.combine(
            Arbitraries.of("n/a", "n/b", "s/c", "s/d", "w/e"),
            Arbitraries.of("", "", "1", "2", "11", "12", "111"))
        .as(Write::new);
  }

  @Provide
  Arbitrary<List<Event>> histories() {
    Arbitrary<Integer> step = Arbitraries.integers().between(0, 11);
    Arbitrary<Event> runs =
        Combinators.combine(
                Arbitraries.integers()
                    .between(0, 250)
                    .withDistribution(RandomDistribution.uniform()),
                Arbitraries.of(Fault.class))
            .as(Run::new);
    return evenly(
        Arbitraries.oneOf(
            writes(),
            writes(),
            Combinators.combine(step, Arbitraries.of("v", "w")).as(Revise::new),
            step.map(Break::new),
            step.map(LoseOutput::new),
            step.map(RunUpTo::new),
            runs,
            runs),
        1,
        14);
  }

  @Property(tries = 80)
  void anyHistoryOfAnyGraphConverges(
      @ForAll("setups") Setup setup,
      @ForAll OnFailure onFailure,
      @ForAll("histories") List<Event> history) {
    ModelPipeline pipeline = start(setup);
    pipeline.onFailure = onFailure;
    history.forEach(event -> play(pipeline, event));
    pipeline.assertConverges();
  }

  @Property(tries = 30)
  void itemsOfDifferentStepsMayRunInAnyOrder(
      @ForAll("setupsWithThreeJobs") Setup setup,
      @ForAll OnFailure onFailure,
      @ForAll("histories") List<Event> history,
      @ForAll long seed) {
    ModelPipeline pipeline = start(setup);
    pipeline.onFailure = onFailure;
    pipeline.lingering = new Random(seed);
    assertThat(Set.copyOf(pipeline.run().ok().ran)).isEqualTo(pipeline.causes().keySet());
    assertThat(pipeline.outputs()).isEqualTo(pipeline.rebuilt());
    history.forEach(event -> play(pipeline, event));
    pipeline.assertConverges();
    Statistics.collect(pipeline.interleaved);
    Statistics.coverage(cases -> cases.check(true).count(count -> count > 0));
  }

  @Property(tries = 40)
  void anEditRedoesExactlyTheItemsWhoseInputsDiffer(
      @ForAll("setups") Setup setup, @ForAll("writes") Event edit) {
    ModelPipeline pipeline = start(setup);
    pipeline.run().ok();
    Map<String, String> before = pipeline.causes();
    play(pipeline, edit);
    // An item is tried again if a file that it reports is as new as its own start.
    Set<String> ran = new HashSet<>(pipeline.run().ok().ran);
    Set<String> changed = changed(before, pipeline.causes());
    ran.removeIf(item -> pipeline.isTemporary(item) && !changed.contains(item));
    assertThat(ran).isEqualTo(changed);
    assertThat(pipeline.outputs()).isEqualTo(pipeline.rebuilt());
  }

  @Property(tries = 40)
  void nothingIsMadeFromWhatAFailedItemLeft(
      @ForAll("setups") Setup setup,
      @ForAll("writes") Event edit,
      @ForAll @IntRange(max = 3) int step) {
    ModelPipeline pipeline = start(setup);
    pipeline.run().ok();
    Map<String, String> before = pipeline.outputs();
    List.of(edit, new Write("n/a", "121"), new Break(step)).forEach(event -> play(pipeline, event));
    Heard heard = pipeline.run().ended();
    Map<String, String> coming = pipeline.rebuilt();
    pipeline
        .outputs()
        .forEach(
            (name, text) -> assertThat(text).as(name).isIn(before.get(name), coming.get(name)));
    assertThat(heard.summary.blocked() == 0 || !heard.summary.ok()).isTrue();
    pipeline.assertConverges();
  }

  @Property(tries = 2)
  void owedWorkSurvivesAFaultAtEveryWrite(
      @ForAll("setups") Setup setup, @ForAll("writes") Event edit, @ForAll Fault fault) {
    ModelPipeline pipeline = start(setup);
    pipeline.run().ok();
    play(pipeline, new Write("s/c", "21"));
    play(pipeline, edit);
    boolean struck = true;
    for (int write = 0; struck; write++) {
      ModelPipeline survivor = pipeline.copy();
      survivor.project.disk.failAt(write, fault);
      survivor.attempt();
      struck = survivor.project.disk.recover(new Random(write));
      if (write % 2 == 0) {
        // An entry from before the edit would now look fresh again.
        play(survivor, new Write("s/c", "1"));
      }
      survivor.assertConverges();
    }
  }

  static ModelPipeline start(Setup setup) {
    ModelPipeline pipeline =
        new ModelPipeline(new Project(setup.world), setup.graph, setup.inBucket, setup.heavy);
    INPUTS.forEach(input -> play(pipeline, new Write(input, "1")));
    return pipeline;
  }

  static void play(ModelPipeline pipeline, Event event) {
    Project project = pipeline.project;
    project.disk.pass(Duration.ofSeconds(3));
    IntFunction<String> name = step -> pipeline.steps.get(step % pipeline.steps.size()).name();
    switch (event) {
      case Write(String input, String text) when text.isEmpty() -> project.delete("data/" + input);
      case Write(String input, String text) -> project.write("data/" + input, text);
      case Revise(int step, String version) -> pipeline.versions.put(name.apply(step), version);
      case Break(int step) -> pipeline.broken.add(name.apply(step));
      case LoseOutput(int index) ->
          pipeline.outputs().keySet().stream()
              .skip(index)
              .limit(1)
              .forEach(output -> project.delete("build/" + output));
      case RunUpTo(int step) -> pipeline.run(name.apply(step));
      case Run(int faultAt, Fault fault) -> {
        project.disk.failAt(faultAt, fault);
        pipeline.run();
      }
    }
  }
}
