package dev.stet.store.bucket;

import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.store.JobFolders;
import dev.stet.store.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A private folder for one run's copies of objects. It is locked while the run lives, so a later
 * run can tell what a killed one left.
 */
public final class ScratchFolder {
  /** How the name of every such folder starts. */
  public static final String PREFIX = ".stet-scratch-";

  private static final String LOCK = "lock";
  private static final int BUFFER_BYTES = 1 << 18;

  /**
   * Closing any channel on a file drops this process's lock on it, so these are not opened again.
   */
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final FileChannel lock;
  private final Map<String, Integer> folders = new HashMap<>();

  private ScratchFolder(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  static ScratchFolder create(Path given, String job) throws IOException {
    Path base = Files.createDirectories(given).toRealPath();
    Path root;
    FileChannel lock;
    synchronized (OWN) {
      root = Files.createTempDirectory(base, PREFIX);
      OWN.add(root);
      // The lock file gets its name once it is locked, so no other run takes this folder for a dead
      // one.
      lock =
          FileChannel.open(
              root.resolve("new"), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      if (lock.tryLock() != null) {
        Files.move(root.resolve("new"), root.resolve(LOCK), StandardCopyOption.ATOMIC_MOVE);
      }
      for (Path other : Trees.list(base)) {
        if (Names.last(other).startsWith(PREFIX) && !OWN.contains(other)) {
          removeIfAbandoned(other, root);
        }
      }
      root = renamed(root, base.resolve(PREFIX + Ids.hexOf(job)));
    }
    return new ScratchFolder(root, lock);
  }

  /** Gives the folder the name that it had in earlier runs, unless something else has that now. */
  private static Path renamed(Path root, Path usual) {
    try {
      Files.move(root, usual, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException _) {
      return root;
    }
    OWN.remove(root);
    OWN.add(usual);
    return usual;
  }

  /** Writes an object's content to a file. The JDK's own copy would write 16 KiB at a time. */
  public static Path copy(InputStream content, long size, Path to) throws IOException {
    byte[] buffer = new byte[Math.clamp(size, 1, BUFFER_BYTES)];
    try (OutputStream copy = Files.newOutputStream(to)) {
      int count;
      while ((count = content.readNBytes(buffer, 0, buffer.length)) > 0) {
        copy.write(buffer, 0, count);
      }
    }
    return to;
  }

  /** The first folder for each purpose has the same path in each run. */
  Path newFolder(String purpose) throws IOException {
    return Files.createDirectory(
        root.resolve("job-" + Ids.hexOf(purpose) + "-" + folders.merge(purpose, 1, Integer::sum)));
  }

  void close() {
    try (FileChannel _ = lock) {
      remove(root);
    } catch (IOException _) {
      // The next run removes the rest.
    }
    OWN.remove(root);
  }

  private static void removeIfAbandoned(Path other, Path own) {
    try {
      // Only a folder that no other user can change is safe to empty.
      for (String attribute : List.of("unix:uid", "unix:mode")) {
        if (!Objects.equals(
            Files.getAttribute(other, attribute, LinkOption.NOFOLLOW_LINKS),
            Files.getAttribute(own, attribute))) {
          return;
        }
      }
      try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
        if (channel.tryLock() != null) {
          remove(other);
        }
      }
    } catch (IOException _) {
      // It is another user's, or was kept on purpose.
    }
  }

  /**
   * A folder that holds what staging has rescued or set aside only loses its lock file, and then
   * stays.
   */
  private static void remove(Path root) throws IOException {
    boolean keep = false;
    for (Path folder : Trees.list(root)) {
      Path own = folder.resolve(JobFolders.OWN_FOLDER);
      if (Files.isDirectory(own)
          && Trees.list(own).stream().anyMatch(each -> !Names.last(each).endsWith(".tmp"))) {
        keep = true;
      } else if (!folder.endsWith(LOCK)) {
        Staging.discard(folder);
      }
    }
    Files.deleteIfExists(root.resolve(LOCK));
    if (!keep) {
      Files.delete(root);
    }
  }
}
