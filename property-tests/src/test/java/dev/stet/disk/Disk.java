package dev.stet.disk;

import dev.stet.disk.FolderChanges.Slot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A file system in memory that has its own clock, knows what was synced, and can fail at any step.
 * A step is a call that creates, links, writes, syncs, renames or removes. It has hard links, and
 * no symbolic ones.
 */
public final class Disk {
  /** File operations of a user, as opposed to those of the program under test. */
  @FunctionalInterface
  public interface UserAction {
    void run() throws IOException;
  }

  private final DiskFileSystem fileSystem = new DiskFileSystem(this);
  private final FolderChanges changes = new FolderChanges();
  private final Stamps stamps;
  private final Node root;
  private long nanos = TimeUnit.SECONDS.toNanos(1_800_000_000);
  private long inodes = 1;
  private long runs;
  private boolean byHand;
  private Fault fault;
  private int faultAt;
  private int steps;

  public Disk(Stamps stamps) {
    this(stamps, new Node(true, 1, 1));
  }

  private Disk(Stamps stamps, Node root) {
    this.stamps = stamps;
    this.root = root;
  }

  /** Returns another disk with the same files and time, all synced. */
  public synchronized Disk copy() {
    Disk copy = new Disk(stamps, root.copy());
    copy.nanos = nanos;
    copy.inodes = inodes;
    copy.runs = runs;
    return copy;
  }

  public Path path(String absolute) {
    return fileSystem.getPath(absolute);
  }

  /** The job's clock. It moves only with steps and {@link #pass}. */
  public synchronized Instant now() {
    return Instant.EPOCH.plusNanos(nanos);
  }

  public synchronized void pass(Duration time) {
    nanos += time.toNanos();
  }

  /** Runs a user's action. It is durable at once, counts as no step, and meets no fault. */
  public synchronized void byHand(UserAction action) {
    boolean before = byHand;
    byHand = true;
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      byHand = before;
    }
  }

  /**
   * Runs an action of a server. It is durable at once, and a fault can strike before it or between
   * it and its answer.
   */
  synchronized void onRequest(UserAction action) throws IOException {
    step(false);
    try {
      byHand(action);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    step(false);
  }

  /** Makes a fault happen in place of this step. Steps are counted from now, starting at 0. */
  public synchronized void failAt(int step, Fault kind) {
    steps = 0;
    faultAt = step;
    fault = kind;
  }

  /** The steps since the last {@link #failAt} or {@link #recover}. */
  public synchronized int steps() {
    return steps;
  }

  /** Whether a kill or a loss of power has ended the run. Its threads go on, but change nothing. */
  public synchronized boolean isProcessDead() {
    return struck(Fault.KILL) || struck(Fault.POWER_LOSS);
  }

  /**
   * Ends a run, and returns whether its fault happened. If a loss of power was set and the run had
   * too few steps, the power fails now.
   */
  public synchronized boolean recover(Random random) {
    boolean struck = struck(fault);
    if (fault == Fault.POWER_LOSS) {
      changes.losePower(random);
      root.losePower(random);
    }
    fault = null;
    steps = 0;
    runs++;
    return struck;
  }

  /** Mounts another file system on an empty folder, or unmounts it. */
  public void setMounted(Path folder, boolean mounted) {
    byHand(() -> find(folder).device = mounted ? find(folder).inode : root.device);
  }

  /** Flips a bit in a file's last byte, and leaves its stamp as it is. */
  public void rot(Path file) {
    byHand(
        () -> {
          Node node = find(file);
          int last = node.data.length - 1;
          node.write(last, new byte[] {(byte) (node.data[last] ^ 1)});
          node.sync();
        });
  }

  public void setListable(Path folder, boolean listable) {
    byHand(() -> find(folder).unlistable = !listable);
  }

  synchronized boolean isFull() {
    return struck(Fault.FULL);
  }

  synchronized Node find(Path path) throws IOException {
    Slot slot = slot(path);
    Node node = slot == null ? root : slot.node();
    if (node == null) {
      throw new NoSuchFileException(path.toString());
    }
    return node;
  }

  synchronized DiskAttributes attributes(Path path) throws IOException {
    Node node = find(path);
    boolean invents = stamps.kind() == Stamps.Kind.INVENTED;
    long ctime =
        stamps.kind() == Stamps.Kind.NO_CTIME ? node.mtime : node.ctime + (invents ? runs : 0);
    return new DiskAttributes(
        node.folder,
        node.permissions,
        node.data.length,
        node.mtime,
        ctime,
        node.device,
        invents ? ++inodes : node.inode);
  }

  synchronized int linkCount(Path path) throws IOException {
    return Math.max(1, root.namesOf(find(path)));
  }

  synchronized List<Path> list(Path path) throws IOException {
    Node node = find(path);
    if (!node.folder) {
      throw new NotDirectoryException(path.toString());
    }
    if (node.unlistable && !byHand) {
      throw new AccessDeniedException(path.toString());
    }
    // The order is the reverse of the sorted one, so that no code can rely on a sorted listing.
    return node.children.keySet().stream()
        .map(name -> path.resolve(new DiskPath(fileSystem, name)))
        .toList()
        .reversed();
  }

  synchronized Node create(Path path, boolean folder) throws IOException {
    if (path.getParent() == null || slot(path).node() != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    step(true);
    Slot slot = slot(path);
    Node node = new Node(folder, ++inodes, slot.folder().device);
    change(null, slot, node);
    modified(node);
    return node;
  }

  synchronized void link(Path link, Path existing) throws IOException {
    Node node = find(existing);
    Slot slot = slot(link);
    if (slot.node() != null) {
      throw new FileAlreadyExistsException(link.toString());
    }
    if (node.folder || node.device != slot.folder().device) {
      throw new FileSystemException(
          link.toString(),
          existing.toString(),
          node.folder ? "Operation not permitted" : "Invalid cross-device link");
    }
    step(true);
    change(null, slot, node);
  }

  synchronized void delete(Path path) throws IOException {
    Node node = find(path);
    if (!node.children.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
    if (node.folder && node.device != slot(path).folder().device) {
      throw new FileSystemException(path.toString(), null, "Device or resource busy");
    }
    step(false);
    change(slot(path), null, node);
  }

  synchronized void rename(Path from, Path to) throws IOException {
    Node node = find(from);
    Node old = slot(to).node();
    if (node.device != slot(to).folder().device) {
      throw new AtomicMoveNotSupportedException(
          from.toString(), to.toString(), "Invalid cross-device link");
    }
    if (old != null && (old.folder != node.folder || !old.children.isEmpty())) {
      throw new FileSystemException(from.toString(), to.toString(), "File exists");
    }
    step(false);
    // POSIX leaves both names if they are links to one file.
    if (old != node) {
      change(slot(from), slot(to), node);
    }
  }

  synchronized void setPermissions(Path path, int mode) throws IOException {
    Node node = find(path);
    step(false);
    node.permissions = mode & 07777;
    node.ctime = stamps.at(nanos);
  }

  synchronized void setMtime(Path path, long mtime) throws IOException {
    step(false);
    find(path).mtime = mtime;
    find(path).ctime = stamps.at(nanos);
  }

  synchronized byte[] read(Node node) throws IOException {
    checkAlive();
    return node.data;
  }

  synchronized void write(Node node, int position, byte[] bytes) throws IOException {
    step(position + bytes.length > node.data.length);
    node.write(position, bytes);
    modified(node);
  }

  synchronized void cut(Node node, int size) throws IOException {
    step(false);
    node.cut(size);
    modified(node);
  }

  synchronized void sync(Node node) throws IOException {
    step(false);
    node.sync();
    changes.sync(node);
  }

  /** A file that gains or loses a name gets a new ctime, which shows under its other names. */
  private void change(Slot from, Slot to, Node node) {
    Stream.of(node, to == null ? null : to.node())
        .filter(Objects::nonNull)
        .forEach(renamed -> renamed.ctime = stamps.at(nanos));
    changes.make(from, to, node, byHand);
    Stream.of(from, to).filter(Objects::nonNull).forEach(slot -> modified(slot.folder()));
  }

  private void modified(Node node) {
    node.mtime = stamps.at(nanos);
    node.ctime = node.mtime;
    if (byHand) {
      node.sync();
    }
  }

  /** The path's name in its folder. The root has none, and gives null. */
  private Slot slot(Path path) throws IOException {
    Slot slot = null;
    for (Path name : ((DiskPath) path).plain().normalize()) {
      checkAlive();
      Node folder = slot == null ? root : slot.node();
      if (folder == null) {
        throw new NoSuchFileException(path.toString());
      }
      if (!folder.folder) {
        throw new FileSystemException(path.toString(), null, "Not a directory");
      }
      slot = new Slot(folder, name);
    }
    return slot;
  }

  private void step(boolean grows) throws IOException {
    nanos += 1009;
    if (byHand) {
      return;
    }
    steps++;
    checkAlive();
    if (grows && isFull()) {
      throw new IOException("No space left on device");
    }
    if (fault == Fault.GLITCH && steps == faultAt + 1) {
      throw new IOException("Input/output error");
    }
  }

  private void checkAlive() throws IOException {
    if (!byHand && isProcessDead()) {
      throw new IOException("the process is dead");
    }
  }

  private boolean struck(Fault kind) {
    return fault != null && fault == kind && steps > faultAt;
  }
}
