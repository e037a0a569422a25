package dev.stet.laws;

import dev.stet.disk.Fault;
import java.time.Duration;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** One event in a job's history. */
sealed interface Step
    permits Edit, Step.Wait, Step.Break, Step.Spoil, Step.Apply, Step.Race, Step.Crash, Step.Age {
  /** How a run is asked for. */
  enum Manner {
    PLAIN,
    FORCE,
    ONLY_SUBFOLDER,
    NO_TIME,
    FORCE_WITH_NO_TIME
  }

  record Wait(Duration time) implements Step {}

  /** Makes the action fail for an input, or work again. */
  record Break(String input) implements Step {}

  /** Removes or alters one of an input's outputs. */
  record Spoil(String input, boolean remove) implements Step {}

  record Apply(Manner manner) implements Step {}

  /** A run in which an input is written just before or after its action reads it. */
  record Race(String input, String content, boolean beforeReading) implements Step {}

  record Crash(Fault fault, int step, boolean force) implements Step {}

  /** Enough forced runs for a compaction. */
  record Age() implements Step {}

  static Arbitrary<Step> any() {
    Arbitrary<Boolean> either = Arbitraries.of(false, true);
    Arbitrary<Integer> step = Arbitraries.of(IntStream.range(0, 70).boxed().toList());
    return Arbitraries.frequencyOf(
        Tuple.of(36, Edit.any().<Step>map(edit -> edit)),
        Tuple.of(
            12,
            Arbitraries.of(300, 1900, 2200, 90_000_000)
                .<Step>map(millis -> new Wait(Duration.ofMillis(millis)))),
        Tuple.of(4, Edit.input().<Step>map(Break::new)),
        Tuple.of(4, Combinators.combine(Edit.input(), either).<Step>as(Spoil::new)),
        Tuple.of(20, Arbitraries.<Step>just(new Apply(Manner.PLAIN))),
        Tuple.of(6, Arbitraries.of(Manner.class).<Step>map(Apply::new)),
        Tuple.of(6, Combinators.combine(Edit.input(), Edit.content(), either).<Step>as(Race::new)),
        Tuple.of(
            12,
            Combinators.combine(Arbitraries.of(Fault.class), step, either).<Step>as(Crash::new)),
        Tuple.of(1, Arbitraries.<Step>just(new Age())));
  }
}
