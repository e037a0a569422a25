package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import dev.stet.report.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The memory and CPU time that are measured for an item. */
@Timeout(120)
class UsageTest {
  private static final long MIB = 1 << 20;

  /**
   * Holds 60 MiB in each of two processes, or with "shared" the same 60 MiB in both. It ends once
   * stet has looked at a process that started after that, and so at both. That process comes from a
   * third, so that its start and its end move no share of the 60 MiB.
   */
  private static final String PAIR =
      """
      import os, sys, time
      def await_sample():
          open("/proc/self/oom_score_adj", "w").write("999")
          if os.fork() == 0:
              while open("/proc/self/oom_score_adj").read() != "1000\\n": time.sleep(0.01)
              os._exit(0)
          os.wait()
      ready, tell = os.pipe()
      watcher = os.fork()
      if watcher == 0:
          os.read(ready, 1), os.read(ready, 1)
          await_sample(), await_sample()
          os._exit(0)
      kept = b"x" * (60 << 20) if sys.argv[1] == "shared" else None
      child = os.fork()
      kept = kept or b"x" * (60 << 20)
      os.write(tell, b".")
      if child == 0: time.sleep(100)
      os.waitpid(watcher, 0)
      os.kill(child, 15)
      os.wait()
      """;

  private static final String WORKER =
      """
      import json, sys, time
      for line in sys.stdin:
          item = json.loads(line)
          if item["path"] == "b":
              kept = b"x" * (100 << 20)
              until = time.process_time() + 0.4
              while time.process_time() < until: pass
              del kept
          time.sleep(0.6)
          open(item["out"], "w").close()
          print(json.dumps({"id": item["id"], "ok": True}))
      """;

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root);
    scratch.write("data/a", "a");
  }

  private Map<String, Usage> apply() {
    assertThat(scratch.apply().failed()).as("%s", scratch.items).isZero();
    return scratch.items.stream().collect(Collectors.toMap(Item::path, Item::usage));
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF", "ON"})
  void aSmallCommandIsNotGivenTheSizeOfTheJvm(TraceMode trace) throws IOException {
    scratch.fill(20, "text");
    scratch.set(job -> job.command("cp", "{in}", "{out}").trace(trace));

    assertThat(apply().values())
        .allSatisfy(usage -> assertThat(usage.peakBytes()).isBetween(1L, 10 * MIB));
  }

  @ParameterizedTest
  @EnumSource(names = {"OFF", "ON"})
  void processesThatRunAtOnceAddUp(TraceMode trace) throws Exception {
    scratch.need("python3");
    scratch.write("pair.py", PAIR);
    scratch.shell("python3 pair.py own; cp {in} {out}").set(job -> job.trace(trace));

    assertThat(apply().get("a").peakBytes()).isBetween(120 * MIB, 170 * MIB);
  }

  @Test
  void pagesThatAForkSharesCountOnce() throws Exception {
    scratch.need("python3");
    scratch.write("pair.py", PAIR);
    scratch.shell("python3 pair.py shared; cp {in} {out}");

    assertThat(apply().get("a").peakBytes()).isBetween(60 * MIB, 100 * MIB);
  }

  @Test
  void theCpuTimeIsThatOfAllChildrenAndOfTheValidateLine() throws Exception {
    scratch.need("python3");
    scratch.write("burn.py", "import time\nwhile time.process_time() < 0.2: pass\n");
    scratch.shell("python3 burn.py | python3 burn.py; cp {in} {out}");
    scratch.set(job -> job.validate("python3 burn.py {out}"));

    assertThat(apply().get("a").cpu()).isGreaterThanOrEqualTo(Duration.ofMillis(600));
  }

  @Test
  void eachItemOfAWorkerHasItsOwnShare() throws Exception {
    scratch.need("python3");
    scratch.write("data/b", "b");
    scratch.write("data/c", "c");
    scratch.write("worker.py", WORKER);
    scratch.set(job -> job.command("python3", "worker.py").worker(true).jobs(1));

    Map<String, Usage> usage = apply();

    assertThat(usage.get("b").peakBytes()).isBetween(100 * MIB, 140 * MIB);
    assertThat(usage.get("b").cpu()).isGreaterThan(Duration.ofMillis(350));
    assertThat(usage.get("c").peakBytes()).isBetween(MIB, 40 * MIB);
    assertThat(usage.get("c").cpu()).isLessThan(usage.get("b").cpu());
  }

  @Test
  void anActionHasNoMeasuredUsage() {
    assertThat(apply()).containsExactly(Map.entry("a", Usage.NONE));
  }
}
