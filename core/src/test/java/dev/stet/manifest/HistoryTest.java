package dev.stet.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Reason;
import dev.stet.report.Run;
import dev.stet.report.Summary;
import dev.stet.report.TrialCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final Summary SUMMARY =
      new Summary(
          1,
          2,
          3,
          4,
          5,
          6,
          7,
          8,
          9,
          10,
          Map.of(Reason.NEW, 11L),
          true,
          12,
          Duration.ofMillis(13),
          List.of(new Failure("error", "command", "log")),
          14,
          15,
          AfterStatus.WAITING,
          0,
          List.of(),
          new TrialCounts(16, 17, 18));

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
