package dev.stet.inspect.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.fingerprint.Volume;
import dev.stet.process.Deadline;
import dev.stet.store.Companions;
import dev.stet.store.Selection;
import dev.stet.store.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimedWalkTest {
  @TempDir Path root;

  private void write(String path) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), "12345");
  }

  @Test
  void descentsThroughARegularTreeAgreeWithAWholeWalk() throws Exception {
    for (String top : List.of("a", "b", "c")) {
      for (String name : List.of("x/1.txt", "x/2.txt", "y/1.txt", "y/2.txt", "3.txt", "4.log")) {
        write(top + "/" + name);
      }
    }
    write("old/5.txt");
    write("out/6.txt");
    Selection selection = new Selection(List.of("*.txt"), List.of("old/"), List.of());
    Walk.Rules rules =
        new Walk.Rules(selection, List.of(root.toRealPath().resolve("out")), Set.of());
    MeasuredFolder measured = new MeasuredFolder(root, Volume.LOCAL, Companions.BUILT_IN, rules);
    Duration ample = Duration.ofMinutes(1);

    assertThat(measured.walk(2, ample, _ -> {}).totals()).isEqualTo(new InputTotals(15, 75, 15, 0));
    // One descent in four ends at the fence. The mean's standard error is 0.14.
    assertThat(
            SizeEstimator.estimate(measured, Deadline.after(ample), Deadline.after(ample)).inputs())
        .isBetween(14.0, 16.0);
  }

  @Test
  void workThatNeverEndsIsLeftBehindAtTheDeadline() throws Exception {
    CountDownLatch never = new CountDownLatch(1);
    assertThat(
            Tune.finishes(
                Deadline.after(Duration.ofMillis(10)), () -> never.await(1, TimeUnit.DAYS)))
        .isFalse();
  }

  @Test
  void aSampleIsDrawnFromTheWholeStreamAndDealtWithoutRepeats() {
    RandomSample<Integer> sample = new RandomSample<>();
    IntStream.range(0, 100_000).forEach(sample::offer);
    List<Integer> first = sample.take(4000);
    assertThat(first.stream().mapToInt(n -> n).average().orElseThrow()).isBetween(45e3, 55e3);
    assertThat(Set.copyOf(first)).hasSize(4000).noneMatch(Set.copyOf(sample.take(4000))::contains);
  }
}
