package dev.stet.execute.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TaskSharesTest {
  private static final Duration AIM = TaskShares.aim(List.of());

  @Test
  void aHundredThousandSmallItemsMakeAFewDozenTasksThatKeepTheirOrder() {
    List<Long> items = LongStream.range(0, 100_000).boxed().toList();
    List<List<Long>> batches = TaskShares.of(items, _ -> 200, 16, AIM, 1000);
    assertThat(batches).hasSize(80).allSatisfy(batch -> assertThat(batch).hasSize(1250).isSorted());
    assertThat(batches.stream().flatMap(List::stream).sorted().toList()).isEqualTo(items);
  }

  @Test
  void aLongItemGetsATaskToItself() {
    assertThat(TaskShares.of(List.of(10L, 20L, 60L, 30L), millis -> millis, 2, AIM, 1000))
        .containsExactly(List.of(60L), List.of(10L, 20L, 30L));
  }

  @Test
  void thereAreNoMoreTasksThanItemsOrThanTheClusterAllows() {
    List<Long> hours = LongStream.range(0, 50).map(_ -> 3_600_000).boxed().toList();
    assertThat(TaskShares.of(hours, millis -> millis, 8, AIM, 1000)).hasSize(50);
    assertThat(TaskShares.of(hours, millis -> millis, 8, AIM, 3)).hasSize(3);
    assertThat(TaskShares.of(hours, _ -> 0, Integer.MAX_VALUE, AIM, 1000)).hasSize(50);
  }

  @Test
  void theClustersLimitIsTheLeastOfItsSettings() {
    assertThat(Controller.mostTasks("MaxArraySize  = 11\nMaxJobCount = 10000")).isEqualTo(11);
    assertThat(Controller.mostTasks("MaxArraySize  = 4000001\nMaxJobCount = 100")).isEqualTo(50);
    assertThat(Controller.mostTasks("MaxArraySize = 99\nSchedulerParameters = a,max_array_tasks=7"))
        .isEqualTo(7);
  }

  @Test
  void aTaskAimsAtAThirdOfAShortTimeLimit() {
    assertThat(TaskShares.aim(List.of("--time=3"))).hasSeconds(60);
    assertThat(TaskShares.aim(List.of("-t", "2:30"))).hasSeconds(60);
    assertThat(TaskShares.aim(List.of("--time", "0:06:00", "--mem=1G"))).hasSeconds(120);
    assertThat(TaskShares.aim(List.of("-t0-0:9"))).hasSeconds(180);
    for (String other : List.of("--time=0", "--time=1-0", "--time=2:00:00", "--time-min=1")) {
      assertThat(TaskShares.aim(List.of(other))).as(other).hasMinutes(5);
    }
  }
}
