package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BatchSlurmIT extends OnCluster {
  @Test
  void eachTaskBatchesItsItemsAndABadOneFailsAlone() throws Exception {
    fill(8, "input");
    job(
        """
        src = "data"
        out = "output"
        batch = 10
        cpus = 2
        shell = 'set -- {in}; echo $# {cpus} >> calls; cp {in} {outdir}; ! grep -q FAIL {in}'
        """);
    ok("stet apply && diff -r -x .stet data output");
    assertThat(read("calls").lines()).containsExactly("4 2", "4 2");

    write("data/f03.txt", "FAIL");
    assertThat(ok("stet plan --json").lines("item")).hasSize(1);
    assertThat(sh("stet apply --force --json").exits(1).lines("item"))
        .filteredOn(item -> item.get("result").equals("failed"))
        .map(item -> item.get("path"))
        .containsExactly("f03.txt");
  }
}
