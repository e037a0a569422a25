package dev.stet.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Reason;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final Summary SUMMARY =
      Summary.builder()
          .add(Count.INPUTS, 1)
          .add(Count.TODO, 2)
          .add(Count.PROCESSED, 3)
          .add(Count.REUSED, 4)
          .add(Count.ADOPTED, 5)
          .add(Count.SKIPPED, 6)
          .add(Count.FAILED, 7)
          .add(Count.DEFERRED, 8)
          .add(Count.GONE, 9)
          .add(Count.PRUNED, 10)
          .add(Reason.NEW, 11L)
          .guard(true)
          .add(Count.BYTES_READ, 12)
          .time(Duration.ofMillis(13))
          .problems(List.of(new Failure("error", "command", "log")))
          .add(Count.KEPT, 14)
          .add(Count.DELETED, 15)
          .after(AfterStatus.WAITING)
          .add(Count.IN_DOUBT, 16)
          .add(Count.TRIED, 17)
          .add(Count.DIFFERENT, 18)
          .add(Count.BLOCKED, 19)
          .build();

  @TempDir Path state;

  private Run append(int second, Run.Outcome outcome) throws IOException {
    Run run =
        new Run(Instant.ofEpochSecond(second), outcome, "id", "said", SUMMARY, Duration.ofDays(1));
    History.append(state, run, List.of(), _ -> {});
    return run;
  }

  @Test
  void everyCountOfARunIsKept() throws IOException {
    Run run = append(0, Run.Outcome.DONE);
    assertThat(History.read(state, _ -> {}).runs()).containsExactly(run);
  }

  @Test
  void manyShortRunsAreTrimmedAndTheLastSuccessOutlivesItsRun() throws IOException {
    append(1, Run.Outcome.DONE);
    for (int second = 2; second <= 400; second++) {
      append(second, Run.Outcome.FAILED);
    }
    long kept = Files.size(state.resolve("history.lz4"));
    for (int second = 401; second <= 1000; second++) {
      append(second, Run.Outcome.FAILED);
      assertThat(Files.size(state.resolve("history.lz4"))).isLessThan(kept * 3 / 2);
    }
    History history = History.read(state, _ -> {});
    assertThat(history.runs()).hasSize(400);
    assertThat(history.runs().getFirst().started()).isEqualTo(Instant.ofEpochSecond(601));
    assertThat(history.runs().getLast().started()).isEqualTo(Instant.ofEpochSecond(1000));
    assertThat(history.lastSuccess()).contains(Instant.ofEpochMilli(1013));
  }
}
