package dev.stet.laws;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;

/** The generators that the laws share. */
abstract class Cases {
  @Provide
  Arbitrary<World> worlds() {
    return World.any();
  }

  @Provide
  Arbitrary<World> withBatchesOrRetries() {
    return World.withBatchesOrRetries();
  }

  @Provide
  Arbitrary<World> mirrors() {
    return World.of(World.Kind.MIRROR);
  }

  @Provide
  Arbitrary<List<Edit>> starts() {
    return Edit.start();
  }

  @Provide
  Arbitrary<List<Edit>> edits() {
    return evenly(Edit.any(), 1, 5);
  }

  @Provide
  Arbitrary<List<Edit>> inputEdits() {
    return evenly(Edit.ofInputs(), 1, 5);
  }

  @Provide
  Arbitrary<Set<String>> someInputs() {
    return Arbitraries.subsetOf(Edit.INPUTS);
  }

  /** A project after its first run, and a second one in which its stamps have settled. */
  static Project built(World world, List<Edit> start) {
    Project project = new Project(world);
    start.forEach(edit -> edit.applyTo(project));
    project.apply().ok();
    project.disk.pass(Duration.ofSeconds(3));
    project.assertConverges();
    return project;
  }

  static Set<String> changed(Map<String, String> before, Map<String, String> now) {
    return now.keySet().stream()
        .filter(input -> !now.get(input).equals(before.get(input)))
        .collect(Collectors.toSet());
  }

  /** Lists in which each length is equally likely. */
  static <T> Arbitrary<List<T>> evenly(Arbitrary<T> elements, int fewest, int most) {
    return elements
        .list()
        .ofMinSize(fewest)
        .ofMaxSize(most)
        .withSizeDistribution(RandomDistribution.uniform())
        .withoutEdgeCases();
  }
}
