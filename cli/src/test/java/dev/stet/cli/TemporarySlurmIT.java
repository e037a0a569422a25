package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TemporarySlurmIT extends OnCluster {
  @Test
  void nodesMakeAgainWhatALaterStepNeeds() throws Exception {
    job(TemporaryIT.STEPS.replace("OUT", "output"));

    TemporaryIT.editOneOfTwo(this);

    assertThat(read("output/sum/all")).isEqualTo("edited\ntwo\n");
    assertThat(ok("ls output/big").out()).isEmpty();
  }
}
