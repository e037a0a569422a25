package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.stet.job.TraceMode;
import dev.stet.report.Item;
import dev.stet.report.Reason;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Further tries of an item within one run. */
@Timeout(120)
class RetriesTest {
  private static final String NOTE = "echo {name} $STET_ATTEMPT >> ../tries; ";

  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root.resolve("job"));
    scratch.set(job -> job.trace(TraceMode.OFF).retryDelay(Duration.ofMillis(1)));
    scratch.write("data/a", "a");
  }

  private List<String> tries() throws IOException {
    return scratch.read("../tries").lines().toList();
  }

  @Test
  void anItemThatPassesInTheEndIsNoFailure() throws IOException {
    scratch.shell(NOTE + "[ $STET_ATTEMPT = 3 ]; cp {in} {out}").set(job -> job.retries(5));

    Summary summary = scratch.apply();

    assertThat(tries()).containsExactly("a 1", "a 2", "a 3");
    assertThat(summary.failed()).isZero();
    assertThat(scratch.items)
        .extracting(Item::result, Item::tries)
        .containsExactly(tuple(Result.PROCESSED, 3));
    assertThat(scratch.with(job -> job.retries(0)).plan().items()).isEmpty();
  }

  @Test
  void anItemThatNeverPassesFailsOnceWithItsLastLog() throws IOException {
    scratch.shell("echo try $STET_ATTEMPT; false {in}").set(job -> job.retries(2));

    assertThat(scratch.apply().failed()).isOne();

    assertThat(scratch.items).extracting(Item::tries).containsExactly(3);
    assertThat(scratch.failure().log()).contains("try 3");
  }

  @Test
  void aFailedValidateLineAndAMissingOutputAreTriedAgain() throws IOException {
    scratch.shell("[ $STET_ATTEMPT = 1 ] || echo $STET_ATTEMPT > {out}");
    scratch.set(job -> job.validate("grep -q 3 {out}").retries(2));

    assertThat(scratch.apply().failed()).isZero();

    assertThat(scratch.read("output/a")).isEqualTo("3\n");
  }

  @Test
  void aCommandThatTimedOutIsTriedAgain() throws IOException {
    scratch.shell(NOTE + "sleep 60").set(job -> job.timeout(Duration.ofMillis(1)).retries(1));

    assertThat(scratch.apply().failed()).isOne();

    assertThat(scratch.items).extracting(Item::tries).containsExactly(2);
  }

  @Test
  void anInputThatIsAwayIsTriedAgainButAnEmptyOneIsNot() throws IOException {
    scratch.write("data/b", "b");
    scratch.write("data/c", "");
    scratch.write("data/d", "d");
    scratch.script("work.sh", "case $1 in a) mv data/b away;; d) mv away data/b;; esac; echo > $2");
    scratch.set(job -> job.command("./work.sh", "{name}", "{out}"));
    scratch.set(job -> job.jobs(1).retries(20).retryDelay(Duration.ofMillis(10)));

    scratch.apply();

    assertThat(scratch.items)
        .extracting(Item::path, Item::result, item -> item.tries() > 1)
        .contains(tuple("b", Result.PROCESSED, true), tuple("c", Result.FAILED, false));
  }

  @Test
  void aCommandWithEffectsIsTriedAgainAndALaterStepWaitsForThat() throws IOException {
    Path file =
        scratch.write(
            "stet.toml",
            """
            retries = 1
            retry-delay = "20ms"
            [steps.first]
            src = "data"
            out = "middle"
            shell = "[ $STET_ATTEMPT = 2 ]; cp {in} {out}"
            [steps.load]
            from = "first"
            shell = "echo {name} $STET_ATTEMPT >> ../tries; [ $STET_ATTEMPT = 2 ]"
            """);
    Stet pipeline = Stet.of(JobFile.read(file).pipeline());

    assertThat(pipeline.apply().processed()).isEqualTo(2);

    assertThat(tries()).containsExactly("a 1", "a 2");
    assertThat(pipeline.apply().todo()).isZero();
  }

  @Test
  void aCommandThatRewroteItsInputIsNotTriedAgain() throws IOException {
    scratch.shell(NOTE + "echo more >> {in}; cp {in} {out}");

    assertThat(scratch.with(job -> job.trace(TraceMode.ON).retries(3)).apply().failed()).isOne();

    assertThat(tries()).containsOnly("a 1");
  }

  @Test
  void otherItemsRunDuringAPauseAndAnInterruptKeepsTheFailure() throws Exception {
    scratch.write("data/b", "b");
    scratch.shell(NOTE + "[ {name} = b ]; cp {in} {out}");
    scratch.set(job -> job.jobs(1).retries(1).retryDelay(Duration.ofDays(1)));
    Thread run = Thread.ofPlatform().start(new FutureTask<>(scratch::apply));
    scratch.awaitFile("output/b");

    run.interrupt();
    run.join();

    assertThat(tries()).containsExactly("a 1", "b 1");
    assertThat(scratch.items)
        .extracting(Item::path, Item::result)
        .containsExactlyInAnyOrder(tuple("a", Result.FAILED), tuple("b", Result.PROCESSED));
    assertThat(scratch.reasons()).isEqualTo(Map.of("a", Reason.RETRY));
  }

  @Test
  void aPauseThatWouldOutlastMaxTimeIsNotBegun() throws IOException {
    scratch.shell(NOTE + "false");
    scratch.set(job -> job.retries(1).retryDelay(Duration.ofDays(1)).maxTime(Duration.ofHours(1)));

    assertThat(scratch.apply().failed()).isOne();

    assertThat(tries()).containsExactly("a 1");
  }

  @Test
  void anActionIsTriedAgainAndAVoidResultUsesUpNoRetry() throws IOException {
    List<Integer> attempts = new CopyOnWriteArrayList<>();
    scratch.set(
        job ->
            job.retries(1)
                .action(
                    "1",
                    task -> {
                      attempts.add(task.attempt());
                      if (attempts.size() == 1) {
                        Files.setLastModifiedTime(task.in(), FileTime.fromMillis(1_000_000));
                      } else if (task.attempt() == 1) {
                        throw new IOException("the share is away");
                      }
                      scratch.upperCase(task);
                    }));

    assertThat(scratch.apply().failed()).isZero();

    assertThat(attempts).containsExactly(1, 1, 2);
    scratch.assertFresh();
  }

  @Test
  void aWorkerThatDiedIsStartedAgainForTheSameItem() throws IOException {
    scratch.script(
        "worker.sh",
        """
        while read -r line; do
          mkdir ../died 2>/dev/null && exit 1
          echo made > "$(echo "$line" | sed 's/.*"out":"\\([^"]*\\)".*/\\1/')"
          echo '{"ok":true}'
        done
        """);
    scratch.set(job -> job.command("./worker.sh").worker(true).retries(1));

    assertThat(scratch.apply().failed()).isZero();

    assertThat(scratch.items).extracting(Item::tries).containsExactly(2);
    assertThat(scratch.read("output/a")).isEqualTo("made\n");
  }
}
