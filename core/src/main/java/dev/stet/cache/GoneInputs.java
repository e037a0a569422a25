package dev.stet.cache;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.job.OnDelete;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Manifest;
import dev.stet.manifest.Packer;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.steps.Step;
import dev.stet.store.ListedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that {@code on-delete = "delete"} leaves nothing of a gone input in the private cache,
 * beyond the item's own results. It is thread-safe.
 *
 * <p>The outputs that came from such an input are noted with the time, since a later step may get
 * to what it made from them only in a later run. And each deletion is followed by a sweep, for the
 * results that no entry leads to. Two files keep both through a kill.
 */
final class GoneInputs {
  private static final String OUTPUTS = "gone-outputs";
  private static final String SWEEP_OWED = "sweep-owed";
  private static final int RECORD_BYTES = 2 * Long.BYTES;

  private final PrivateCache cache;
  private final Packer unwritten = new Packer();

  /** When each output was noted, by an id of its path. */
  private @Nullable Map<Long, Long> times;

  private boolean sawDeletion;
  private boolean isSweepOwed;
  private boolean hasNews;

  GoneInputs(PrivateCache cache) {
    this.cache = cache;
  }

  /** Notes the outputs of an item that was made from a gone input. */
  synchronized void add(List<Path> outputs) throws IOException {
    long now = cache.clock.millis();
    for (Path output : outputs) {
      times().put(idOf(output), now);
      unwritten.word(idOf(output)).word(now);
    }
    hasNews |= !outputs.isEmpty() || !sawDeletion;
    sawDeletion = true;
  }

  /** Asks for a sweep after a state was lost, since inputs may have gone with it. */
  synchronized void noteNewState() {
    isSweepOwed = true;
  }

  /**
   * Whether a result that was made at this time, from some of these files, came from a gone input.
   */
  synchronized boolean wentInto(long madeAt, Supplier<Stream<Path>> files) throws IOException {
    Map<Long, Long> noted = times();
    return !noted.isEmpty()
        && files.get().anyMatch(file -> noted.getOrDefault(idOf(file), Long.MIN_VALUE) >= madeAt);
  }

  synchronized void flush() throws IOException {
    if (!hasNews) {
      return;
    }
    cache.create();
    Files.write(cache.folder().resolve(SWEEP_OWED), new byte[0]);
    try (FileChannel channel = FileChannel.open(cache.folder().resolve(OUTPUTS), CREATE, WRITE)) {
      ByteBuffer news = ByteBuffer.wrap(unwritten.take());
      for (long end = channel.size() - channel.size() % RECORD_BYTES; news.hasRemaining(); ) {
        end += channel.write(news, end);
      }
    }
    hasNews = false;
  }

  /** Ends a run. {@code isWhole} says that every step has dealt with the noted outputs. */
  synchronized void finish(List<Step> steps, long began, boolean isWhole) throws IOException {
    boolean followsDeletion = sawDeletion || Files.exists(cache.folder().resolve(SWEEP_OWED));
    if (followsDeletion || isSweepOwed) {
      sweep(steps, began);
    }
    if (followsDeletion) {
      cache.deleteOthersOfJob();
      Files.deleteIfExists(cache.folder().resolve(SWEEP_OWED));
    }
    if (isWhole) {
      Files.deleteIfExists(cache.folder().resolve(OUTPUTS));
    }
  }

  /**
   * Removes the results of items and steps that are no longer there. Where results mix several
   * inputs, those from earlier runs go too, since it is not on record which inputs they had.
   */
  private void sweep(List<Step> steps, long began) throws IOException {
    Set<String> keeping = new HashSet<>();
    Set<String> mixingSteps = new HashSet<>();
    Set<String> mixing = new HashSet<>();
    Set<String> liveLists = new HashSet<>();
    for (Step step : steps) {
      Settings job = step.settings();
      String id = EarlierResults.idOfStep(cache, job);
      if (job.get(Keys.GROUP).isPresent()
          || !step.needs().isEmpty()
          || step.from().stream().anyMatch(mixingSteps::contains)) {
        mixingSteps.add(step.name());
        mixing.add(id);
      }
      if (job.get(Keys.ON_DELETE) != OnDelete.DELETE) {
        keeping.add(id);
        continue;
      }
      try (Manifest manifest = Manifest.read(job.state())) {
        manifest.forEach(
            entry -> {
              if (entry.status() != Entry.Status.KEPT) {
                liveLists.add(EarlierResults.listOf(entry.key(), id));
              }
            });
      }
    }
    cache.store.forEachShard(
        files -> {
          for (ListedFile file : files) {
            String list = Eviction.listOf(file.name());
            String step = list == null ? null : EarlierResults.stepOf(list);
            long storedAt = Eviction.storedAtOf(file.name());
            if (step != null
                && !keeping.contains(step)
                && (!liveLists.contains(list)
                    || (mixing.contains(step) && storedAt != 0 && storedAt < began))) {
              cache.store.delete(file.name());
            }
          }
        });
  }

  private Map<Long, Long> times() throws IOException {
    if (times == null) {
      Path file = cache.folder().resolve(OUTPUTS);
      Map<Long, Long> read = new HashMap<>();
      ByteBuffer stored =
          ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
      while (stored.remaining() >= RECORD_BYTES) {
        read.put(stored.getLong(), stored.getLong());
      }
      times = read;
    }
    return times;
  }

  private static long idOf(Path file) {
    return Ids.of(List.of(Names.whole(RealPaths.orAsGiven(file))));
  }
}
