package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flags, variables and reasons mean to stet what they mean to Slurm's own programs. */
class SlurmClientIT extends OnCluster {
  @Test
  void theCallersVariablesReachCommandsOnNodes() throws Exception {
    fill(1, "input");
    job(CallerEnvironmentIT.LISTING);
    ok(CallerEnvironmentIT.ODD_CALLER + "stet apply");
    CallerEnvironmentIT.assertAllArrived(this);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "JAVA_TOOL_OPTIONS=-XX:+UseG1GC | %s stet apply",
        "JDK_JAVA_OPTIONS=-XX:+Unknown  | %s stet apply",
        "JAVA_TOOL_OPTIONS=-XX:+UseG1GC | stet apply --slurm-args=--export=ALL,%s",
        "_JAVA_OPTIONS=-Xmx64m          | stet apply --slurm-args=--export=ALL,%s"
      })
  void javasVariablesStopNoTaskAndReachItsCommands(String variable, String line) throws Exception {
    fill(1, "input");
    job(CallerEnvironmentIT.LISTING);
    ok(line.formatted(variable));
    assertThat(read("output/f00.txt").split("\0", -1)).contains(variable);
  }

  @ParameterizedTest
  @CsvSource({
    "'', --output=logs/out%a --error=logs/err%a --input=logs/in --nodefile=logs/nodes",
    "'', -o logs/out%a -elogs/err%a -i logs/in",
    "'', --chdir=logs --output=out%a --err=err%a",
    "SBATCH_OUTPUT=logs/out%a SBATCH_ERROR=logs/err%a SBATCH_INPUT=logs/in, --comment=none"
  })
  void relativePathsStartAtTheJobsFolder(String variables, String flags) throws Exception {
    fill(1, "input");
    write("logs/in", "");
    write("logs/nodes", "n1\n");
    ok("cd data; %s stet apply -f ../stet.toml '--slurm-args=%s'".formatted(variables, flags));
    assertThat(ok("ls logs").out().lines()).contains("out0", "err0");
  }

  @Test
  void aLogThatSlurmCannotOpenFailsTheItemsWithAdvice() throws Exception {
    fill(1, "input");
    assertThat(sh("stet apply --slurm-args=--output=work.sh/log").exits(1).err())
        .contains("can open the files of --output");
  }

  @Test
  void aTaskThatItsPartitionRefusesFailsInSlurmsWords() throws Exception {
    fill(1, "input");
    ok("scontrol update PartitionName=" + partition + " AllowAccounts=others");
    assertThat(sh("stet apply --json").exits(1).out()).contains("can't use this partition");
    assertThat(queue()).isEmpty();
  }

  @Test
  void aReasonThatIsNotKnownAndASuspendedTaskAreWarnedOf() throws Exception {
    wrap("squeue", "\"$real\" \"$@\" | sed 's/BeginTime$/the moon is down/'");
    write("data/a.txt", "WAIT");
    Process run = start("apply --slurm-args=--begin=now+1hour");
    awaitWarning(run, "is waiting: the moon is down");
    ok("scontrol update StartTime=now JobId=" + queue().getFirst());
    Outside.until("the task runs", () -> sh("test -e waiting").status() == 0);
    ok("read id node < task; scontrol suspend $id");
    awaitWarning(run, "is waiting: SUSPENDED");
    ok("read id node < task; scontrol resume $id; touch go");
    end(run).exits(0);
  }

  @Test
  void noVariableOfSlurmsHidesATaskOrARefusalOrMakesACallWait() throws Exception {
    write("data/a.txt", "WAIT");
    String hiding =
        """
        export SBATCH_WAIT=1 SBATCH_JOB_NAME=other SBATCH_ARRAY_INX=1-2 SBATCH_EXPORT=NONE \
        SQUEUE_USERS=nobody SQUEUE_FORMAT=%i SCANCEL_STATE=PENDING SCANCEL_INTERACTIVE=true \
        SLURM_EXIT_ERROR=256 SLURM_BITSTR_LEN=1 SLURM_TIME_FORMAT=relative;
        """;
    assertThat(sh(hiding + "stet apply --slurm-args=--partition=nowhere").exits(5).err())
        .contains("invalid partition");
    wrap("squeue", "\"$real\" \"$@\" | tee -a polls");
    write("polls", "");
    moreVariables = hiding;
    Process run = startWaiting("apply");
    moreVariables = "";
    Outside.until("a poll sees the task", () -> read("polls").contains("0|RUNNING"));
    ok("kill -INT " + run.pid());
    end(run).exits(130);
    assertThat(queue()).isEmpty();
  }

  @Test
  void tasksAreFollowedOnTheClusterThatAVariableSendsThemTo() throws Exception {
    // A second cluster would need accounting, so each program only says which one it would ask.
    String note = "echo \"${0##*/} %s\" >> asked; unset SLURM_CLUSTERS SBATCH_CLUSTERS\n";
    String call = "exec \"$real\" \"$@\"";
    wrap("sbatch", note.formatted("$SBATCH_CLUSTERS") + call);
    for (String program : new String[] {"scontrol", "squeue", "scancel"}) {
      wrap(program, note.formatted("$SLURM_CLUSTERS") + call);
    }
    fill(1, "input");
    ok("SBATCH_CLUSTERS=far stet apply --max-time 2s --slurm-args=--hold");
    assertThat(read("asked").lines())
        .containsOnly("scontrol far", "sbatch far", "squeue far", "scancel far");
  }

  @Test
  void aTimeLimitInAVariableShortensTheTasks() throws Exception {
    // Without recorded times, each of these is taken to need 15 s.
    ok("truncate -s 150M data/a data/b");
    job("src = 'data'\nshell = 'echo $SLURM_ARRAY_TASK_ID >> tasks'");
    ok("SBATCH_TIMELIMIT=1 stet apply -j 1");
    assertThat(read("tasks").lines()).containsOnly("0", "1");
  }

  @Test
  void waitingTasksAreCancelledAtMaxTimeThoughTheFirstTryFails() throws Exception {
    wrap("scancel", "mkdir tried 2>/dev/null && exit 1; exec \"$real\" \"$@\"");
    fill(1, "input");
    ok("stet apply --json --max-time 2s --slurm-args=--hold").counts("deferred", 1);
    assertThat(queue()).isEmpty();
  }

  @Test
  void aComplaintOfScancelStopsNoRunOnceTheTasksAreGone() throws Exception {
    write("data/a.txt", "WAIT");
    startWaiting("apply").destroyForcibly().waitFor();
    wrap("scancel", "\"$real\" \"$@\"; case $1 in --name*) exit 1;; esac");
    write("data/a.txt", "good");
    ok("stet apply --json --runner local").counts("processed", 1);
  }

  private void awaitWarning(Process run, String text) throws Exception {
    Outside.until(text, () -> read("run.err").contains(text) || !run.isAlive());
    assertThat(read("run.err")).contains(text);
  }
}
