package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Folder;
import dev.stet.files.Glob;
import dev.stet.files.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One entry of {@code makes}: a path, or a glob. It covers all that lies below what it matches. It
 * is relative to the job's folder or absolute, and so are the names that it is asked about.
 */
public final class MadePath {
  private static final String WILDCARDS = "*?[{";

  private final String text;
  private final boolean isSidecar;

  /** The text before the first wildcard, without its escapes. */
  private final String start;

  /** The rest of a glob from its {@link #folder} on. It is empty for a plain path. */
  private final List<Glob> below;

  private MadePath(String text, boolean isSidecar) {
    this.text = text;
    this.isSidecar = isSidecar;
    StringBuilder plain = new StringBuilder();
    int end = text.length() - (isFolder() ? 1 : 0);
    int at = 0;
    for (; at < end && WILDCARDS.indexOf(text.charAt(at)) < 0; at++) {
      at += text.charAt(at) == '\\' && at + 1 < end ? 1 : 0;
      plain.append(text.charAt(at));
    }
    start = plain.toString();
    below =
        at == end
            ? List.of()
            : Glob.exact("makes", text.substring(text.lastIndexOf('/', at) + 1, end));
  }

  /** Reads a glob, which ends in a slash if it stands for folders. */
  public static MadePath of(String text) {
    return new MadePath(text, false);
  }

  /** These entries, and then the sidecars that a writer of their files may make as well. */
  public static List<MadePath> withSidecars(List<MadePath> declared) {
    List<MadePath> all = new ArrayList<>(declared);
    for (MadePath path : declared) {
      boolean isFile = !path.isFolder() && !path.text.endsWith("*");
      for (String name : isFile ? Formats.writtenWith(path.text) : List.<String>of()) {
        all.add(new MadePath(Names.join(Names.folder(path.text), name), true));
      }
    }
    return all;
  }

  /** The same entry, within an absolute folder. */
  public MadePath within(String folder) {
    return new MadePath(Glob.escape(folder) + "/" + text, isSidecar);
  }

  public String text() {
    return text;
  }

  /** The path, or else the glob. */
  public String name() {
    return isGlob() ? text.substring(0, text.length() - (isFolder() ? 1 : 0)) : start;
  }

  /** What the name of everything that it covers starts with. */
  public String start() {
    return start;
  }

  /** The deepest folder that holds everything that it matches. */
  public String folder() {
    return Names.folder(start);
  }

  public boolean isGlob() {
    return !below.isEmpty();
  }

  public boolean isFolder() {
    return text.endsWith("/");
  }

  /** Whether the job did not list it, so that a command need not make it. */
  public boolean isSidecar() {
    return isSidecar;
  }

  public boolean covers(String name) {
    if (!isGlob()) {
      return Names.isWithin(name, start);
    }
    return name.startsWith(start) && Glob.covers(below, belowFolder(name));
  }

  /** Whether all that it matches lies below this folder. */
  public boolean liesIn(String folder) {
    return Names.isWithin(folder(), folder);
  }

  /** Whether something that it matches may lie below this folder. */
  public boolean mayLieIn(String folder) {
    return liesIn(folder)
        || (folder.startsWith(start)
            && below.stream().anyMatch(glob -> glob.mayMatchBelow(belowFolder(folder))));
  }

  /**
   * Whether its matches can be told from the other names in a folder and below it. That is so if
   * its last part is more than wildcards, or if it has a subfolder of its own there.
   */
  public boolean isDistinctIn(String folder) {
    return !isGlob()
        || !Names.name(name()).replaceAll("[*?.]", "").isEmpty()
        || (folder().length() > folder.length() && liesIn(folder));
  }

  /** One name that it would match. Two globs that share a name mostly match each other's. */
  public String example() {
    if (!isGlob()) {
      return start;
    }
    return name()
        .replaceAll("(?<!\\\\)\\*\\*/", "")
        .replaceAll("(?<!\\\\)\\{([^,{}]*),[^{}]*}", "$1")
        .replaceAll("(?<!\\\\)\\[([^!^])[^\\]]*]", "$1")
        .replaceAll("(?<!\\\\)(\\[[^\\]]*]|\\*+|\\?)", "0")
        .replaceAll("(?s)\\\\(.)", "$1");
  }

  /**
   * The files, links and folders that it matches in the job's folder, but not what lies in those.
   */
  List<String> find(Path job) throws IOException {
    List<String> found = new ArrayList<>();
    if (isGlob()) {
      search(new Folder(job), folder(), found);
    } else if (Files.exists(Names.resolve(job, start), NOFOLLOW_LINKS)) {
      found.add(start);
    }
    return found;
  }

  private void search(Folder job, String folder, List<String> found) throws IOException {
    for (String each :
        Files.isDirectory(job.locate(folder)) ? job.list(folder) : List.<String>of()) {
      String name = Names.join(folder, each);
      boolean matches = covers(name);
      if (matches && (!isFolder() || Files.isDirectory(job.locate(name)))) {
        found.add(name);
      } else if (!matches && mayLieIn(name) && !Files.isSymbolicLink(job.locate(name))) {
        search(job, name, found);
      }
    }
  }

  private String belowFolder(String name) {
    return name.substring(start.lastIndexOf('/') + 1);
  }
}
