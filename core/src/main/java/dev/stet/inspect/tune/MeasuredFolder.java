package dev.stet.inspect.tune;

import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import dev.stet.process.Deadline;
import dev.stet.store.Companions;
import dev.stet.store.FolderSource;
import dev.stet.store.Found;
import dev.stet.store.Input;
import dev.stet.store.UnreadableFolder;
import dev.stet.store.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A folder to measure, what a run would look at in it, and samples of its inputs. */
final class MeasuredFolder {
  /**
   * What a timed walk found.
   *
   * @param whole whether it got to its end
   * @param secondsEach its time for each input; 0 if it got to none
   */
  record TimedWalk(InputTotals totals, boolean whole, double secondsEach) {}

  final Path root;
  final Volume volume;
  final Walk.Rules rules;
  final RandomSample<Input> any = new RandomSample<>();
  final RandomSample<Input> small = new RandomSample<>();
  final RandomSample<Input> large = new RandomSample<>();
  private final Companions companions;
  private volatile InputTotals counted = InputTotals.NONE;

  MeasuredFolder(Path root, Volume volume, Companions companions, Walk.Rules rules) {
    this.root = root;
    this.volume = volume;
    this.companions = companions;
    this.rules = rules;
  }

  FolderSource source(LongConsumer bytesRead) throws IOException {
    return new FolderSource(root, volume, companions, InstantSource.system(), bytesRead);
  }

  /** Walks the folder as a run does, and counts and samples the inputs. */
  TimedWalk walk(int readers, Duration limit, Consumer<String> warn)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    boolean whole;
    try (Readers pool = new Readers(volume, readers)) {
      whole =
          Tune.finishes(
              Deadline.after(limit), () -> count(source(_ -> {}).walk(rules, pool, warn), warn));
    }
    InputTotals totals = counted;
    return new TimedWalk(
        totals, whole, totals.inputs() == 0 ? 0 : Tune.secondsSince(began) / totals.inputs());
  }

  void offer(Input input) {
    any.offer(input);
    (InputTotals.isSmall(input.stamp().size()) ? small : large).offer(input);
  }

  private InputTotals count(Walk walk, Consumer<String> warn) throws InterruptedException {
    InputTotals sum = InputTotals.NONE;
    for (Found found = walk.next(); found != null && !Thread.interrupted(); found = walk.next()) {
      if (found instanceof Input input && input.problem() == null) {
        offer(input);
        sum = sum.plus(input.stamp().size(), 1);
        counted = sum;
      } else if (found instanceof UnreadableFolder folder
          && folder.kind() == UnreadableFolder.Kind.UNLISTABLE) {
        warn.accept("left out " + folder.key() + ", which cannot be listed: " + folder.cause());
      }
    }
    return sum;
  }
}
