package dev.stet.execute;

import dev.stet.process.Cancellation;
import dev.stet.process.MachineMemory;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The numbers from 0 to {@code jobs} less one, and the memory up to {@code max-memory}. A command
 * holds {@code cpus} of those numbers and its share of the memory while it runs, and all steps draw
 * on the same.
 *
 * <p>What comes free goes to the deepest step that waits, which takes each input to its end soon.
 * Within one depth it goes to the longest item. A claim that is too large for what is free lets
 * smaller ones pass, but only about one for each slot. After that, nothing else starts before it.
 */
public final class Slots {
  /** A claim for so many bytes is above any limit, so its command runs alone. */
  static final long ALL_MEMORY = 1L << 50;

  /** The expected time of a line that is no item's. Its whole step waits for such a line. */
  private static final long OF_WHOLE_STEP = Long.MAX_VALUE;

  /** What one command waits for, and then holds. */
  final class Claim {
    private final OfStep step;
    private final int cpus;
    private final long millis;
    private final LongSupplier need;
    private final LongSupplier peakSoFar;
    private final boolean ofWorker;
    private final BitSet slots = new BitSet();
    private long bytes;
    private int passed;
    private boolean besideOthers;

    private Claim(
        OfStep step,
        int cpus,
        long millis,
        LongSupplier need,
        LongSupplier peakSoFar,
        boolean ofWorker) {
      this.step = step;
      this.cpus = cpus;
      this.millis = millis;
      this.need = need;
      this.peakSoFar = peakSoFar;
      this.ofWorker = ofWorker;
    }

    /** The lowest of its slots. */
    int slot() {
      return slots.nextSetBit(0);
    }

    /** Whether any other command has run since its item began. */
    boolean wasBesideOthers() {
      synchronized (Slots.this) {
        return besideOthers;
      }
    }

    /**
     * Keeps a worker's slots for its next item. Returns false if the memory does not allow that.
     */
    boolean extend(LongSupplier next) {
      synchronized (Slots.this) {
        running.remove(this);
        Load others = load(false);
        running.add(this);
        bytes = Math.max(bytes, Math.min(next.getAsLong(), ALL_MEMORY));
        besideOthers = running.size() > 1;
        return others.hasMemoryFor(this);
      }
    }

    void release() {
      synchronized (Slots.this) {
        running.remove(this);
        grant();
      }
    }

    private boolean comesBefore(Claim other) {
      return step.depth == other.step.depth ? millis > other.millis : step.depth > other.step.depth;
    }
  }

  /** The slots as one step uses them. */
  public final class OfStep {
    final MemoryNeeds needs;
    private final int limit;
    private final int cpus;
    private final int depth;

    /** The key {@code max-memory}, or 0 without it. */
    private final long maxMemory;

    private OfStep(Settings job, int depth) {
      this.depth = depth;
      needs = new MemoryNeeds(job);
      limit = job.get(Keys.JOBS) + job.get(Keys.SHARED_SLOTS);
      cpus = Math.min(job.cpus(), job.get(Keys.JOBS));
      maxMemory = job.get(Keys.MAX_MEMORY).orElse(0L);
    }

    /**
     * Waits until an item's command may start.
     *
     * @param held what the lane's last command holds, which this gives up. Of equal claims, that
     *     lane's comes first.
     * @param millis how long the command is expected to take
     * @param need the bytes that it is expected to take
     * @param peakSoFar the bytes that it has taken, once it runs
     * @param ofWorker whether it stays for further items
     */
    Claim claim(
        @Nullable Claim held,
        long millis,
        LongSupplier need,
        LongSupplier peakSoFar,
        boolean ofWorker)
        throws InterruptedException {
      return await(new Claim(this, cpus, millis, need, peakSoFar, ofWorker), held);
    }

    /** Waits for an item's slots, for a line that takes so long. Returns the lowest of them. */
    public int take(long millis) throws InterruptedException {
      return claim(null, millis, () -> 0, () -> 0, false).slot();
    }

    /** Gives back what {@link #take} returned. */
    public void release(int slot) {
      synchronized (Slots.this) {
        running.removeIf(claim -> claim.slot() == slot);
        grant();
      }
    }

    /** Runs a line that belongs to the step as a whole, such as {@code after}, in a slot. */
    public <T> T holding(Cancellation.Interruptible<T> line)
        throws IOException, InterruptedException {
      Claim claim = await(new Claim(this, 1, OF_WHOLE_STEP, () -> 0, () -> 0, false), null);
      try {
        return line.run();
      } finally {
        claim.release();
      }
    }

    private long maxMemory() {
      if (maxMemory == 0 && defaultMaxMemory == 0) {
        defaultMaxMemory = MachineMemory.here().forCommands();
      }
      return Math.min(maxMemory > 0 ? maxMemory : defaultMaxMemory, ALL_MEMORY - 1);
    }
  }

  /** What some running commands hold together. */
  private static final class Load {
    final BitSet slots = new BitSet();
    long bytes;

    /** The lowest {@code max-memory} of their steps. */
    long maxMemory = Long.MAX_VALUE;

    void add(Claim claim) {
      slots.or(claim.slots);
      bytes += claim.bytes;
      maxMemory = Math.min(maxMemory, claim.step.maxMemory());
    }

    boolean hasMemoryFor(Claim claim) {
      return slots.isEmpty() || bytes + claim.bytes <= Math.min(maxMemory, claim.step.maxMemory());
    }

    boolean hasRoomFor(Claim claim) {
      int free = -1;
      for (int found = 0; found < claim.cpus; found++) {
        free = slots.nextClearBit(free + 1);
      }
      return free < claim.step.limit && hasMemoryFor(claim);
    }
  }

  private final List<Claim> running = new ArrayList<>();
  private final List<Claim> waiting = new ArrayList<>();

  /** It is 0 until a command needs it. */
  private long defaultMaxMemory;

  /**
   * The view of one step.
   *
   * @param depth how many steps lie before it on the longest way
   */
  public OfStep ofStep(Settings job, int depth) {
    return new OfStep(job, depth);
  }

  private synchronized Claim await(Claim claim, @Nullable Claim held) throws InterruptedException {
    waiting.add(running.remove(held) ? 0 : waiting.size(), claim);
    grant();
    try {
      while (claim.slots.isEmpty()) {
        wait();
      }
      return claim;
    } catch (InterruptedException e) {
      waiting.remove(claim);
      claim.release();
      throw e;
    }
  }

  /** Starts all that may start now. */
  private void grant() {
    while (!waiting.isEmpty()) {
      Load load = load(false);
      Claim first = next(load);
      if (first == null) {
        return;
      }
      waiting.remove(first);
      for (Claim other : waiting) {
        boolean isLarge = other.cpus > 1 || !load.hasMemoryFor(other);
        other.passed += isLarge && !load.hasRoomFor(other) ? 1 : 0;
      }
      for (int found = 0, free = -1; found < first.cpus; found++) {
        free = load.slots.nextClearBit(free + 1);
        first.slots.set(free);
      }
      running.add(first);
      for (Claim claim : running) {
        claim.besideOthers |= running.size() > 1;
      }
      notifyAll();
    }
  }

  /** Returns the claim that starts next, or null if none may start beside this load. */
  private @Nullable Claim next(Load load) {
    Claim first = null;
    Claim overdue = null;
    for (Claim claim : waiting) {
      claim.bytes = Math.min(claim.need.getAsLong(), ALL_MEMORY);
      // An item that was killed goes at once, since its run alone shows what the others need.
      boolean isOverdue = claim.passed >= claim.step.limit || claim.bytes == ALL_MEMORY;
      // A worker stays until its step has no items left, and other commands need not wait for that.
      if (overdue == null && isOverdue && load(true).hasRoomFor(claim)) {
        overdue = claim;
      }
      if ((first == null || claim.comesBefore(first)) && load.hasRoomFor(claim)) {
        first = claim;
      }
    }
    return overdue == null ? first : load.hasRoomFor(overdue) ? overdue : null;
  }

  /** A command that has taken more than was expected counts with what it has taken. */
  private Load load(boolean onlyWorkers) {
    Load load = new Load();
    for (Claim claim : running) {
      if (claim.ofWorker || !onlyWorkers) {
        long taken = claim.step.needs.noteRunning(claim.peakSoFar.getAsLong());
        claim.bytes = Math.max(claim.bytes, taken);
        load.add(claim);
      }
    }
    return load;
  }
}
