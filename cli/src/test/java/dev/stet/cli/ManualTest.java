package dev.stet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.JobFile;
import dev.stet.cli.flags.Manual;
import dev.stet.cli.text.Console;
import dev.stet.job.JobKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

class ManualTest {
  private static String reference() throws IOException {
    return Files.readString(Path.of("../docs/reference.md"));
  }

  static Ran run(String... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Exit exit = new Main(new Console(out, new PrintStream(err))).run(List.of(words));
    return new Ran(exit.status, out.toString(UTF_8), err.toString(UTF_8));
  }

  @Test
  void theReferenceHasARowForEveryKeyAndExitStatus() throws IOException {
    String reference = reference();
    String records = Files.readString(Path.of("../docs/records.md"));
    assertThat(JobFile.keys())
        .allSatisfy(
            key ->
                assertThat(key.name().startsWith("records.") ? records : reference)
                    .contains("| `" + key.name().replace("records.", "") + "` |"));
    assertThat(Exit.values())
        .allSatisfy(exit -> assertThat(reference).contains("| " + exit.status));
  }

  @Test
  void theReferenceNamesEveryCommandAndFlag() throws IOException {
    String reference = reference();
    for (CommandSpec command : Manual.commandsOf(Commands.program())) {
      assertThat(reference).contains("`stet " + command.name());
      assertThat(Commands.named(command.name()).spec().options())
          .allSatisfy(flag -> assertThat(reference).contains("`" + flag.longestName()));
    }
  }

  @Test
  void everyCommandsHelpHasExamplesAndFits80Columns() {
    for (CommandSpec command : Manual.commandsOf(Commands.program())) {
      String help = run(command.name(), "--help").exits(0).out();
      assertThat(help.substring(help.indexOf("Examples:"))).contains("stet " + command.name());
      assertThat(help.lines()).allMatch(line -> line.length() <= 80);
    }
    assertThat(run("--help").exits(0).out().lines()).allMatch(line -> line.length() <= 80);
  }

  @Test
  void helpIsShortAndLeadsToEveryKey() {
    for (CommandSpec command : Manual.commandsOf(Commands.program())) {
      String help = run(command.name(), "--help").exits(0).out();
      assertThat(help.lines()).hasSizeLessThanOrEqualTo(55);
      assertThat(help).doesNotContain("--cursor", "--since");
    }
    assertThat(run("apply", "--help").out())
        .contains("--jobs N", "stet help keys", "stet help records");
    String page = run("man", "apply").out().replace("\\-", "-");
    for (JobKey key : JobFile.keys()) {
      String topic = key.name().startsWith("records.") ? "records" : "keys";
      assertThat(run("help", topic).exits(0).out().lines())
          .anyMatch(line -> line.matches("  " + key.name().replace("records.", "") + "( .*)?"))
          .allMatch(line -> line.length() <= 80);
      assertThat(key.flags()).allMatch(page::contains);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "aply, apply",
    "status, plan",
    "run, apply",
    "repro, apply",
    "dag, plan --graph",
    "version, --version",
    "apply --cores 4, --cpus or --jobs",
    "apply --dryrun, --dry-run",
    "apply --no-chek-outputs, --no-check-outputs",
    "plan --src . --check timestamp -- true, mtime",
    "plan --src . -- cat {input}, {in}"
  })
  void anUnknownWordNamesWhatWasMeant(String line, String meant) {
    assertThat(run(line.split(" ")).exits(2).err()).contains("Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"push", "manifest", "lint", "apply --use-conda", "apply -k"})
  void aWordThatIsCloseToNothingGetsNoSuggestion(String line) {
    assertThat(run(line.split(" ")).exits(2).err()).contains("--help").doesNotContain("Did you");
  }

  @Test
  void theVersionComesFromTheBuild() {
    assertThat(run("--version").exits(0).out()).matches("stet \\d+\\.\\d+\\.\\d+.*\n");
  }
}
