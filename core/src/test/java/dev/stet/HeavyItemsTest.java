package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Items that take several slots, or much memory. */
@Timeout(120)
class HeavyItemsTest {
  private static final long MIB = 1 << 20;

  /** Takes as many MiB as its input's first word says. Its start and end are noted. */
  private static final String EAT =
      """
      echo 1 >> ../overlap
      read -r size _ < "$1"
      python3 -c "import time; kept = b'x' * ($size << 20); time.sleep(0.6)"
      echo -1 >> ../overlap
      cp "$1" "$2"
      """;

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root.resolve("job"));
    scratch.set(job -> job.trace(TraceMode.OFF));
  }

  private void eat() throws Exception {
    scratch.need("python3");
    scratch.script("eat.sh", EAT);
    scratch.set(job -> job.command("./eat.sh", "{in}", "{out}").jobs(3));
  }

  private int mostAtOnce() throws IOException {
    int now = 0;
    int most = 0;
    for (String line : scratch.read("../overlap").lines().toList()) {
      now += Integer.parseInt(line);
      most = Math.max(most, now);
    }
    scratch.delete("../overlap");
    return most;
  }

  @Test
  void aCommandIsToldOfItsCpusAndEnvWins() throws IOException {
    scratch.write("data/a", "a");
    scratch.shell("echo $STET_CPUS $OMP_NUM_THREADS $GDAL_NUM_THREADS $MKL_NUM_THREADS > {out}");

    scratch.with(job -> job.jobs(3).cpus(8).env("MKL_NUM_THREADS", "1")).apply();

    assertThat(scratch.read("output/a")).isEqualTo("3 3 3 1\n");
  }

  @Test
  void changingCpusRedoesAndTriesNothingEvenIfTheProbeHeedsThem() throws IOException {
    scratch.write("data/a", "a");
    scratch.shell("echo $STET_CPUS $STET_ATTEMPT ${RAYON_NUM_THREADS:-unset} > {out}");
    scratch.set(
        job -> job.jobs(4).trace(TraceMode.ON).probe("echo ${STET_CPUS:-} ${OMP_NUM_THREADS:-}"));
    scratch.apply();

    assertThat(scratch.with(job -> job.cpus(2)).apply().todo()).isZero();

    assertThat(scratch.trials).isEmpty();
    assertThat(scratch.read("output/a")).isEqualTo("1 1 unset\n");
  }

  @Test
  void actionsShareSlotsAndDeclaredMemory() throws IOException {
    scratch.fill(6, "text");
    AtomicInteger now = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    CyclicBarrier pair = new CyclicBarrier(2);
    scratch.set(
        job ->
            job.jobs(5)
                .action(
                    "1",
                    task -> {
                      most.accumulateAndGet(now.incrementAndGet(), Math::max);
                      pair.await();
                      scratch.upperCase(task);
                      now.decrementAndGet();
                    }));

    assertThat(scratch.with(job -> job.cpus(2)).apply().processed()).isEqualTo(6);
    assertThat(scratch.with(job -> job.memory(40).maxMemory(100)).apply(Option.FORCE).processed())
        .isEqualTo(6);

    assertThat(most).hasValue(2);
  }

  @Test
  void anItemGoesByItsLastPeakAndANewOneByItsSteps() throws Exception {
    eat();
    scratch.fill(2, "60");
    scratch.apply();
    mostAtOnce();
    scratch.set(job -> job.maxMemory(100 * MIB));

    scratch.apply(Option.FORCE);
    assertThat(mostAtOnce()).isOne();

    scratch.write("data/new1", "60");
    scratch.write("data/new2", "60");
    assertThat(scratch.apply().processed()).isEqualTo(2);
    assertThat(mostAtOnce()).isOne();
  }

  @Test
  void anInputThatHasGrownIsTakenToNeedMore() throws Exception {
    eat();
    scratch.fill(2, "10");
    scratch.apply();
    mostAtOnce();

    scratch.fill(2, "10\n" + "x".repeat(8 << 20));
    scratch.with(job -> job.maxMemory(100 * MIB)).apply();

    assertThat(mostAtOnce()).isOne();
  }

  @Test
  void aFirstRunLearnsFromItsFirstItems() throws Exception {
    eat();
    scratch.fill(5, "60");

    scratch.with(job -> job.jobs(2).maxMemory(100 * MIB)).apply();

    assertThat(scratch.read("../overlap")).endsWith("-1\n1\n-1\n1\n-1\n");
  }

  @Test
  void anItemThatIsKilledBesideOthersIsTriedOnceMoreAlone() throws IOException {
    scratch.write("data/killed", "a");
    scratch.write("data/other", "b");
    scratch.script(
        "work.sh",
        """
        mkdir -p ../running && touch ../running/$1 ../began-$1
        until [ -e ../began-killed ] && [ -e ../began-other ]; do sleep 0.02; done
        ls ../running > "$2"
        rm ../running/$1
        [ $1$STET_ATTEMPT != killed1 ] || kill -9 $$
        """);
    scratch.set(job -> job.command("./work.sh", "{name}", "{out}").jobs(2));

    assertThat(scratch.apply().failed()).isZero();

    assertThat(scratch.read("output/killed")).isEqualTo("killed\n");
    assertThat(scratch.items.stream().map(item -> Map.entry(item.path(), item.tries())))
        .containsExactlyInAnyOrder(Map.entry("killed", 2), Map.entry("other", 1));
  }

  @Test
  void anItemThatIsKilledWhileAloneIsNotTriedAgain() throws IOException {
    scratch.write("data/a", "a");
    scratch.shell("kill -9 $$");

    assertThat(scratch.apply().failed()).isOne();

    assertThat(scratch.items).extracting(Item::tries).containsExactly(1);
  }
}
