package dev.stet.dependency;

import dev.stet.fingerprint.Stat;
import org.jspecify.annotations.Nullable;

/**
 * One use of a path by a command.
 *
 * @param path absolute, and as the command spelled it. In one that was relative, "/./" follows the
 *     folder that it started from.
 * @param real where it led at the time of the call
 * @param before what was there just before the call, or null if nothing was
 * @param seen the names in a folder that was listed, or the content of a file that was touched
 */
public record Access(
    String path, String real, Use use, @Nullable Stat before, @Nullable Dependency seen) {
  /** What the command did with the path. */
  public enum Use {
    /** It asked for the stamp, or read the path as a link. */
    LOOK,
    /** It opened the path for reading, or ran it. */
    READ,
    /** The kernel ran the file, since another program names it as its interpreter. */
    INTERPRET,
    /** It read the names in the folder. */
    LIST,
    /** It may have changed the file's times or mode, or written in place. */
    TOUCH,
    /** It opened the file in a way that allows both, as SQLite does for any query. */
    READ_WRITE,
    /** It made the file, which was not there. */
    CREATE,
    APPEND,
    /** It emptied the file, to write it anew. */
    OVERWRITE,
    /** It removed the name, or gave it to a folder, a link or another file. */
    REPLACE;

    public boolean onlyReads() {
      return this == LOOK || this == READ || this == INTERPRET;
    }

    public boolean writes() {
      return this == APPEND || startsAnew();
    }

    boolean readsContent() {
      return this == READ || this == INTERPRET || this == READ_WRITE;
    }

    boolean startsAnew() {
      return this == CREATE || discardsContent();
    }

    boolean discardsContent() {
      return this == OVERWRITE || this == REPLACE;
    }
  }

  /** The path without dots and doubled slashes. Its links are not resolved. */
  String spelled() {
    return DependencyPaths.tidy(path);
  }
}
