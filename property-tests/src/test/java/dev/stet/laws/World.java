package dev.stet.laws;

import dev.stet.disk.Stamps;
import dev.stet.job.Check;
import java.time.Duration;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * What stays the same throughout one case: the kind of job, its policy, and its disk's stamps.
 *
 * @param flaky whether some items fail on their first try, and the job has a retry for them
 */
record World(Kind kind, Check check, Stamps stamps, int jobs, int batch, boolean flaky) {
  World(Kind kind, Check check, Stamps stamps, int jobs) {
    this(kind, check, stamps, jobs, 1, false);
  }

  enum Kind {
    /** Deletes the outputs of inputs that are gone. */
    MIRROR,
    /** A mirror without check-outputs, which would mend some faults before they were seen. */
    UNCHECKED,
    /** A mirror with reuse. */
    REUSING,
    /** A mirror in which one subfolder of out is another file system, and state lies elsewhere. */
    SPREAD,
    /** Keeps the outputs of inputs that are gone. */
    KEEPING,
    /** Keeps them too, and its state lies elsewhere than out. */
    KEEPING_APART,
    /**
     * Keeps them too, but each output is a single file, so that all is known even without a
     * manifest.
     */
    ARCHIVE,
    /** Has no out, and writes straight to a folder that stands for a database. */
    LOADING
  }

  static Arbitrary<World> any() {
    return of(Kind.values());
  }

  static Arbitrary<World> of(Kind... kinds) {
    Arbitrary<Stamps> stamps =
        Combinators.combine(
                Arbitraries.of(Stamps.Kind.class),
                Arbitraries.of(Duration.ofNanos(1), Duration.ofSeconds(1), Duration.ofSeconds(2)),
                Arbitraries.of(Duration.ZERO, Duration.ofHours(3), Duration.ofHours(-3)))
            .as(Stamps::new);
    return Combinators.combine(
            Arbitraries.of(kinds), Arbitraries.of(Check.class), stamps, Arbitraries.of(1, 3))
        .as(World::new)
        .withoutEdgeCases();
  }

  /** Worlds with batches, flaky items or both, in which an item's action may run several times. */
  static Arbitrary<World> withBatchesOrRetries() {
    return Combinators.combine(any(), Arbitraries.of(1, 2, 6), Arbitraries.of(false, true))
        .as(
            (plain, batch, flaky) ->
                new World(
                    plain.kind, plain.check, plain.stamps, plain.jobs, batch, flaky || batch == 1))
        .withoutEdgeCases();
  }

  boolean runsEachItemOnce() {
    return batch == 1 && !flaky;
  }

  boolean isMirror() {
    return hasOut() && !keepsOutputs();
  }

  boolean hasOut() {
    return kind != Kind.LOADING;
  }

  boolean keepsOutputs() {
    return kind == Kind.KEEPING || kind == Kind.KEEPING_APART || kind == Kind.ARCHIVE;
  }

  /** Whether an output may be a folder, or have a sidecar. */
  boolean hasShapedOutputs() {
    return hasOut() && kind != Kind.ARCHIVE;
  }

  /** Whether the manual lets this policy miss an edit that keeps both size and mtime. */
  boolean goesByMtime() {
    return check == Check.MTIME || (check == Check.STAT && stamps.kind() == Stamps.Kind.NO_CTIME);
  }
}
