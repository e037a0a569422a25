package dev.stet.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes changes to files and folders survive a loss of power. */
public final class Durable {
  /** A thread is worth starting for so many files. */
  private static final int FILES_A_THREAD = 4;

  private Durable() {}

  public static void syncFile(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ)) {
      channel.force(true);
    }
  }

  /** Syncs that wait together share one commit of the file system's journal, or one round trip. */
  public static void syncFiles(List<Path> files) throws IOException {
    if (files.size() <= FILES_A_THREAD) {
      for (Path file : files) {
        syncFile(file);
      }
      return;
    }
    try (Readers threads = new Readers(Volume.SHARE, 0)) {
      threads.forEachOrFail(files.size(), FILES_A_THREAD, i -> syncFile(files.get(i)));
    }
  }

  public static void syncFolder(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, READ)) {
      channel.force(true);
    } catch (IOException e) {
      // Some shares cannot sync a folder, because their server does so at each change.
      if (!Causes.isUnsupported(e)) {
        throw e;
      }
    }
  }

  /** Syncs the folders above this one, because a killed run may have made them without a sync. */
  public static void syncFoldersAbove(Path folder) throws IOException {
    for (Path above = folder.toRealPath().getParent();
        above != null && Files.isWritable(above) && Files.isReadable(above);
        above = above.getParent()) {
      syncFolder(above);
    }
  }

  /** Makes the names in a folder, and in all folders below it, survive a loss of power. */
  public static void syncFolders(Path folder) throws IOException {
    for (Path child : Trees.list(folder)) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
        syncFolders(child);
      }
    }
    syncFolder(folder);
  }

  /** Creates a folder and those above it. */
  public static void createFolders(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent == null || Files.isDirectory(folder)) {
      return;
    }
    createFolders(parent);
    Files.createDirectories(folder);
    syncFolder(parent);
  }
}
