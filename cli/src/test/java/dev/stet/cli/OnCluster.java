package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * A project beside a real Slurm cluster, which the test classes that run at once share. Each test
 * has a partition of its own, to which Slurm's programs keep, so that tests can run at the same
 * time.
 */
abstract class OnCluster extends InProject {
  private static final String SETTINGS =
      """
      MaxArraySize=3
      KillWait=2
      SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
      """;

  private static final AtomicInteger PARTITIONS = new AtomicInteger();

  private static Process cluster;
  private static String conf;
  private static int classes;
  final String partition = "test" + PARTITIONS.incrementAndGet();
  private final List<Process> runs = new ArrayList<>();

  @BeforeAll
  static synchronized void startTheCluster() throws Exception {
    classes++;
    Outside.needServers();
    Outside.need("Slurm", "PATH=$PATH:/usr/sbin; type slurmctld slurmd munged sbatch");
    Outside.need("root, for Slurm's daemons,", "[ $(id -u) = 0 ]");
    if (cluster != null) {
      return;
    }
    ProcessBuilder builder =
        new ProcessBuilder(
            CHECKOUT.resolve("cli/src/test/sh/with-slurm").toString(),
            "sh",
            "-c",
            "echo \"$SLURM_CONF\"; cat");
    builder.environment().put("WITH_SLURM_CONF", SETTINGS);
    builder.environment().put("WITH_SLURM_CPUS", "8");
    cluster = builder.redirectErrorStream(true).start();
    conf = cluster.inputReader().readLine();
    assertThat(conf).endsWith("slurm.conf");
  }

  @AfterAll
  static synchronized void stopTheCluster() throws Exception {
    if (--classes == 0 && cluster != null) {
      cluster.getOutputStream().close();
      cluster.waitFor();
      cluster = null;
    }
  }

  @BeforeEach
  void sendTheJobToSlurm() throws Exception {
    ok("scontrol create PartitionName=" + partition + " Nodes=n1,n2");
    job(JOB);
    write("work.sh", WORK.replace("case", "echo \"$SLURM_JOB_ID $SLURMD_NODENAME\" > task\ncase"));
  }

  @AfterEach
  void emptyTheQueue() throws Exception {
    for (Process run : runs) {
      run.destroyForcibly().waitFor();
    }
    ok("scancel --me --partition=" + partition);
  }

  void job(String settings) throws IOException {
    write("stet.toml", "runner = \"slurm\"\njobs = 2\n" + settings);
  }

  /** Puts a script in front of one of Slurm's programs. In the script, $real is that program. */
  void wrap(String program, String script) throws Exception {
    String real = ok("command -v " + program).out().strip();
    write("bin/" + program, "#!/bin/sh\ncd '%s'; real='%s'\n%s".formatted(root, real, script))
        .toFile()
        .setExecutable(true);
  }

  Process start(String flags) throws IOException {
    String line = "exec env --default-signal \"$0\" " + flags + " >run.out 2>run.err";
    write("run.err", "");
    runs.add(
        new ProcessBuilder("sh", "-c", variables() + line, LAUNCHER)
            .directory(root.toFile())
            .start());
    return runs.getLast();
  }

  /** Further variables that a test wants. */
  String moreVariables = "";

  @Override
  String variables() {
    return moreVariables
        + "export SLURM_CONF='%s' SBATCH_PARTITION=%s SQUEUE_PARTITION=%2$s PATH='%s':$PATH; "
            .formatted(conf, partition, root.resolve("bin"));
  }

  @Override
  Process startWaiting(String flags) throws Exception {
    Process run = start(flags);
    Outside.until("a task waits", () -> Files.exists(root.resolve("waiting")) || !run.isAlive());
    assertThat(run.isAlive()).as(read("run.err")).isTrue();
    return run;
  }

  Ran end(Process run) throws Exception {
    Outside.until("the run ends", () -> !run.isAlive());
    return new Ran(run.exitValue(), read("run.out"), read("run.err"));
  }

  /** Lists this test's tasks that wait or run. */
  List<String> queue() throws Exception {
    return ok("squeue -h -r -t pending,running -o %i").out().lines().toList();
  }
}
