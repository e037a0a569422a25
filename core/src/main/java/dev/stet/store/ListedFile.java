package dev.stet.store;

import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Stamp;
import org.jspecify.annotations.Nullable;

/**
 * A file as a bucket's listing or an earlier step's record describes it.
 *
 * @param digest null unless it is known without a read
 * @param tag the store's own stamp, such as an ETag; empty for a local file
 */
public record ListedFile(String name, long size, long mtime, @Nullable Digest digest, String tag) {
  public static ListedFile of(Output output) {
    return new ListedFile(
        output.name(), output.size(), output.mtime(), output.digest(), output.tag());
  }

  public ListedFile named(String other) {
    return new ListedFile(other, size, mtime, digest, tag);
  }

  boolean isEmptyFolder() {
    return size < 0;
  }

  /** In the place of the inode it has a number that changes with the content. */
  Stamp stamp() {
    return new Stamp(size, mtime, 0, digest != null ? digest.first() : Input.mix(0, tag), 0);
  }
}
