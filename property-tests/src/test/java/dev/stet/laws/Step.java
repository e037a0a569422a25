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
    permits Edit,
        Step.Wait,
        Step.ToggleFailure,
        Step.DamageOutput,
        Step.Apply,
        Step.EditDuringRun,
        Step.FaultDuringRun,
        Step.ManyForcedRuns,
        Step.ChangeGlobs,
        Step.ReviseAfter,
        Step.ToggleLineFailure,
        Step.AddUsersFiles,
        Step.ChangeOut,
        Step.Clean,
        Step.FaultDuringClean {
  /** The flags of a run. */
  enum Flags {
    NONE,
    FORCE,
    ONLY_SUBFOLDER,
    NO_TIME,
    FORCE_WITH_NO_TIME;

    boolean forces() {
      return this == FORCE || this == FORCE_WITH_NO_TIME;
    }

    boolean leavesNoTime() {
      return this == NO_TIME || this == FORCE_WITH_NO_TIME;
    }

    boolean covers(String input) {
      return this != ONLY_SUBFOLDER || input.startsWith("d/");
    }
  }

  record Wait(Duration time) implements Step {}

  /** Makes the action fail for an input, or work again. */
  record ToggleFailure(String input) implements Step {}

  /** Removes or alters one of an input's outputs, whether it is current or was kept. */
  record DamageOutput(String input, boolean remove) implements Step {}

  record Apply(Flags flags) implements Step {}

  /** A run in which an input is written just before or after its action reads it. */
  record EditDuringRun(String input, String content, boolean beforeReading) implements Step {}

  record FaultDuringRun(Fault fault, int step, boolean force) implements Step {}

  /** Enough forced runs for a compaction. */
  record ManyForcedRuns() implements Step {}

  record ChangeGlobs(Globs globs) implements Step {}

  /** Gives the {@code after} line, or the script that it names, one of two texts. */
  record ReviseAfter(boolean script, int version) implements Step {}

  /** Makes {@code after} or {@code undo} fail, or work again. */
  record ToggleLineFailure(boolean after) implements Step {}

  /** Writes a file that stet did not make into each folder of {@code out}. */
  record AddUsersFiles() implements Step {}

  /**
   * Points out at a folder in which the user has files with the names of the old outputs. The first
   * run there may meet a fault.
   *
   * @param identical whether those files also have the content of the old outputs
   */
  record ChangeOut(boolean identical, FaultDuringRun firstRun) implements Step {}

  record Clean() implements Step {}

  record FaultDuringClean(Fault fault, int step) implements Step {}

  static Arbitrary<Step> any() {
    return Arbitraries.frequencyOf(
        Tuple.of(36, Edit.any().<Step>map(edit -> edit)),
        Tuple.of(3, Arbitraries.of("", "p1", "f2").<Step>map(Edit.WriteFolderInput::new)),
        Tuple.of(
            12,
            Arbitraries.of(300, 1900, 2200, 90_000_000)
                .<Step>map(millis -> new Wait(Duration.ofMillis(millis)))),
        Tuple.of(4, Edit.input().<Step>map(ToggleFailure::new)),
        Tuple.of(4, damage()),
        Tuple.of(20, Arbitraries.<Step>just(new Apply(Flags.NONE))),
        Tuple.of(6, Arbitraries.of(Flags.class).<Step>map(Apply::new)),
        Tuple.of(
            6,
            Combinators.combine(Edit.input(), Edit.content(), either())
                .<Step>as(EditDuringRun::new)),
        Tuple.of(12, faultDuringRun(70)),
        Tuple.of(1, Arbitraries.<Step>just(new ManyForcedRuns())),
        Tuple.of(5, changeOfGlobs()),
        Tuple.of(2, Arbitraries.<Step>just(new Clean())));
  }

  /** The steps of a job with {@code after} and {@code undo}. */
  static Arbitrary<Step> withLines() {
    return Arbitraries.frequencyOf(
        Tuple.of(70, any()),
        Tuple.of(8, removal()),
        Tuple.of(6, Arbitraries.of(Flags.class).<Step>map(Apply::new)),
        Tuple.of(6, faultDuringRun(30)),
        Tuple.of(5, Combinators.combine(either(), Arbitraries.of(0, 1)).<Step>as(ReviseAfter::new)),
        Tuple.of(5, either().<Step>map(ToggleLineFailure::new)));
  }

  /** Steps in which inputs often go and come back, and their kept outputs are cleaned. */
  static Arbitrary<Step> withCleaning() {
    return Arbitraries.frequencyOf(
        Tuple.of(55, any()),
        Tuple.of(14, removal()),
        Tuple.of(12, Arbitraries.<Step>just(new Apply(Flags.NONE))),
        Tuple.of(5, damage()),
        Tuple.of(3, Arbitraries.<Step>just(new AddUsersFiles())),
        Tuple.of(7, Arbitraries.<Step>just(new Clean())),
        Tuple.of(
            4,
            Combinators.combine(Arbitraries.of(Fault.class), stepBelow(16))
                .<Step>as(FaultDuringClean::new)));
  }

  /** Steps of a job whose state lies elsewhere than out, so that it survives a change of out. */
  static Arbitrary<Step> withChangesOfOut() {
    return Arbitraries.frequencyOf(
        Tuple.of(70, any()),
        Tuple.of(15, removal()),
        Tuple.of(
            15,
            Combinators.combine(either(), faultDuringRun(70))
                .<Step>as((identical, run) -> new ChangeOut(identical, (FaultDuringRun) run))));
  }

  private static Arbitrary<Step> removal() {
    return Edit.input().map(Edit.Remove::new);
  }

  private static Arbitrary<Step> damage() {
    return Combinators.combine(Edit.input(), either()).as(DamageOutput::new);
  }

  private static Arbitrary<Step> faultDuringRun(int steps) {
    return Combinators.combine(Arbitraries.of(Fault.class), stepBelow(steps), either())
        .as(FaultDuringRun::new);
  }

  private static Arbitrary<Step> changeOfGlobs() {
    return Arbitraries.frequencyOf(
            Tuple.of(1, Arbitraries.just(Globs.ALL_INPUTS)),
            Tuple.of(2, Arbitraries.of(Globs.class).filter(globs -> globs != Globs.NONE)))
        .map(ChangeGlobs::new);
  }

  /** Each is equally likely. jqwik's own integers would favour the small ones. */
  private static Arbitrary<Integer> stepBelow(int limit) {
    return Arbitraries.of(IntStream.range(0, limit).boxed().toList());
  }

  private static Arbitrary<Boolean> either() {
    return Arbitraries.of(false, true);
  }
}
