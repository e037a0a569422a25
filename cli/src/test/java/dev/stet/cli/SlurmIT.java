package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmIT extends OnCluster {
  @Test
  void slurmAndLocalRunsGiveTheSameOutputsAndEntriesAndLeakNoVariable() throws Exception {
    fill(5, "input");
    ok(
        "echo odd > \"data/it's 100% $(printf 'n\\377\\nx').txt\"; echo side > data/f00.xmp; chmod +x data/f01.txt");
    job(
        """
        src = "data"
        include = ["*.txt"]
        companions = ["{stem}.xmp"]
        shell = '''
          [ -z "${SLURM_ARRAY_TASK_ID:-}" ] || ! grep -rqsF "$TOKEN" output/.stet || exit 9
          echo "${SLURM_ARRAY_TASK_ID:-}" >> tasks
          mkdir {out}.d; echo ${#TOKEN} {tag} > {out}.d/side
          tr a-z A-Z < {in} > {out}; echo '{"rows": 3}' > "$STET_FACTS"'''
        validate = "test -s {out}"
        params = { tag = "x y" }
        """);
    String flags = " --json --env 'TOKEN=open sesame' --out ";
    // As when stet itself runs in a Slurm job that was requeued.
    ok("SLURM_RESTART_COUNT=1 stet apply -j 8" + flags + "output").counts("processed", 6);
    assertThat(read("tasks").lines().distinct()).as("MaxArraySize").containsOnly("0", "1", "2");
    ok("stet apply --runner local" + flags + "local").counts("processed", 6);
    ok("diff -r -x .stet output local");
    String lineage =
        "stet lineage --out %s | sed -E 's/\"(processed_at|seconds|peak_bytes|cpu_seconds)\": ?[^,}]*//g'";
    assertThat(ok(lineage.formatted("output")).out())
        .contains("rows")
        .isEqualTo(ok(lineage.formatted("local")).out());
    ok("stet apply --runner local" + flags + "output").counts("todo", 0);
    ok("stet apply" + flags + "local").counts("todo", 0);
    assertThat(ok("ls output/.stet").out()).doesNotContain("slurm", ".tmp");
  }

  @Test
  void aWorkerStartsOnceATaskAndItsFailuresAndTimeoutsAreThoseOfALocalRun() throws Exception {
    fill(4, "input");
    write(
        "worker.sh",
        """
        echo >> starts
        while read -r item; do
          case $item in
            *f02*) echo "no good" >&2; echo '{"ok":false,"error":"cannot read it"}';;
            *f03*) sleep 60;;
            *) echo '{"ok":true}';;
          esac
        done
        """);
    job("src = 'data'\ncommand = ['sh', 'worker.sh']\nworker = true\ntimeout = '2s'");
    Ran ran = sh("stet apply --json -j 1").exits(1).counts("processed", 2).counts("failed", 2);
    assertThat(ran.out()).contains("cannot read it", "timed out after 2s");
    assertThat(read("starts")).isEqualTo("\n");
  }

  @Test
  void cpusAndMemoryBecomeTheTasksAndWinOverSlurmArgs() throws Exception {
    fill(3, "input");
    job(
        """
        src = 'data'
        out = 'output'
        shell = '''mkdir running; sleep 0.2; rmdir running
          echo {cpus} $STET_CPUS $OMP_NUM_THREADS $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE > {out}'''
        cpus = 3
        memory = '1.5G'
        slurm-args = ['--cpus-per-task=2', '--mem=100M']
        """);

    ok("stet apply --json -j 1").counts("processed", 3);

    assertThat(read("output/f02.txt")).isEqualTo("3 3 3 3 1536\n");
    assertThat(ok("stet lineage").entry("f00.txt").get("peak_bytes"))
        .isInstanceOfSatisfying(Number.class, peak -> assertThat(peak.longValue()).isPositive());
  }

  @Test
  void anItemIsTriedAgainAfterAFailureAndAfterTheDeathOfItsTask() throws Exception {
    fill(1, "input");
    job(
        """
        src = 'data'
        out = 'output'
        shell = '''echo $STET_ATTEMPT >> tries
          case $STET_ATTEMPT in 1) exit 1;; 2) scancel $SLURM_JOB_ID; sleep 60;; esac
          cp {in} {out}'''
        trace = false
        retries = 2
        retry-delay = '10ms'
        """);

    Ran ran = ok("stet apply --json").counts("processed", 1).counts("failed", 0);

    assertThat(read("tries")).isEqualTo("1\n2\n3\n");
    assertThat(ran.lines("item"))
        .singleElement()
        .extracting(item -> item.get("tries"))
        .isEqualTo(3);
  }

  @Test
  void aCancelledTaskFailsOnlyItsUnfinishedItems() throws Exception {
    Process run = startATaskThatWaitsAtItsSecondItem("");
    ok("read id node < task; scancel $id");
    assertOnlyTheFirstIsDone(end(run), "CANCELLED");
  }

  @ParameterizedTest
  @CsvSource({"22.05, by signal 10", "23.02, by signal 10", "empty, ended as FAILED"})
  void aTaskIsFollowedInEachVersionsFormOfTheExitCode(String form, String reason) throws Exception {
    Path asVersion = CHECKOUT.resolve("cli/src/test/sh/squeue-exit-code");
    wrap("squeue", "\"$real\" \"$@\" | '%s' %s | tee -a polls".formatted(asVersion, form));
    write("polls", "");
    Process run = startATaskThatWaitsAtItsSecondItem("");
    Outside.until(
        "the task outlives a poll",
        () -> read("polls").split("RUNNING", -1).length > 2 || !run.isAlive());
    ok("read id node < task; scancel --batch --signal=USR1 $id");
    Ran ran = end(run);
    assertThat(ran.err()).doesNotContain("does not understand");
    assertOnlyTheFirstIsDone(ran, reason);
  }

  @Test
  void aLineOfSqueueThatIsNotUnderstoodIsReportedAndLosesNoTask() throws Exception {
    wrap("squeue", "\"$real\" \"$@\" | tr '|' ';' | tee -a polls");
    write("polls", "");
    Process run = startATaskThatWaitsAtItsSecondItem("");
    Outside.until(
        "the task outlives a poll",
        () -> read("polls").split("RUNNING", -1).length > 2 || !run.isAlive());
    write("go", "");
    assertThat(end(run).exits(0).counts("processed", 3).err())
        .contains("does not understand: 0;RUNNING;");
  }

  @Test
  void tasksGoInAsTheLimitOnSubmittedJobsLeavesRoom() throws Exception {
    limitSubmittedJobs(2);
    ok("sbatch --hold --job-name=other --array=0-1 --wrap=true");
    fill(3, "input");
    Process run = start("apply --json -j 3");
    Outside.until(
        "it waits for room", () -> read("run.err").contains("other jobs") || !run.isAlive());
    ok("scancel --name=other");
    end(run).exits(0).counts("processed", 3);
    assertThat(read("accepted").lines().skip(2))
        .as("each task once")
        .containsExactly("0", "1", "2");
  }

  @Test
  void aLimitThatLeavesNoRoomForOneTaskIsARefusal() throws Exception {
    limitSubmittedJobs(0);
    fill(3, "input");
    assertThat(sh("stet apply").exits(5).err()).contains("AssocMaxSubmitJobLimit");
    assertThat(ok("ls output/.stet").out()).doesNotContain("slurm");
  }

  @Test
  void aRequeuedTaskFailsOnlyItsUnfinishedItemsAndDoesNotRunAgain() throws Exception {
    Process run = startATaskThatWaitsAtItsSecondItem("--slurm-args=--requeue");
    ok("read id node < task; scontrol requeue $id");
    assertOnlyTheFirstIsDone(end(run), "REQUEUED");
  }

  @Test
  void aTaskOnANodeThatGoesDownFailsOnlyItsUnfinishedItems() throws Exception {
    ok("scontrol update PartitionName=" + partition + " Nodes=n3");
    Process run = startATaskThatWaitsAtItsSecondItem("");
    ok("scontrol update NodeName=n3 State=down Reason=test");
    assertOnlyTheFirstIsDone(end(run), "NODE_FAIL");
  }

  @Test
  void anInterruptCancelsTheTasksAndKeepsWhatIsFinished() throws Exception {
    Process run = startATaskThatWaitsAtItsSecondItem("");
    ok("kill -INT " + run.pid());
    end(run).exits(130);
    assertThat(queue()).isEmpty();
    ok("touch go; stet apply --json --runner local").counts("processed", 2);
  }

  @Test
  void theRunAfterAKilledOneCancelsItsTasksFirstAndRedoesWhatMayHaveHadEffects() throws Exception {
    write("data/a.txt", "good");
    job("src = 'data'\ncommand = ['./work.sh', '{in}', '/dev/null']");
    ok("stet apply --runner local");
    write("data/a.txt", "WAIT");
    startWaiting("apply").destroyForcibly().waitFor();
    assertThat(queue()).hasSize(1);
    write("data/a.txt", "good");
    assertThat(
            sh("PATH=/nowhere " + LAUNCHER + " apply --runner local -- /bin/true").exits(5).err())
        .contains("cannot be cancelled", "slurm.submitted");
    Ran next = ok("stet apply --json --runner local --after '[ -z \"$(squeue -h -t r,pd)\" ]'");
    assertThat(next.reasons()).isEqualTo(Map.of("a.txt", "retry"));
    assertThat(ok("ls .stet").out()).doesNotContain("slurm", ".tmp");
  }

  @Test
  void aRefusalIsShownInSlurmsWordsAndATaskThatCanNeverStartFails() throws Exception {
    fill(1, "input");
    assertThat(sh("PATH=/nowhere " + LAUNCHER + " apply").exits(2).err()).contains("scontrol");
    assertThat(sh("stet apply --slurm-args '-p nowhere --mem 1G'").exits(5).err())
        .contains("invalid partition specified: nowhere");
    ok("scontrol update PartitionName=" + partition + " MaxTime=1");
    assertThat(sh("stet apply --json --slurm-args --time=5").exits(1).out())
        .contains("PartitionTimeLimit");
    assertThat(queue()).isEmpty();
  }

  @Test
  void tasksThatStillWaitWhenMaxTimeIsUpAreDeferred() throws Exception {
    fill(3, "input");
    ok("stet apply --json --max-time 2s --slurm-args=--hold").counts("deferred", 3);
    assertThat(queue()).isEmpty();
  }

  @Test
  void aNodeWithAnotherRecipeRunsNothing() throws Exception {
    fill(1, "input");
    assertThat(sh("stet apply --json --probe 'echo ${SLURMD_NODENAME:-}'").exits(1).out())
        .contains("What differs: probe");
    assertThat(root.resolve("task")).doesNotExist();
  }

  @Test
  void aNodeMaySeeOtherInodesAndLateFilesButNotOtherContent() throws Exception {
    // Each JVM finds src in its own working folder, so the node sees a copy.
    fill(2, "input");
    ok(
        "mv data view; ln -s /proc/self/cwd/view data; mkdir -p node/view; cp -p view/f00* node/view");
    String apply = "apply --json -j 1 --check stat --slurm-args=--chdir=" + root.resolve("node");
    Process run = start(apply);
    Outside.until("the first is published", () -> Files.exists(root.resolve("output/f00.txt")));
    ok("cp -p view/f01.txt node/view");
    end(run).exits(0).counts("processed", 2);
    ok("stet " + apply).counts("todo", 0);
    ok("stet " + apply).counts("bytes_read", 0);

    editKeepingMtime("view/f00.txt", "other 00\n");
    assertThat(sh("stet " + apply).exits(1).out()).contains("did not see it as this machine does");
    assertThat(read("output/f00.txt")).isEqualTo("INPUT 00\n");
  }

  @Test
  void largeAmountsAreReadByTheNodesButNotForAPlan() throws Exception {
    job("src = 'data'\ncommand = ['true']");
    ok("truncate -s 520M data/a data/b; stet apply --runner local");
    ok("touch -r data/b was; printf x | dd of=data/b conv=notrunc; touch -r was data/b");
    String jobs = "squeue -h -r -t all | wc -l";
    int before = Integer.parseInt(ok(jobs).out().strip());
    ok("stet plan --json").counts("todo", 1);
    assertThat(Integer.parseInt(ok(jobs).out().strip())).isEqualTo(before);
    Ran ran = ok("stet apply --json --settle 1h").counts("bytes_read", 1040 << 20);
    assertThat(ran.reasons()).isEqualTo(Map.of("b", "content"));
    assertThat(ran.err()).isEmpty();
    assertThat(Integer.parseInt(ok(jobs).out().strip())).isEqualTo(before + 2);
  }

  @Test
  void aJavaProgramRunsItsJobOnSlurm() throws Exception {
    fill(1, "input");
    write(
        "Program.java",
        """
        import dev.stet.*;
        import dev.stet.job.Runner;
        void main() {
          Stet.of(Job.from(Path.of("data")).out(Path.of("output")).runner(Runner.SLURM)
              .shell("echo $SLURMD_NODENAME > {out}").build()).apply();
        }
        """);
    Path home = Path.of(LAUNCHER).getParent().getParent();
    ok("cp -r '" + home + "/lib' lib");
    ok("'" + home + "/runtime/bin/java' -cp 'lib/*' Program.java");
    assertThat(read("output/f00.txt")).matches("n[12]\n");
  }

  /** Refuses as a cluster with accounting does, where this test's jobs are all of the user's. */
  private void limitSubmittedJobs(int most) throws Exception {
    wrap("squeue", "exec \"$real\" --partition=" + partition + " \"$@\"");
    wrap(
        "sbatch",
        """
        range=$(echo "$@" | sed 's/.*--array=//; s/[^-0-9].*//')
        if [ $(($(squeue -h -r | wc -l) + ${range#*-} - ${range%%-*} + 1)) -gt %d ]; then
          echo "sbatch: error: AssocMaxSubmitJobLimit" >&2
          echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" \\
            "(job submit limit, user's size and/or time limits)" >&2
          exit 1
        fi
        seq ${range%%-*} ${range#*-} >> accepted
        exec "$real" "$@"
        """
            .formatted(most));
  }

  private Process startATaskThatWaitsAtItsSecondItem(String flags) throws Exception {
    fill(3, "input");
    write("data/f01.txt", "WAIT");
    Process run = startWaiting("apply --json -j 1 " + flags);
    Outside.until("the first is published", () -> Files.exists(root.resolve("output/f00.txt")));
    return run;
  }

  private void assertOnlyTheFirstIsDone(Ran ran, String reason) throws Exception {
    ran.exits(1).counts("processed", 1).counts("failed", 2);
    assertThat(ran.lines("item").subList(1, 3))
        .allSatisfy(item -> assertThat(item.get("error").toString()).contains(reason));
    assertThat(ok("ls output").out()).isEqualTo("f00.txt\n");
    assertThat(queue()).isEmpty();
    ok("touch go; stet apply --json --runner local").counts("processed", 2);
  }

  @Test
  void tasksTraceOnTheirNodes() throws Exception {
    fill(2, "input");
    write("parts/f00", "zero");
    write("parts/f01", "one");
    write("run.sh", "cat parts/$1");
    job(
        "src = 'data'\nout = 'output'\ncommand = ['sh', 'run.sh', '{stem}']\nstdout = true\ntrace = true\n");
    ok("stet apply --json").counts("processed", 2);
    assertThat(ok("echo two > parts/f01; stet apply --json").reasons())
        .isEqualTo(Map.of("f01.txt", "dependency"));
    assertThat(read("output/f01.txt")).isEqualTo("two\n");
  }

  @Test
  void stepsRunOnNodesAndOneEditRunsOneItemOfEach() throws Exception {
    fill(2, "input");
    job(
        """
      [steps.cut]
      src = "data"
      out = "cut"
      each = { n = [1, 7] }
      out-name = "{stem}-{n}"
      shell = "cut -c {n}- {in} > {out}"
      [steps.all]
      from = "cut"
      match = "{file}-7"
      group = "all"
      out = "all"
      shell = 'test -n "$SLURM_JOB_ID"; cat {in} > {out}'
      """);
    ok("stet apply --json").counts("processed", 5);
    ok("echo 'input XY' > data/f01.txt; stet apply --json").counts("processed", 3);
    assertThat(read("all/all")).isEqualTo("00\nXY\n");
    ok("stet apply --runner local --json").counts("todo", 0);
  }

  @Test
  void nodesFetchAndUploadForThemselvesAndOnlyTheCoordinatorPublishes() throws Exception {
    try (TestBucket bucket = new TestBucket()) {
      moreVariables = bucket.variables();
      job(bucket.named(InBucket.MIRROR + InBucket.STATE));
      bucket.put("in/a", "a");
      bucket.put("in/b", "b");
      ok("stet apply --json").counts("processed", 2);
      assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "A", "b", "B"));
      assertThat(bucket.proxy.requests)
          .filteredOn(line -> line.matches("GET \\S*/in/.*"))
          .hasSize(2);
      assertThat(bucket.proxy.requests)
          .filteredOn(line -> line.matches("PUT \\S*/out/[ab]\\b.*"))
          .hasSize(2)
          .allMatch(line -> line.contains("partNumber"));
      ok("stet apply --runner local --json").counts("todo", 0).counts("bytes_read", 0);
    }
  }

  @Test
  void theTasksOfAKilledRunAreCancelledThoughItsStateIsInABucket() throws Exception {
    try (TestBucket bucket = new TestBucket()) {
      moreVariables = bucket.variables();
      job(bucket.named(InBucket.MIRROR + InBucket.STATE));
      bucket.put("in/a", "WAIT");
      startWaiting("apply").destroyForcibly().waitFor();
      assertThat(queue()).hasSize(1);
      bucket.put("in/a", "a");
      bucket.expireTheLock();
      ok("stet apply --runner local --json").counts("processed", 1);
      assertThat(queue()).isEmpty();
      assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "A"));
      assertThat(root.resolve(".stet")).doesNotExist();
    }
  }

  @Test
  void aCommandThatRewritesItsInputOnANodeDoesSoOnce() throws Exception {
    write("data/a.txt", "original\n");
    job("src = 'data'\nshell = 'echo again >> {in}'");
    assertThat(sh("stet apply").exits(1).err()).contains("rewrote its own input");
    assertThat(sh("stet apply").exits(1).err()).contains("rewrote its own input");
    assertThat(read("data/a.txt")).isEqualTo("original\nagain\n");
  }

  @Test
  void tasksThatShareAScratchFileRunAgainOneAtATimeAndNodesRunTrials() throws Exception {
    fill(2, "input");
    job(
        "src = 'data'\nout = 'output'\ndepends = '!mid'\nshell = ': *; cat {in} > mid; sleep 1; cat mid > {out}'");
    assertThat(ok("stet apply").err()).contains("overwrote and read mid");
    ok("diff -r -x .stet data output");
    ok("touch NOTES.md; stet apply --json").counts("tried", 1).counts("processed", 0);
    ok("stet apply --json").counts("tried", 0).counts("todo", 0);
  }
}
