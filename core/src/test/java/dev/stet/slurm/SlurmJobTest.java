package dev.stet.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stet.Job;
import dev.stet.JobBuilder;
import dev.stet.job.Runner;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.spec.Draft;
import dev.stet.spec.Spec;
import dev.stet.spec.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlurmJobTest {
  private static JobBuilder job() {
    return Job.from(Path.of("/in")).runner(Runner.SLURM);
  }

  @Test
  void aNodeGetsEverySettingThatBearsOnAnItemAndNoVariableGoesIntoItsOrder() {
    Draft draft = new Draft(Path.of("/in"));
    draft.directory = Path.of("/job");
    draft.runner = Runner.SLURM;
    draft.out = Path.of("out");
    draft.state = Path.of("/state");
    draft.outName = "{stem}.x";
    draft.work = new Work.Command(List.of("a", "b c"));
    draft.stdout = true;
    draft.allowEmpty = true;
    draft.companions.add("{stem}.xmp");
    draft.depends.add("*.py");
    draft.dependsEnv.add("HOME");
    draft.params.putAll(Map.of("crs", "3857", "a", ""));
    draft.env.put("TOKEN", "open sesame");
    draft.probe = "p";
    draft.recipeVersion = "2";
    draft.validate = "v";
    draft.failOnStderr = "ERROR";
    draft.timeout = Duration.ofMillis(1500);
    draft.settle = Duration.ofSeconds(4);
    draft.readers = 3;
    draft.jobs = 1;
    Spec job = draft.finish();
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
    Draft allowed = new Draft(Path.of("/in"));
    allowed.runner = Runner.SLURM;
    allowed.slurmArgs.addAll(List.of("--export=ALL,A=1", "--wait-all-nodes=1"));
    assertThat(allowed.finish().slurmArgs()).hasSize(2);
  }
}
