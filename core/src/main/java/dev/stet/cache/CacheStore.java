package dev.stet.cache;

import dev.stet.files.IoConsumer;
import dev.stet.store.ListedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files of one cache, in a folder or a bucket. Many processes may use them at once. A file
 * appears whole, and may go at any moment. Nothing is synced, since all that is read is checked.
 */
interface CacheStore {
  /** The subfolder of a cache that this version uses. */
  String FORMAT = "v1";

  /** The length of the id with which the name of each file starts. */
  int ID_CHARS = 32;

  /** Where a file lies below the cache's top. Shards keep each folder short. */
  static String pathOf(String name) {
    return FORMAT + "/" + name.substring(0, 2) + "/" + name;
  }

  /** The cache's folder or address, for a message. */
  String describe();

  /** Returns null if there is no such file. */
  byte @Nullable [] read(String name) throws IOException;

  void write(String name, byte[] content) throws IOException;

  /** False if it is known at little cost that there is no such file of this size. */
  default boolean mayHold(String name, long size) {
    return true;
  }

  /** Stores a copy of a file. */
  void put(String name, Path file) throws IOException;

  /** Copies a file out, or fails with a {@link NoSuchFileException}. */
  void fetch(String name, Path to) throws IOException;

  /** Marks a small file as used now. */
  default void touch(String name) throws IOException {
    byte[] content = read(name);
    if (content != null) {
      write(name, content);
    }
  }

  /** A file that is not there is no fault. */
  void delete(String name) throws IOException;

  /** Passes on together all files whose names start with the same two characters. */
  void forEachShard(IoConsumer<List<ListedFile>> visitor) throws IOException;
}
