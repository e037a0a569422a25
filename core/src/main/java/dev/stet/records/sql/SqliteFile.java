package dev.stet.records.sql;

import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes the file of a SQLite target, so that nobody can read the copy who cannot read its source.
 */
public final class SqliteFile {
  private static final int OWNER = 0600;
  private static final int GROUP = 0060;
  private static final int OTHERS = 0006;
  private static final int READ = 4;
  private static final int ENTER = 1;

  private SqliteFile() {}

  /**
   * SQLite gives its log the same mode.
   *
   * @param sources the local files that are copied, or none for a source that takes a password or a
   *     key
   */
  public static void create(Path file, List<Path> sources) throws IOException {
    try {
      Files.createFile(file);
    } catch (FileAlreadyExistsException _) {
      // Another run has just made it.
      return;
    }
    Path real = file.toRealPath();
    Object group = Files.getAttribute(real, "unix:gid");
    int allowed = sources.isEmpty() ? OWNER : OWNER | GROUP | OTHERS;
    Set<Path> seen = new HashSet<>();
    for (Path source : sources.stream().filter(Files::exists).toList()) {
      Path each = source.toRealPath();
      allowed &= readers(each, READ, group);
      // A folder above both shuts the same users out of both.
      for (each = each.getParent();
          each != null && !real.startsWith(each) && seen.add(each);
          each = each.getParent()) {
        allowed &= readers(each, ENTER, group);
      }
    }
    int mode = Stat.of(real).mode() & 0777;
    if ((mode & allowed) != mode) {
      Files.setAttribute(real, "unix:mode", mode & allowed);
    }
  }

  /** The bits that the copy may have, going by who has this right on a file or folder. */
  private static int readers(Path path, int right, Object group) throws IOException {
    int mode = Stat.of(path).mode();
    boolean itsGroup = (mode & right << 3) != 0;
    if (itsGroup && (mode & right) != 0) {
      return OWNER | GROUP | OTHERS;
    }
    return itsGroup && Files.getAttribute(path, "unix:gid").equals(group) ? OWNER | GROUP : OWNER;
  }
}
