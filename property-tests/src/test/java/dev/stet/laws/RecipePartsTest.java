package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.JobBuilder;
import dev.stet.Stet;
import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.report.Plan;
import dev.stet.report.Reason;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Every setting either is part of the recipe, and redoes all, or is not, and redoes nothing. */
class RecipePartsTest extends Cases {
  enum Setting {
    SHELL(true, (job, value) -> job.shell("./run.sh --codes=codes.shp {in} {out} " + value)),
    STDOUT(true, (job, value) -> job.stdout(value.equals("a"))),
    OUT_NAME(true, (job, value) -> job.outName(value.equals("a") ? "{path}" : "{dir}/{name}")),
    PARAM_NAME(true, (job, value) -> job.param(value, "x")),
    PARAM_VALUE(true, (job, value) -> job.param("unused", value)),
    ENV_NAME(true, (job, value) -> job.env(value, "x")),
    ENV_VALUE(true, (job, value) -> job.env("E", value)),
    DEPENDS(true, (job, value) -> job.depends(value + ".py")),
    DEPENDS_ENV(true, (job, value) -> job.dependsEnv(value)),
    PROBE(true, (job, value) -> job.probe("echo " + value)),
    RECIPE_VERSION(true, JobBuilder::recipeVersion),
    VALIDATE(true, (job, value) -> job.validate(": ./check.sh {out} " + value)),
    FAIL_ON_STDERR(true, JobBuilder::failOnStderr),
    UNDO(false, JobBuilder::undo),
    AFTER(false, JobBuilder::after),
    EXCLUDE(false, JobBuilder::exclude),
    JOBS(false, (job, value) -> job.jobs(value.charAt(0))),
    TIMEOUT(false, (job, value) -> job.timeout(Duration.ofHours(value.charAt(0)))),
    ALLOW_EMPTY(false, (job, value) -> job.allowEmpty(value.equals("a"))),
    ON_DELETE(
        false, (job, value) -> job.onDelete(value.equals("a") ? OnDelete.KEEP : OnDelete.DELETE));

    final boolean shapesOutputs;
    final BiConsumer<JobBuilder, String> setter;

    Setting(boolean shapesOutputs, BiConsumer<JobBuilder, String> setter) {
      this.shapesOutputs = shapesOutputs;
      this.setter = setter;
    }
  }

  private static final List<String> TRACKED =
      List.of("run.sh", "check.sh", "codes.shp", "codes.dbf", "a.py", "lookup.csv");

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void aSettingRedoesEverythingOrNothing(@ForAll Setting changed) {
    Project project = adopted();

    Plan plan = project.plan(job -> changed.setter.accept(job, "b"));

    assertThat(plan.items())
        .hasSize(changed.shapesOutputs ? 2 : 0)
        .allMatch(item -> item.reason() == Reason.RECIPE);
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void aFileRedoesEverythingIfItIsTrackedAndItsContentDiffers(
      @ForAll("files") String file, @ForAll boolean differs) {
    Project project = adopted();
    project.write(file, differs ? "l" : "k");

    Plan plan = project.plan(_ -> {});

    assertThat(plan.tracked())
        .map(name -> name.replace("./", ""))
        .containsExactlyInAnyOrderElementsOf(TRACKED);
    assertThat(plan.items()).hasSize(differs && TRACKED.contains(file) ? 2 : 0);
  }

  @Provide
  Arbitrary<String> files() {
    return Arbitraries.of(Stream.concat(TRACKED.stream(), Stream.of("b.py")).toList());
  }

  /** Only the probe and the empty validate line ever run. They need a folder that is also real. */
  private static Project adopted() {
    Project project =
        new Project(
            new World(World.Kind.MIRROR, Check.HASH, Stamps.EXACT, 1),
            System.getProperty("java.io.tmpdir"));
    Stream.concat(
            TRACKED.stream(),
            Stream.of("b.py", "data/a.txt", "data/d.txt", "out/a.txt", "out/d.txt"))
        .forEach(file -> project.write(file, "k"));
    project.settings =
        job -> List.of(Setting.values()).forEach(each -> each.setter.accept(job, "a"));
    assertThat(project.run(_ -> {}, Stet::adopt).ok().summary.adopted()).isEqualTo(2);
    return project;
  }
}
