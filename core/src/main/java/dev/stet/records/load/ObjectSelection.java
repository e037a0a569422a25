package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.fingerprint.Stamp;
import dev.stet.job.StetException;
import dev.stet.records.store.LoadedFile;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Settings;
import dev.stet.store.ListedFile;
import dev.stet.store.bucket.BucketAccess;
import dev.stet.store.bucket.BucketConnections;
import dev.stet.store.bucket.ObjectStore;
import dev.stet.store.bucket.ScratchFolder;
import dev.stet.store.s3.Connections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a glob selects in a bucket, named by their addresses. One that has the tag with
 * which it was loaded is not fetched.
 */
final class ObjectSelection extends FileSelection {
  static final String SCHEME = "s3://";

  /** Copies that were made for hashing are kept for loading, up to so many bytes in all. */
  private static final long MAX_KEPT_BYTES = 1L << 30;

  private final BucketConnections buckets = new BucketConnections(Connections::toS3, "records");
  private final Path scratch;
  private final BucketAccess access;
  private final String root;
  private final Map<String, ListedFile> listed = new HashMap<>();
  private final Map<String, Path> copies = new HashMap<>();
  private long keptBytes;
  private long fetched;
  private @Nullable Path folder;

  /** The one object whose copy lies beyond the limit. */
  private @Nullable String overflow;

  ObjectSelection(String glob, Settings job, Path scratch) {
    super(glob);
    this.scratch = scratch;
    access =
        new BucketAccess(
            glob.substring(SCHEME.length()).split("/", -1)[0],
            job.get(RecordKeys.ANONYMOUS),
            job.get(RecordKeys.REQUESTER_PAYS));
    root = SCHEME + access.bucket() + "/";
    if (!root.matches(SCHEME + "[\\w.-]+/")) {
      throw StetException.invalid("from", "it needs a bucket's name, as in s3://exports/*.csv");
    }
  }

  private ObjectStore store() {
    return buckets.store(access);
  }

  /** Without a wildcard, the glob names one object, or else a folder. */
  @Override
  List<String> paths() throws IOException {
    String literal = literalStart();
    String prefix = literal.substring(Math.min(root.length(), literal.length()));
    store().list(prefix, object -> listed.put(root + object.name(), object));
    listed.keySet().removeIf(address -> address.endsWith("/"));
    if (listed.containsKey(glob)) {
      return List.of(glob);
    }
    String base =
        literal.equals(glob)
            ? glob.replaceAll("/$", "") + "/"
            : literal.substring(0, literal.lastIndexOf('/') + 1);
    List<Glob> globs = globsBelow(base);
    return listed.keySet().stream()
        .filter(address -> address.startsWith(base))
        .filter(
            address ->
                globs.stream().anyMatch(each -> each.matchesFile(address.substring(base.length()))))
        .toList();
  }

  @Override
  List<SourceFile> examine(List<String> paths, List<LoadedFile> loaded) {
    Map<String, LoadedFile> byPath = new HashMap<>();
    loaded.stream().filter(LoadedFile::isPresent).forEach(known -> byPath.put(known.path(), known));
    return paths.stream()
        .filter(path -> object(path).size() > 0)
        .map(path -> examine(path, byPath.get(path)))
        .toList();
  }

  private SourceFile examine(String path, @Nullable LoadedFile known) {
    ListedFile object = object(path);
    Stamp stamp = new Stamp(object.size(), object.mtime(), 0, 0, 0);
    try {
      String digest =
          known != null && known.length() == object.size() && known.hasTag(object.tag())
              ? known.digest()
              : SourceFile.digestOf(content(path), object.size());
      return new SourceFile(this, path, stamp, object.tag(), digest, null);
    } catch (IOException e) {
      return SourceFile.unreadable(this, path, e);
    }
  }

  /** The read checks the tag, so a copy holds what was listed. */
  @Override
  synchronized Path content(String path) throws IOException {
    Path kept = copies.get(path);
    if (kept != null) {
      return kept;
    }
    if (folder == null) {
      folder = buckets.newScratchFolder(scratch, "inputs");
    }
    if (overflow != null) {
      Files.delete(copies.remove(overflow));
      overflow = null;
    }
    ListedFile object = object(path);
    // The reader tells the format by the end of the name.
    String ending = Names.name(path).replaceAll("[^\\w.]", "_").replaceFirst(".*(.{40})", "$1");
    Path copy = folder.resolve(++fetched + "-" + ending);
    store().read(object, in -> ScratchFolder.copy(in, object.size(), copy));
    copies.put(path, copy);
    if (keptBytes + object.size() <= MAX_KEPT_BYTES) {
      keptBytes += object.size();
    } else {
      overflow = path;
    }
    return copy;
  }

  @Override
  long modified(String path) {
    return TimeUnit.NANOSECONDS.toMillis(object(path).mtime());
  }

  private ListedFile object(String path) {
    return requireNonNull(listed.get(path));
  }

  @Override
  public void close() {
    buckets.close();
  }
}
