package dev.stet.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.job.Job;
import dev.stet.job.JobBuilder;
import dev.stet.job.Runner;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlurmJobTest {
  private static JobBuilder job() {
    return Job.from(Path.of("/in")).directory(Path.of("/job")).runner(Runner.SLURM);
  }

  @Test
  void aNodeGetsEverySettingThatBearsOnAnItemAndNoVariableGoesIntoItsOrder() {
    Job job =
        job()
            .out(Path.of("out"))
            .state(Path.of("/state"))
            .outName("{stem}.x")
            .command("a", "b c")
            .stdout(true)
            .allowEmpty(true)
            .companions("{stem}.xmp")
            .depends("*.py")
            .dependsEnv("HOME")
            .param("crs", "3857")
            .param("a", "")
            .env("TOKEN", "open sesame")
            .probe("p")
            .recipeVersion("2")
            .validate("v")
            .failOnStderr("ERROR")
            .timeout(Duration.ofMillis(1500))
            .settle(Duration.ofSeconds(4))
            .readers(3)
            .jobs(1)
            .build();
    Packer packer = new Packer();
    JobCodec.pack(job, packer);
    byte[] order = packer.take();
    assertThat(new String(order, ISO_8859_1)).doesNotContain("sesame");
    assertThat(JobCodec.unpack(new Unpacker(order), JobCodec.variables(job)))
        .usingRecursiveComparison()
        .ignoringFields("runner")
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
    assertThat(job().slurmArgs("--export=ALL,A=1", "--wait-all-nodes=1").build().slurmArgs())
        .hasSize(2);
  }
}
