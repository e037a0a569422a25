package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.Item;
import dev.stet.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A job whose command upper-cases many files, and notes how many it got. */
abstract class BatchJobTest extends JobTest {
  static final String UPPER_CASE = "tr a-z A-Z < \"$file\" > \"$folder/$name\"";

  @BeforeEach
  void useBatches() throws IOException {
    forEachInput(UPPER_CASE);
    job.set(more -> more.command("./many.sh", "{outdir}", "{in}").batch(10).jobs(1).guard(1));
  }

  /** The lines may use $file, $name, $stem, $text and $folder. */
  void forEachInput(String lines) throws IOException {
    job.script(
        "many.sh",
        """
        folder=$1; shift
        echo $# >> ../calls
        for file; do
          name=${file##*/}; stem=${name%%.*}; text=$(cat "$file")
          %s
        done
        """
            .formatted(lines));
  }

  /** The sizes of the batches since the last look. */
  List<Integer> calls() throws IOException {
    List<Integer> sizes = job.read("../calls").lines().map(Integer::valueOf).toList();
    Files.delete(job.at("../calls"));
    return sizes;
  }

  List<String> paths(Result result) {
    return job.items.stream().filter(item -> item.result() == result).map(Item::path).toList();
  }

  void assertDue(String... paths) {
    assertThat(job.reasons()).containsOnlyKeys(paths);
    assertThat(job.stet().plan().summary().trials().inDoubt()).isZero();
  }
}
