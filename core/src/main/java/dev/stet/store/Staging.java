package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Durable;
import dev.stet.files.Folder;
import dev.stet.files.Ids;
import dev.stet.files.Names;
import dev.stet.files.OpenFolder;
import dev.stet.files.RealPaths;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The private folders in which outputs are made, on the file system that they will be published on.
 */
public final class Staging implements Closeable {
  /** The name of a folder that several items share ends so. */
  public static final String OF_BATCH = ".stet-batch";

  private static final int PROBE_BYTES = 1 << 16;
  private static final int SET_GID = 02000;
  private static final String ITEM = "item-";
  private static final String TASK = "task-";

  private final Destination destination;
  private final Path root;
  private final Path ofItems;
  private final boolean borrowsFolder;
  private final SetAside aside;
  private volatile boolean isAsideSynced;
  private final Consumer<String> warn;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<String, Optional<Path>> templateFolders = new ConcurrentHashMap<>();
  private @Nullable FileStore store;
  private Closeable afterwards = () -> {};

  private Staging(
      Destination destination,
      Path root,
      Path ofItems,
      boolean borrowsFolder,
      Consumer<String> warn) {
    this.destination = destination;
    this.root = root;
    this.ofItems = ofItems;
    this.borrowsFolder = borrowsFolder;
    this.warn = warn;
    aside = new SetAside(destination);
  }

  static Staging ofJob(Destination destination, Path stateFolder, Consumer<String> warn)
      throws IOException {
    Path state = RealPaths.of(stateFolder);
    Path own =
        destination.hasOutputs() ? RealPaths.of(destination.locate(JobFolders.OWN_FOLDER)) : state;
    boolean borrowsFolder = !state.startsWith(own);
    // Jobs may share an out, so each needs a staging folder that only it sweeps.
    Path root =
        borrowsFolder
            ? own.resolve("staging-" + Ids.hexOf(own.relativize(state).toString()) + ".tmp")
            : state.resolve("staging.tmp");
    Staging staging = new Staging(destination, root, root, borrowsFolder, warn);
    staging.sweep();
    staging.putBack();
    return staging;
  }

  static Staging ofTask(Destination destination, Path runRoot, Consumer<String> warn)
      throws IOException {
    Path root = runRoot.resolve(TASK + Ids.randomHex());
    return new Staging(destination, Files.createDirectory(root), runRoot, false, warn);
  }

  /** Has {@link #close} also remove what was staged elsewhere. */
  public Staging closingWith(Closeable other) {
    afterwards = other;
    return this;
  }

  /**
   * The folder beside a staging folder that holds the old outputs of commands that run in place.
   */
  private static Path asideOf(Path staging) {
    return staging.resolveSibling(
        Names.last(staging).replace("staging", "aside").replace(".tmp", ".d"));
  }

  /**
   * Clears the way for an item's command. It returns null unless that writes its outputs in place.
   */
  public @Nullable InPlace clearWayFor(String key) throws IOException {
    if (!destination.isInPlace()) {
      return null;
    }
    Path folder = asideOf(ofItems);
    if (!isAsideSynced) {
      // It will hold the only copies, and a run that died may have made it without a sync.
      Durable.syncFoldersAbove(Files.createDirectories(folder));
      isAsideSynced = true;
    }
    return InPlace.begin(destination, folder, key, warn);
  }

  /** The tasks on Slurm share one folder for that, so only the run's own staging may do this. */
  private void putBack() throws IOException {
    if (destination.isInPlace() && root.equals(ofItems)) {
      InPlace.recover(destination.locate(""), asideOf(root), warn);
    }
  }

  public Path root() throws IOException {
    store();
    return root;
  }

  /** Returns a path that has not been used. */
  public Path reserve() throws IOException {
    return root().resolve(ITEM + numbers.incrementAndGet());
  }

  /**
   * Returns an item's own path, with nothing at it. It is the same in each run, since some programs
   * write the path of their output into it.
   */
  public Path reserveFor(String key) throws IOException {
    return reserveFor(key, "");
  }

  /** The same for a batch, by its first item. It lies as deep as an item's, so links still work. */
  public Path reserveForBatch(String firstKey) throws IOException {
    return reserveFor(firstKey, OF_BATCH);
  }

  private Path reserveFor(String key, String suffix) throws IOException {
    store();
    Path own = ofItems.resolve(ITEM + Long.toUnsignedString(Ids.of(List.of(key))) + suffix);
    if (Stat.ifReachable(own, NOFOLLOW_LINKS) != null) {
      discard(own);
    }
    return own;
  }

  /** Makes the private folder for a main output at a reserved path. */
  public Path createFolder(Path reserved, String main) throws IOException {
    return createFolder(reserved, List.of(main));
  }

  /** Makes the private folder for main outputs that have one {@link #groupOf group}. */
  public Path createFolder(Path reserved, List<String> mains) throws IOException {
    String main = mains.getFirst();
    Optional<Path> template = templateFor(main);
    for (String other : mains) {
      template = templateFor(other).equals(template) ? template : Optional.empty();
    }
    if (template.isEmpty()) {
      return Files.createDirectory(reserved);
    }
    // A folder that is born beside the output hands the same group and default ACL to new files.
    Path born = FolderPublisher.temporaryFor(Names.resolve(template.get(), Names.name(main)));
    try {
      Files.deleteIfExists(born);
      return Files.move(Files.createDirectory(born), reserved, ATOMIC_MOVE);
    } catch (FileSystemException _) {
      // The folder is read-only or on another file system. Publishing deals with both.
      Files.deleteIfExists(born);
      return Files.createDirectory(reserved);
    }
  }

  /**
   * The set-gid folder from which a main output gets a group that staging does not give, or "".
   * Outputs can share a private folder only if this is the same.
   */
  public String groupOf(String main) throws IOException {
    store();
    Optional<Path> template = main.isEmpty() ? Optional.empty() : templateFor(main);
    return template.isPresent() && (Stat.of(template.get()).mode() & SET_GID) != 0
        ? Names.whole(template.get())
        : "";
  }

  private Optional<Path> templateFor(String main) throws IOException {
    if (destination.isInPlace()) {
      return Optional.empty();
    }
    Optional<Path> template = templateFolders.get(Names.folder(main));
    if (template == null) {
      template = differingFolder(Names.folder(main));
      templateFolders.put(Names.folder(main), template);
    }
    return template;
  }

  /**
   * The existing folder that outputs of this folder inherit from, if its mode or group differs from
   * staging's.
   */
  private Optional<Path> differingFolder(String folder) throws IOException {
    Path existing = RealPaths.nearestExisting(destination.locate(folder));
    Stat stat = Stat.orNull(existing);
    if (stat == null || !stat.isFolder()) {
      return Optional.empty();
    }
    boolean differs =
        stat.mode() != Stat.of(root).mode()
            || ((stat.mode() & SET_GID) != 0
                && !Files.getAttribute(existing, "unix:gid")
                    .equals(Files.getAttribute(root, "unix:gid")));
    return differs ? Optional.of(existing) : Optional.empty();
  }

  /** Whether an item left a file of this name in its private folder. */
  public boolean holds(Path staged) throws IOException {
    if (Stat.ifReachable(staged, NOFOLLOW_LINKS) != null) {
      return true;
    }
    Trees.makeWritable(requireNonNull(staged.getParent()));
    return Files.exists(staged, NOFOLLOW_LINKS);
  }

  /** The stamp of a file that is made now, which tells the time of this file system. */
  public Stat stampNewFile() throws IOException {
    Path file = Files.createFile(reserve());
    try {
      return Stat.of(file);
    } finally {
      Files.delete(file);
    }
  }

  /**
   * Deletes a private folder. Freeing its block may wait for the disk. While the folder is open
   * that happens only at the close, when the parent is no longer locked against the lanes.
   */
  public static void discard(Path folder) throws IOException {
    try (OpenFolder _ = new Folder(folder).hold()) {
      Trees.delete(folder);
    }
  }

  /** Keeps a private folder for good, and returns where. */
  public Path rescue(Path folder) throws IOException {
    Trees.makeWritable(folder);
    return Files.move(
        folder,
        destination.locate(JobFolders.OWN_FOLDER).resolve("rescued-" + UUID.randomUUID()),
        ATOMIC_MOVE);
  }

  /** Whether a command may have been short of room. Some commands exit 0 all the same. */
  public boolean isFull() throws IOException {
    if (store().getUsableSpace() >= PROBE_BYTES) {
      return false;
    }
    // Root may use reserved blocks, and some shares report no space at all, so only a write tells.
    Path probe = reserve();
    try {
      Files.write(probe, new byte[PROBE_BYTES]);
      return false;
    } catch (IOException _) {
      return true;
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  private synchronized FileStore store() throws IOException {
    if (store == null) {
      Durable.createFolders(requireNonNull(root.getParent()));
      store = Files.getFileStore(Files.createDirectories(root));
    }
    return store;
  }

  private void sweep() throws IOException {
    if (Files.exists(root, NOFOLLOW_LINKS)) {
      if (destination.hasOutputs()) {
        setStraysAside(root);
      }
      Trees.delete(root);
    }
  }

  /** Keeps and names the files that commands wrote to <code>{outdir}/..</code>. */
  private void setStraysAside(Path folder) throws IOException {
    Trees.makeWritable(folder);
    List<Path> moved = new ArrayList<>();
    for (Path child : Trees.list(folder)) {
      String name = Names.last(child);
      // stet 0.1.0 named its private folders by bare numbers.
      boolean own =
          name.matches(
              (store == null ? "(item-)?" : "item-")
                  + "\\d+(\\.stet-batch)?(\\.(json|old|reads|inputs0?))?");
      if (name.matches(TASK + "\\p{XDigit}{16}")) {
        setStraysAside(child);
      } else if (!own) {
        moved.add(aside.move(child, name));
      }
    }
    if (!moved.isEmpty()) {
      warn.accept(
          "a command wrote "
              + Names.last(moved.getFirst())
              + (moved.size() > 1 ? " and " + (moved.size() - 1) + " more" : "")
              + " beside {outdir} and not into it. That is not published, and is kept in "
              + Names.whole(requireNonNull(moved.getFirst().getParent()))
              + ". Have the command write below {outdir}.");
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (store == null) {
      return;
    }
    putBack();
    sweep();
    Path parent = requireNonNull(root.getParent());
    if (borrowsFolder && Trees.list(parent).isEmpty()) {
      Files.deleteIfExists(parent);
    }
    afterwards.close();
  }
}
