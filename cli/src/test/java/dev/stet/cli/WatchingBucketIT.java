package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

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
