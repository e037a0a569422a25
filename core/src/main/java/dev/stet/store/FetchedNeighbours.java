package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The objects beside an input in a bucket. A command sees only a copy of its input, so each object
 * that it looks for there is fetched before its call goes on. It is thread-safe.
 */
public final class FetchedNeighbours {
  private final ListedSource source;
  private final Fetcher fetcher;
  private final Set<String> madeFolders = ConcurrentHashMap.newKeySet();
  private @Nullable Listing listing;

  public FetchedNeighbours(ListedSource source, Fetcher fetcher) {
    this.source = source;
    this.fetcher = fetcher;
  }

  public boolean isRemote(String name) {
    return !source.isLocal(name);
  }

  /** The name of the object that would have its copy at this absolute path, or null. */
  public @Nullable String objectAt(String path) {
    return fetcher.nameOfCopy(path);
  }

  /** A text that changes with an object's content, or null if there is no such object. */
  public @Nullable String versionOf(String name) {
    ListedFile file = listing().find(name);
    return file == null
        ? null
        : file.digest() != null ? file.digest().hex() : file.size() + file.tag();
  }

  public boolean isFolder(String name) {
    return name.isEmpty() || (versionOf(name) == null && listing().holds(name));
  }

  /** The names of the objects and folders in a folder, in order. */
  public List<String> namesIn(String folder) {
    return listing().below(folder).stream()
        .map(file -> file.name().substring(folder.length() + 1).split("/", 2)[0])
        .distinct()
        .sorted()
        .toList();
  }

  /** The other objects whose names start with the stem of this one and a dot. */
  public List<String> namedAfter(String name) {
    return listing().startingWith(Names.withoutExtension(name) + ".").stream()
        .map(ListedFile::name)
        .filter(other -> !other.equals(name) && Names.folder(other).equals(Names.folder(name)))
        .map(Names::name)
        .toList();
  }

  /**
   * Fetches what belongs at this path, unless something is there. Returns the name of its object.
   */
  public String fetch(String path) throws IOException {
    String name = requireNonNull(objectAt(path));
    Path copy = fetcher.locateCopy(path);
    if (Files.exists(copy, NOFOLLOW_LINKS)) {
      return name;
    }
    ListedFile file = listing().find(name);
    if (file != null) {
      Files.createDirectories(requireNonNull(copy.getParent()));
      source.fetch(file, copy);
      Files.setLastModifiedTime(copy, FileTime.from(file.mtime(), TimeUnit.NANOSECONDS));
    } else if (listing().holds(name)) {
      Files.createDirectories(copy);
      madeFolders.add(path);
    }
    return name;
  }

  /**
   * Fills a folder that a command lists. The input's own folder may hold a million others, so it
   * gets only the objects that are named after the input.
   *
   * @return the name of the folder or the input whose neighbours were fetched, or null
   */
  public @Nullable String fetchListed(String folder) throws IOException {
    String name = requireNonNull(objectAt(folder));
    if (!madeFolders.remove(folder)) {
      name =
          Trees.list(fetcher.locateCopy(folder)).stream()
              .map(copy -> Names.join(requireNonNull(objectAt(folder)), Names.last(copy)))
              .filter(copy -> versionOf(copy) != null)
              .min(
                  Comparator.comparingInt((String copy) -> Names.stem(copy).length())
                      .thenComparing(Names.PATH_ORDER))
              .orElse(null);
    }
    if (name != null) {
      for (String each : isFolder(name) ? namesIn(name) : namedAfter(name)) {
        fetch(folder + "/" + each);
      }
    }
    return name;
  }

  /** Says that an earlier step may have changed the objects. */
  public synchronized void forgetListing() {
    listing = null;
  }

  private synchronized Listing listing() {
    if (listing == null) {
      listing = Faults.getUnchecked(source::listing);
    }
    return listing;
  }
}
