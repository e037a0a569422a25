package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CpusPlaceholderTest extends JobTest {
  @BeforeEach
  void fill() throws IOException {
    job.write("data/a.txt", "a");
    job.set(settings -> settings.jobs(4).cpus(3).guard(1));
  }

  @Test
  void aShellLineAndValidateGetItEvenInArithmetic() throws IOException {
    job.shell("echo $(({cpus} * 2)) {cpus}>{out}").set(more -> more.validate("[ {cpus} = 3 ]"));
    assertThat(job.apply().processed()).isEqualTo(1);
    assertThat(job.read("output/a.txt")).isEqualTo("6 3\n");
  }

  @Test
  void aCommandGetsAtMostJobs() throws IOException {
    job.set(settings -> settings.command("echo", "-j{cpus}").stdout(true).cpus(9)).apply();
    assertThat(job.read("output/a.txt")).isEqualTo("-j4\n");
  }

  @Test
  void aWorkerGetsIt() throws IOException {
    job.script(
        "worker.sh",
        """
        while read -r line; do
          echo "$1" > "$(echo "$line" | cut -d'"' -f8)"
          echo '{"ok":true}'
        done
        """);
    job.set(settings -> settings.command("./worker.sh", "{cpus}").worker(true)).apply();
    assertThat(job.read("output/a.txt")).isEqualTo("3\n");
  }

  @Test
  void itIsNotInTheRecipeEvenIfAFileHasItsValueAsAName() throws IOException {
    job.write("3", "no argument means this file");
    job.set(settings -> settings.command("echo", "{cpus}").stdout(true)).apply();
    assertThat(job.set(settings -> settings.cpus(2)).apply().todo()).isZero();
  }

  @Test
  void outNameCannotUseIt() {
    job.set(settings -> settings.outName("{cpus}/{path}"));
    assertThat(job.refusal()).hasMessageContaining("{cpus} has no value here");
  }

  @Test
  void theJobsOwnUseOfTheNameWins() throws IOException {
    job.shell("echo {cpus} > {out}");
    job.with(settings -> settings.param("cpus", "many")).apply();
    assertThat(job.read("output/a.txt")).isEqualTo("many\n");
    job.with(settings -> settings.match("{cpus}.txt")).apply();
    assertThat(job.read("output/a.txt")).isEqualTo("a\n");
    job.with(settings -> settings.each("cpus", "7").outName("{cpus}/{path}")).apply();
    assertThat(job.read("output/7/a.txt")).isEqualTo("7\n");
  }
}
