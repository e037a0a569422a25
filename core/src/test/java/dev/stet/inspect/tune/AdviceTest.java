package dev.stet.inspect.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stet.job.Check;
import dev.stet.report.Tuning.Speed;
import dev.stet.report.Tuning.Stamps;
import dev.stet.report.Tuning.Trust;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdviceTest {
  private static Speed reading(int readers, double megabytes) {
    return new Speed(readers, 1000, 1000, 100, megabytes * 1e6);
  }

  private static CostModel volume(double gigabytes, Speed usual) {
    return new CostModel(
        InputTotals.NONE.plus(10_000_000, gigabytes * 100), 1, usual, 0, Duration.ZERO);
  }

  private static Stamps stamps(Trust ctimes, Trust inodes) {
    return new Stamps("any", Duration.ofSeconds(1), ctimes, inodes);
  }

  @ParameterizedTest
  @CsvSource({
    // policy, days of audit, how many times faster it looks; then seconds
    "HASH,  7, 1, 36.17",
    "HASH,  0, 2, 34.17",
    "STAT,  0, 1, 4.17",
    "STAT,  8, 1, 8.17",
    "MTIME, 8, 4, 5.17",
    "MTIME, 1, 1, 36.17",
  })
  void aNightIsTheWalkAndWhatThePolicyReads(Check check, int days, int faster, double seconds) {
    // Reading takes 10 s for the small inputs, 20 s for the large, and 2 s to warm up.
    InputTotals totals = InputTotals.NONE.plus(100, 1000).plus(10_000_000, 200);
    CostModel costs = new CostModel(totals, 4, reading(2, 100), 2, Duration.ofDays(days));
    Speed speed = new Speed(8, 1000.0 * faster, 1000.0 * faster, 100, 100e6);
    assertThat(costs.night(check, speed)).isCloseTo(seconds, within(1e-6));
  }

  @Test
  void aCachedNightStartsSoonerAndReadsAtTheSpeedOfTheCache() {
    InputTotals totals = InputTotals.NONE.plus(10_000_000, 200);
    Speed cold = reading(2, 100);
    CostModel costs = new CostModel(totals, 4, cold, 2, Duration.ZERO);
    assertThat(costs.cachedNight(Check.HASH, cold, reading(2, 1000)))
        .isCloseTo(0.13 + 4 + 2 + 2, within(1e-6));
  }

  @ParameterizedTest
  @CsvSource({
    "29, REAL,     REAL,     HASH",
    "29, INVENTED, INVENTED, HASH",
    "31, REAL,     REAL,     STAT",
    "31, UNKNOWN,  UNKNOWN,  STAT",
    "31, INVENTED, REAL,     STAT",
    "31, REAL,     INVENTED, MTIME",
  })
  void hashIsChosenUntilItCostsFiveMinutes(int gigabytes, Trust ctimes, Trust inodes, Check check) {
    Speed usual = reading(2, 100);
    assertThat(volume(gigabytes, usual).advise(List.of(usual), stamps(ctimes, inodes)).check())
        .isEqualTo(check);
  }

  @ParameterizedTest
  @CsvSource({
    // gigabytes, MB/s with 1, 8 (the usual), 32 and 64 readers; then the choice
    "10,   50,  100, 110, 120, 8",
    "10,   50,  100, 200, 210, 32",
    "10,   50,  100, 200, 400, 64",
    "10,   200, 100, 80,  60,  1",
    "0.1,  50,  100, 200, 400, 8",
  })
  void theUsualReadersGiveWayOnlyToAClearGain(
      double gigabytes, int one, int eight, int many, int most, int readers) {
    List<Speed> speeds =
        List.of(reading(1, one), reading(8, eight), reading(32, many), reading(64, most));
    CostModel.Advice advice =
        volume(gigabytes, speeds.get(1)).advise(speeds, stamps(Trust.REAL, Trust.REAL));
    assertThat(advice.speed().readers()).isEqualTo(readers);
  }

  @ParameterizedTest
  @CsvSource({
    "HASH,  INVENTED, ''",
    "STAT,  REAL,     a write through a live mapping;bit rot",
    "STAT,  UNKNOWN,  perhaps an edit that keeps size and mtime;a write through a live mapping;bit rot",
    "STAT,  INVENTED, an edit that keeps size and mtime;a write through a live mapping;bit rot",
    "MTIME, REAL,     an edit that keeps size and mtime;a write through a live mapping;bit rot",
  })
  void statIsNoBetterThanMtimeWithoutCtimes(Check check, Trust ctimes, String misses) {
    assertThat(String.join(";", CostModel.misses(check, stamps(ctimes, Trust.REAL))))
        .isEqualTo(misses);
  }
}
