package dev.stet.store.bucket;

import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;

/** A bucket, and how requests to it are made. */
public record BucketAccess(String bucket, boolean anonymous, boolean requesterPays) {
  /**
   * Only {@code src} is read anonymously, so that a job can go from open data to its own bucket.
   */
  static BucketAccess of(Location.Bucket place, Settings job) {
    return new BucketAccess(
        place.name(),
        job.get(Keys.ANONYMOUS) && place.equals(job.get(Keys.SRC)),
        job.get(Keys.REQUESTER_PAYS));
  }
}
