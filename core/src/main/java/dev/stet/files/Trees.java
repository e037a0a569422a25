package dev.stet.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Fingerprinter.NamedDigest;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists and removes small trees on one thread, such as a folder that is one input, that a recipe
 * depends on, or that a command has made.
 */
public final class Trees {
  private static final int OWNER_CAN_ENTER = 0500;

  private Trees() {}

  /**
   * The sorted relative names of the regular files and dangling links under a folder. Links are
   * followed, and loops passed over.
   *
   * @param enters whether to list the subfolder with this relative name
   */
  public static List<String> files(Path root, Predicate<String> enters) throws IOException {
    List<String> names = new ArrayList<>();
    Files.walkFileTree(
        root,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return isWanted(folder) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isOther()) {
              names.add(Names.under(root, file));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException error) throws IOException {
            if (error instanceof FileSystemLoopException
                || error instanceof NoSuchFileException
                || !isWanted(file)) {
              return FileVisitResult.CONTINUE;
            }
            throw error;
          }

          private boolean isWanted(Path folder) {
            return folder.equals(root) || enters.test(Names.under(root, folder));
          }
        });
    Collections.sort(names);
    return names;
  }

  /** The set digest of all that {@link #files} finds. The first failure ends every read. */
  public static Digest digest(Path folder) throws IOException, InterruptedException {
    Volume volume = Volume.of(folder);
    AtomicReference<@Nullable UncheckedIOException> failure = new AtomicReference<>();
    Fingerprinter fingerprinter =
        new Fingerprinter(
            volume,
            _ -> {
              UncheckedIOException failed = failure.get();
              if (failed != null) {
                throw failed;
              }
            });
    List<String> names = files(folder, _ -> true);
    NamedDigest[] members = new NamedDigest[names.size()];
    try (Readers readers = new Readers(volume, 0)) {
      readers.forEach(
          members.length,
          1,
          i -> {
            Path file = Names.resolve(folder, names.get(i));
            try {
              Digest digest = fingerprinter.digest(file, Stat.of(file).stamp());
              members[i] = new NamedDigest(Names.bytes(names.get(i)), digest);
            } catch (IOException e) {
              UncheckedIOException thrown = new UncheckedIOException(e);
              failure.set(thrown);
              throw thrown;
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return Fingerprinter.ofSet(List.of(members));
  }

  /** The entries of one folder, in no order. */
  public static List<Path> list(Path folder) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      stream.forEach(entries::add);
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return entries;
  }

  /**
   * Every file, link and empty folder at or below {@code path}, which has the name {@code name}.
   * Links are not followed.
   */
  public static SortedMap<String, Stat> leaves(Path path, String name) throws IOException {
    SortedMap<String, Stat> leaves = new TreeMap<>();
    collect(path, name, false, leaves);
    return leaves;
  }

  /**
   * As {@link #leaves}, for a staged folder. Its owner gets access to each folder that shuts the
   * owner out, because no later run could check or replace what is inside.
   */
  public static SortedMap<String, Stat> stagedLeaves(Path folder) throws IOException {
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

  /** Deletes a tree, whatever modes its folders have. Links are not followed. */
  public static void delete(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
    } catch (DirectoryNotEmptyException _) {
      makeWritable(path);
      for (Path child : list(path)) {
        delete(child);
      }
      Files.delete(path);
    }
  }

  /** A copy of a read-only folder is read-only too, so it can be neither moved nor emptied. */
  public static void makeWritable(Path folder) throws IOException {
    if (!Files.isWritable(folder) || !Files.isExecutable(folder) || !Files.isReadable(folder)) {
      grantOwnerAccess(folder);
    }
  }

  private static void grantOwnerAccess(Path folder) throws IOException {
    Files.setAttribute(folder, "unix:mode", (Stat.of(folder).mode() & 07777) | 0700);
  }
}
