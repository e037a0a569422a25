package dev.stet.execute.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskStatusTest {
  private static TaskStatus of(String line) throws IOException {
    return TaskStatus.parse(line).getFirst();
  }

  private static TaskStatus pending(String reason) throws IOException {
    return of("0|PENDING|0|0:0||main|" + reason);
  }

  @Test
  void anEndedTaskIsDescribedInSlurmsWords() throws IOException {
    assertThat(of("0|TIMEOUT|0|15|n1|main|TimeLimit").describe())
        .isEqualTo("ended as TIMEOUT on n1 (TimeLimit). Raise --time in slurm-args.");
    assertThat(of("1|PREEMPTED|0|0|n1|main|None").isOver()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "768, with status 3",
    "3:0, with status 3",
    "9, by signal 9",
    "137, by signal 9",
    "0:9, by signal 9",
    "16896, shared file system.",
    "66:0, shared file system.",
    "-2, on n2",
    "4294967294, on n2",
    "'', on n2"
  })
  void theExitCodeIsReadInTheFormOfEveryVersion(String code, String ending) throws IOException {
    assertThat(of("3|FAILED|0|" + code + "|n2|main|None").describe()).endsWith(ending);
  }

  @Test
  void tasksCancelledWhileWaitingShareALine() throws IOException {
    assertThat(of("N/A|CANCELLED|0|0||main|Resources").task()).isEqualTo(TaskStatus.REST);
    assertThat(of("1-7%2|CANCELLED|0|0:0||main|None").task()).isEqualTo(TaskStatus.REST);
  }

  @Test
  void aClustersNameAndBlankLinesAreNoTasks() throws IOException {
    assertThat(TaskStatus.parse("CLUSTER: other\n\n7|RUNNING|0||n1|main|None\n"))
        .extracting(TaskStatus::task)
        .containsExactly(7);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0|RUNNING|0|ok|n1|main|None",
        "0|RUNNING|0|0:0|n1|main",
        "0|?|0|0:0|n1|main|None",
        "first|RUNNING|0|0:0|n1|main|None",
        "Welcome to the cluster"
      })
  void aLineThatIsNotUnderstoodIsAnError(String line) {
    assertThatThrownBy(() -> TaskStatus.parse("1|RUNNING|0|0|n1|main|None\n" + line))
        .isInstanceOf(IOException.class)
        .hasMessageEndingWith(line);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Priority                               | passes
          JobArrayTaskLimit                      | passes
          QOSMaxJobsPerUserLimit                 | passes if one ran
          AssocMaxJobsLimit                      | passes if one ran
          MaxCpuPerAccount                       | passes if one ran
          AssocGrpGRES                           | passes if one ran
          AssocGrpCPURunMinutesLimit             | passes if one ran
          InvalidAccount                         | passes if one ran
          JobHeldUser                            | held up
          launch failed requeued held            | held up
          ReqNodeNotAvail, UnavailableNodes:n[1] | held up
          AssocGrpCPUMinutesLimit                | held up
          QOSGrpBillingMinutes                   | held up
          QOSGrpWallLimit                        | held up
          AReasonOfALaterVersion                 | held up
          QOSMaxWallDurationPerJobLimit          | final
          AssocMaxMemPerNode                     | final
          QOSMinGRES                             | final
          MaxMemPerLimit                         | final
          ReservationInvalid                     | final
          Job's QOS not permitted to use this partition (gpu allows high not normal)  | final
          Job's account not known, so it can't use this partition (gpu allows maps)   | final
          uid 7 not in group permitted to use this partition (gpu). groups allowed: a | final
          uid_7_not_in_group_permitted_to_use_this_partition_(gpu)._groups_allowed:_a | final
          """)
  void aReasonForWaitingPassesOrIsAHoldUpOrFinal(String reason, String kind) throws IOException {
    assertThat(pending(reason).canNeverStart()).isEqualTo(kind.equals("final"));
    assertThat(pending(reason).isHeldUp(false)).isEqualTo(!kind.equals("passes"));
    assertThat(pending(reason).isHeldUp(true)).isEqualTo(!kind.startsWith("passes"));
  }

  @Test
  void aTaskWhoseReservationWasDeletedCanNeverStart() throws IOException {
    TaskStatus status = of("0|RESV_DEL_HOLD|0|0:0||a,b|Reservation night was deleted");
    assertThat(status.canNeverStart()).isTrue();
    assertThat(status.describe())
        .isEqualTo("cannot start (RESV_DEL_HOLD, Reservation night was deleted)");
  }

  @Test
  void aReasonOfOneOfSeveralPartitionsIsNotFinal() throws IOException {
    TaskStatus status = of("0|PENDING|0|0||short,long|PartitionTimeLimit");
    assertThat(status.canNeverStart()).isFalse();
    assertThat(status.isHeldUp(true)).isTrue();
  }

  @Test
  void aRequeueShowsInTheStateOrInTheCountOfRestarts() throws IOException {
    assertThat(of("0|PENDING|1|0||main|BeginTime").isRequeued()).isTrue();
    assertThat(of("0|REQUEUE_HOLD|0|0||main|None").isRequeued()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CONFIGURING", "RESIZING", "SIGNALING", "STOPPED", "SUSPENDED", "NOVEL"})
  void aTaskInAnyOtherStateIsAlive(String state) throws IOException {
    TaskStatus status = of("0|" + state + "|0|0|n1|main|None");
    assertThat(
            status.isOver()
                || status.isCompleting()
                || status.isRequeued()
                || status.canNeverStart())
        .isFalse();
  }

  @Test
  void onlyALimitOnSubmittedJobsMakesSmallerArraysWorthATry() {
    String policy =
        "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
    assertThat(JobArray.isSubmitLimit(policy)).isTrue();
    for (String limit :
        new String[] {
          "AssocMaxSubmitJobLimit",
          "AssocGrpSubmitJobsLimit",
          "QOSMaxSubmitJobPerUserLimit",
          "QOSGrpSubmitJobsLimit",
          "MaxSubmitJobsPerAccount"
        }) {
      assertThat(JobArray.isSubmitLimit("sbatch: error: " + limit + "\n" + policy)).isTrue();
    }
    assertThat(JobArray.isSubmitLimit("sbatch: error: QOSMaxMemoryPerJob\n" + policy)).isFalse();
    assertThat(JobArray.isSubmitLimit("sbatch: error: invalid partition specified")).isFalse();
  }
}
