package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.disk.Fault;
import dev.stet.job.Action;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A trial publishes nothing, and its verdict holds, through a fault at each write. */
class TrialLawsTest extends Cases {
  private static final List<String> INPUTS = List.of("a.txt", "b.txt", "c.txt", "d/e.txt");

  @Property(tries = 6)
  void aTrialOnRequestChangesNoOutputAndHidesNoWork(
      @ForAll("mirrors") World world, @ForAll Fault fault) {
    Project project = start(world);
    project.write("data/a.txt", "edited");
    project.write("data/b.txt", "edited");
    Map<String, String> before = project.outputs();
    atEveryStep(
        project,
        fault,
        stet -> stet.tryItems(5),
        survivor -> assertThat(survivor.outputs()).isEqualTo(before));
  }

  @Property(tries = 6)
  void aDoubtThatIsAcceptedChangesNoOutput(@ForAll("mirrors") World world, @ForAll Fault fault) {
    Project project = start(world);
    project.write("parts/.notes", "");
    Map<String, String> before = project.outputs();
    atEveryStep(
        project,
        fault,
        Stet::apply,
        survivor -> {
          assertThat(survivor.outputs()).isEqualTo(before);
          // An error that the trial itself meets counts as a difference.
          if (fault == Fault.KILL || fault == Fault.POWER_LOSS) {
            assertThat(run(survivor, Stet::apply).ok().items).isEmpty();
          }
        });
  }

  /** Once b is done, a second trial would take a, which the new name does not alter, and miss e. */
  @Property(tries = 10)
  void aDifferenceRedoesEveryItemInDoubt(@ForAll("mirrors") World world, @ForAll Fault fault) {
    Project project = start(world);
    project.write("parts/.b.skip", "");
    atEveryStep(project, fault, Stet::apply, _ -> {});
  }

  private static void atEveryStep(
      Project project, Fault fault, Consumer<Stet> operation, Consumer<Project> law) {
    boolean struck = true;
    for (int step = 0; struck; step++) {
      Project survivor = new Project(project);
      survivor.disk.failAt(step, fault);
      Heard cut = attempt(survivor, operation);
      struck = survivor.disk.recover(new Random(step));
      assertThat(struck || cut.ok().summary.trials().tried() > 0).as("a trial ran").isTrue();
      law.accept(survivor);
      run(survivor, Stet::apply).ok();
      assertThat(survivor.outputs()).as("after step " + step).isEqualTo(rebuilt(survivor));
      assertThat(run(survivor, Stet::apply).ok().summary.trials().inDoubt()).isZero();
    }
  }

  private static Project start(World world) {
    Project project = new Project(world);
    INPUTS.forEach(input -> project.write("data/" + input, "input"));
    project.write("parts/one", "");
    project.disk.pass(Duration.ofHours(4));
    run(project, Stet::apply).ok();
    project.disk.pass(Duration.ofSeconds(3));
    return project;
  }

  private static Heard run(Project project, Consumer<Stet> operation) {
    Heard heard = attempt(project, operation);
    project.disk.recover(project.random);
    return heard;
  }

  /** The action lists a folder, where a name that starts with a dot is only in doubt. */
  private static Heard attempt(Project project, Consumer<Stet> operation) {
    Action listing =
        task -> {
          task.reads(project.at("parts"));
          Files.writeString(
              task.out(),
              make(
                  task.path(),
                  Files.readString(task.in()),
                  Files.exists(project.at("parts/.b.skip"))));
        };
    return project.attempt(job -> job.action("1", listing).outName("{path}"), operation);
  }

  private static String make(String input, String text, boolean skips) {
    return skips && (input.equals("b.txt") || input.startsWith("d")) ? "skipped" : text;
  }

  private static Map<String, String> rebuilt(Project project) {
    Map<String, String> outputs = project.files("data");
    outputs.replaceAll(
        (input, text) -> make(input, text, project.files("parts").containsKey(".b.skip")));
    return outputs;
  }
}
