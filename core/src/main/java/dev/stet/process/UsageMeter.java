package dev.stet.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.stet.report.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the memory and CPU time that the commands of one {@link Launcher} take for an item. A
 * quick command is measured by what Linux tells at its exit, which costs nothing. A longer one is
 * also sampled, by the thread that waits for it.
 *
 * <p>It also tells whether the item seems to have been killed for memory. A script can hide the
 * death of its child, and the kernel counts its kills without naming them. So an item is suspected
 * if the count rose while it ran and it failed, or rose just as one of its children ended.
 */
final class UsageMeter {
  private static final long SHORTEST_PAUSE_NANOS = MILLISECONDS.toNanos(20);
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(250);

  /** The pause after a sample is at least this many times as long as the sample took. */
  private static final int PAUSE_FACTOR = 30;

  /** A kill this long before an item began may be taken for one of that item. */
  private static final Duration KILLS_KEPT = Duration.ofMillis(100);

  private static final int KILLED = 137;
  private static final int PAGE_BYTES = 4096;

  /** The highest peak of stet itself that has been seen. */
  private static volatile long ownPeak;

  private final List<Command> running = new ArrayList<>();
  private volatile long peak;
  private long cpuMicros;
  private boolean isMeasuring;
  private boolean wasKilled;

  private boolean hasFailed;
  private boolean lastWasQuick;
  private long kills;
  private long killsBefore;
  private Deadline killsAreOld = Deadline.after(Duration.ZERO);

  /** One command or worker, from its start. */
  final class Command {
    private final int pid;
    private @Nullable SessionSampler sampler;
    private long began = System.nanoTime();
    private long nextSample = began + SHORTEST_PAUSE_NANOS;
    private long nextSampleAtAnswer = began;
    private long bytes;
    private long highest;
    private long countedMicros;

    // A process that is killed takes a moment to end, so a kill counts at two looks.
    private long killsAtLast = kills;
    private long killsBeforeLast = kills;

    private Command(int pid) {
      this.pid = pid;
    }

    /** Notes that a worker gets its next item. */
    void resume() {
      begin();
      killsAtLast = kills;
      killsBeforeLast = kills;
      began = System.nanoTime();
      nextSample = began + SHORTEST_PAUSE_NANOS;
    }

    /** Takes a sample if it is time, and returns the time until the next. */
    long sampleIfDue() {
      if (nextSample - System.nanoTime() <= 0) {
        sample();
      }
      return nextSample - System.nanoTime();
    }

    /** Returns the shortest pause that this sample is worth. */
    private long sample() {
      long start = System.nanoTime();
      if (sampler == null) {
        sampler = new SessionSampler(pid);
      }
      SessionSampler.Sample sample = sampler.look();
      bytes = sample.bytes();
      count(Math.max(bytes, sample.spike()), sample.cpuMicros());
      lookForKill(sample.lostChild());
      long end = System.nanoTime();
      // A busy machine can hold this thread up, so the first samples' own times say little.
      long least = Math.min(PAUSE_FACTOR * (end - start), end - began);
      long pause = Math.clamp((end - began) / 8, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
      nextSample = end + Math.max(least, pause);
      return least;
    }

    private void lookForKill(boolean lostChild) {
      wasKilled |= countKills() > killsBeforeLast && lostChild;
      killsBeforeLast = killsAtLast;
      killsAtLast = kills;
    }

    /** A worker's items that take less than a sample would are given its last size. */
    private void countItemOfWorker() {
      if (nextSampleAtAnswer - System.nanoTime() <= 0) {
        long least = sample();
        nextSampleAtAnswer = System.nanoTime() + Math.max(least, SHORTEST_PAUSE_NANOS / 2);
      }
      count(bytes, countedMicros);
    }

    /**
     * Takes what Linux tells at the exit, of the command and the children that it waited for.
     *
     * @param status its exit status, or 0 if stet ended it
     * @param largest the peak of the largest process
     * @param faults how often they touched a new page
     */
    void exited(int status, long micros, long largest, long faults) {
      long seen = 0;
      if (largest > highest && isAboveOwnPeak(largest)) {
        seen = largest;
      } else if (highest == 0) {
        seen = Math.min(largest, faults * PAGE_BYTES);
      }
      count(seen, micros);
      if (sampler != null && sampler.sawChild()) {
        lookForKill(true);
      }
      wasKilled |= status == KILLED;
      hasFailed |= status != 0;
      lastWasQuick = sampler == null;
      close();
    }

    void close() {
      running.remove(this);
    }

    private void count(long bytesAtOnce, long microsSoFar) {
      highest = Math.max(highest, bytesAtOnce);
      raisePeak(bytesAtOnce);
      cpuMicros += Math.max(0, microsSoFar - countedMicros);
      countedMicros = Math.max(countedMicros, microsSoFar);
    }
  }

  /** Call it before a command starts. */
  void begin() {
    if (!isMeasuring) {
      killsBefore = killsAreOld.isOver() ? countKills() : kills;
    }
    isMeasuring = true;
  }

  /** Begins to measure a command that has just started. */
  Command watch(int pid) {
    // After a quick command, the next one is left to its first sample, which it may never reach.
    if (!lastWasQuick) {
      ProcessFiles.offerToOomKiller(pid);
    }
    running.add(new Command(pid));
    return running.getLast();
  }

  /** The most memory that the current item has been seen to take. Any thread may ask. */
  long peakSoFar() {
    return peak;
  }

  /** Returns what was taken since the last call, as the try with this number. */
  Effort take(int tries) {
    running.forEach(Command::countItemOfWorker);
    boolean outOfMemory = (hasFailed && countKills() > killsBefore) || wasKilled;
    Usage usage = new Usage(peak, Duration.ofMillis(Math.ceilDiv(cpuMicros, 1000)));
    peak = 0;
    cpuMicros = 0;
    isMeasuring = false;
    wasKilled = false;
    hasFailed = false;
    return new Effort(usage, tries, outOfMemory, false);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes it.
  private void raisePeak(long bytes) {
    peak = Math.max(peak, bytes);
  }

  private long countKills() {
    kills = MachineMemory.here().kills();
    killsAreOld = Deadline.after(KILLS_KEPT);
    return kills;
  }

  /**
   * A command shares stet's memory until it loads its program, and Linux counts that into its peak.
   * So only a peak that is clearly higher than stet's is the command's own.
   */
  private static boolean isAboveOwnPeak(long bytes) {
    long clear = bytes - bytes / 8;
    if (clear > ownPeak) {
      ownPeak = 1024 * ProcessFiles.number(ProcessFiles.status((int) ProcessFiles.SELF), "VmHWM:");
    }
    return clear > ownPeak && ownPeak > 0;
  }
}
