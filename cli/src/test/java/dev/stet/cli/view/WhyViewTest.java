package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.text.Console;
import dev.stet.report.Explanation;
import dev.stet.report.Fingerprint;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WhyViewTest {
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
            Optional.empty()),
        console);
    console.flush();
    assertThat(out.toString(UTF_8)).contains("\"inode\":18446744073709551615,");
  }
}
