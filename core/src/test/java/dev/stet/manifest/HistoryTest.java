package dev.stet.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.AfterStatus;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.RecipeChange;
import dev.stet.report.Result;
import dev.stet.report.Run;
import dev.stet.report.RunDetails;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import dev.stet.report.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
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
          .add(Count.WROTE_ERRORS, 20)
          .add(Count.RESTORED, 21)
          .add(Count.MILLIS_SAVED, 22)
          .build();

  @TempDir Path state;

  private Run append(int second, Run.Outcome outcome) throws IOException {
    Run run =
        new Run(Instant.ofEpochSecond(second), outcome, "id", "said", SUMMARY, Duration.ofDays(1));
    History.append(state, new RunDetails(run, List.of(), Map.of()), _ -> {});
    return run;
  }

  @Test
  void everyCountOfARunIsKept() throws IOException {
    Run run = append(0, Run.Outcome.DONE);
    assertThat(History.read(state, _ -> {}).runs()).containsExactly(run);
  }

  @Test
  void everyCountOfAStepIsKept() throws IOException {
    StepSummary step = new StepSummary("join", List.of("copy"), List.of(), SUMMARY, Map.of());
    Summary whole = Summary.builder().add(SUMMARY).step(step).build();
    Run run = new Run(Instant.EPOCH, Run.Outcome.DONE, "id", "", whole, Duration.ZERO);
    History.append(state, new RunDetails(run, List.of(), Map.of()), _ -> {});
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

  @Test
  void theLatestBusyRunsKeepTheirItemsAndTheFileStaysBounded() throws IOException {
    Random random = new Random(1);
    Run run = new Run(Instant.EPOCH, Run.Outcome.DONE, "id", "", SUMMARY, Duration.ZERO);
    List<RunDetails> all = new ArrayList<>();
    for (int n = 0; n < 60; n++) {
      List<Item> items =
          random.longs(History.MOST_ITEMS, 1, 1L << 40).mapToObj(HistoryTest::item).toList();
      RecipeChange change = new RecipeChange("param a", Optional.empty(), Optional.of("" + n));
      all.add(new RunDetails(run, items, Map.of("step", List.of(change))));
      History.append(state, all.getLast(), _ -> {});
      assertThat(Files.size(state.resolve("history.lz4"))).isLessThan(1_100_000);
    }
    List<RunDetails> kept = History.read(state, _ -> {}).details();
    assertThat(kept).hasSize(60);
    assertThat(kept.subList(50, 60)).isEqualTo(all.subList(50, 60));
    assertThat(kept.getFirst()).isEqualTo(new RunDetails(run, List.of(), Map.of()));
  }

  private static Item item(long number) {
    return new Item(
        "sheet-" + number,
        Reason.NEW,
        Result.PROCESSED,
        number,
        List.of(),
        Duration.ofMillis(3),
        new Usage(number + 1, Duration.ofMillis(5)),
        2,
        number % 2 == 0,
        Optional.empty(),
        Optional.empty(),
        "step",
        Map.of());
  }
}
