package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Lineage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Batches whose items read each other, and secrets in what a command leaves. */
@Timeout(120)
class BatchNeighboursTest {
  private Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root).set(job -> job.batch(10).jobs(1));
  }

  @Test
  void aHeaderAmongTheInputsIsADependency() throws IOException {
    scratch.shell(
        "for f in {in}; do n=$(basename $f); [ $n != a.c ] || cat $(echo data)/common.h > {outdir}/$n; cat $f >> {outdir}/$n; done");
    for (String name : List.of("a.c", "b.c", "common.h")) {
      scratch.write("data/" + name, name);
    }
    scratch.apply();
    scratch.write("data/common.h", "edited ");

    scratch.apply();

    assertThat(scratch.read("output/a.c")).isEqualTo("edited a.c");
  }

  @Test
  void aFolderThatTheOthersReadStaysADependency() throws IOException {
    scratch
        .shell(
            "for f in {in}; do cat $f/main.txt $f/../lib.d/main.txt > {outdir}/$(basename $f); done")
        .set(job -> job.include("*.d"));
    scratch.write("data/a.d/main.txt", "a");
    scratch.write("data/b.d/main.txt", "b");

    for (String version : List.of("1", "22", "333")) {
      scratch.write("data/lib.d/main.txt", version);
      scratch.apply();
      assertThat(scratch.read("output/a.d")).isEqualTo("a" + version);
    }
  }

  @Test
  void itemsThatAllReadAllFollowEachEdit() throws IOException {
    scratch.shell("for f in {in}; do cat $f $(dirname $f)/*.txt > {outdir}/$(basename $f); done");
    for (String name : List.of("a", "b", "c")) {
      scratch.write("data/" + name + ".txt", name);
    }
    scratch.apply();
    scratch.write("data/c.txt", "edited");

    scratch.apply();

    assertThat(scratch.read("output/a.txt")).isEqualTo("aabedited");
  }

  @Test
  void aLoaderThatUsesOnlyItsFirstArgumentStillGetsEveryInput() throws IOException {
    scratch.script("load.sh", "cat \"$1\" >> loaded");
    scratch.fill(4, "text");

    Stet.of(
            Job.from(Path.of("data"))
                .directory(scratch.root)
                .batch(10)
                .jobs(1)
                .command("./load.sh", "{in}")
                .build())
        .apply();

    assertThat(scratch.read("loaded"))
        .contains("text 00", "text 01", "text 02", "text 03")
        .hasSize(28);
  }

  @Test
  void secretsAreMaskedInColouredOutputInFactsAndLineByLine() throws IOException {
    scratch.write("data/a", "a");
    scratch.set(
        job ->
            job.batch(1)
                .env("API_TOKEN", "sk_live_hunter2")
                .env("MY_PRIVATE_KEY", "first-line-hunter2\nsecond-line"));
    scratch.shell("printf '{\"auth\":[\"%s\"]}' $API_TOKEN > $STET_FACTS; cp {in} {out}").apply();
    List<Lineage> records = new ArrayList<>();
    scratch.stet().lineage(records::add);
    assertThat(records.getFirst().facts()).containsEntry("auth", List.of("***"));

    scratch
        .shell(
            "echo $API_TOKEN | grep --color=always sk_; echo \"bad $MY_PRIVATE_KEY\" >&2; cp {in} {out}")
        .set(job -> job.failOnStderr("bad"))
        .apply();

    assertThat(scratch.failure().error() + scratch.failure().log())
        .contains("***")
        .doesNotContain("hunter2");
  }
}
