package dev.stet.execute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SlotsTest {
  private final Slots slots = new Slots();
  private final List<Thread> threads = new ArrayList<>();

  /** A claim on a thread of its own. Once it is made, it is either granted or waiting. */
  private final class Asked {
    final AtomicLong taken = new AtomicLong();
    private final FutureTask<Slots.Claim> claim;
    private final Thread thread;

    Asked(Slots.OfStep step, long bytes, boolean ofWorker) {
      claim = new FutureTask<>(() -> step.claim(null, 0, () -> bytes, taken::get, ofWorker));
      thread = Thread.ofPlatform().start(claim);
      threads.add(thread);
      while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
        Thread.yield();
      }
    }

    /** Withdraws the claim unless it is granted, and returns whether it was. */
    boolean isGranted() throws InterruptedException {
      thread.interrupt();
      thread.join();
      return claim.state() == FutureTask.State.SUCCESS;
    }

    Slots.Claim get() throws Exception {
      return claim.get();
    }
  }

  @AfterEach
  void endTheThreads() {
    threads.forEach(Thread::interrupt);
  }

  private Slots.OfStep step(int jobs, int cpus, int depth) {
    return slots.ofStep(
        Settings.DEFAULTS
            .with(Keys.JOBS, jobs)
            .with(Keys.CPUS, Optional.of(cpus))
            .with(Keys.MAX_MEMORY, Optional.of(100L)),
        depth);
  }

  private Asked ask(Slots.OfStep step, long bytes) {
    return new Asked(step, bytes, false);
  }

  @Test
  void aWideItemTakesSeveralSlotsAndIsKnownByTheLowest() throws Exception {
    Slots.OfStep wide = step(5, 2, 0);

    assertThat(ask(wide, 0).get().slot()).isZero();
    assertThat(ask(wide, 0).get().slot()).isEqualTo(2);
    assertThat(ask(wide, 0).isGranted()).isFalse();
    assertThat(ask(step(5, 1, 0), 0).get().slot()).isEqualTo(4);
  }

  @Test
  void anItemTakesAtMostAllSlots() throws Exception {
    assertThat(ask(step(2, 64, 0), 0).isGranted()).isTrue();
    assertThat(ask(step(2, 1, 0), 0).isGranted()).isFalse();
  }

  @Test
  void aWideItemLetsOnlyAFewNarrowOnesPassEvenOfADeeperStep() throws Exception {
    Slots.OfStep narrow = step(2, 1, 1);
    Slots.Claim staying = ask(narrow, 0).get();
    Asked wide = ask(step(2, 2, 0), 0);
    ask(narrow, 0).get().release();
    ask(narrow, 0).get().release();

    Asked late = ask(narrow, 0);
    staying.release();

    Slots.Claim ofWide = wide.get();
    assertThat(ofWide.wasBesideOthers()).isFalse();
    ofWide.release();
    assertThat(late.get().slot()).isZero();
  }

  @Test
  void aWideItemThatWaitsForAWorkerHoldsNothingUp() throws Exception {
    Slots.OfStep narrow = step(2, 1, 0);
    Slots.Claim worker = new Asked(narrow, 0, true).get();
    Asked wide = ask(step(2, 2, 0), 0);

    for (int item = 0; item < 10; item++) {
      ask(narrow, 0).get().release();
    }
    worker.release();

    assertThat(wide.get().slot()).isZero();
  }

  @Test
  void itemsRunTogetherOnlyWithinMaxMemory() throws Exception {
    Slots.OfStep step = step(8, 1, 0);
    Slots.Claim first = ask(step, 60).get();

    assertThat(ask(step, 41).isGranted()).isFalse();
    assertThat(first.wasBesideOthers()).isFalse();
    assertThat(ask(step, 40).isGranted()).isTrue();
    assertThat(first.wasBesideOthers()).isTrue();
  }

  @Test
  void anItemThatNeedsMoreThanMaxMemoryRunsAlone() throws Exception {
    Slots.OfStep step = step(8, 1, 0);
    Slots.Claim small = ask(step, 0).get();
    Asked large = ask(step, 101);

    small.release();

    assertThat(large.get().wasBesideOthers()).isFalse();
    assertThat(ask(step, 0).isGranted()).isFalse();
  }

  @Test
  void aRunningItemCountsWithWhatItHasTaken() throws Exception {
    Slots.OfStep step = step(8, 1, 0);

    ask(step, 10).taken.set(95);

    assertThat(ask(step, 10).isGranted()).isFalse();
  }

  @Test
  void aWorkerGivesWayOnceItsItemsNoLongerFit() throws Exception {
    Slots.OfStep step = step(8, 1, 0);
    Slots.Claim one = new Asked(step, 0, true).get();
    Slots.Claim other = new Asked(step, 0, true).get();

    assertThat(one.extend(() -> 60)).isTrue();
    assertThat(other.extend(() -> 60)).isFalse();
    other.release();
    assertThat(one.extend(() -> 200)).isTrue();
  }
}
