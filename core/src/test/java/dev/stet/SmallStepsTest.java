package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.report.Failure;
import dev.stet.report.Reason;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Steps with one input or none, and the keys that spare a pipeline needless work. */
class SmallStepsTest extends WithJobFile {
  private static final String DOWNLOAD =
      """
      [steps.fetch]
      always = true
      makes = "raw/names"
      shell = "cp ../server raw/names"
      [steps.upper]
      from = "fetch"
      out = "output"
      shell = "tr a-z A-Z < {in} > {out}"
      """;

  @Test
  void aDownloadRunsOnceInEachRunAndEqualBytesSpareTheRest() throws IOException {
    scratch.write("../server", "ann");
    job(DOWNLOAD);
    apply();
    assertThat(apply()).containsExactly("fetch PROCESSED");
    assertThat(stet().why(scratch.at("raw/names")).reason()).contains(Reason.ALWAYS);
    assertThat(stet().verify().todo()).isZero();

    scratch.write("../server", "bob");
    apply();
    scratch.write("../server", "ann");
    assertThat(apply()).containsExactly("fetch PROCESSED", "upper raw/names RESTORED");
    assertThat(scratch.read("output/raw/names")).isEqualTo("ANN");
  }

  @Test
  void theGuardDoesNotCountWhatAlwaysRuns() throws IOException {
    scratch.fill(12, "input");
    job("src = 'data'\nout = 'output'\nalways = true\nshell = 'cp {in} {out}'");
    apply();
    assertThat(apply()).hasSize(12);
  }

  @Test
  void aStepWithoutAnInputRestsOnWhatItReads() throws IOException {
    scratch.write("data/a", "a");
    job(
        "[steps.all]\nout = 'output'\nout-name = '{n}'\neach = { n = [1, 2] }\nshell = 'cat data/* > {out}'");
    assertThat(apply()).containsExactly("all PROCESSED", "all PROCESSED");
    assertIdle();
    scratch.write("data/b", "b");
    apply();
    assertThat(scratch.tree("output")).isEqualTo(Map.of("1", "ab", "2", "ab"));

    job("[steps.all]\nout = 'output'\nshell = 'cat {in} > {out}'");
    assertThat(refusal()).hasMessageContaining("src is missing");
  }

  @Test
  void srcMayBeOneFile() throws IOException {
    scratch.write(".g[1].fa", "acgt");
    scratch.write("other.fa", "tt");
    String text = "src = '.g[1].fa'\nout = 'output'\non-delete = 'delete'\nshell = 'cp {in} {out}'";
    job(text);
    assertThat(apply()).containsExactly(".g[1].fa PROCESSED");
    assertIdle();
    job(text.replace(".g[1].fa", "other.fa"));
    apply(Option.ALLOW_DELETES);
    assertThat(scratch.tree("output")).isEqualTo(Map.of("other.fa", "tt"));
  }

  @Test
  void aProbeThatFailsBlocksOnlyWhatRestsOnItsStep() throws IOException {
    scratch.write("data/a", "a");
    scratch.write("version", "1");
    job(
        """
        src = "data"
        shell = "cp {in} {out}"
        [steps.probed]
        probe = "cat version"
        out = "probed"
        [steps.later]
        from = "probed"
        out = "later"
        [steps.apart]
        out = "apart"
        """);
    apply();
    scratch.delete("version");
    scratch.write("data/a", "b");
    assertThat(apply()).containsExactly("apart a PROCESSED", "later a BLOCKED");
    assertThat(stet().apply().problems())
        .singleElement()
        .extracting(Failure::error)
        .asString()
        .contains("probe");
    assertThat(stet().plan().summary().ok()).isFalse();

    scratch.write("version", "1");
    assertThat(apply()).containsExactly("later a PROCESSED", "probed a PROCESSED");
  }

  @Test
  void aProbeRunsAfterTheStepsThatItNeeds() throws IOException {
    job(
        """
        [steps.use]
        needs = "build"
        probe = "./tool"
        shell = "./tool > result"
        makes = "result"
        [steps.build]
        shell = "echo 'echo 1' > tool; chmod +x tool"
        makes = "tool"
        """);
    assertThat(stet().plan().summary().ok()).isTrue();
    assertThat(apply()).containsExactly("build PROCESSED", "use PROCESSED");
    assertIdle();
  }

  @Test
  void aFailureBlocksOnlyTheItemsThatReadItsOutput() throws IOException {
    scratch.write("data/a", "a");
    scratch.write("data/b", "b");
    scratch.write("names.csv", "sample\na\nb\n");
    job(
        """
        [steps.clean]
        src = "data"
        shell = "! grep -q FAIL {in} && cp {in} clean/{name}"
        makes = "clean/{name}"
        [steps.use]
        needs = "clean"
        rows = "names.csv"
        out = "output"
        shell = "cat clean/{sample} > {out}"
        """);
    apply();
    scratch.write("data/a", "FAIL");
    scratch.write("data/b", "new");
    assertThat(apply())
        .containsExactly("clean a FAILED", "clean b PROCESSED", "use a BLOCKED", "use b PROCESSED");
  }

  @Test
  void aParamAtTheTopCountsOnlyWhereItIsUsed() throws IOException {
    scratch.write("data/a", "a");
    String steps =
        """
        [steps.copy]
        src = "data"
        out = "copy"
        shell = "cp {in} {out}"
        %s
        [steps.plot]
        from = "copy"
        out = "plot"
        shell = "echo {dpi} > {out}"
        """;
    // Earlier releases recorded the param for every step, as this does.
    job("params = { dpi = 1 }\n" + steps.formatted("params = { dpi = 1 }"));
    apply();
    job("params = { dpi = 1 }\n" + steps.formatted(""));
    assertIdle();
    job("params = { dpi = 2 }\n" + steps.formatted(""));
    assertThat(apply()).containsExactly("plot a PROCESSED");
  }

  @Test
  void aGroupThatLosesItsMateKeepsItsOutput() throws IOException {
    scratch.write("data/a_R1.fq", "1");
    scratch.write("data/a_R2.fq", "2");
    job(
        "src = 'data'\nout = 'output'\nmatch = '{sample}_R{read}.fq'\ngroup = '{sample}'\nmembers = 2\nshell = 'cat {in} > {out}'");
    apply();
    scratch.delete("data/a_R2.fq");
    assertThat(apply()).containsExactly("a FAILED");
    assertThat(scratch.read("output/a")).isEqualTo("12");
  }
}
