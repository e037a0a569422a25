package dev.stet.execute.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.job.Runner;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SlurmJobTest {
  private static JobBuilder job() {
    return Job.from(Path.of("/in")).runner(Runner.SLURM);
  }

  @Test
  void aNodeGetsEverySettingThatBearsOnAnItemAndNoVariableGoesIntoItsOrder() {
    Settings job =
        new Settings(Path.of("/in"))
            .with(Keys.DIRECTORY, Optional.of(Path.of("/job")))
            .with(Keys.OUT, Optional.of(new Location.Bucket("maps", "out/2026")))
            .with(Keys.STATE, Optional.of(new Location.Folder(Path.of("/state"))))
            .with(Keys.OUT_NAME, "{stem}.x")
            .with(Keys.WORK, Optional.of(new Work.CommandWords(List.of("a", "b c"))))
            .with(Keys.STDOUT, true)
            .with(Keys.WORKER, false)
            .with(Keys.ALLOW_EMPTY, true)
            .with(Keys.COMPANIONS, List.of("{stem}.xmp"))
            .with(Keys.DEPENDS, List.of("*.py"))
            .with(Keys.DEPENDS_ENV, List.of("HOME"))
            .with(Keys.PARAMS, Map.of("crs", "3857", "a", ""))
            .with(Keys.ENV, Map.of("TOKEN", "open sesame"))
            .with(Keys.PROBE, Optional.of("p"))
            .with(Keys.RECIPE_VERSION, Optional.of("2"))
            .with(Keys.VALIDATE, Optional.of("v"))
            .with(Keys.FAIL_ON_STDERR, Optional.of("ERROR"))
            .with(Keys.TIMEOUT, Optional.of(Duration.ofMillis(1500)))
            .with(Keys.SETTLE, Duration.ofSeconds(4))
            .with(Keys.READERS, 3)
            .with(Keys.JOBS, 1);
    Packer packer = new Packer();
    TaskOrder.packJob(job, packer);
    byte[] order = packer.take();
    assertThat(new String(order, ISO_8859_1)).doesNotContain("sesame");
    assertThat(TaskOrder.unpackJob(new Unpacker(order), TaskOrder.variables(job)))
        .usingRecursiveComparison()
        .isEqualTo(job);
  }

  @Test
  void anActionIsRefused() {
    assertThatThrownBy(job().action("1", _ -> {})::build)
        .hasMessageContaining("cannot go to Slurm");
  }

  @Test
  void flagsThatWouldLoseTheTasksAreRefused() {
    for (String flag : List.of("--array=1-3", "-Jmine", "-M", "--export=NONE", "--wait", "x.sh")) {
      assertThatThrownBy(job().slurmArgs(flag)::build).hasMessageStartingWith("slurm-args: ");
    }
    List<String> allowed = List.of("--export=ALL,A=1", "--wait-all-nodes=1");
    Settings job =
        new Settings(Path.of("/in")).with(Keys.RUNNER, Runner.SLURM).with(Keys.SLURM_ARGS, allowed);
    assertThat(job.checked().get(Keys.SLURM_ARGS)).isEqualTo(allowed);
  }
}
