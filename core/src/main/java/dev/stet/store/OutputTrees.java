package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Durable;
import dev.stet.files.Folder;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Lists, syncs and removes the trees that commands make. Links are never followed. */
final class OutputTrees {
  private static final int OWNER_CAN_ENTER = 0500;

  private OutputTrees() {}

  /**
   * Every file, link and empty folder at or below {@code path}, which has the name {@code name}.
   */
  static SortedMap<String, Stat> leaves(Path path, String name) throws IOException {
    SortedMap<String, Stat> leaves = new TreeMap<>();
    collect(path, name, false, leaves);
    return leaves;
  }

  /**
   * As {@link #leaves}, for a staged folder. Its owner gets access to each folder that shuts the
   * owner out, because no later run could check or replace what is inside.
   */
  static SortedMap<String, Stat> stagedLeaves(Path folder) throws IOException {
    SortedMap<String, Stat> leaves = new TreeMap<>();
    collect(folder, "", true, leaves);
    return leaves;
  }

  private static void collect(Path path, String name, boolean staged, Map<String, Stat> leaves)
      throws IOException {
    Stat stat = Stat.of(path, NOFOLLOW_LINKS);
    if (staged && stat.isFolder() && (stat.mode() & OWNER_CAN_ENTER) != OWNER_CAN_ENTER) {
      grantOwnerAccess(path);
    }
    List<String> children = stat.isFolder() ? new Folder(path).list("") : List.of();
    if (children.isEmpty()) {
      leaves.put(name, stat);
    }
    for (String child : children) {
      collect(Names.resolve(path, child), Names.join(name, child), staged, leaves);
    }
  }

  /** Makes the names in a folder, and in all folders below it, survive a loss of power. */
  static void syncFolders(Path folder) throws IOException {
    for (Path child : Trees.list(folder)) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
        syncFolders(child);
      }
    }
    Durable.syncFolder(folder);
  }

  /** Deletes a tree, whatever modes its folders have. */
  static void delete(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
    } catch (DirectoryNotEmptyException _) {
      makeWritable(path);
      for (Path child : Trees.list(path)) {
        delete(child);
      }
      Files.delete(path);
    }
  }

  /** A copy of a read-only folder is read-only too, so it can be neither moved nor emptied. */
  static void makeWritable(Path folder) throws IOException {
    if (!Files.isWritable(folder) || !Files.isExecutable(folder) || !Files.isReadable(folder)) {
      grantOwnerAccess(folder);
    }
  }

  private static void grantOwnerAccess(Path folder) throws IOException {
    Files.setAttribute(folder, "unix:mode", (Stat.of(folder).mode() & 07777) | 0700);
  }
}
