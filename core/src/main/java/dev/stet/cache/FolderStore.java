package dev.stet.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Folder;
import dev.stet.files.IoConsumer;
import dev.stet.files.Names;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import dev.stet.store.ListedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cache in a folder. What it makes there gets the permissions of that folder, whatever the umask
 * is, so that all who may write to the cache can evict and replace each other's files.
 */
final class FolderStore implements CacheStore {
  private static final int SET_GID = 02000;
  private static final long MOST_SPARED_BYTES = 1L << 30;

  private final Path top;
  private final Supplier<String> rights;
  private final List<Path> outs;
  private final boolean hasOneWriter;
  private final Set<Path> madeShards = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesUnderWay = new AtomicLong();
  private volatile int topMode;
  private volatile @Nullable FileStore disk;

  /** A shared cache. */
  FolderStore(Path top, List<Path> outs) {
    this(top, outs, false, () -> "rwxrwxrwx");
  }

  /**
   * Any cache.
   *
   * @param outs the folders whose files it will hold
   * @param rights gives the most that a new top folder may allow, as in {@code rwxr-x---}
   */
  FolderStore(Path top, List<Path> outs, boolean hasOneWriter, Supplier<String> rights) {
    this.top = top;
    this.outs = outs;
    this.hasOneWriter = hasOneWriter;
    this.rights = rights;
  }

  @Override
  public String describe() {
    return Names.whole(top);
  }

  Path locate(String name) {
    return top.resolve(CacheStore.pathOf(name));
  }

  @Override
  public byte @Nullable [] read(String name) throws IOException {
    // Most look-ups miss, and an exception costs more than a stamp.
    Stat stat = Stat.ifReachable(locate(name));
    try {
      return stat == null || !stat.isFile() ? null : Files.readAllBytes(locate(name));
    } catch (NoSuchFileException | AccessDeniedException _) {
      return null;
    }
  }

  @Override
  public void write(String name, byte[] content) throws IOException {
    makeShard(name);
    if ((topMode & 0077) != 0 || !hasOneWriter) {
      publish(name, 0444, draft -> Files.write(draft, content));
      return;
    }
    // A rename over a file, or emptying it, has ext4 write the new content out at once.
    try (FileChannel channel = FileChannel.open(locate(name), CREATE, WRITE)) {
      for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
        channel.write(rest);
      }
      channel.truncate(content.length);
    }
  }

  @Override
  public boolean mayHold(String name, long size) {
    Stat stat = Stat.ifReachable(locate(name), NOFOLLOW_LINKS);
    return stat != null && stat.isFile() && stat.stamp().size() == size;
  }

  /** The JDK's copy is a reflink where the file system has those. */
  @Override
  public void put(String name, Path file) throws IOException {
    Stat stat = Stat.of(file);
    makeShard(name);
    long wanted = bytesUnderWay.addAndGet(stat.stamp().size());
    try {
      if (freeBytes() - wanted < Math.min(MOST_SPARED_BYTES, disk().getTotalSpace() / 20)) {
        throw new FileSystemException(describe(), null, "its disk is nearly full");
      }
      publish(name, stat.mode(), draft -> Files.copy(file, draft));
    } finally {
      bytesUnderWay.addAndGet(-stat.stamp().size());
    }
  }

  /**
   * Gives a file a second name in the cache. A rename over the first name then completes a move.
   */
  void link(String name, Path file) throws IOException {
    makeShard(name);
    try {
      Files.createLink(locate(name), file);
    } catch (FileSystemException e) {
      // Linux refuses a link to another user's file that this one may not write.
      if (Files.isWritable(file) || Stat.of(file).device() != Stat.of(top).device()) {
        throw e;
      }
      Files.copy(file, locate(name), COPY_ATTRIBUTES);
    }
  }

  /** Makes the top folder, and opens it to no one who cannot get into the job's outputs. */
  void create() throws IOException {
    Set<PosixFilePermission> allowed = PosixFilePermissions.fromString(rights.get());
    for (Path out : outs) {
      for (Path each = RealPaths.of(RealPaths.nearestExisting(out));
          each != null;
          each = each.getParent()) {
        int mode = Stat.of(each).mode();
        if ((mode & 0001) == 0) {
          allowed.retainAll(
              PosixFilePermissions.fromString((mode & 0010) == 0 ? "rwx------" : "rwxrwx---"));
        }
      }
    }
    Files.createDirectories(requireNonNull(top.getParent()));
    Files.createDirectories(top, PosixFilePermissions.asFileAttribute(allowed));
  }

  @Override
  public void fetch(String name, Path to) throws IOException {
    if (!Files.isRegularFile(locate(name), NOFOLLOW_LINKS)) {
      throw new NoSuchFileException(Names.whole(locate(name)));
    }
    Files.copy(locate(name), to);
  }

  @Override
  public void touch(String name) throws IOException {
    try {
      Files.setLastModifiedTime(locate(name), FileTime.from(Instant.now()));
    } catch (FileSystemException _) {
      // Only its owner may date a file.
      CacheStore.super.touch(name);
    }
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(locate(name));
  }

  @Override
  public void forEachShard(IoConsumer<List<ListedFile>> visitor) throws IOException {
    Path all = top.resolve(FORMAT);
    for (Path shard : Stat.orNull(all) == null ? List.<Path>of() : Trees.list(all)) {
      if (Names.last(shard).length() == 2 && Files.isDirectory(shard, NOFOLLOW_LINKS)) {
        Folder folder = new Folder(shard);
        List<ListedFile> files = new ArrayList<>();
        for (String name : folder.list("")) {
          Stat stat = folder.statIfReachable(name, NOFOLLOW_LINKS);
          if (stat != null && stat.isFile()) {
            files.add(new ListedFile(name, stat.stamp().size(), stat.stamp().mtime(), null, ""));
          }
        }
        visitor.accept(files);
      }
    }
  }

  /** The room that is left on the cache's disk. Some shares report no size, and so set no bound. */
  long freeBytes() throws IOException {
    return disk().getTotalSpace() == 0 ? Long.MAX_VALUE : disk().getUsableSpace();
  }

  private FileStore disk() throws IOException {
    FileStore known = disk;
    if (known == null) {
      known = Files.getFileStore(top);
      disk = known;
    }
    return known;
  }

  /** Those who may only read the cache cannot read a file whose own {@code mode} keeps them out. */
  private void publish(String name, int mode, IoConsumer<Path> maker) throws IOException {
    makeShard(name);
    Path draft = locate(Eviction.draftOf(name));
    try {
      maker.accept(draft);
      setMode(draft, 0600 | (topMode & 0444 & (mode | topMode << 1)));
      Files.move(draft, locate(name), ATOMIC_MOVE);
    } catch (IOException e) {
      // Someone may have removed the whole cache.
      madeShards.clear();
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  private void makeShard(String name) throws IOException {
    Path shard = requireNonNull(locate(name).getParent());
    if (!madeShards.contains(shard)) {
      if (!Files.isDirectory(top)) {
        create();
      }
      topMode = Stat.of(top).mode();
      makeFolder(top.resolve(FORMAT));
      makeFolder(shard);
      madeShards.add(shard);
    }
  }

  /** A folder gets its name last, so that no kill leaves one that shuts the other users out. */
  private synchronized void makeFolder(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    if ((topMode & 0077) == 0) {
      Files.createDirectories(folder);
      return;
    }
    Path draft = Files.createDirectory(folder.resolveSibling(Eviction.draftOf("")));
    for (String owner : List.of("unix:gid", "unix:uid")) {
      Object wanted = Files.getAttribute(top, owner);
      if (!Objects.equals(wanted, Files.getAttribute(draft, owner))) {
        trySetting(draft, owner, wanted);
      }
    }
    // The set-gid bit hands the group on to new files. The sticky bit would keep them from others.
    setMode(draft, (topMode & 0777) | ((topMode & 0020) == 0 ? topMode & SET_GID : SET_GID));
    try {
      Files.move(draft, folder);
    } catch (FileSystemException e) {
      Files.delete(draft);
      if (!Files.isDirectory(folder)) {
        throw e;
      }
    }
  }

  private static void setMode(Path path, int mode) throws IOException {
    if ((Stat.of(path).mode() & 07777) != mode) {
      trySetting(path, "unix:mode", mode);
    }
  }

  private static void trySetting(Path path, String attribute, Object value) throws IOException {
    try {
      Files.setAttribute(path, attribute, value);
    } catch (FileSystemException _) {
      // Only root may give a file away, and some shares fix all modes when they are mounted.
    }
  }
}
