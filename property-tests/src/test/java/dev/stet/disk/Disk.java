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
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * A file system in memory that has its own clock, knows what was synced, and can fail at any step.
 * A step is a call that creates, writes, syncs, renames or removes. It has no links.
 */
public final class Disk {
  /** Calls made by a person, not by the program under test. */
  @FunctionalInterface
  public interface Deed {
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

  /** Another disk with the same files and time, all synced. */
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

  /** Does something that is durable at once, is no step, and meets no fault. */
  public synchronized void byHand(Deed deed) {
    boolean before = byHand;
    byHand = true;
    try {
      deed.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      byHand = before;
    }
  }

  /** Has a fault strike in place of this step, counted from 0 and from now. */
  public synchronized void failAt(int step, Fault kind) {
    steps = 0;
    faultAt = step;
    fault = kind;
  }

  /** The steps since the last {@link #failAt} or {@link #recover}. */
  public synchronized int steps() {
    return steps;
  }

  /** Ends a run and its fault, and says whether that struck. Power may fail after the last step. */
  public synchronized boolean recover(Random luck) {
    boolean struck = struck(fault);
    if (fault == Fault.POWER_LOSS) {
      changes.losePower(luck);
      root.losePower(luck);
    }
    fault = null;
    steps = 0;
    runs++;
    return struck;
  }

  /** Makes an empty folder a mount point, or any folder no longer one. */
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
    Node node = path.normalize().getParent() == null ? root : slot(path).node();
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
        node.data.length,
        node.mtime,
        ctime,
        node.device,
        invents ? ++inodes : node.inode);
  }

  synchronized List<Path> list(Path path) throws IOException {
    Node node = find(path);
    if (!node.folder) {
      throw new NotDirectoryException(path.toString());
    }
    if (node.unlistable && !byHand) {
      throw new AccessDeniedException(path.toString());
    }
    return node.children.keySet().stream().map(path::resolve).toList().reversed();
  }

  synchronized Node create(Path path, boolean folder) throws IOException {
    if (path.getParent() == null || slot(path).node() != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    step(true);
    Slot slot = slot(path);
    Node node = new Node(folder, ++inodes, slot.folder().device);
    changes.make(null, slot, node, byHand);
    modified(node);
    return node;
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
    changes.make(slot(path), null, node, byHand);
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
    changes.make(slot(from), slot(to), node, byHand);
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

  private void modified(Node node) {
    node.mtime = stamps.at(nanos);
    node.ctime = node.mtime;
    if (byHand) {
      node.sync();
    }
  }

  private Slot slot(Path path) throws IOException {
    checkAlive();
    Node folder = find(path.normalize().getParent());
    if (!folder.folder) {
      throw new FileSystemException(path.toString(), null, "Not a directory");
    }
    return new Slot(folder, path.normalize().getFileName());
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
    if (!byHand && (struck(Fault.KILL) || struck(Fault.POWER_LOSS))) {
      throw new IOException("the process is dead");
    }
  }

  private boolean struck(Fault kind) {
    return fault != null && fault == kind && steps > faultAt;
  }
}
