package dev.stet.store.bucket;

import dev.stet.files.Names;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The connections and scratch folders of one operation. Each is made when it is first needed. It is
 * thread-safe.
 */
public final class BucketConnections implements AutoCloseable {
  /** Fails if this run may no longer change anything. */
  @FunctionalInterface
  public interface Permit {
    void check() throws IOException;
  }

  private final Function<BucketAccess, ObjectStore> connector;
  private final Map<BucketAccess, ObjectStore> stores = new HashMap<>();
  private final Map<Path, ScratchFolder> scratches = new HashMap<>();
  private final String job;
  private volatile Permit permit = () -> {};

  /** {@code connector} opens a bucket. {@code job} names the scratch folders. */
  public BucketConnections(Function<BucketAccess, ObjectStore> connector, String job) {
    this.job = job;
    this.connector = connector;
  }

  public BucketFolder folder(Location.Bucket place, Settings job) {
    return new BucketFolder(
        store(BucketAccess.of(place, job)), place.name(), Names.join(place.prefix(), ""));
  }

  public synchronized ObjectStore store(BucketAccess access) {
    return stores.computeIfAbsent(access, connector);
  }

  /** A new folder for copies of objects. It is removed with this object, or by a later run. */
  public synchronized Path newScratchFolder(Path base, String purpose) throws IOException {
    ScratchFolder scratch = scratches.get(base);
    if (scratch == null) {
      scratch = ScratchFolder.create(base, job);
      scratches.put(base, scratch);
    }
    return scratch.newFolder(purpose);
  }

  /** Makes every later change to an output depend on this. */
  public void require(Permit next) {
    permit = next;
  }

  void checkPermit() throws IOException {
    permit.check();
  }

  @Override
  public synchronized void close() {
    stores.values().forEach(ObjectStore::close);
    scratches.values().forEach(ScratchFolder::close);
  }
}
