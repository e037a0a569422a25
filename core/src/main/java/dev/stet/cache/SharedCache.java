package dev.stet.cache;

import static java.util.Objects.requireNonNull;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.ResultOrigin;
import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.files.IoRunnable;
import dev.stet.files.Readers;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.job.StetException;
import dev.stet.manifest.Entry;
import dev.stet.report.CacheStatus;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.Destination;
import dev.stet.store.ListedFile;
import dev.stet.store.Output;
import dev.stet.store.bucket.BucketConnections;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A cache that projects and machines share, open for one operation. Results are copied there by
 * threads of its own, once they are recorded. A fault costs one warning. It is thread-safe.
 */
final class SharedCache implements AutoCloseable {
  private static final int THREADS = 8;

  /** One damaged file should not end the storing, and a refused right should. */
  private static final int MOST_FAILED_WRITES = 10;

  final CacheRecords records;

  private final Readers threads = new Readers(Volume.SHARE, THREADS);
  private final Location place;
  private final CacheStore store;
  private final Settings job;
  private final BucketConnections buckets;
  private final Consumer<String> warn;
  private final Queue<Future<?>> writes = new ConcurrentLinkedQueue<>();
  private final AtomicInteger failedWrites = new AtomicInteger();
  private final AtomicBoolean hasWarned = new AtomicBoolean();
  private final AtomicLong drafts = new AtomicLong();
  private @Nullable Path scratch;
  private volatile boolean isChecked;
  private volatile boolean isUnreachable;
  private volatile boolean isUsed;

  /** It looks at no file. {@code job} is the first step that has this cache. */
  SharedCache(Location place, Settings job, BucketConnections buckets, Consumer<String> warn) {
    this.place = place;
    this.job = job;
    this.buckets = buckets;
    this.warn = warn;
    store =
        place instanceof Location.Bucket bucket
            ? new BucketStore(buckets, bucket, job)
            : new FolderStore(place.path(), List.of(job.localOut().orElse(job.directory())));
    records =
        new CacheRecords(store, new Eviction(store, false, InstantSource.system(), Long.MIN_VALUE));
  }

  boolean isInBucket() {
    return place instanceof Location.Bucket;
  }

  /** Whether a look-up is worth reading an input for. */
  boolean mayHoldResults() {
    if (isUnreachable || isInBucket()) {
      return !isUnreachable;
    }
    if (!isChecked) {
      checkFolder();
    }
    return !isUnreachable && Files.isDirectory(place.path().resolve(CacheStore.FORMAT));
  }

  List<CachedResult> resultsWith(Digest key) {
    try {
      return isUnreachable ? List.of() : records.read(CacheKeys.nameOf(key));
    } catch (IOException | StetException e) {
      giveUp(e);
      return List.of();
    }
  }

  /** Returns null if the set is lost. */
  @Nullable List<Dependency> set(String name) {
    try {
      return isUnreachable ? null : records.set(name);
    } catch (IOException | StetException e) {
      giveUp(e);
      return null;
    }
  }

  /** Returns null if a file of the result is known to be missing. */
  Restorer.@Nullable Content filesOf(CachedResult result) {
    String list = CacheKeys.nameOf(result.key());
    if (!result.files().stream()
        .filter(CachedFile::isFile)
        .allMatch(file -> store.mayHold(result.nameOf(list, file), file.size()))) {
      return null;
    }
    return (file, to) -> {
      if (isUnreachable) {
        throw new NoSuchFileException(store.describe());
      }
      try {
        store.fetch(result.nameOf(list, file), to);
      } catch (IOException e) {
        // In a bucket, each further item would wait for the same retries.
        if (isInBucket()
            && !(e instanceof NoSuchFileException || e instanceof ChangedWhileReadException)) {
          giveUp(e);
        }
        throw e;
      }
    };
  }

  /** Notes a hit, which puts off the result's eviction. */
  void noteUsed(CachedResult result) {
    records.noteUsed(result);
    later(() -> store.touch(CacheKeys.nameOf(result.key())));
  }

  /**
   * Stores the result of an item that has just been recorded.
   *
   * @param replaces whether another result with its key goes, though it had other causes
   */
  void store(
      Entry entry,
      Destination out,
      ResultWriter writer,
      ResultOrigin origin,
      Predicate<CachedResult> replaces) {
    later(
        () -> {
          Entry.Made made = requireNonNull(entry.made());
          List<CachedFile> files = CachedFile.allOf(out, made.output(), entry.outputs());
          CachedResult result = files == null ? null : writer.describe(entry, files, origin);
          if (result != null) {
            store(result.stored(System.currentTimeMillis()), entry, out, replaces);
          }
        });
  }

  /** Waits until all results so far are in the cache. */
  void awaitWrites() throws IOException, InterruptedException {
    for (Future<?> write = writes.poll(); write != null; write = writes.poll()) {
      Faults.await(write);
    }
  }

  /** Ends a run that may have used the cache, and evicts what is beyond the limit. */
  void finish(Optional<Long> limit) throws IOException, InterruptedException {
    awaitWrites();
    if (!isUsed) {
      return;
    }
    attempt(records::renewSets);
    // A cache whose disk is full takes no results, and needs its eviction all the more.
    failedWrites.set(0);
    attempt(
        () -> {
          if (records.eviction.roughBytes() > limit.orElse(Long.MAX_VALUE)) {
            records.eviction.trim(_ -> limit.orElseThrow(), Long.MIN_VALUE);
          }
          records.eviction.save();
        });
  }

  /** It is empty, after a warning, for a cache that cannot be reached. */
  Optional<CacheStatus.Cache> status(Optional<Long> limit) {
    try {
      if (!isInBucket()) {
        checkOpens(place.path());
      }
      Eviction.Census census = records.eviction.count();
      return Optional.of(
          new CacheStatus.Cache(store.describe(), true, census.entries(), census.bytes(), limit));
    } catch (IOException | StetException e) {
      warnOnce("cannot be reached", e, "It is left out.");
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    threads.close();
  }

  private void store(
      CachedResult result, Entry entry, Destination out, Predicate<CachedResult> replaces)
      throws IOException {
    String list = CacheKeys.nameOf(result.key());
    Set<Digest> stored = new HashSet<>();
    Map<String, Output> outputs = new HashMap<>();
    entry.outputs().forEach(output -> outputs.put(output.name(), output));
    for (CachedFile file : result.files()) {
      if (file.isFile() && stored.add(file.digest())) {
        put(result.nameOf(list, file), requireNonNull(outputs.get(file.name())), out);
        records.eviction.noteAdded(file.size());
      }
    }
    // An output that was edited meanwhile would only be found out by each who takes it.
    if (out.check(entry.outputs(), false).fault() != null) {
      records.deleteFiles(list, result, result.files());
      return;
    }
    records.add(list, records.read(list), result, replaces.or(result::hasSameCauses));
  }

  private void put(String name, Output output, Destination out) throws IOException {
    if (!out.isRemote()) {
      store.put(name, out.locate(output.name()));
      return;
    }
    Path copy = newDraft();
    try {
      out.files().fetch(ListedFile.of(output), copy);
      store.put(name, copy);
    } finally {
      Files.deleteIfExists(copy);
    }
  }

  private void later(IoRunnable write) {
    isUsed = true;
    writes.add(threads.submit(Executors.callable(() -> attempt(write))));
  }

  private void attempt(IoRunnable write) {
    try {
      if (!isUnreachable && failedWrites.get() < MOST_FAILED_WRITES) {
        write.run();
      }
    } catch (NoSuchFileException | ChangedWhileReadException e) {
      // Another run has evicted the draft, or the output has been replaced since.
      if (!isInBucket() && !Files.isDirectory(place.path())) {
        giveUp(e);
      }
    } catch (IOException | StetException e) {
      failedWrites.addAndGet(isInBucket() ? MOST_FAILED_WRITES : 1);
      warnOnce(
          "cannot be written",
          e,
          "The run goes on, but does not share its results. If you only want to read from this cache, set cache-read-only.");
    }
  }

  /** A folder that is not there yet is made by the first result, if the job may store any. */
  private synchronized void checkFolder() {
    try {
      if (!isChecked && (job.get(Keys.CACHE_READ_ONLY) || Stat.orNull(place.path()) != null)) {
        Path files = place.path().resolve(CacheStore.FORMAT);
        checkOpens(Files.exists(files) ? files : place.path());
      }
    } catch (IOException e) {
      giveUp(e);
    }
    isChecked = true;
  }

  private static void checkOpens(Path folder) throws IOException {
    try (DirectoryStream<Path> _ = Files.newDirectoryStream(folder)) {
      // Opening it is the check.
    }
  }

  private void giveUp(Exception fault) {
    isUnreachable = true;
    warnOnce("cannot be reached", fault, "The work is done without it.");
  }

  private void warnOnce(String what, Exception fault, String consequence) {
    String cause =
        fault instanceof IOException e ? Causes.of(e) : String.valueOf(fault.getMessage());
    if (!Thread.currentThread().isInterrupted() && !hasWarned.getAndSet(true)) {
      warn.accept(
          "the cache "
              + store.describe()
              + " "
              + what
              + ": "
              + cause.replaceFirst("[.]$", "")
              + ". "
              + consequence);
    }
  }

  private synchronized Path newDraft() throws IOException {
    if (scratch == null) {
      scratch = buckets.newScratchFolder(job.scratch(), "cache");
    }
    return scratch.resolve(Long.toString(drafts.incrementAndGet()));
  }
}
