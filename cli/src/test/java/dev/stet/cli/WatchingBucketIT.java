package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchingBucketIT extends InBucket {
  @BeforeEach
  void keepTheStateInTheBucket() throws Exception {
    job(MIRROR + STATE);
    write("work.sh", WatchingIT.TALKING);
  }

  @Test
  void aRunIsWatchedAndItsLogsAreKeptInTheBucket() throws Exception {
    ok("stet " + WatchingIT.APPLY);
    bucket.put("in/long", "WAIT");
    WatchingIT.watchToTheEnd(this, startWaiting(WatchingIT.APPLY), "long");
    assertThat(root.resolve(".stet")).doesNotExist();
    ok("stet " + WatchingIT.APPLY);
    assertThat(ok(bucket.named("stet log s3://BUCKET/out/a")).out()).isEqualTo("half way, done\n");
  }

  @Test
  void aKilledRunShowsAsCutOffOnceItsLeaseHasExpired() throws Exception {
    assertThat(ok("stet report").out()).contains(bucket.named("in s3://BUCKET/state"));
    bucket.put("in/long", "WAIT");
    Process run = startWaiting("apply -j 3");
    Outside.until(
        "the counts are saved",
        () ->
            new String(bucket.get("state/index.stet"), StandardCharsets.ISO_8859_1)
                .contains("started.d"));
    run.destroyForcibly().waitFor();
    Outside.until("the lease expires", () -> !ok("stet report").out().contains("In progress"));
    assertThat(ok("stet report").out()).contains("cut off", "3 to process");
    ok("touch go; stet apply");
    assertThat(ok("stet report --json").lines("run"))
        .extracting(each -> each.get("outcome"))
        .containsExactly("interrupted", "done");
    assertThat(ok("stet lineage").err()).isEmpty();
  }

  @Test
  void aKilledRunKeepsTheLogsOfItsResultsAndShowsNoItemWhileItsLeaseLasts() throws Exception {
    bucket.put("in/long", "WAIT");
    Process run = startWaiting("apply -v -j 3");
    Outside.until("a is recorded", () -> read("run.out").contains("processed  a"));
    Outside.until("long is listed", () -> ok("stet report").out().contains("running"));
    run.destroyForcibly().waitFor();
    assertThat(ok("stet report").out()).doesNotContain("running");
    assertThat(ok("stet log a").out()).isEqualTo("half way, done\n");
  }
}
