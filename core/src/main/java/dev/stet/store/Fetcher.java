package dev.stet.store;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Faults;
import dev.stet.files.Ids;
import dev.stet.files.IoSupplier;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies inputs from a bucket into private folders, a little ahead of their commands, and reads
 * them there.
 */
public final class Fetcher implements AutoCloseable {

  @FunctionalInterface
  interface Transfer {
    void copy(ListedFile file, Path to) throws IOException;
  }

  private record Started(Stamp stamp, Future<LocalInput> result) {}

  private final IoSupplier<Path> scratch;
  private volatile @Nullable Path copies;
  private final InstantSource clock;
  private final Fingerprinter fingerprinter;
  private final Map<String, Started> started = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("stet-fetch").factory());

  /** {@code scratch} makes the folder for the copies, when it is first needed. */
  public Fetcher(IoSupplier<Path> scratch, InstantSource clock, LongConsumer bytesRead) {
    this.scratch = scratch;
    this.clock = clock;
    fingerprinter = new Fingerprinter(Volume.SHARE, bytesRead);
  }

  void start(Input input, Transfer transfer) {
    started.computeIfAbsent(
        input.key(), _ -> new Started(input.stamp(), threads.submit(() -> fetch(input, transfer))));
  }

  LocalInput take(Input input, Transfer transfer) throws IOException {
    Started early = started.remove(input.key());
    return early != null && early.stamp.sameStat(input.stamp())
        ? Faults.awaitOrFail(early.result)
        : fetch(input, transfer);
  }

  private LocalInput fetch(Input input, Transfer transfer) throws IOException {
    Path folder = Files.createDirectory(copies().resolve("input-" + UUID.randomUUID()));
    try {
      Reading reading =
          Reading.read(
              input,
              clock.millis(),
              null,
              (_, member) -> {
                ListedFile file = requireNonNull(member.listed());
                Path copy = Names.resolve(folder, file.name());
                Files.createDirectories(requireNonNull(copy.getParent()));
                transfer.copy(file, copy);
                Files.setLastModifiedTime(copy, FileTime.from(file.mtime(), TimeUnit.NANOSECONDS));
                Digest digest = fingerprinter.digest(copy, Stat.of(copy).stamp());
                if (file.digest() != null && !file.digest().equals(digest)) {
                  throw StoredFiles.altered(file.name());
                }
                return digest;
              });
      return new LocalInput(List.of(Names.resolve(folder, input.path())), reading, List.of(folder));
    } catch (IOException e) {
      Trees.delete(folder);
      throw e;
    }
  }

  /**
   * Makes a private folder whose path is the same in each run, unless the input has one already.
   */
  Path newFolder(Input input) throws IOException {
    String name = "row-" + Ids.hexOf(input.key());
    try {
      return Files.createDirectory(copies().resolve(name));
    } catch (FileAlreadyExistsException _) {
      return Files.createTempDirectory(copies(), name);
    }
  }

  /** The name in the bucket for an absolute path among the copies of one input, or else null. */
  @Nullable String nameOfCopy(String path) {
    Path all = copies;
    String start = all == null ? null : Names.whole(all) + "/input-";
    if (start == null || !path.startsWith(start)) {
      return null;
    }
    int slash = path.indexOf('/', start.length());
    return slash < 0 ? "" : path.substring(slash + 1);
  }

  Path locateCopy(String path) {
    return Names.resolve(requireNonNull(copies), path);
  }

  private synchronized Path copies() throws IOException {
    if (copies == null) {
      copies = scratch.get();
    }
    return copies;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
