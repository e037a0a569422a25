package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Batches whose inputs and outputs are in a bucket. */
class BatchBucketIT extends InBucket {
  private static final String BATCHED =
      """
      src = "s3://BUCKET/in"
      out = "s3://BUCKET/out"
      jobs = 1
      batch = 4
      """;

  @Test
  void scratchSpaceFollowsTheSizeOfABatch() throws Exception {
    for (int n = 0; n < 18; n++) {
      bucket.put("in/f" + n, "input " + n);
    }
    job(
        BATCHED
            + "shell = 'set -- {in}; cp {in} {outdir}; ls \"${1%/*/*}\" | grep -c ^input- >> copies'\n"
            + "trace = false\n");
    ok("stet apply");
    assertThat(bucket.tree("out")).isEqualTo(bucket.tree("in"));
    List<Integer> copies = read("copies").lines().map(Integer::valueOf).toList();
    assertThat(copies).hasSize(5).allMatch(count -> count <= 5);
  }

  @Test
  void theHalvesOfAFailedBatchGetFreshCopies() throws Exception {
    bucket.put("in/c", "FAIL");
    job(BATCHED + "shell = 'sed -i s/$/+/ {in}; cp {in} {outdir}; ! grep -q FAIL {in}'\n");
    sh("stet apply").exits(1);
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "a+", "b", "b+"));
  }

  @Test
  void anObjectCountsForItsOwnItemUnlessTheOthersReadIt() throws Exception {
    bucket.put("in/c", "c");
    job(BATCHED + "shell = 'for f in {in}; do cat $f ${f%/*}/c > {outdir}/${f##*/}; done'\n");
    ok("stet apply");
    bucket.put("in/a", "A");
    assertThat(ok("stet apply --json").lines("item")).hasSize(1);
    bucket.put("in/c", "C");
    ok("stet apply");
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "AC", "b", "bC", "c", "CC"));
  }
}
