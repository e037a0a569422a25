package dev.stet.cache;

import dev.stet.files.Names;
import dev.stet.settings.Location;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.Buckets;
import dev.stet.store.bucket.ObjectStore;
import dev.stet.store.bucket.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A cache in a folder of a bucket. */
record BucketStore(Buckets buckets, Location.Bucket place, Drafts drafts) implements CacheStore {
  /** A larger file is sent in parts of this size, since one request takes at most 5 GB. */
  private static final long PART_BYTES = 1L << 30;

  /** Gives paths on this machine that have not been used. */
  @FunctionalInterface
  interface Drafts {
    Path next() throws IOException;
  }

  @Override
  public String describe() {
    return place.text();
  }

  @Override
  public byte @Nullable [] read(String name) throws IOException {
    ObjectStore.Document found = store().readDocument(key(name));
    return found == null ? null : found.content();
  }

  @Override
  public void write(String name, byte[] content) throws IOException {
    Path draft = Files.write(drafts.next(), content);
    try {
      put(name, draft);
    } finally {
      Files.delete(draft);
    }
  }

  @Override
  public void put(String name, Path file) throws IOException {
    long size = Files.size(file);
    if (size <= PART_BYTES) {
      store().write(key(name), new ObjectStore.Slice(file, 0, size));
      return;
    }
    String upload = store().beginUpload(key(name));
    try {
      List<String> tags = new ArrayList<>();
      for (long from = 0; from < size; from += PART_BYTES) {
        ObjectStore.Slice part =
            new ObjectStore.Slice(file, from, Math.min(PART_BYTES, size - from));
        tags.add(store().uploadPart(key(name), upload, tags.size() + 1, part));
      }
      store().completeUpload(key(name), upload, tags);
    } catch (IOException e) {
      store().abortUploads(key(name));
      throw e;
    }
  }

  @Override
  public void fetch(String name, Path to) throws IOException {
    ListedFile found = store().look(key(name));
    if (found == null) {
      throw new NoSuchFileException(key(name));
    }
    store().read(key(name), found.tag(), content -> Scratch.copy(content, found.size(), to));
  }

  @Override
  public void delete(String name) throws IOException {
    store().delete(key(name));
  }

  /** One listing takes far fewer requests than one for each shard. */
  @Override
  public void forEachShard(ShardVisitor visitor) throws IOException {
    Map<String, List<ListedFile>> shards = new ConcurrentHashMap<>();
    buckets
        .folder(place)
        .forEach(
            FORMAT + "/",
            file ->
                shards
                    .computeIfAbsent(
                        Names.folder(file.name()),
                        _ -> Collections.synchronizedList(new ArrayList<>()))
                    .add(file.named(Names.name(file.name()))));
    for (List<ListedFile> files : shards.values()) {
      visitor.visit(files);
    }
  }

  private ObjectStore store() {
    return buckets.folder(place).store();
  }

  private String key(String name) {
    return buckets.folder(place).key(CacheStore.pathOf(name));
  }
}
