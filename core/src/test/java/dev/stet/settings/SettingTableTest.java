package dev.stet.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.files.Names;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SettingTableTest {
  @Test
  void aKeyAtItsDefaultIsNoPartOfARecipe() {
    assertThat(Settings.DEFAULTS.with(Keys.STRICT, true).recipeParts()).isEmpty();
    assertThat(RecordKeys.TABLE.recipeParts(Settings.DEFAULTS)).isEmpty();
  }

  @Test
  void theRecipeHoldsEachMarkedKeyThatIsNotAtItsDefault() {
    Settings job =
        Settings.DEFAULTS
            .with(Keys.STDOUT, true)
            .with(Keys.STRICT, false)
            .with(Keys.WORKER, true)
            .with(Keys.RECIPE_VERSION, Optional.of(""))
            .with(Keys.VALIDATE, Optional.of("test -s {out}"))
            .with(Keys.FAIL_ON_STDERR, Optional.of("^ERROR"));
    assertThat(job.recipeParts())
        .isEqualTo(
            Map.of(
                "stdout", "true",
                "strict", "false",
                "recipe-version", "",
                "validate", "test -s {out}",
                "fail-on-stderr", "^ERROR"));
  }

  @Test
  void aNodeGetsEveryKeyOfTheRecipe() {
    assertThat(Keys.TABLE.rows()).filteredOn(Setting::isInRecipe).allMatch(Setting::isOnNodes);
  }

  @Test
  void aValueComesBackFromItsTextsEvenIfPeopleWouldMeanOffByThem() {
    byte[] latin1 = {'/', 'c', 'a', 'f', (byte) 0xE9};
    assertRestored(
        Keys.SRC, Location.of(Names.resolve(Path.of("/"), Names.decode(latin1, 0, latin1.length))));
    assertRestored(Keys.VALIDATE, Optional.of(""));
    assertRestored(Keys.TIMEOUT, Optional.of(Duration.ofDays(36_500).minusMillis(1)));
    assertRestored(Keys.PARAMS, Map.of("a", "", "b", "x=y"));
    assertRestored(Keys.COMMAND, Optional.of(new Work.CommandWords(List.of("a", "", "b c"))));
    assertRestored(Keys.SHELL, Optional.of(new Work.ShellLine("a | b")));
  }

  private static <T> void assertRestored(Setting<T> setting, T value) {
    List<String> texts = Settings.DEFAULTS.with(setting, value).texts(setting);
    assertThat(Settings.DEFAULTS.withTexts(setting, texts).get(setting)).isEqualTo(value);
  }
}
