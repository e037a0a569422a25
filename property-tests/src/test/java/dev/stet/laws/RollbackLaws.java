package dev.stet.laws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.Stet;
import dev.stet.disk.Disk;
import dev.stet.disk.Fault;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.report.Result;
import dev.stet.report.Rollback;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * A rollback gives exactly the files from before the last run, through a fault at each write. A
 * subclass provides the "nights", for plain jobs or for pipelines, and says how many of them get
 * the faults.
 */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
abstract class RollbackLaws extends Cases {
  /** A job that is up to date, and the edits that its next run will find. */
  interface Night {
    Subject prepare();
  }

  /** A job that has been edited since its last run. */
  interface Subject {
    Subject copy();

    Disk disk();

    Heard attempt(Consumer<Stet> operation);

    /** The outputs that are to stay, under the names that {@link #nameOf} gives. */
    Map<String, String> outputs();

    /** Takes the edits of the inputs and the job back. */
    void putBack();

    void assertConverges();

    /** Whether the run that did this may be beyond a rollback, as the manual says. */
    boolean mayBeFinal(Heard run);

    default Heard run(Consumer<Stet> operation) {
      Heard heard = attempt(operation);
      disk().recover(new Random(0));
      return heard;
    }
  }

  @Property(tries = 100)
  void aRollbackGivesTheEarlierFilesAndLeavesNothingToDo(@ForAll("nights") Night night) {
    Subject job = night.prepare();
    Map<String, String> earlier = job.outputs();
    Heard run = job.run(RollbackLaws::apply).ended();
    Map<String, String> later = job.outputs();
    if (later.equals(earlier)) {
      return;
    }
    // A night without work does not count as the last run.
    if (run.summary.ok()) {
      assertThat(job.run(RollbackLaws::apply).ok().items).isEmpty();
    }

    Rollback listed = ask(job);
    assertThat(job.outputs()).as("the outputs after a listing").isEqualTo(later);
    Statistics.collect(listed.obstacle().isEmpty());
    Statistics.coverage(
        cases -> cases.check(true).count((count, all) -> all < 20 || 3 * count > all));
    if (listed.obstacle().isPresent()) {
      assertThat(job.mayBeFinal(run)).as(listed.obstacle().get()).isTrue();
      assertRefuses(job);
      job.assertConverges();
      return;
    }
    assertLists(listed, earlier, later);
    assertRollsBackTo(job, earlier);
    assertThat(ask(job).changes()).as("what a second rollback would do").isEmpty();
    assertRollsBackTo(job, earlier);
    job.copy().assertConverges();
    assertIdleOncePutBack(job, earlier);
  }

  static void assertRollbackSurvivesEachFault(Night night) {
    Subject job = night.prepare();
    Map<String, String> earlier = job.outputs();
    job.run(RollbackLaws::apply).ended();
    Map<String, String> later = job.outputs();
    Law law =
        (survivor, cut, random) -> {
          if (cut.stop == null) {
            assertThat(survivor.outputs()).as("a rollback that ended").isEqualTo(earlier);
          } else {
            assertThat(cut.stop.kind()).isEqualTo(StetException.Kind.CANNOT_RUN);
          }
          survivor
              .outputs()
              .forEach(
                  (name, text) ->
                      assertThat(text).as(name).isIn(earlier.get(name), later.get(name)));
          assertConvergesEitherWay(survivor.copy(), random);
          assertRollsBackTo(survivor, earlier);
          assertIdleOncePutBack(survivor, earlier);
        };
    for (Fault fault : Fault.values()) {
      atEveryWrite(job, fault, stet -> stet.rollback(Option.YES), law);
    }
  }

  /**
   * After a kill, a rollback refuses only if that came between the two renames that exchange a
   * folder. Another fault may cost the cache any file, but then the rollback must not pretend.
   */
  static void assertCutRunIsRolledBack(Night night, Fault fault) {
    Subject job = night.prepare();
    Map<String, String> earlier = job.outputs();
    atEveryWrite(
        job,
        fault,
        RollbackLaws::apply,
        (survivor, _, random) -> {
          Rollback listed = ask(survivor);
          boolean changed = !survivor.outputs().equals(earlier);
          if (listed.obstacle().isPresent()) {
            String why = listed.obstacle().get();
            boolean lostAFolder =
                why.contains("is missing, and the cache has no copy")
                    && !survivor.outputs().keySet().containsAll(earlier.keySet());
            assertThat(fault != Fault.KILL || !changed || lostAFolder).as(why).isTrue();
            assertRefuses(survivor);
          } else if (changed && fault == Fault.POWER_LOSS) {
            // The log is not synced for files that are only added, so some of those may stay.
            survivor.run(stet -> stet.rollback(Option.YES)).ended();
            assertThat(survivor.outputs()).containsAllEntriesOf(earlier);
          } else if (changed) {
            assertRollsBackTo(survivor, earlier);
          } else {
            // The last run that changed an output may still be the one before.
            survivor.run(stet -> stet.rollback(Option.YES)).ended();
          }
          assertConvergesEitherWay(survivor, random);
        });
  }

  /** A filter, unlike an assumption, leaves a law its cases however few it has. */
  static boolean canBeRolledBack(Night night) {
    Subject job = night.prepare();
    Map<String, String> earlier = job.outputs();
    Heard run = job.run(RollbackLaws::apply).ended();
    return !job.mayBeFinal(run) && !job.outputs().equals(earlier);
  }

  @Provide
  Arbitrary<Fault> otherFaults() {
    return Arbitraries.of(Fault.POWER_LOSS, Fault.FULL, Fault.GLITCH);
  }

  static void apply(Stet stet) {
    stet.apply(Option.ALLOW_DELETES);
  }

  static boolean pruned(Heard run) {
    return !run.paths(Result.PRUNED).isEmpty();
  }

  private interface Law {
    void check(Subject survivor, Heard cut, Random random);
  }

  private static void atEveryWrite(Subject job, Fault fault, Consumer<Stet> operation, Law law) {
    Random random = new Random(job.outputs().hashCode());
    boolean struck = true;
    for (int write = 0; struck; write++) {
      Subject survivor = job.copy();
      survivor.disk().failAt(write, fault);
      Heard cut = survivor.attempt(operation);
      struck = survivor.disk().recover(random);
      try {
        law.check(survivor, cut, random);
      } catch (AssertionError e) {
        throw new AssertionError(fault + " at write " + write + ": " + e.getMessage(), e);
      }
    }
  }

  private static Rollback ask(Subject job) {
    AtomicReference<Rollback> listed = new AtomicReference<>();
    job.run(stet -> listed.set(stet.rollback())).ended();
    assertThat(listed.get().done()).isFalse();
    return listed.get();
  }

  /** Each file that differs is listed, and returns if it was there before. */
  private static void assertLists(
      Rollback listed, Map<String, String> earlier, Map<String, String> later) {
    Set<String> names = new HashSet<>(earlier.keySet());
    names.addAll(later.keySet());
    names.removeIf(name -> Objects.equals(earlier.get(name), later.get(name)));
    for (String name : names) {
      assertThat(listed.changes())
          .as("the change of " + name)
          .anyMatch(
              change ->
                  nameOf(change).equals(name) && change.returns() == earlier.containsKey(name));
    }
  }

  private static String nameOf(Rollback.Change change) {
    return change.step().isEmpty() ? change.path() : change.step() + "/" + change.path();
  }

  private static void assertRollsBackTo(Subject job, Map<String, String> earlier) {
    job.run(stet -> stet.rollback(Option.YES)).ended();
    assertThat(job.outputs()).as("the outputs after a rollback").isEqualTo(earlier);
  }

  private static void assertRefuses(Subject job) {
    Map<String, String> before = job.outputs();
    StetException refusal = job.run(stet -> stet.rollback(Option.YES)).stop;
    assertThat(refusal).as("the refusal").isNotNull();
    assertThat(refusal.kind()).isEqualTo(StetException.Kind.CANNOT_RUN);
    assertThat(job.outputs()).as("the outputs after a refusal").isEqualTo(before);
  }

  private static void assertIdleOncePutBack(Subject job, Map<String, String> earlier) {
    job.putBack();
    assertThat(job.run(RollbackLaws::apply).ok().items)
        .as("the work once the job is put back")
        .isEmpty();
    assertThat(job.outputs()).isEqualTo(earlier);
  }

  /** Half the time the edits are taken back, so that the earlier entries would look fresh again. */
  private static void assertConvergesEitherWay(Subject job, Random random) {
    if (random.nextBoolean()) {
      job.putBack();
    }
    job.assertConverges();
  }
}
