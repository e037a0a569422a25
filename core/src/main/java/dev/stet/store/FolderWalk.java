package dev.stet.store;

import dev.stet.files.Causes;
import dev.stet.files.Readers;
import dev.stet.fingerprint.Stat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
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

  private final Mounts mounts;
  private final Lister lister;
  private final Readers readers;
  private final UnusedCompanions unusedCompanions;
  private final Deque<Level> levels = new ArrayDeque<>();

  /** Lists the top folder, and fails if that cannot be done. */
  FolderWalk(FolderSource source, Rules rules, Readers readers, Consumer<String> warn)
      throws IOException, InterruptedException {
    this.readers = readers;
    Path root = source.locate("");
    Subfolder top = new Subfolder("", root.toRealPath(), Stat.of(root).device(), null);
    mounts = new Mounts(top.real(), rules.fenced(), rules.mounts(), readers);
    lister = new Lister(source.stamper(), rules, mounts, readers, warn);
    unusedCompanions = new UnusedCompanions(source.stamper().companions(), rules.selection(), warn);
    levels.push(new Level(lister.list(top)));
  }

  @Override
  public @Nullable Found next() throws InterruptedException {
    while (!levels.isEmpty()) {
      Level level = levels.getFirst();
      if (!level.rest.hasNext()) {
        levels.pop();
        continue;
      }
      Found found = level.rest.next();
      if (!(found instanceof Subfolder folder)) {
        return unusedCompanions.see(found);
      }
      try {
        levels.push(new Level(level.nextListing()));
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

  /** One listed folder, with the listings of its next subfolders under way. */
  private final class Level {
    private final Iterator<Found> rest;
    private final Deque<Subfolder> unlisted = new ArrayDeque<>();
    private final Deque<Future<List<Found>>> listings = new ArrayDeque<>();

    Level(List<Found> found) {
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
      return Readers.await(listing);
    }

    private void listAhead() {
      while (listings.size() < readers.count() && !unlisted.isEmpty()) {
        Subfolder folder = unlisted.remove();
        listings.add(readers.submit(() -> lister.list(folder)));
      }
    }
  }
}
