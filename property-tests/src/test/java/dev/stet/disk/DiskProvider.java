package dev.stet.disk;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Turns NIO's calls into those of a {@link Disk}. */
final class DiskProvider extends FileSystemProvider {
  private final Disk disk;
  private final DiskFileSystem fileSystem;

  DiskProvider(Disk disk, DiskFileSystem fileSystem) {
    this.disk = disk;
    this.fileSystem = fileSystem;
  }

  @Override
  public String getScheme() {
    return "disk";
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    return fileSystem;
  }

  @Override
  public Path getPath(URI uri) {
    return new DiskPath(fileSystem, Path.of(URI.create("file://" + uri.getRawPath())));
  }

  @Override
  public FileChannel newFileChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    boolean creates =
        options.contains(CREATE_NEW) || (options.contains(CREATE) && !Files.exists(path));
    Node node = creates ? disk.create(path, false) : disk.find(path);
    if (node.folder && options.contains(WRITE)) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    }
    if (!creates && options.contains(TRUNCATE_EXISTING)) {
      disk.cut(node, 0);
    }
    return new DiskChannel(disk, node);
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return newFileChannel(path, options);
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path folder, DirectoryStream.Filter<? super Path> filter) throws IOException {
    List<Path> entries = new ArrayList<>();
    for (Path entry : disk.list(folder)) {
      if (filter.accept(entry)) {
        entries.add(entry);
      }
    }
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return entries.iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
    disk.create(folder, true);
  }

  @Override
  public void createLink(Path link, Path existing) throws IOException {
    disk.link(link, existing);
  }

  @Override
  public void delete(Path path) throws IOException {
    disk.delete(path);
  }

  @Override
  public void copy(Path from, Path to, CopyOption... options) throws IOException {
    DiskAttributes original = disk.attributes(from);
    if (List.of(options).contains(REPLACE_EXISTING)) {
      Files.deleteIfExists(to);
    }
    Node copy = disk.create(to, original.isDirectory());
    copy.permissions = original.permissions();
    if (!copy.folder) {
      disk.write(copy, 0, disk.read(disk.find(from)));
    }
    if (List.of(options).contains(COPY_ATTRIBUTES)) {
      disk.setMtime(to, original.mtime());
    }
  }

  @Override
  public void move(Path from, Path to, CopyOption... options) throws IOException {
    disk.rename(from, to);
  }

  @Override
  public boolean isSameFile(Path one, Path other) throws IOException {
    return disk.find(one) == disk.find(other);
  }

  @Override
  public boolean isHidden(Path path) {
    return false;
  }

  @Override
  public FileStore getFileStore(Path path) {
    return new DiskStore(disk);
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    disk.find(path);
  }

  @Override
  public <V extends FileAttributeView> V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    BasicFileAttributeView view =
        new BasicFileAttributeView() {
          @Override
          public String name() {
            return "basic";
          }

          @Override
          public BasicFileAttributes readAttributes() throws IOException {
            return disk.attributes(path);
          }

          @Override
          public void setTimes(FileTime modified, FileTime accessed, FileTime created)
              throws IOException {
            disk.setMtime(path, modified.to(TimeUnit.NANOSECONDS));
          }
        };
    return type.isInstance(view) ? type.cast(view) : null;
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    return type.cast(disk.attributes(path));
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String names, LinkOption... options)
      throws IOException {
    Map<String, Object> values = new HashMap<>(disk.attributes(path).unix());
    // Counting takes a walk of the whole disk, so it is done only on request.
    if (names.contains("nlink") || names.endsWith("*")) {
      values.put("nlink", disk.linkCount(path));
    }
    return values;
  }

  @Override
  public void setAttribute(Path path, String name, Object value, LinkOption... options)
      throws IOException {
    if (!name.equals("unix:mode")) {
      throw new UnsupportedOperationException(name);
    }
    disk.setPermissions(path, (Integer) value);
  }
}
