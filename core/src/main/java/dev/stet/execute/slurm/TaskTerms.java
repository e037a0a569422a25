package dev.stet.execute.slurm;

import dev.stet.files.Names;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.process.Deadline;
import dev.stet.recipe.Recipe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What a task that processes items is told, besides the job and its inputs.
 *
 * @param recipe the coordinator's recipe, which the node's must equal
 * @param staging the folder in which the task makes its own staging folder
 * @param patience how long the node may wait to see an input as the coordinator did
 * @param until when {@code max-time} is up, in milliseconds. Slurm requires the clocks to agree.
 */
record TaskTerms(Recipe recipe, Path staging, Duration patience, long until) {
  void pack(Packer to) {
    to.recipe(recipe).text(Names.whole(staging)).count(patience.toMillis()).count(until);
  }

  static TaskTerms unpack(Unpacker from) {
    return new TaskTerms(
        from.recipe(),
        Names.resolve(Path.of("/"), from.text()),
        Duration.ofMillis(from.count()),
        from.count());
  }

  /** The time left by {@code max-time}, on this machine's clock. */
  Deadline maxTime() {
    return Deadline.after(
        Duration.ofNanos(TimeUnit.MILLISECONDS.toNanos(until - System.currentTimeMillis())));
  }
}
