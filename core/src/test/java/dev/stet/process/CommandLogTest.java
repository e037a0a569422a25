package dev.stet.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.recipe.Secrets;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CommandLogTest {
  private static final String SECRET = "hunter2-hunter2é";

  private final Transcript item = new Transcript();
  private final Secrets secrets =
      new Secrets(
          Settings.DEFAULTS.with(Keys.ENV, Map.of("DB_PASSWORD", SECRET, "API_TOKEN", "hunter2")));
  private final CommandLog log = new CommandLog(null, secrets, item);

  private static void send(Sink sink, String text) {
    byte[] bytes = ("padding" + text).getBytes(UTF_8);
    sink.write(bytes, "padding".length(), bytes.length - "padding".length());
  }

  @Test
  void aSecretIsMaskedWhereverTheReadsSplitIt() {
    byte[] bytes = ("a " + SECRET + " b hunter2 c hunt").getBytes(UTF_8);
    for (int first = 0; first <= bytes.length; first++) {
      for (int second = first; second <= bytes.length; second++) {
        CommandLog split = new CommandLog(null, secrets, null);
        split.takeOutput(bytes, 0, first);
        split.takeOutput(bytes, first, second - first);
        split.takeOutput(bytes, second, bytes.length - second);
        assertThat(split.text()).isEqualTo("a *** b *** c hunt");
      }
    }
  }

  @Test
  void aFollowerGetsNoHalfOfASecretEvenIfTheOtherStreamComesBetween() {
    send(log::takeOutput, "key hunt");
    assertThat(item.takeNew()).asString(UTF_8).isEqualTo("key ");
    send(log::takeErrors, "oops ");
    send(log::takeOutput, "er2-hunter2é.");
    assertThat(item.takeNew()).asString(UTF_8).isEqualTo("oops ***.");
    assertThat(item.hasErrors()).isTrue();
  }

  @Test
  void noCutLeavesAPartOfASecret() {
    send(log::takeOutput, (SECRET + "xy").repeat(100_000));
    assertThat(log.text()).contains("left out", "***xy").doesNotContain("hun", "ter", "é");
    CommandLog failing = new CommandLog(Pattern.compile("x"), secrets, null);
    send(failing::takeErrors, "x".repeat(295) + SECRET);
    assertThat(failing.verdict()).endsWith("x***");
  }

  @Test
  void aLongLogKeepsWholeLinesOfItsStartAndEndAndCountsTheRest() {
    for (int n = 0; n < 100_000; n++) {
      send(log::takeOutput, "line %05d\n".formatted(n));
    }
    List<String> lines = log.text().lines().toList();
    assertThat(log.text()).hasSizeBetween(60_000, 1 << 16).isEqualTo(item.text());
    assertThat(lines).startsWith("line 00000").endsWith("line 99999");
    assertThat(lines)
        .filteredOn(line -> !line.matches("line \\d{5}"))
        .containsExactly("[stet: " + (100_001 - lines.size()) * 11 + " bytes are left out]");
  }

  @Test
  void aCutFallsBetweenCharacters() {
    send(log::takeOutput, "€".repeat(100_000));
    assertThat(log.text().lines().filter(line -> line.matches("€+"))).hasSize(2);
    assertThat(log.text().getBytes(UTF_8)).hasSizeLessThanOrEqualTo(1 << 16);
  }

  @Test
  void overwrittenProgressMakesRoomBeforeAWarningDoes() {
    for (int n = 0; n < 100_000; n++) {
      send(log::takeErrors, n == 50_000 ? "a bad frame\r\n" : "frame " + n + "\r");
    }
    assertThat(log.text()).startsWith("a bad frame\r\n").endsWith("frame 99999\r");
  }

  @Test
  void aFloodDoesNotPileUpForASlowFollower() {
    item.takeNew();
    for (int n = 0; n < 1000; n++) {
      send(log::takeOutput, "x".repeat(9_999) + "\n");
    }
    send(log::takeOutput, "end");
    assertThat(item.takeNew())
        .hasSizeLessThan(300_000)
        .asString(UTF_8)
        .contains("bytes are left out")
        .endsWith("end");
  }
}
