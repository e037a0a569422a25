package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StartUpCacheIT extends InProject {
  @Test
  void aRunWithNothingToDoLoadsNoClassFromAJar() throws Exception {
    fill(2, "input");
    ok("stet apply");
    ok("STET_JAVA_OPTS=-Xlog:class+load:file=classes stet apply --quiet -j2 -f stet.toml");
    assertThat(read("classes")).contains("picocli.CommandLine source: shared objects file");
    assertThat(read("classes").lines()).noneMatch(line -> line.contains("source: file:"));
  }

  @Test
  void anIdlePipelineOverSeveralBlocksLoadsNoClassFromAJar() throws Exception {
    fill(900, "input");
    write(
        "stet.toml",
        """
        [steps.copy]
        src = "data"
        out = "copy"
        command = ["cp", "{in}", "{out}"]
        [steps.all]
        from = "copy"
        group = "all"
        out = "all"
        command = ["cat", "{in}"]
        stdout = true
        """);
    ok("stet apply");
    ok("STET_JAVA_OPTS=-Xlog:class+load:file=classes stet apply --quiet");
    assertThat(read("classes")).contains("BlockPass$Block source: shared objects file");
    assertThat(read("classes").lines()).noneMatch(line -> line.contains("source: file:"));
  }
}
