package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.stet.job.Option;
import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A project in a scratch folder, with a job file and real commands. */
abstract class WithJobFile {
  Scratch scratch;

  @BeforeEach
  void makeProject(@TempDir Path root) throws IOException {
    scratch = new Scratch(root.resolve("project"));
  }

  void job(String text) throws IOException {
    scratch.write("stet.toml", text);
  }

  Stet stet() {
    scratch.items.clear();
    scratch.warnings.clear();
    scratch.trials.clear();
    JobFile file = JobFile.read(scratch.root);
    return (file.isPipeline() ? Stet.of(file.pipeline()) : Stet.of(file.job())).listening(scratch);
  }

  /** Runs the job, and returns what became of each item, in order. */
  List<String> apply(Option... options) {
    stet().apply(options);
    return scratch.items.stream()
        .map(
            item ->
                (item.step()
                        + " "
                        + (item.path().equals(item.step()) ? "" : item.path() + " ")
                        + item.result())
                    .strip())
        .sorted()
        .toList();
  }

  void assertIdle() {
    assertThat(apply()).isEmpty();
    assertThat(scratch.trials).isEmpty();
    assertThat(scratch.warnings).isEmpty();
  }

  StetException refusal() {
    StetException thrown = catchThrowableOfType(StetException.class, this::apply);
    assertThat(thrown).as("a refusal").isNotNull();
    return thrown;
  }
}
