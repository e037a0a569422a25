package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.disk.Fault;
import dev.stet.job.StetException;
import dev.stet.report.Result;
import java.nio.file.Files;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/** Runs copies of a project, each with a fault at one further step. */
final class Faults {
  private Faults() {}

  /** Reverts the edits half the time, so that an entry from before them would look fresh again. */
  static void maybeTakeEditsBack(Project survivor, Project before) {
    if (survivor.random.nextBoolean()) {
      takeEditsBack(survivor, before);
    }
  }

  static void takeEditsBack(Project survivor, Project before) {
    survivor.delete("data");
    survivor.disk.byHand(() -> Files.createDirectory(survivor.at("data")));
    before.files("data").forEach((name, text) -> survivor.write("data/" + name, text));
    survivor.use(before.recipe);
  }

  static void atEveryStep(Project project, Fault fault, Consumer<Project> law) {
    Random random = new Random((project.world + " " + project.inputs()).hashCode());
    boolean struck = true;
    for (int step = 0; struck; step++) {
      Project survivor = new Project(project);
      survivor.random = random;
      survivor.disk.failAt(step, fault);
      Heard cut = survivor.attempt(_ -> {}, Stet::apply);
      struck = survivor.disk.recover(random);
      try {
        assertWhole(project, survivor, cut, fault);
        law.accept(survivor);
      } catch (AssertionError e) {
        throw new AssertionError("after " + fault + " at step " + step + ": " + e.getMessage(), e);
      }
    }
  }

  /** Asserts what must hold straight after a fault, before any run has repaired anything. */
  private static void assertWhole(Project before, Project survivor, Heard cut, Fault fault) {
    if (cut.stop != null) {
      assertThat(cut.stop.kind())
          .as(cut.stop.getMessage())
          .isEqualTo(StetException.Kind.CANNOT_RUN);
      assertThat(fault != Fault.FULL || cut.stop.getMessage().contains("No space left on device"))
          .as(cut.stop.getMessage())
          .isTrue();
    }
    Map<String, String> old = before.outputs();
    Map<String, String> coming = before.rebuilt();
    Map<String, String> outputs = survivor.outputs();
    outputs.forEach(
        (name, text) -> {
          // Without out, nothing holds back what a failed try has written. The next run mends it.
          boolean isOfFailedTry =
              !before.world.hasOut() && before.world.flaky() && text.equals("half");
          if (!name.contains("/.stet-") && !isOfFailedTry) {
            assertThat(text).as(name).isIn(old.get(name), coming.get(name));
          }
        });
    Set<String> finished = cut.paths(Result.PROCESSED, Result.REUSED);
    survivor
        .inputs()
        .forEach(
            (input, content) -> {
              if (finished.contains(input)) {
                assertThat(outputs).containsAllEntriesOf(survivor.rebuilt(input, content));
              }
            });
    if (fault != Fault.POWER_LOSS || cut.stop == null) {
      assertThat(survivor.plan(_ -> {}).items())
          .as("the work that is left")
          .noneMatch(item -> finished.contains(item.path()));
    }
  }
}
