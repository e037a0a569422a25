package dev.stet.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.stet.files.Causes;
import dev.stet.files.Faults;
import dev.stet.files.Names;
import dev.stet.files.OpenFolder;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Digest;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.store.UnreadableFolder.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Yields the inputs of a source in path order. Folders are listed in parallel a little ahead, so
 * memory follows the largest folders and not the volume.
 */
final class FolderWalk implements Walk {
  /** A folder that the walk has yet to list. The walk never yields one. */
  record Subfolder(String path, Path real, long device, @Nullable Subfolder parent)
      implements Found {
    @Override
    public String key() {
      return path + "/";
    }

    /** Whether the walk came through this real folder, so that a link to it makes a loop. */
    boolean isOrIsUnder(Path other) {
      return real.equals(other) || (parent != null && parent.isOrIsUnder(other));
    }
  }

  private final FolderSource source;
  private final Rules rules;
  private final Consumer<String> warn;
  private final Mounts mounts;
  private final Readers readers;
  private final UnusedCompanions unusedCompanions;
  private final Deque<ListedFolder> levels = new ArrayDeque<>();

  /** Lists the top folder, and fails if that cannot be done. */
  FolderWalk(FolderSource source, Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException {
    this.source = source;
    this.rules = rules;
    this.readers = readers;
    this.warn = warn;
    Path root = source.locate("");
    Subfolder top = new Subfolder("", root.toRealPath(), Stat.of(root).device(), null);
    mounts = new Mounts(top.real(), rules.fenced(), rules.mounts(), readers);
    unusedCompanions = new UnusedCompanions(source.companions, rules.selection(), warn);
    levels.push(new ListedFolder(list(top)));
  }

  @Override
  public @Nullable Found next() throws InterruptedException {
    while (!levels.isEmpty()) {
      ListedFolder level = levels.getFirst();
      if (!level.rest.hasNext()) {
        levels.pop();
        continue;
      }
      Found found = level.rest.next();
      if (!(found instanceof Subfolder folder)) {
        return unusedCompanions.see(found);
      }
      try {
        levels.push(new ListedFolder(level.nextListing()));
      } catch (IOException e) {
        return new UnreadableFolder(folder.path(), UnreadableFolder.Kind.UNLISTABLE, Causes.of(e));
      }
    }
    return unusedCompanions.see(null);
  }

  @Override
  public Set<String> mounts() {
    return mounts.found();
  }

  /** The sorted inputs and subfolders of one folder. Several threads call this at once. */
  private List<Found> list(Subfolder folder) throws IOException, InterruptedException {
    List<String> names = source.root.list(folder.path());
    Siblings siblings = Siblings.listed(names, source.companions);
    Comparator<String> order = Names.orderFor(names);
    names.sort(order);
    int grain = readers.grain();
    List<List<Found>> results =
        new ArrayList<>(Collections.nCopies(Math.ceilDiv(names.size(), grain), List.of()));
    readers.forEach(
        results.size(),
        1,
        i ->
            results.set(
                i,
                examine(
                    folder,
                    names.subList(i * grain, Math.min(names.size(), (i + 1) * grain)),
                    siblings)));
    List<Found> found = new ArrayList<>();
    results.forEach(found::addAll);
    found.sort((one, other) -> order.compare(one.key(), other.key()));
    return found;
  }

  private List<Found> examine(Subfolder parent, List<String> names, Siblings siblings) {
    List<Found> found = new ArrayList<>();
    Shortcut shortcut = siblings.mayHoldCompanions() ? null : rules.shortcut();
    String prefix = Names.join(parent.path(), "");
    try (OpenFolder files = source.root.open(parent.path(), names.size());
        Shortcut.Pass pass =
            shortcut == null
                ? null
                : shortcut.begin(
                    parent.path(),
                    names.size(),
                    (path, size) -> digestIfSmall(files, path, size))) {
      for (int i = 0; i < names.size(); i++) {
        List<Found> some = examine(parent, prefix.concat(names.get(i)), siblings, files, pass);
        for (int k = 0; k < some.size(); k++) {
          found.add(some.get(k));
        }
      }
    }
    return found;
  }

  private @Nullable Digest digestIfSmall(OpenFolder files, byte[] path, long size) {
    byte[] content =
        size <= OpenFolder.SMALL_BYTES && source.volume == Volume.LOCAL
            ? files.read(path, (int) size)
            : null;
    return content == null ? null : Fingerprinter.ofBytes(content);
  }

  private List<Found> examine(
      Subfolder parent,
      String path,
      Siblings siblings,
      OpenFolder files,
      Shortcut.@Nullable Pass pass) {
    Selection selection = rules.selection();
    boolean wanted = selection.takesFile(path);
    if (!wanted && !selection.enters(path) && !selection.takesFolder(path)) {
      return List.of();
    }
    try {
      byte[] bytes = Names.bytes(path);
      Stat stat = files.stat(bytes);
      if (stat.isFolder()) {
        return folder(parent, path, source.locate(path), stat, siblings);
      }
      boolean skipped =
          !wanted
              || !stat.isFile()
              || (pass != null
                  && !stat.isExecutable()
                  && mounts.ignores(stat.stamp().inode())
                  && pass.settles(path, bytes, stat.stamp()));
      return skipped ? List.of() : input(source.file(path, stat, siblings));
    } catch (IOException e) {
      return unreadable(path, source.locate(path), wanted || selection.takesFolder(path), e);
    }
  }

  private List<Found> folder(
      Subfolder parent, String path, Path entry, Stat stat, Siblings siblings) throws IOException {
    boolean whole = rules.selection().takesFolder(path);
    if (!whole && !rules.selection().enters(path)) {
      return List.of();
    }
    boolean link = Files.isSymbolicLink(entry);
    Path real = link ? entry.toRealPath() : parent.real().resolve(entry.getFileName());
    if (rules.fenced().stream().anyMatch(real::startsWith)) {
      return List.of(new UnreadableFolder(path, Kind.FENCED, ""));
    }
    if (parent.isOrIsUnder(real)) {
      return loop(entry);
    }
    String missing = mounts.missingAt(path);
    if (missing != null) {
      return List.of(new UnreadableFolder(path, Kind.UNMOUNTED, missing));
    }
    if (stat.device() != parent.device()) {
      mounts.seeOtherDevice(path);
    }
    if (link) {
      mounts.seeLink(path, real);
    }
    return whole
        ? input(source.folder(path, stat, siblings, mounts))
        : List.of(new Subfolder(path, real, stat.device(), parent));
  }

  private List<Found> input(Input input) throws IOException {
    String missing = mounts.missingFor(input, source.companions);
    if (missing != null) {
      return List.of(new UnreadableFolder(input.path(), Kind.UNMOUNTED, missing));
    }
    mounts.seeFiles(input);
    return List.of(input);
  }

  /** An entry that cannot be stamped may have been a file or a folder, so it is yielded as both. */
  private List<Found> unreadable(String path, Path entry, boolean wanted, IOException error) {
    boolean link = Files.isSymbolicLink(entry);
    if (link && Causes.isLinkLoop(error)) {
      return loop(entry);
    }
    if (error instanceof NoSuchFileException && Files.notExists(entry, NOFOLLOW_LINKS)) {
      return List.of();
    }
    UnreadableFolder below =
        new UnreadableFolder(
            path, link || wanted ? Kind.BROKEN_LINK : Kind.UNLISTABLE, Causes.of(error));
    return wanted ? List.of(source.unreadable(path, error), below) : List.of(below);
  }

  private List<Found> loop(Path entry) {
    warn.accept("skipped " + Names.whole(entry) + ": the link makes a loop. Remove or exclude it.");
    return List.of();
  }

  /** One listed folder, with the listings of its next subfolders under way. */
  private final class ListedFolder {
    private final Iterator<Found> rest;
    private final Deque<Subfolder> unlisted = new ArrayDeque<>();
    private final Deque<Future<List<Found>>> listings = new ArrayDeque<>();

    ListedFolder(List<Found> found) {
      rest = found.iterator();
      for (Found each : found) {
        if (each instanceof Subfolder folder) {
          unlisted.add(folder);
        }
      }
      listAhead();
    }

    List<Found> nextListing() throws IOException, InterruptedException {
      Future<List<Found>> listing = listings.remove();
      listAhead();
      return Faults.await(listing);
    }

    private void listAhead() {
      while (listings.size() < readers.count() && !unlisted.isEmpty()) {
        Subfolder folder = unlisted.remove();
        listings.add(readers.submit(() -> list(folder)));
      }
    }
  }
}
