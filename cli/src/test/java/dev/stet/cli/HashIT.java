package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashIT extends InProject {
  /** With these flags, a load from a page that is gone would crash the JVM. */
  private static final String COMPILES_THE_LOADS_APART =
      "-XX:CompileCommand=MaxNodeLimit,*::*,80000 -XX:CompileCommand=dontinline,*::fromMemorySegment";

  @Test
  void filesAndStandardInputGetTheReferenceDigest() throws Exception {
    byte[] content = new byte[3_158_073];
    for (int n = 0; n < content.length; n++) {
      content[n] = (byte) (n % 251);
    }
    Files.write(root.resolve("large"), content);
    String digest = "ff0a519141be06b98f6043a61349268771f021ae3186d9cb0db1deff764be340";
    assertThat(ok("cat large | stet hash large -").out())
        .isEqualTo(digest + "  large\n" + digest + "  -\n");
  }

  @Test
  void plainLinesEqualThoseOfB2sumInOrderWhateverTheNames() throws Exception {
    Outside.need("b2sum");
    fill(60, "input");
    write("data/back\\slash\nand line", "odd");
    write("data/-rf", "dash");
    ok("cd data; echo x > \"caf$(printf '\\351')\"; b2sum -l 128 -- * > ../theirs");
    ok("cd data; stet hash --plain=128 -- * | cmp - ../theirs");
    assertThat(ok("stet hash --plain work.sh").out()).isEqualTo(ok("b2sum work.sh").out());
    assertThat(ok("cd data; stet hash -c ../theirs").out().lines())
        .hasSize(63)
        .allMatch(line -> line.endsWith(": OK"));
  }

  @Test
  void aPlainDigestEqualsThatOfB2sumWhenTheKernelChangesOnTheWay() throws Exception {
    Outside.need("b2sum");
    ok("head -c 300000007 /dev/urandom > large");
    assertThat(ok("stet hash --plain large").out()).isEqualTo(ok("b2sum large").out());
  }

  @Test
  void aCheckNamesWhatDiffersIsMissingOrIsNoDigest() throws Exception {
    fill(3, "input");
    ok("stet hash data/* | sed 's/$/\\r/' > sums; stet hash -c sums");
    Ran check = sh("echo other > data/f01.txt; rm data/f02.txt; stet hash -qc sums").exits(1);
    assertThat(check.out()).isEqualTo("data/f01.txt: FAILED\ndata/f02.txt: FAILED open or read\n");
    assertThat(sh("echo words | stet hash -c").exits(1).err()).contains("-:1:");
    assertThat(sh("stet hash -c < /dev/null").exits(1).err()).contains("no digests");
  }

  /** A gigabyte in, the kernel is compiled, and is what meets the missing pages. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "STET_JAVA_OPTS=-XX:UseAVX=3",
        "STET_JAVA_OPTS=-XX:UseAVX=2",
        "STET_JAVA_OPTS=-XX:UseAVX=0",
        "STET_JAVA_OPTS='" + COMPILES_THE_LOADS_APART + "'",
        "_JAVA_OPTIONS='" + COMPILES_THE_LOADS_APART + "'"
      })
  void aFileThatIsCutUnderTheKernelIsAnErrorAndNoCrash(String flags) throws Exception {
    Outside.need("procfs", "test -r /proc/self/maps");
    Ran ran =
        sh(
            """
            truncate -s 64G large
            %s stet hash large work.sh &
            until grep -Eq ' ([4-9a-f].{7}|.{9}) ...?:.*/large$' /proc/$!/maps; do
              kill -0 $! || break
              sleep 0.05
            done
            truncate -s 0 large
            wait $!
            """
                .formatted(flags));

    assertThat(ran.exits(1).err()).contains("large: ", "changed");
    assertThat(ran.out()).hasLineCount(1).endsWith("  work.sh\n");
  }

  /** Reading a terabyte would outlast the test's limit. */
  @Test
  void aFolderIsReadNoFurtherAfterAFailure() throws Exception {
    ok("ln -s nowhere data/b; truncate -s 1T data/a data/c data/d data/e data/f");
    Ran ran = sh("stet hash data").exits(1);
    assertThat(ran.err()).contains("data/b: No such file");
    assertThat(ran.out()).isEmpty();
  }

  @Test
  void anUnreadableFileIsNamedAndTheOthersAreStillHashed() throws Exception {
    Ran ran = sh("stet hash nowhere work.sh").exits(1);
    assertThat(ran.err()).contains("nowhere: No such file");
    assertThat(ran.out()).endsWith("  work.sh\n");
  }
}
