package dev.stet;

import dev.stet.manifest.StateCopy;
import dev.stet.manifest.bucket.BucketState;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.JobFolders;
import dev.stet.store.bucket.Buckets;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one operation finds its pipeline's state and buckets.
 *
 * @param pipeline with its state in a local folder
 * @param remote the state in a bucket of which that folder is a copy, or null
 */
record Site(Pipeline pipeline, Buckets buckets, @Nullable BucketState remote) implements Closeable {
  /** With {@code writes}, the lock of a state in a bucket is held until this is closed. */
  static Site open(Pipeline pipeline, Buckets buckets, boolean writes) throws IOException {
    Settings shared = pipeline.shared;
    if (!(shared.get(Keys.STATE).orElse(null) instanceof Location.Bucket given)) {
      return new Site(pipeline, buckets, null);
    }
    pipeline
        .jobs()
        .values()
        .forEach(job -> JobFolders.checkNames(job.settings.with(Keys.STATE, Optional.of(given))));
    Path copy = buckets.newScratchFolder(shared.scratch(), "state");
    BucketState remote =
        writes
            ? BucketState.write(buckets.folder(given), copy, shared.clock())
            : BucketState.read(buckets.folder(given), copy);
    buckets.require(remote::checkLock);
    return new Site(pipeline.withStateIn(copy, given.text()), buckets, remote);
  }

  StateCopy stateCopy() {
    return remote == null ? StateCopy.NONE : remote;
  }

  @Override
  public void close() throws IOException {
    if (remote != null) {
      remote.close();
    }
  }
}
