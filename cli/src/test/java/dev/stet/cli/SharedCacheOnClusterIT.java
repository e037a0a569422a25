package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Results that Slurm's nodes made are cached as local ones are, and a hit submits nothing. */
class SharedCacheOnClusterIT extends OnCluster {
  private static final String MARKED =
      """
      src = "data"
      out = "output"
      shell = 'cat mark {in} > {out}; if [ -e extra ]; then cat extra >> {out}; fi'
      """;

  @BeforeEach
  void countTheSubmissions() throws Exception {
    wrap("sbatch", "echo >> submissions; cd \"$OLDPWD\"; exec \"$real\" \"$@\"\n");
    write("submissions", "");
    fill(3, "input");
    write("mark", "m");
  }

  @Test
  void aSecondProjectIsServedWhatTheNodesMadeUnlessItDiffers() throws Exception {
    job(MARKED + "cache = '%s'\n".formatted(root.resolve("shared")));
    for (String copy : new String[] {"cluster", "laptop", "extra-file"}) {
      ok("mkdir %s && cp -r stet.toml data mark %<s".formatted(copy));
    }
    ok("stet apply --json").counts("processed", 3);
    String submissions = read("submissions");
    assertThat(submissions).isNotEmpty();

    ok("cd cluster && stet apply --json").counts("restored", 3).counts("processed", 0);
    ok("cd laptop && stet apply --json --runner local").counts("restored", 3);
    assertThat(read("submissions")).isEqualTo(submissions);
    ok("diff -r -x .stet output cluster/output && diff -r -x .stet output laptop/output");

    write("extra-file/extra", "more");
    ok("cd extra-file && stet apply --json").counts("restored", 0).counts("processed", 3);
    assertThat(read("extra-file/output/f00.txt")).isEqualTo("minput 00\nmore");
  }

  @Test
  void whatTheNodesReplacedIsServedAgainAndRolledBack() throws Exception {
    job(MARKED);
    ok("stet apply");
    write("mark", "x");
    ok("stet apply --json").counts("processed", 3);
    String submissions = read("submissions");

    ok("stet rollback --yes");
    assertThat(read("output/f00.txt")).isEqualTo("minput 00\n");
    ok("stet apply --json").counts("restored", 3);

    assertThat(read("output/f00.txt")).isEqualTo("xinput 00\n");
    assertThat(read("submissions")).isEqualTo(submissions);
  }
}
