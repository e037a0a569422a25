package dev.stet.store.s3;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/**
 * Removes the versions that this process has both written and replaced. A lock is renewed every few
 * seconds, and a versioned bucket would keep each renewal.
 */
final class ReplacedVersions {
  private final S3Client client;
  private final String bucket;
  private final Map<String, String> lastWritten = new ConcurrentHashMap<>();
  private volatile @Nullable Boolean mayRemove;

  ReplacedVersions(S3Client client, String bucket) {
    this.client = client;
    this.bucket = bucket;
  }

  /** Without versioning, a store gives no version, or "null". */
  void wrote(String key, @Nullable String version) {
    if (version == null || version.equals("null")) {
      return;
    }
    String replaced = lastWritten.put(key, version);
    try {
      if (replaced != null && !replaced.equals(version) && mayRemove()) {
        client.deleteObject(request -> request.bucket(bucket).key(key).versionId(replaced));
      }
    } catch (SdkException _) {
      // A policy or Object Lock may forbid it, and an old version does no harm to the run.
      mayRemove = false;
    }
  }

  /** A store that names versions but keeps none might delete the object itself. */
  private boolean mayRemove() {
    Boolean known = mayRemove;
    if (known == null) {
      known =
          client.getBucketVersioning(request -> request.bucket(bucket)).status()
              == BucketVersioningStatus.ENABLED;
      mayRemove = known;
    }
    return known;
  }
}
