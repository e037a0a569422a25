package dev.stet.store.bucket;

import dev.stet.store.ListedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests that stet makes of one bucket. It is thread-safe. A method tries again after faults
 * that may pass, so what it throws is final.
 */
public interface ObjectStore extends AutoCloseable {
  /** Takes in the content of an object. It is called again if the connection breaks. */
  @FunctionalInterface
  interface Receiver<T> {
    T take(InputStream content) throws IOException;
  }

  /**
   * A small object.
   *
   * @param age the time since it was written, by the store's own clock
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Document(byte[] content, String tag, Duration age) {}

  /** A stretch of a local file. */
  record Slice(Path file, long from, long length) {}

  /**
   * Passes on every object whose key starts so, in any order, or fails. Each is named by its key.
   */
  void list(String prefix, Consumer<ListedFile> each) throws IOException;

  /** Returns null if there is no such object. */
  @Nullable ListedFile look(String key) throws IOException;

  /**
   * Reads an object that is named by its key, as it was listed.
   *
   * @throws ChangedWhileReadException if it has another tag now, or is gone
   */
  <T> T read(ListedFile object, Receiver<T> receiver) throws IOException;

  /** Returns null if there is no such object. */
  @Nullable Document readDocument(String key) throws IOException;

  /** Returns the new object's tag. */
  String write(String key, Slice content) throws IOException;

  void writeDocument(String key, byte[] content) throws IOException;

  /**
   * Writes only over an object with this tag, or with an empty tag only where there is none.
   * Returns the new tag, or null if it did not write.
   */
  @Nullable String writeIf(String key, String tag, byte[] content) throws IOException;

  void copy(String key, String newKey) throws IOException;

  /** An object that is not there is no fault. */
  void delete(String key) throws IOException;

  /** Begins an upload in parts, which no reader sees before it is completed, and returns its id. */
  String beginUpload(String key) throws IOException;

  /** Parts are numbered from 1. Returns the part's tag. */
  String uploadPart(String key, String upload, int number, Slice content) throws IOException;

  /** Returns the new object's tag. */
  String completeUpload(String key, String upload, List<String> partTags) throws IOException;

  /** An upload that has ended is no fault. */
  void abortUpload(String key, String upload) throws IOException;

  @Override
  void close();
}
