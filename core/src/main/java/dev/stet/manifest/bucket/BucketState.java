package dev.stet.manifest.bucket;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.files.Readers;
import dev.stet.files.Trees;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.manifest.ItemLogs;
import dev.stet.manifest.Lock;
import dev.stet.manifest.StateCopy;
import dev.stet.manifest.bucket.StateIndex.FilePiece;
import dev.stet.report.RunInProgress;
import dev.stet.store.ListedFile;
import dev.stet.store.Staging;
import dev.stet.store.bucket.BucketFolder;
import dev.stet.store.bucket.ObjectStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A state that lives in a bucket. An operation works on a local copy, whose changes are sent as new
 * objects and then committed in the index.
 */
public final class BucketState implements StateCopy, Closeable {
  private static final String PIECES = "pieces/";
  private static final int READS = 3;
  private final BucketFolder folder;
  private final Path local;

  /** The stamp that each file had when it was fetched, for as long as the bucket has the same. */
  private final Map<String, Stamp> fetched = new ConcurrentHashMap<>();

  private @Nullable Lease lease;
  private Optional<RunInProgress> holder = Optional.empty();

  private BucketState(BucketFolder folder, Path local) {
    this.folder = folder;
    this.local = local;
  }

  /** Copies the state into an empty folder, without the lock. Nothing is ever sent back. */
  public static BucketState read(BucketFolder folder, Path local) throws IOException {
    BucketState state = new BucketState(folder, local);
    for (int reads = 1; ; reads++) {
      ObjectStore.Document found = folder.store().readDocument(folder.key(StateIndex.NAME));
      if (found == null) {
        return state;
      }
      StateIndex index = StateIndex.decode(found.content(), folder.address(StateIndex.NAME));
      state.holder = Lease.holder(index, found.age());
      try {
        state.fetch(index, _ -> true);
        return state;
      } catch (ChangedWhileReadException e) {
        // A run may have replaced a piece meanwhile.
        if (reads == READS) {
          throw StateIndex.damaged(requireNonNull(e.getFile()));
        }
      }
    }
  }

  /** Takes the lock, and copies the state into an empty folder. */
  public static BucketState write(BucketFolder folder, Path local, InstantSource clock)
      throws IOException {
    BucketState state = new BucketState(folder, local);
    Lease lease = Lease.acquire(folder, clock);
    try {
      state.fetch(lease.index(), name -> !isLog(name));
      if (lease.tookOver()) {
        state.removeUncommitted(lease.index());
      }
    } catch (IOException | RuntimeException e) {
      lease.release(lease.index().files());
      if (e instanceof ChangedWhileReadException missing) {
        throw StateIndex.damaged(requireNonNull(missing.getFile()));
      }
      throw e;
    }
    state.lease = lease;
    return state;
  }

  /** The run that held the lock when the state was read. */
  public Optional<RunInProgress> holder() {
    return holder;
  }

  /** Fails unless this run still holds the lock. */
  public void checkLock() throws IOException {
    requireNonNull(lease).check();
  }

  @Override
  public synchronized void store(Path subfolder) throws IOException {
    String place = Names.under(local, subfolder);
    commit(sendChanges(subfolder, false, name -> Names.folder(name).equals(place)), false);
  }

  /**
   * The new piece takes in those before it that are not much longer, so there are few, and no byte
   * is sent often.
   */
  @Override
  public synchronized void append(Path file) throws IOException {
    String name = Names.under(local, file);
    Map<String, List<FilePiece>> files = new TreeMap<>(requireNonNull(lease).index().files());
    List<FilePiece> pieces = new ArrayList<>(files.getOrDefault(name, List.of()));
    Stamp stamp = Stat.of(file).stamp();
    long from = pieces.stream().mapToLong(FilePiece::length).sum();
    while (!pieces.isEmpty() && pieces.getLast().length() < 2 * (stamp.size() - from)) {
      from -= pieces.removeLast().length();
    }
    pieces.add(send(file, from, stamp.size()));
    files.put(name, pieces);
    commit(files, false);
  }

  @Override
  public synchronized void fetch(Path file) throws IOException {
    String name = Names.under(local, file);
    List<FilePiece> pieces = requireNonNull(lease).index().files().get(name);
    if (pieces == null || Files.exists(file)) {
      return;
    }
    try {
      fetch(name, pieces);
    } catch (IOException e) {
      Files.deleteIfExists(file);
      // If a piece is lost, the logs start anew.
      if (!(e instanceof ChangedWhileReadException)) {
        throw e;
      }
    }
  }

  /** A run fetches logs only when it changes them, and sends them as it goes. */
  private static boolean isLog(String name) {
    return Names.name(Names.folder(name)).equals(ItemLogs.FOLDER);
  }

  /** Sends the rest, such as the history, and frees the lock. */
  @Override
  public synchronized void close() throws IOException {
    if (lease != null) {
      try {
        lease.check();
        commit(sendChanges(local, true, name -> !isLog(name)), true);
      } finally {
        lease.abandon();
      }
    }
  }

  private void fetch(StateIndex index, Predicate<String> wanted) throws IOException {
    Staging.discard(local);
    Files.createDirectories(local);
    List<String> names = index.files().keySet().stream().filter(wanted).toList();
    try (Readers readers = new Readers(Volume.SHARE, 0)) {
      readers.forEachOrFail(
          names.size(),
          1,
          i -> fetch(names.get(i), requireNonNull(index.files().get(names.get(i)))));
    }
  }

  private void fetch(String name, List<FilePiece> pieces) throws IOException {
    Path file = Names.resolve(local, name);
    Files.createDirectories(requireNonNull(file.getParent()));
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      for (FilePiece piece : pieces) {
        long from = channel.size();
        folder.read(
            new ListedFile(piece.name(), piece.length(), 0, null, piece.tag()),
            content -> content.transferTo(Channels.newOutputStream(channel.position(from))));
      }
    }
    fetched.put(name, Stat.of(file).stamp());
  }

  /**
   * Sends the files that have changed, and returns the table of contents with them. {@code covers}
   * says which names the folder has.
   */
  private Map<String, List<FilePiece>> sendChanges(
      Path subfolder, boolean deep, Predicate<String> covers) throws IOException {
    Map<String, List<FilePiece>> before = requireNonNull(lease).index().files();
    Map<String, List<FilePiece>> files = new TreeMap<>(before);
    files.keySet().removeIf(covers);
    for (String below : Trees.files(subfolder, each -> deep && !each.endsWith(".tmp"))) {
      Path file = Names.resolve(subfolder, below);
      String name = Names.under(local, file);
      if (covers.test(name) && !Lock.isOwnFile(Names.name(name))) {
        Stamp stamp = Stat.of(file).stamp();
        files.put(
            name,
            (before.containsKey(name) && stamp.sameStat(fetched.getOrDefault(name, Stamp.NONE)))
                ? before.get(name)
                : List.of(send(file, 0, stamp.size())));
      }
    }
    return files;
  }

  private FilePiece send(Path file, long from, long to) throws IOException {
    String name = PIECES + UUID.randomUUID();
    return new FilePiece(name, folder.write(name, file, from, to - from), to - from);
  }

  private void commit(Map<String, List<FilePiece>> files, boolean last) throws IOException {
    Lease held = requireNonNull(lease);
    Map<String, List<FilePiece>> before = held.index().files();
    Set<String> unused = new HashSet<>(held.index().pieceNames());
    if (last) {
      held.release(files);
    } else {
      held.commit(files);
    }
    files.forEach(
        (name, pieces) -> {
          if (!pieces.equals(before.get(name))) {
            fetched.remove(name);
          }
        });
    unused.removeAll(held.index().pieceNames());
    for (String name : unused) {
      folder.delete(name);
    }
  }

  private void removeUncommitted(StateIndex index) throws IOException {
    Set<String> uncommitted = new HashSet<>();
    folder.forEach(PIECES, piece -> uncommitted.add(piece.name()));
    uncommitted.removeAll(index.pieceNames());
    for (String name : uncommitted) {
      folder.delete(name);
    }
  }
}
