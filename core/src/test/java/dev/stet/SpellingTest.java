package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.JobKey;
import dev.stet.job.Spelling;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
  private static final List<String> KEYS =
      JobFile.keys().stream().map(JobKey::name).filter(key -> !key.contains(".")).toList();

  @ParameterizedTest
  @CsvSource({
    "inclde, include",
    "Time_Out, timeout",
    "tmeporery, temporary",
    "max-retries, retries",
    "delete, on-delete",
    "threads, cpus or jobs",
    "input, src",
    "outs, out",
    "deps, depends",
    "cmd, command"
  })
  void aTypoOrTheWordOfAnotherToolGetsTheKey(String typed, String meant) {
    assertThat(Spelling.suggest(typed, KEYS)).isEqualTo(" Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x", "--", "conda", "container", "description", "log", "outline"})
  void aWordThatIsCloseToNoKeyGetsNoSuggestion(String typed) {
    assertThat(Spelling.suggest(typed, KEYS)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"input, {in}", "output, {out}", "threads, {cpus}", "stme, {stem}"})
  void aSuggestionIsSpelledAsTheKnownWordIs(String typed, String meant) {
    assertThat(Spelling.suggest(typed, List.of("{in}", "{out}", "{stem}", "{cpus}")))
        .isEqualTo(" Did you mean " + meant + "?");
  }
}
