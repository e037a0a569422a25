package dev.stet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.report.AfterStatus;
import dev.stet.report.Reason;
import dev.stet.report.Summary;
import dev.stet.report.Summary.Count;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SummaryTest {
  private static Summary sum(Summary.Builder first, Summary.Builder second) {
    return Summary.builder().add(first.build()).add(second.build()).build();
  }

  @ParameterizedTest
  @EnumSource
  void eachCountOfASumIsTheSumOfThatCountAlone(Count count) {
    Summary sum = sum(Summary.builder().add(count, 2), Summary.builder().add(count, 3));
    assertThat(sum.counts()).isEqualTo(Map.of(count, 5L));
  }

  @Test
  void aSumListsOnlyTheReasonsThatAnItemHas() {
    Summary sum =
        sum(
            Summary.builder().add(Reason.NEW, 2).add(Reason.SIZE, 1).add(Reason.SIZE, -1),
            Summary.builder().add(Reason.NEW, 3).add(Reason.GONE, 0));
    assertThat(sum.reasons()).isEqualTo(Map.of(Reason.NEW, 5L));
  }

  @Test
  void theGuardOfOnePartStopsTheWhole() {
    assertThat(sum(Summary.builder().guard(true), Summary.builder()).guard()).isTrue();
    assertThat(sum(Summary.builder(), Summary.builder()).guard()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"NOT_RUN, RAN", "RAN, WAITING", "WAITING, FAILED"})
  void aSumHasTheWeightierStatusOfAfter(AfterStatus lighter, AfterStatus weightier) {
    Summary.Builder light = Summary.builder().after(lighter);
    Summary.Builder weighty = Summary.builder().after(weightier);
    assertThat(sum(light, weighty).after()).isEqualTo(weightier);
    assertThat(sum(weighty, light).after()).isEqualTo(weightier);
  }
}
