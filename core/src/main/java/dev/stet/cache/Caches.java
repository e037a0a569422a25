package dev.stet.cache;

import dev.stet.files.Readers;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Volume;
import dev.stet.report.AfterStatus;
import dev.stet.report.CacheStatus;
import dev.stet.report.Summary;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.steps.PipelineSteps;
import dev.stet.steps.Step;
import dev.stet.store.bucket.BucketConnections;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The caches of all steps, for one operation. None is opened before a step has work. */
public final class Caches implements AutoCloseable {
  /** Staging waits for a sync or a server, so it has more threads than there are cores. */
  private static final int STAGING_THREADS = 8;

  final PrivateCache own;
  final Readers stagers = new Readers(Volume.SHARE, STAGING_THREADS);

  private final List<Step> steps;
  private final BucketConnections buckets;
  private final Consumer<String> warn;
  private final Map<String, SharedCache> shared = new ConcurrentHashMap<>();
  private final AtomicLong bytesOfHits = new AtomicLong();
  private volatile boolean hasHits;

  public Caches(PipelineSteps job, BucketConnections buckets, Consumer<String> warn) {
    this.buckets = buckets;
    this.warn = warn;
    steps = job.all();
    own = new PrivateCache(job);
  }

  /**
   * Whether a step's results can be known to be right elsewhere, and are all that its work does.
   */
  static boolean mayServe(Settings step) {
    return !step.isCacheOff()
        && step.canBeTried()
        && !step.get(Keys.ALWAYS)
        && !step.get(Keys.TEMPORARY)
        && step.isTraced();
  }

  /** Whether a step does anything that a rollback cannot take back. */
  public static boolean mayHaveEffects(Step step) {
    return step.isRecordJob()
        || !step.settings().canBeTried()
        || step.settings().get(Keys.AFTER).isPresent();
  }

  /** Returns null for a step that has no shared cache, or that none can serve. */
  @Nullable SharedCache sharedOf(Settings step) {
    return mayServe(step) ? step.sharedCache().map(place -> open(place, step)).orElse(null) : null;
  }

  void noteHit(CachedResult result) {
    hasHits = true;
    // Its files will be hashed, and the fast kernel can warm up during the other look-ups.
    Fingerprinter.expect(bytesOfHits.addAndGet(result.bytes()));
  }

  boolean hasHits() {
    return hasHits;
  }

  /**
   * Ends a run that held the lock. {@code reachedEnd} says that it had all steps, and none was
   * stopped.
   */
  public void finishPrivate(Summary run, boolean reachedEnd) {
    Map<String, Summary> counts = new HashMap<>(Map.of("", run));
    run.steps().forEach(step -> counts.put(step.name(), step.summary()));
    List<String> effects = new ArrayList<>();
    for (Step step : steps) {
      Summary did = counts.get(step.name());
      boolean itemsHaveEffects = step.isRecordJob() || !step.settings().canBeTried();
      if (did != null
          && ((itemsHaveEffects && did.processed() + did.failed() + did.pruned() > 0)
              || did.after() == AfterStatus.RAN
              || did.after() == AfterStatus.FAILED)) {
        effects.add(step.name());
      }
    }
    boolean isLimited = fileSteps().anyMatch(step -> !step.get(Keys.ONLY).isEmpty());
    own.finish(
        effects, reachedEnd && !isLimited && run.ok() && run.deferred() + run.blocked() == 0);
  }

  /** Waits for the run's results to reach the shared caches, and then evicts. */
  public void finishShared() throws IOException, InterruptedException {
    for (Map.Entry<String, SharedCache> cache : shared.entrySet()) {
      cache.getValue().finish(limitOf(cache.getKey()));
    }
  }

  /**
   * Describes the caches. With {@code clears} it then empties them, which needs the lock, and
   * leaves out a shared one that the job only reads.
   */
  public List<CacheStatus.Cache> describe(boolean clears) throws IOException {
    List<CacheStatus.Cache> all = new ArrayList<>(own.status().stream().toList());
    Set<String> seen = new HashSet<>();
    for (Settings step : fileSteps().toList()) {
      Location place = step.sharedCache().orElse(null);
      if (place != null && !(clears && step.get(Keys.CACHE_READ_ONLY)) && seen.add(place.text())) {
        Optional<CacheStatus.Cache> found = open(place, step).status(limitOf(place.text()));
        found.ifPresent(all::add);
        if (clears && found.isPresent()) {
          open(place, step).records.eviction.clear();
        }
      }
    }
    if (clears) {
      own.clear();
    }
    return all;
  }

  @Override
  public void close() {
    stagers.close();
    shared.values().forEach(SharedCache::close);
  }

  private SharedCache open(Location place, Settings step) {
    return shared.computeIfAbsent(place.text(), _ -> new SharedCache(place, step, buckets, warn));
  }

  private Optional<Long> limitOf(String place) {
    return fileSteps()
        .filter(step -> step.sharedCache().map(Location::text).equals(Optional.of(place)))
        .flatMap(step -> step.get(Keys.CACHE_SIZE).stream())
        .min(Long::compare);
  }

  private Stream<Settings> fileSteps() {
    return steps.stream().filter(step -> !step.isRecordJob()).map(Step::settings);
  }
}
