package dev.stet.manifest.bucket;

import dev.stet.job.StetException;
import dev.stet.manifest.Lock;
import dev.stet.manifest.bucket.StateIndex.FilePiece;
import dev.stet.report.RunInProgress;
import dev.stet.store.bucket.BucketFolder;
import dev.stet.store.bucket.ObjectStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a state in a bucket. Its holder renews it by writing the index, and it expires by the
 * store's clock. It is thread-safe.
 */
final class Lease {
  static final Duration LENGTH = Duration.ofSeconds(30);
  private static final Duration RENEWAL = Duration.ofSeconds(5);
  private static final int MOST_RACES = 5;
  private final BucketFolder folder;
  private final InstantSource clock;
  private final String run = UUID.randomUUID().toString();
  private final RunInProgress self;
  private final ScheduledExecutorService renewer =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().daemon().name("stet-lease").factory());
  private StateIndex index = StateIndex.EMPTY;
  private String tag = "";
  private Instant renewedAt = Instant.MIN;
  private boolean tookOver;
  private boolean ended;

  private Lease(BucketFolder folder, InstantSource clock) {
    this.folder = folder;
    this.clock = clock;
    self = Lock.thisRun(clock.instant());
  }

  static Lease acquire(BucketFolder folder, InstantSource clock) throws IOException {
    Lease lease = new Lease(folder, clock);
    lease.take();
    var _ =
        lease.renewer.scheduleWithFixedDelay(
            lease::renewQuietly, RENEWAL.toMillis(), RENEWAL.toMillis(), TimeUnit.MILLISECONDS);
    return lease;
  }

  /** The run that holds the lock in this index, unless its lease has expired. */
  static Optional<RunInProgress> holder(StateIndex index, Duration age) {
    return Optional.ofNullable(index.holder()).filter(_ -> age.compareTo(LENGTH) <= 0);
  }

  synchronized StateIndex index() {
    return index;
  }

  /** Whether the run before this one died with the lock. */
  synchronized boolean tookOver() {
    return tookOver;
  }

  /**
   * Fails if the lock is another run's. It asks the store only if this process has been paused or
   * cut off.
   */
  synchronized void check() throws IOException {
    if (ended
        || Duration.between(renewedAt, clock.instant()).abs().compareTo(LENGTH.dividedBy(2)) > 0) {
      commit(index.files());
    }
  }

  synchronized void commit(Map<String, List<FilePiece>> files) throws IOException {
    write(self, files);
  }

  /** Commits for the last time. If that fails, the lease runs out by itself. */
  synchronized void release(Map<String, List<FilePiece>> files) throws IOException {
    try {
      write(null, files);
    } finally {
      abandon();
    }
  }

  synchronized void abandon() {
    ended = true;
    renewer.shutdown();
  }

  private synchronized void take() throws IOException {
    for (int races = 0; races < MOST_RACES; races++) {
      ObjectStore.Document found = folder.store().readDocument(folder.key(StateIndex.NAME));
      if (found != null) {
        index = StateIndex.decode(found.content(), folder.address(StateIndex.NAME));
        tag = found.tag();
        tookOver = index.holder() != null;
        RunInProgress other =
            index.run().equals(run) ? null : holder(index, found.age()).orElse(null);
        if (other != null) {
          throw locked(
              other.holder()
                  + ", since "
                  + other.since()
                  + ". Wait for it, or end it. The lock of a run that has died expires within "
                  + LENGTH.toSeconds()
                  + " s.");
        }
      }
      // A store that refuses every condition would look like a run that always comes first.
      if (found == null || races == 1) {
        requireConditionalWrites();
      }
      if (tryWrite(self, index.files())) {
        return;
      }
    }
    throw locked("it is just starting. Wait for it, or end it.");
  }

  private void write(@Nullable RunInProgress holder, Map<String, List<FilePiece>> files)
      throws IOException {
    for (int races = 0; !ended && races < MOST_RACES; races++) {
      if (tryWrite(holder, files)) {
        return;
      }
      // An earlier write may have succeeded though its answer was lost.
      ObjectStore.Document found = folder.store().readDocument(folder.key(StateIndex.NAME));
      if (found == null
          || !StateIndex.decode(found.content(), folder.address(StateIndex.NAME))
              .run()
              .equals(run)) {
        break;
      }
      tag = found.tag();
    }
    abandon();
    throw new StetException(
        StetException.Kind.LOCKED,
        "this run has lost the lock "
            + folder.address(StateIndex.NAME)
            + " to another, after a pause of more than "
            + LENGTH.toSeconds()
            + " s. It publishes nothing more. The other run, or the next, does the rest.");
  }

  private boolean tryWrite(@Nullable RunInProgress holder, Map<String, List<FilePiece>> files)
      throws IOException {
    Instant began = clock.instant();
    StateIndex next = new StateIndex(run, index.writes() + 1, holder, files);
    String written = folder.store().writeIf(folder.key(StateIndex.NAME), tag, next.encode());
    if (written != null) {
      index = next;
      tag = written;
      renewedAt = began;
    }
    return written != null;
  }

  private synchronized void renewQuietly() {
    try {
      commit(index.files());
    } catch (IOException | StetException _) {
      // The run meets the same fault before its next change.
    }
  }

  /**
   * A store that ignores the conditions would let two runs hold the lock. What is stored is judged,
   * since a write whose answer was lost looks refused when it is tried again.
   */
  private void requireConditionalWrites() throws IOException {
    ObjectStore store = folder.store();
    String key = folder.key("probe-" + run);
    byte[] allowed = {1};
    byte[] forbidden = {2};
    store.writeIf(key, "", new byte[] {0});
    ObjectStore.Document probe = store.readDocument(key);
    if (probe != null) {
      store.writeIf(key, probe.tag(), allowed);
      store.writeIf(key, probe.tag(), forbidden);
      store.writeIf(key, "", forbidden);
      probe = store.readDocument(key);
      store.delete(key);
    }
    if (probe == null || !Arrays.equals(probe.content(), allowed)) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "the store of "
              + folder.address("")
              + " refuses or ignores conditional writes, so it cannot hold a lock. Keep the state in a folder.");
    }
  }

  private StetException locked(String holder) {
    return new StetException(
        StetException.Kind.LOCKED,
        "another run of this job holds " + folder.address(StateIndex.NAME) + ": " + holder);
  }
}
