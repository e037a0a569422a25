package dev.stet.engine;

import static java.util.Objects.requireNonNull;

import dev.stet.execute.Slots;
import dev.stet.job.StetException;
import dev.stet.process.Cancellation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs a step's probe when it is first needed, and at most once in an operation. */
final class StepProbe {
  private final CheckedJob job;
  private final Slots.OfStep slots;
  private final Cancellation cancellation;
  private final boolean othersGoOn;
  private @Nullable String output;
  private @Nullable StetException failure;

  /** {@code othersGoOn} says that there are other steps, which a failure must not stop. */
  StepProbe(CheckedJob job, Slots.OfStep slots, Cancellation cancellation, boolean othersGoOn) {
    this.job = job;
    this.slots = slots;
    this.cancellation = cancellation;
    this.othersGoOn = othersGoOn;
  }

  /** What the probe printed, or null for a step without one. It throws if the probe failed. */
  @Nullable String output() throws IOException, InterruptedException {
    if (failure != null) {
      throw failure;
    }
    if (output == null && job.templates().probe() != null) {
      output = cancellation.interruptibly(() -> slots.holding(() -> requireNonNull(job.probe())));
    }
    return output;
  }

  /**
   * How the probe failed, or null. A job on its own has nothing to go on with, so there it throws.
   */
  @Nullable String failure() throws IOException, InterruptedException {
    try {
      output();
      return null;
    } catch (StetException e) {
      if (!othersGoOn) {
        throw e;
      }
      failure = e;
      return String.valueOf(e.getMessage());
    }
  }
}
