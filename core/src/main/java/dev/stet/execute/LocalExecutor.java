package dev.stet.execute;

import dev.stet.dependency.JobDependencies;
import dev.stet.plan.BulkReader;
import dev.stet.plan.ProgressMeter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs items on this machine.
 *
 * @param jobs how many run at once
 * @param commands gives each lane its own
 */
public record LocalExecutor(
    int jobs,
    Slots.OfStep slots,
    ItemAttempt attempt,
    Supplier<ItemCommands> commands,
    JobDependencies dependencies,
    ProgressMeter meter)
    implements Executor {
  @Override
  public Attempts start(Workload work) {
    return new LocalAttempts(this, work);
  }

  @Override
  public @Nullable BulkReader bulkReader() {
    return null;
  }
}
