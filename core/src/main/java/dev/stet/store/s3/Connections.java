package dev.stet.store.s3;

import dev.stet.job.StetException;
import dev.stet.store.bucket.BucketAccess;
import dev.stet.store.bucket.ObjectStore;

/** The one way into this package, so that a job without a bucket never loads the SDK. */
public final class Connections {
  private Connections() {}

  public static ObjectStore toS3(BucketAccess access) {
    try {
      return S3Store.open(access);
    } catch (NoClassDefFoundError e) {
      throw new StetException(
          StetException.Kind.CANNOT_RUN,
          "s3://"
              + access.bucket()
              + " needs the AWS SDK. Add software.amazon.awssdk:s3 and apache5-client to the class path.",
          e);
    }
  }
}
