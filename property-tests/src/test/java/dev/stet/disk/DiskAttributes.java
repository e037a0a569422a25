package dev.stet.disk;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The answer of one stat call. Times are in nanoseconds. */
record DiskAttributes(
    boolean isDirectory,
    int permissions,
    long size,
    long mtime,
    long ctime,
    long device,
    long inode)
    implements BasicFileAttributes {
  Map<String, Object> unix() {
    return Map.of(
        "mode",
        (isDirectory ? 0040000 : 0100000) | permissions,
        "gid",
        0,
        "dev",
        device,
        "ino",
        inode,
        "size",
        size,
        "lastModifiedTime",
        lastModifiedTime(),
        "ctime",
        FileTime.from(ctime, TimeUnit.NANOSECONDS));
  }

  @Override
  public FileTime lastModifiedTime() {
    return FileTime.from(mtime, TimeUnit.NANOSECONDS);
  }

  @Override
  public FileTime lastAccessTime() {
    return lastModifiedTime();
  }

  @Override
  public FileTime creationTime() {
    return lastModifiedTime();
  }

  @Override
  public boolean isRegularFile() {
    return !isDirectory;
  }

  @Override
  public boolean isSymbolicLink() {
    return false;
  }

  @Override
  public boolean isOther() {
    return false;
  }

  @Override
  public Object fileKey() {
    return inode;
  }
}
