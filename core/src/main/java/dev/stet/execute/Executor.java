package dev.stet.execute;

import dev.stet.plan.BulkReader;
import dev.stet.plan.DueItem;
import dev.stet.plan.Durations;
import dev.stet.process.Deadline;
import dev.stet.store.Staging;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs attempts at items, and returns their outcomes. Every implementation guarantees this:
 *
 * <ul>
 *   <li>Each item gets one final outcome, after the further tries that {@link Retries} gives it. If
 *       the attempts are stopped first, it gets its last failure or nothing.
 *   <li>A {@link Outcome.Made} was made from the input that it names, with the run's recipe and the
 *       dependencies that it lists, and its files are synced and visible on this machine.
 *   <li>If the job asks for intents, no command starts before its {@link Outcome.Intent} is
 *       released.
 *   <li>After {@link Outcome.End}, no command is running or about to run.
 *   <li>It publishes nothing, and does not write the manifest.
 * </ul>
 */
public interface Executor {
  /**
   * The work of one run.
   *
   * @param items not empty
   * @param maxTime after it no item starts
   * @param needsIntents whether commands have effects that staging does not hold back
   */
  record Workload(
      List<DueItem> items,
      Staging staging,
      Durations durations,
      Deadline maxTime,
      boolean needsIntents) {
    public Workload with(List<DueItem> others) {
      return new Workload(others, staging, durations, maxTime, needsIntents);
    }
  }

  /** Attempts that are under way. One thread calls these methods. */
  interface Attempts {
    /**
     * Waits this long at most for an outcome, and returns all that have come. The last of all is
     * {@link Outcome.End}.
     */
    List<Outcome> take(long nanos) throws InterruptedException;

    /** Adds items to those that have yet to start. Returns false if it takes no more. */
    default boolean offer(List<DueItem> items) {
      return false;
    }

    /** Takes back the items that have yet to be tried, as far as it can. They get no outcome. */
    default List<DueItem> withdraw() {
      return List.of();
    }

    /** Ends the commands in flight, and starts no more. Outcomes of finished items still come. */
    void stop();
  }

  Attempts start(Workload work);

  /**
   * Reads inputs where the attempts run, or is null if that would be no faster. It needs the lock.
   */
  @Nullable BulkReader bulkReader();
}
