package dev.stet.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class WorkerRunnerTest {
  /** The start of a worker. {@code answer} takes further fields, each followed by a comma. */
  private static final String LOOP =
      """
      answer() { echo "{$1\\"ok\\":true,\\"facts\\":{\\"of\\":\\"$name\\"}}"; }
      next() {
        read -r line || return
        id=${line##*:}; id=${id%?}; name=$(echo "$line" | cut -d'"' -f10)
      }
      """;

  @TempDir Path folder;
  private final List<CallResult> results = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private Optional<Duration> timeout = Optional.empty();

  @ParameterizedTest
  @ValueSource(strings = {"\\\"id\\\":$id,", "\\\"id\\\":\\\"$id\\\",", "\\\"id\\\":null,", ""})
  void anAnswerMayGiveItsIdAsANumberOrAsTextOrNotAtAll(String id) throws Exception {
    assertThat(work("while next; do answer \"" + id + "\"; done")).isEmpty();
    assertThat(results)
        .extracting(CallResult::facts)
        .containsExactly(factsOf("a"), factsOf("b"), factsOf("c"));
  }

  @Test
  void aLateRepeatWithAnIdIsNotTakenForTheNextItem() throws Exception {
    Optional<Failure> end =
        work(
            "while next; do [ $name != b ] || answer '\"id\":1,'; answer \"\\\"id\\\":$id,\"; done");
    assertThat(results)
        .extracting(CallResult::facts)
        .containsExactly(factsOf("a"), "", factsOf("c"));
    assertThat(results.get(1).error()).contains("id 1 where 2 was due");
    assertThat(end).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while next; do answer; [ $name != a ] || answer; done",
        "answer; while next; do answer; done",
        "while next; do answer; done; answer"
      })
  void anExtraAnswerWithoutAnIdPutsEveryItemInDoubt(String script) throws Exception {
    assertThat(work(script).orElseThrow().error()).contains("more answers than it had items");
  }

  @Test
  void anExtraAnswerAtTheEndCostsOnlyAWarningIfAllOthersHadIds() throws Exception {
    assertThat(work("while next; do answer \"\\\"id\\\":$id,\"; done; answer")).isEmpty();
    assertThat(warnings).singleElement().asString().contains("more answers");
  }

  @Test
  void aFailureAtTheEndOfInputComesWithItsLog() throws Exception {
    Failure failure = work("while next; do answer; done; echo no commit >&2; exit 3").orElseThrow();
    assertThat(failure.error()).contains("end of its input", "status 3");
    assertThat(failure.log()).isEqualTo("no commit\n");
    assertThat(warnings).isEmpty();
  }

  @Test
  void aWorkerThatMustBeEndedFails() throws Exception {
    timeout = Optional.of(Duration.ofSeconds(2));
    assertThat(work("while next; do answer; done; sleep 600").orElseThrow().error())
        .contains("timed out", "was ended");
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 5000, 600_000})
  void anAnswerThatIsTooDeepFailsItsItemAndHangsNothing(int depth) throws Exception {
    String deep = "[".repeat(depth) + "]".repeat(depth);
    Files.writeString(folder.resolve("deep"), "{\"facts\":{\"x\":" + deep + "},\"ok\":true}\n");
    assertThat(work("while next; do if [ $name = b ]; then cat deep; else answer; fi; done"))
        .isEmpty();
    assertThat(results)
        .extracting(CallResult::facts)
        .containsExactly(factsOf("a"), "", factsOf("c"));
    assertThat(results.get(1).error()).contains("cannot be");
  }

  /** Gives the items a, b and c to a worker, and returns how it finished. */
  private Optional<Failure> work(String script) throws Exception {
    Files.writeString(folder.resolve("worker.sh"), LOOP + script);
    Settings job =
        new Settings(folder)
            .with(Keys.DIRECTORY, Optional.of(folder))
            .with(Keys.WORK, Optional.of(new Work.CommandWords(List.of("sh", "worker.sh"))))
            .with(Keys.WORKER, true)
            .with(Keys.TIMEOUT, timeout);
    try (Shell shell = new Shell(job);
        ItemRunner runner =
            ItemRunner.of(job, Templates.of(job), shell, Transcript::new, warnings::add)) {
      for (String name : List.of("a", "b", "c")) {
        results.add(
            runner.run(
                Call.prepare(
                    Templates.of(job),
                    name,
                    List.of(folder.resolve(name)),
                    null,
                    folder.resolve("own"),
                    new PlaceInRun(0, 1))));
      }
      return runner.finish();
    }
  }

  private static String factsOf(String name) {
    return "{\"of\":\"" + name + "\"}";
  }
}
