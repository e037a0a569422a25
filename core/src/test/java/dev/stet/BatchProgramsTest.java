package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.report.Result;
import org.junit.jupiter.api.Test;

/** Batches through a real program. */
class BatchProgramsTest extends BatchJobTest {
  @Test
  void mogrifyShrinksPicturesOfSeveralFormats() throws Exception {
    job.need("mogrify");
    job.sh(
        "mkdir data/x; for f in a.png b.png x/a.png c.gif d.jpg; do convert rose: data/$f; done");
    job.write("data/broken.png", "no picture");
    job.set(more -> more.command("mogrify", "-path", "{outdir}", "-resize", "10x10!", "{in}"));
    assertThat(job.apply().processed()).isEqualTo(5);
    assertThat(paths(Result.FAILED)).containsExactly("broken.png");
    job.sh("identify output/x/a.png | grep -q ' 10x10 '");

    job.delete("data/broken.png");
    job.apply(Option.FORCE);
    job.sh("convert logo: data/d.jpg; convert logo: data/b.png");
    assertDue("b.png", "d.jpg");
  }
}
