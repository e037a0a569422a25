package dev.stet.disk;

import java.io.IOException;
import java.net.URI;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;

/** A path on a {@link Disk}. It borrows its syntax, and its exact bytes, from an ordinary one. */
record DiskPath(DiskFileSystem getFileSystem, Path plain) implements Path {
  @Override
  public boolean isAbsolute() {
    return plain.isAbsolute();
  }

  @Override
  public Path getRoot() {
    return wrap(plain.getRoot());
  }

  @Override
  public Path getFileName() {
    return wrap(plain.getFileName());
  }

  @Override
  public Path getParent() {
    return wrap(plain.getParent());
  }

  @Override
  public int getNameCount() {
    return plain.getNameCount();
  }

  @Override
  public Path getName(int index) {
    return wrap(plain.getName(index));
  }

  @Override
  public Path subpath(int from, int to) {
    return wrap(plain.subpath(from, to));
  }

  @Override
  public boolean startsWith(Path other) {
    return plain.startsWith(unwrap(other));
  }

  @Override
  public boolean endsWith(Path other) {
    return plain.endsWith(unwrap(other));
  }

  @Override
  public Path normalize() {
    return wrap(plain.normalize());
  }

  /** It also takes a relative path of the default file system, as the defaults of keys are. */
  @Override
  public Path resolve(Path other) {
    if (!(other instanceof DiskPath) && !other.isAbsolute()) {
      return resolve(other.toString());
    }
    return wrap(plain.resolve(unwrap(other)));
  }

  @Override
  public Path relativize(Path other) {
    return wrap(plain.relativize(unwrap(other)));
  }

  @Override
  public URI toUri() {
    return URI.create("disk://" + unwrap(toAbsolutePath()).toUri().getRawPath());
  }

  @Override
  public Path toAbsolutePath() {
    return wrap(Path.of("/").resolve(plain));
  }

  @Override
  public Path toRealPath(LinkOption... options) throws IOException {
    getFileSystem.provider().checkAccess(this);
    return toAbsolutePath().normalize();
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int compareTo(Path other) {
    return plain.compareTo(unwrap(other));
  }

  @Override
  public String toString() {
    return plain.toString();
  }

  private Path wrap(Path other) {
    return other == null ? null : new DiskPath(getFileSystem, other);
  }

  private static Path unwrap(Path other) {
    return ((DiskPath) other).plain;
  }
}
