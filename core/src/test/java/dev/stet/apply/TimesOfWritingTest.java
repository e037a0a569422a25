package dev.stet.apply;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesOfWritingTest {
  private static final Instant NOW = Instant.parse("2031-03-04T05:06:07Z");

  @TempDir Path folder;

  private long firstOther(String old, String made) throws IOException {
    return new TimesOfWriting(NOW.minusSeconds(2), NOW)
        .firstOther(
            Files.writeString(folder.resolve("old"), old),
            Files.writeString(folder.resolve("new"), made));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      x2020-01-02T03:04:05.678Zx | x2031-03-04T05:06:07.001Zx
      72020-01-02T03:04:05Z      | 72031-03-04T05:06:07Z
      2020:01:02 03:04:05        | 2031:03:04 14:06:07
      (D:20200102030405)         | (D:20310303210607)
      Tue Mar  3 11:12:13 UTC    | Tue Mar  4 10:36:06 UTC
      1 MAR 2030 23:59           | 4 MAR 2031 05:06
      on 01.02.2020              | on 04.03.2031
      """)
  void theTimeAtWhichAFileWasWrittenIsNoDifference(String old, String made) throws IOException {
    assertThat(firstOther(old, made)).isNegative();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2020-01-02T03:04:05   | 2020-01-02T04:04:05
      opens 08:30:00        | opens 09:30:00
      total 20200102        | total 20200103
      item 3                | item 4
      2031-03-04 05:06 x 17 | 2031-03-04 05:06 x 18
      2031-03-04            | 2031-03-04 more
      """)
  void aTimeThatIsDataAndAnyOtherNumberAre(String old, String made) throws IOException {
    assertThat(firstOther(old, made)).isNotNegative();
  }

  @Test
  void aTimeMayLieAcrossTwoChunks() throws IOException {
    String start = "x".repeat((1 << 18) - 5);
    assertThat(firstOther(start + "2020-01-02 1", start + "2031-03-04 1")).isNegative();
    assertThat(firstOther(start + "2020-01-02 a1", start + "2031-03-04 a2"))
        .isEqualTo(start.length() + 12);
  }
}
