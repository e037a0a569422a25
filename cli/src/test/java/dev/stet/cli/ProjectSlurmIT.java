package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProjectSlurmIT extends OnCluster {
  @Test
  void nodesRunAStepWithoutInputAFunctionForEachRowAndAScriptWithFixedPaths() throws Exception {
    Outside.need("Python", "python3 --version");
    job(
        """
        [steps.sheet]
        shell = "cp given.csv samples.csv"
        makes = "samples.csv"
        [steps.score]
        rows = "samples.csv"
        out = "scores"
        function = "job.py:double"
        [steps.report]
        needs = "score"
        shell = "mkdir report; cat scores/* > report/all; echo $SLURMD_NODENAME > report/node; ! grep -qx 0 report/all"
        makes = "report/"
        """);
    write(
        "job.py",
        """
        def double(source, target, score: int):
            target.write_text(f"{2 * score}\\n")
        """);
    write("given.csv", "sample,score\nA,1\nB,2\n");
    ok("stet apply");
    assertThat(read("report/all")).isEqualTo("2\n4\n");
    assertThat(read("report/node")).matches("n[12]\n");

    write("given.csv", "sample,score\nB,0\nA,1\n");
    sh("stet apply").exits(1);
    assertThat(read("scores/B")).isEqualTo("0\n");
    assertThat(read("report/all")).isEqualTo("2\n4\n");

    write("given.csv", "sample,score\nB,3\nA,1\n");
    ok("stet apply");
    assertThat(read("report/all")).isEqualTo("2\n6\n");
  }
}
