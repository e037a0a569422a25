package dev.stet.engine;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.JobDependencies;
import dev.stet.execute.Outcome;
import dev.stet.job.Runner;
import dev.stet.report.Result;
import dev.stet.settings.Keys;
import dev.stet.store.Upstream;

/** The rules for items that run while earlier steps are still at work. */
record EarlyStart(FileStep step) {

  /**
   * Whether an item may start before the steps in {@code from} have ended. An effect cannot be
   * taken back, and a worker or a Slurm array is started once for all items. Neighbours in a
   * bucket, and files that only a template names, cannot be told from the work of those steps.
   */
  boolean isAllowed() {
    // Temporary inputs would all pile up, and no command can count on others beside its own.
    boolean drainsTemporary =
        step.loans.temporarySources() == step.step.from().size()
            && (step.settings.get(Keys.UNDO).isEmpty()
                || step.surveyed().survey().counts().recorded() == 0);
    return !step.guardWaits()
        && (step.settings.canBeTried() || drainsTemporary)
        && step.settings.takesItemsAsTheyCome()
        && (step.job().dependencies().isTraced()
            ? step.stores().neighbours == null
            : !step.surveyed().dependencies().namesFiles());
  }

  /**
   * Holds a result against the unfinished work of other steps. A local attempt has done that for
   * what its command read, but a copy and a Slurm task have not.
   *
   * @param since a {@link System#nanoTime} from before the result was begun
   */
  Outcome discardIfTooEarly(Outcome.Made made, long since) {
    JobDependencies dependencies = step.job().dependencies();
    if (!dependencies.isStep()) {
      return made;
    }
    boolean readsAreKnown = made.dependencies().coverage() == Coverage.FULL;
    Upstream cause = step.inputs.owed(readsAreKnown);
    if (cause == null && !readsAreKnown && dependencies.isTraced()) {
      // It started early on the strength of a trace, which it did not get.
      cause = step.inputs.workSince(since);
    }
    if (cause == null
        && (made.result() == Result.REUSED || step.settings.get(Keys.RUNNER) == Runner.SLURM)) {
      cause = dependencies.waitsForUsed(made.dependencies(), since);
    }
    return cause == null ? made : new Outcome.Waiting(made.item(), cause);
  }
}
