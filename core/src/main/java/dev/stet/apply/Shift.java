package dev.stet.apply;

import java.util.List;

/** Items at work, here or on a cluster. */
sealed interface Shift permits Crew, SlurmCrew {
  /** Waits for one outcome, and returns all that have come. The last is {@link Outcome.End}. */
  List<Outcome> take() throws InterruptedException;

  /** Ends the commands in flight, and starts no more. What has finished still comes. */
  void stop();
}
