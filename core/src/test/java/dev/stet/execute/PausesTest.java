package dev.stet.execute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.process.Deadline;
import dev.stet.settings.Settings;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PausesTest {
  @Test
  void thePauseBeforeARetryDoublesAndNeverOverflows() {
    Retries retries =
        new Retries(Settings.DEFAULTS, Retries.Terms.FIRST, Deadline.after(Optional.empty()));

    assertThat(Duration.ofNanos(retries.nanosBefore(0))).hasSeconds(5);
    assertThat(Duration.ofNanos(retries.nanosBefore(3))).hasSeconds(40);
    assertThat(Duration.ofNanos(retries.nanosBefore(64))).isGreaterThan(Duration.ofDays(3650));
    assertThat(retries.nanosBefore(Integer.MAX_VALUE)).isEqualTo(retries.nanosBefore(64));
  }
}
