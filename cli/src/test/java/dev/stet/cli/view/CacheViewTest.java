package dev.stet.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.cli.text.Console;
import dev.stet.report.CacheStatus;
import dev.stet.report.CacheStatus.Cache;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CacheViewTest {
  private static final CacheStatus STATUS =
      new CacheStatus(
          List.of(
              new Cache("/job\n/.stet", false, 1, 5, Optional.empty()),
              new Cache("s3://team/cache", true, 900, 2_000_000, Optional.of(50_000_000L))),
          3,
          14,
          Duration.ofMinutes(4));

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Console console = new Console(out, System.err);

  private List<String> printed() {
    console.flush();
    return out.toString(UTF_8).lines().toList();
  }

  @Test
  void textGivesEachCacheOneLineAndThenTheHits() {
    CacheView.text(STATUS, false, console);
    assertThat(printed())
        .containsExactly(
            "The private cache /job\\n/.stet: 1 result, 5 B",
            "The shared cache s3://team/cache: 900 results, 2.0 MB of 50 MB",
            "Hits: 14 results restored in 3 runs, which saved 4 min of work");
  }

  @Test
  void afterClearingItSaysWhatWent() {
    CacheView.text(STATUS, true, console);
    assertThat(printed())
        .containsExactly(
            "Emptied the private cache /job\\n/.stet: 1 result, 5 B",
            "Emptied the shared cache s3://team/cache: 900 results, 2.0 MB");
  }

  @Test
  void aJobWithoutACacheIsToldSo() {
    CacheView.text(new CacheStatus(List.of(), 3, 0, Duration.ZERO), false, console);
    assertThat(printed()).containsExactly("The job has no cache.");
  }

  @Test
  void jsonHasALineForEachCacheAndEndsWithTheHits() {
    CacheView.json(STATUS, false, console);
    assertThat(printed())
        .hasSize(4)
        .endsWith(
            """
            {"type":"cache","location":"s3://team/cache","shared":true,"entries":900,\
            "bytes":2000000,"limit_bytes":50000000}""",
            """
            {"type":"summary","cleared":false,"runs":3,"restored":14,\
            "cache_saved_seconds":240.000}""");
  }
}
