package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * After any history, one clean run leaves what a full rebuild would, and the next does nothing. On
 * the way, {@link Model} holds each run to its plan and to the work that was due.
 */
class ConvergenceTest extends Cases {
  @Property(tries = 250)
  void anyHistoryConverges(
      @ForAll("worlds") World world,
      @ForAll("starts") List<Edit> start,
      @ForAll("histories") List<Step> history) {
    Project project = new Project(world);
    Model model = new Model(project);
    start.forEach(model::play);
    history.forEach(model::play);
    project.broken.clear();
    model.play(new Step.Apply(Step.Manner.PLAIN));
    project.assertRebuilt();
    assertThat(project.apply().ok().items).isEmpty();
    assertThat(project.run(_ -> {}, Stet::verify).ok().items).as("what verify finds").isEmpty();
  }
}
