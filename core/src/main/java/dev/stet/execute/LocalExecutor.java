package dev.stet.execute;

import dev.stet.dependency.JobDependencies;
import dev.stet.plan.BulkReader;
import dev.stet.plan.ProgressMeter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs items on this machine.
 *
 * @param commands gives each lane its own
 */
public record LocalExecutor(
    Slots.OfStep slots,
    ItemAttempt attempt,
    Supplier<ItemCommands> commands,
    JobDependencies dependencies,
    ProgressMeter meter)
    implements Executor {
  @Override
  public Attempts start(Workload work) {
    return start(work, 1);
  }

  /** Starts items whose next try has this number, since they have been tried elsewhere. */
  public Attempts start(Workload work, int number) {
    return new LocalAttempts(this, work, new Retries.Terms(number, false, false));
  }

  /** How many commands can run at once. */
  int lanes() {
    return attempt.job().commandsAtOnce();
  }

  @Override
  public @Nullable BulkReader bulkReader() {
    return null;
  }
}
