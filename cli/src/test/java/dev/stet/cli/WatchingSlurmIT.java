package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WatchingSlurmIT extends OnCluster {
  @Test
  void anItemOnANodeIsWatchedWithoutTheNodeWritingToTheState() throws Exception {
    job(JOB + "state = 'elsewhere'\n");
    write("work.sh", WatchingIT.TALKING);
    write("data/long.txt", "WAIT");
    Process run = startWaiting(WatchingIT.APPLY);
    Outside.until("its log shows", () -> !ok("stet log long.txt").out().isEmpty());
    assertThat(ok("find . -name '*.live'").out()).startsWith("./output/").hasLineCount(1);
    WatchingIT.watchToTheEnd(this, run, "long.txt");
    assertThat(read("run.out")).contains("1 successful item wrote to standard error");
  }
}
