package dev.stet.store.bucket;

import dev.stet.files.Names;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.job.Runner;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Settings;
import dev.stet.store.ListedFile;
import dev.stet.store.Listing;
import dev.stet.store.Output;
import dev.stet.store.StoredFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The objects in a folder of a bucket, as inputs. */
public final class BucketFiles implements StoredFiles {

  private final BucketFolder folder;
  private final Path place;
  private final boolean trustsListing;
  private final LongConsumer bytesRead;

  /** The objects that were no longer as listed when they were read. */
  private final Set<String> outdated = ConcurrentHashMap.newKeySet();

  private @Nullable Listing listing;

  /** {@code given} is the job's {@code src} or {@code out}, or that of an earlier step. */
  public BucketFiles(
      BucketConnections buckets, Settings job, Location.Bucket given, LongConsumer bytesRead) {
    folder = buckets.folder(given, job);
    place = given.resolveIn(job.directory());
    // A read checks the tag, and so finds a change by itself. But on Slurm another machine reads.
    trustsListing = job.get(Keys.RUNNER) == Runner.LOCAL;
    this.bytesRead = bytesRead;
  }

  /** Lists the folder once, without the folders at these addresses. */
  public synchronized Listing listing(List<String> fenced) {
    if (listing == null) {
      listing = folder.list(fenced.stream().map(folder::nameOf).filter(Objects::nonNull).toList());
    }
    return listing;
  }

  BucketFolder folder() {
    return folder;
  }

  @Override
  public boolean isLocal() {
    return false;
  }

  @Override
  public Path locate(String name) {
    return Names.resolve(place, name);
  }

  @Override
  public String describe(String name) {
    return folder.address(name);
  }

  @Override
  public List<ListedFile> examine(String name) throws IOException {
    List<ListedFile> found = new ArrayList<>();
    folder.forEach(
        name,
        file -> {
          if (Names.isWithin(file.name(), name) && !file.name().endsWith("/")) {
            found.add(file);
          }
        });
    List<ListedFile> read = new ArrayList<>();
    for (ListedFile file : found) {
      read.add(ListedFile.of(output(file)));
    }
    return read;
  }

  /** Reads an object, for its record as an output. */
  Output output(ListedFile file) throws IOException {
    return new Output(file.name(), file.size(), file.mtime(), digest(file), false, file.tag());
  }

  @Override
  public ListedFile again(ListedFile file) throws IOException {
    if (trustsListing && !outdated.contains(file.name())) {
      return file;
    }
    ListedFile now = folder.store().look(folder.key(file.name()));
    if (now == null) {
      throw new NoSuchFileException(describe(file.name()));
    }
    if (now.tag().equals(file.tag())) {
      return file;
    }
    if (file.digest() == null) {
      return now.named(file.name());
    }
    if (!file.digest().equals(digest(now.named(file.name())))) {
      throw StoredFiles.altered(describe(file.name()));
    }
    return new ListedFile(file.name(), file.size(), file.mtime(), file.digest(), now.tag());
  }

  @Override
  public Digest digest(ListedFile file) throws IOException {
    Digest digest = read(file, Fingerprinter::ofStream);
    bytesRead.accept(file.size());
    return digest;
  }

  @Override
  public void fetch(ListedFile file, Path to) throws IOException {
    read(file, content -> ScratchFolder.copy(content, file.size(), to));
  }

  private <T> T read(ListedFile file, ObjectStore.Receiver<T> receiver) throws IOException {
    try {
      return folder.read(file, receiver);
    } catch (ChangedWhileReadException e) {
      outdated.add(file.name());
      throw e;
    }
  }
}
