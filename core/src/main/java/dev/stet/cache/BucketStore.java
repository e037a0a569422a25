package dev.stet.cache;

import dev.stet.files.IoConsumer;
import dev.stet.files.Names;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.BucketConnections;
import dev.stet.store.bucket.ObjectStore;
import dev.stet.store.bucket.ScratchFolder;
import dev.stet.store.bucket.UploadParts;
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
record BucketStore(BucketConnections buckets, Location.Bucket place, Settings job)
    implements CacheStore {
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
    store().writeDocument(key(name), content);
  }

  @Override
  public void put(String name, Path file) throws IOException {
    long size = Files.size(file);
    if (size <= UploadParts.LARGE_BYTES) {
      store().write(key(name), new ObjectStore.Slice(file, 0, size));
    } else {
      UploadParts.write(store(), key(name), size, UploadParts.ofFile(store(), key(name), file));
    }
  }

  @Override
  public void fetch(String name, Path to) throws IOException {
    ListedFile found = store().look(key(name));
    if (found == null) {
      throw new NoSuchFileException(key(name));
    }
    store().read(found, content -> ScratchFolder.copy(content, found.size(), to));
  }

  @Override
  public void delete(String name) throws IOException {
    store().delete(key(name));
  }

  /** One listing takes far fewer requests than one for each shard. */
  @Override
  public void forEachShard(IoConsumer<List<ListedFile>> visitor) throws IOException {
    Map<String, List<ListedFile>> shards = new ConcurrentHashMap<>();
    buckets
        .folder(place, job)
        .forEach(
            FORMAT + "/",
            file ->
                shards
                    .computeIfAbsent(
                        Names.folder(file.name()),
                        _ -> Collections.synchronizedList(new ArrayList<>()))
                    .add(file.named(Names.name(file.name()))));
    for (List<ListedFile> files : shards.values()) {
      visitor.accept(files);
    }
  }

  private ObjectStore store() {
    return buckets.folder(place, job).store();
  }

  private String key(String name) {
    return buckets.folder(place, job).key(CacheStore.pathOf(name));
  }
}
