package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.Explanation;
import dev.stet.report.Fingerprint;
import dev.stet.report.Lineage;
import dev.stet.report.Result;
import dev.stet.report.Tracing;
import dev.stet.report.Usage;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhyViewTest {
  @ParameterizedTest
  @CsvSource({
    "PROCESSED, last good run, made",
    "ADOPTED, adopted, adopted",
    "REUSED, reused, reused"
  })
  void itSaysHowTheOutputsCameAbout(Result result, String heading, String verb) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Console console = new Console(out, System.err);
    Fingerprint input = new Fingerprint("ab", 8, Instant.EPOCH, Instant.EPOCH, 1, "cd");
    Lineage record =
        new Lineage(
            "a",
            input,
            Optional.of("b"),
            List.of("b"),
            Instant.EPOCH,
            Duration.ZERO,
            Usage.NONE,
            true,
            Map.of(),
            result,
            List.of(),
            Tracing.OFF,
            "",
            Map.of(),
            List.of(),
            Instant.EPOCH);
    Explanation why =
        new Explanation(
            "a",
            true,
            Optional.empty(),
            List.of(),
            List.of(),
            Optional.of(record),
            Optional.of(input),
            List.of(),
            Optional.empty(),
            List.of(),
            List.of(),
            "",
            Map.of(),
            Optional.empty());
    WhyView.text(why, false, console);
    WhyView.json(why, console);
    console.flush();
    assertThat(out.toString(UTF_8))
        .containsPattern("\n" + heading + ": .*\n  " + verb + " b\n")
        .contains("\"result\":\"" + Amounts.word(result));
  }

  @Test
  void anInodeWithItsTopBitSetIsTheNumberThatStatPrints() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Console console = new Console(out, System.err);
    Fingerprint now = new Fingerprint("ab", 8, Instant.EPOCH, Instant.EPOCH, -1, "cd");
    WhyView.json(
        new Explanation(
            "a",
            true,
            Optional.empty(),
            List.of(),
            List.of(),
            Optional.empty(),
            Optional.of(now),
            List.of(),
            Optional.empty(),
            List.of(),
            List.of(),
            "",
            Map.of(),
            Optional.empty()),
        console);
    console.flush();
    assertThat(out.toString(UTF_8)).contains("\"inode\":18446744073709551615,");
  }
}
