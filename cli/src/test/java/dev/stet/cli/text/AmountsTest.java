package dev.stet.cli.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AmountsTest {
  @ParameterizedTest
  @CsvSource({
    "42, 42 ms",
    "3149, 3.1 s",
    "9960, 10 s",
    "59600, 1 min",
    "260000, 4 min 20 s",
    "7500000, 2 h 5 min",
    "180000000, 2 d 2 h"
  })
  void aTimeIsRoundedWithoutSpillingOverItsUnit(long millis, String text) {
    assertThat(Amounts.time(Duration.ofMillis(millis))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"0, 0 B", "999, 999 B", "999600, 1.0 MB", "4200000, 4.2 MB", "41000000000, 41 GB"})
  void aSizeHasAtMostThreeDigits(long bytes, String text) {
    assertThat(Amounts.bytes(bytes)).isEqualTo(text);
  }
}
