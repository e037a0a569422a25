package dev.stet.store.bucket;

import dev.stet.files.Readers;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Cuts an object into the parts of an upload. */
public final class UploadParts {
  static final int MOST = 10_000;

  /** Parts of this size need few requests, and one request takes at most 5 GB. */
  public static final long LARGE_BYTES = 1L << 30;

  /** Sends one part of an upload, and returns its tag. */
  @FunctionalInterface
  public interface Sender {
    String send(String upload, int number, long from, long length) throws IOException;
  }

  private UploadParts() {}

  /** Makes an object of large parts, one after another. A failure leaves no upload open. */
  public static void write(ObjectStore store, String key, long size, Sender sender)
      throws IOException {
    String upload = store.beginUpload(key);
    try {
      store.completeUpload(key, upload, send(upload, size, LARGE_BYTES, 1, sender));
    } catch (IOException e) {
      store.abortUpload(key, upload);
      throw e;
    }
  }

  /** Returns the tags in order. An empty object has one part. */
  static List<String> send(String upload, long size, long leastBytes, int atOnce, Sender sender)
      throws IOException {
    long bytes = Math.max(leastBytes, Math.ceilDiv(size, MOST));
    String[] tags = new String[(int) Math.max(1, Math.ceilDiv(size, bytes))];
    try (Readers senders = new Readers(Volume.SHARE, atOnce)) {
      senders.forEachOrFail(
          tags.length,
          1,
          i -> tags[i] = sender.send(upload, i + 1, i * bytes, Math.min(bytes, size - i * bytes)));
    }
    return List.of(tags);
  }

  /** Sends the parts from a local file. */
  public static Sender ofFile(ObjectStore store, String key, Path file) {
    return (upload, number, from, length) ->
        store.uploadPart(key, upload, number, new ObjectStore.Slice(file, from, length));
  }
}
