package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import dev.stet.report.AfterStatus;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A project for pipelines whose outputs are removed, with real commands and default settings. */
@Timeout(120)
abstract class WithTemporarySteps {
  /** It notes each run outside the project, and fails on an input that says so. */
  static final String UNPACK =
      step(
          "big",
          "echo {path} >> ../ran; grep -v 'fail big' {in} > {out}",
          "src = 'data'",
          "temporary = true");

  static final String NOISY =
      step(
          "big",
          "echo {path} >> ../ran; (cat {in}; date +noise%N) > {out}",
          "src = 'data'",
          "temporary = true");

  static final String SHRINK = clean("small", "from = 'big'");

  Scratch scratch;

  @BeforeEach
  void layOut(@TempDir Path root) throws IOException {
    scratch = new Scratch(root.resolve("project"));
    for (String name : List.of("n/a", "n/b", "s/c")) {
      scratch.write("data/" + name, name + "\n");
    }
  }

  static String step(String name, String shell, String... keys) {
    return "[steps.%s]\nout = '%1$s'\nshell = '''%s '''\n%s\n"
        .formatted(name, shell, String.join("\n", keys));
  }

  /** A step that copies its inputs without their noise. */
  static String clean(String name, String... keys) {
    return step(name, "cat {in} | grep -v -e noise -e 'fail " + name + "' > {out}", keys);
  }

  Pipeline pipeline(String text) throws IOException {
    return file(text).pipeline();
  }

  JobFile file(String text) throws IOException {
    scratch.items.clear();
    scratch.warnings.clear();
    scratch.trials.clear();
    Files.deleteIfExists(scratch.at("../ran"));
    return JobFile.read(scratch.write("stet.toml", "jobs = 2\n" + text));
  }

  Stet stet(String text) throws IOException {
    return Stet.of(pipeline(text)).listening(scratch);
  }

  void apply(String text, Option... options) throws IOException {
    Summary summary = stet(text).apply(options);
    assertThat(summary.ok()).as("%s %s", scratch.items, summary.problems()).isTrue();
    assertThat(summary.blocked()).isZero();
    assertThat(scratch.warnings).isEmpty();
  }

  List<String> itemsThatWere(Result result) {
    return scratch.items.stream()
        .filter(item -> item.result() == result)
        .map(item -> item.step() + " " + item.path())
        .sorted()
        .toList();
  }

  /** A small file without an ending may be a script, and would stay. */
  void nameAsText() throws IOException {
    for (String name : scratch.tree("data").keySet()) {
      Files.move(scratch.at("data/" + name), scratch.at("data/" + name + ".txt"));
    }
  }

  List<String> ran() throws IOException {
    return Files.exists(scratch.at("../ran"))
        ? scratch.read("../ran").lines().sorted().toList()
        : List.of();
  }

  void assertIdleAndRemoved(String text) throws IOException {
    assertThat(scratch.tree("big")).isEmpty();
    Summary summary = stet(text).apply();
    assertThat(summary.items() + summary.trials().tried()).as("%s", scratch.items).isZero();
    assertThat(summary.after()).isEqualTo(AfterStatus.NOT_RUN);
    assertThat(scratch.warnings).isEmpty();
    assertThat(stet(text).verify().ok()).isTrue();
  }
}
