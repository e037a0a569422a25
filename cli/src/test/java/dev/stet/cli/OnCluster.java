package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A project beside a real Slurm cluster of two nodes, which lives as long as its test class. */
@Execution(ExecutionMode.SAME_THREAD)
abstract class OnCluster extends InProject {
  private static final String SETTINGS =
      """
      MaxArraySize=3
      KillWait=2
      SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
      """;

  private static Process cluster;
  private static String conf;
  private final List<Process> runs = new ArrayList<>();

  @BeforeAll
  static void startTheCluster() throws Exception {
    Outside.need("Slurm", "PATH=$PATH:/usr/sbin; type slurmctld slurmd munged sbatch");
    Outside.need("root, for Slurm's daemons,", "[ $(id -u) = 0 ]");
    ProcessBuilder builder =
        new ProcessBuilder(
            CHECKOUT.resolve("cli/src/test/sh/with-slurm").toString(),
            "sh",
            "-c",
            "echo \"$SLURM_CONF\"; cat");
    builder.environment().put("WITH_SLURM_CONF", SETTINGS);
    cluster = builder.redirectErrorStream(true).start();
    conf = cluster.inputReader().readLine();
    assertThat(conf).endsWith("slurm.conf");
  }

  @AfterAll
  static void stopTheCluster() throws Exception {
    if (cluster != null) {
      cluster.getOutputStream().close();
      cluster.waitFor();
    }
  }

  @BeforeEach
  void sendTheJobToSlurm() throws IOException {
    job(JOB);
    write("work.sh", WORK.replace("case", "echo \"$SLURM_JOB_ID $SLURMD_NODENAME\" > task\ncase"));
  }

  @AfterEach
  void emptyTheQueue() throws Exception {
    for (Process run : runs) {
      run.destroyForcibly().waitFor();
    }
    ok("scancel --me");
  }

  void job(String settings) throws IOException {
    write("stet.toml", "runner = \"slurm\"\njobs = 2\n" + settings);
  }

  @Override
  Ran sh(String line) throws Exception {
    return super.sh("export SLURM_CONF='" + conf + "'; " + line);
  }

  Process start(String flags) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            "sh",
            "-c",
            "exec env --default-signal \"$0\" " + flags + " >run.out 2>run.err",
            LAUNCHER);
    builder.environment().put("SLURM_CONF", conf);
    runs.add(builder.directory(root.toFile()).start());
    return runs.getLast();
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

  /** The tasks that wait or run. */
  List<String> queue() throws Exception {
    return ok("squeue -h -r -t pending,running -o %i").out().lines().toList();
  }
}
