package dev.stet;

import dev.stet.job.Job;
import dev.stet.report.Listener;
import dev.stet.report.Tuning;
import dev.stet.tune.Tune;

/** Chooses between stamps and full hashing by measuring. */
public final class Tuner {
  private Tuner() {}

  /**
   * Measures the job's volume in at most a minute. It writes nothing, takes no lock and needs no
   * command. The listener gets warnings only.
   */
  public static Tuning tune(Job job, Listener listener) {
    return Operation.run(
        job,
        listener,
        operation ->
            operation.cancellation.interruptibly(() -> Tune.run(job, operation.tally::warn)));
  }
}
