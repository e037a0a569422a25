package dev.stet.dependency;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Names;
import dev.stet.store.Formats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides how the names in each folder that a command listed count.
 *
 * @param filesRead the files that the command depends on, apart from the operating system's
 * @param written the absolute paths that it wrote
 * @param holdsInput whether a folder lies above the item's input
 */
record ListingAnalysis(
    DependencyFiles files,
    Trace trace,
    List<Access> filesRead,
    Set<String> written,
    Predicate<String> holdsInput) {
  void addAll(List<Access> listings, Consumer<Dependency> found) {
    if (listings.isEmpty()) {
      return;
    }
    Map<String, List<Access>> readIn = new HashMap<>();
    filesRead.forEach(
        file ->
            readIn.computeIfAbsent(Names.folder(file.real()), _ -> new ArrayList<>()).add(file));
    Set<String> writtenIn = written.stream().map(Names::folder).collect(Collectors.toSet());
    for (Access listing : listings) {
      String folder = listing.real();
      add(listing, readIn.getOrDefault(folder, List.of()), writtenIn.contains(folder), found);
    }
  }

  private void add(
      Access listing, List<Access> readThere, boolean wroteThere, Consumer<Dependency> found) {
    DependencyPaths paths = files.paths;
    String folder = listing.real();
    Dependency like =
        Dependency.of(paths.name(listing), Dependency.Kind.NAMES, paths.roleOf(folder));
    Dependency seen = listing.seen();
    if (seen == null) {
      // In a bucket this is a folder that was fetched whole, or the input whose neighbours were.
      boolean isFolder =
          files.current(Dependency.at(like.name(), like.role())).kind() == Dependency.Kind.FOLDER;
      found.accept(
          files.current(
              isFolder ? like : like.with(Dependency.Kind.SIDECARS, Dependency.NO_VALUE)));
      return;
    }
    Dependency.Kind kind = kindOf(listing, readThere, wroteThere);
    boolean isGone = files.stat(folder) == null;
    if (kind == null || (isGone && files.listings.wasMadeByCommands(folder))) {
      return;
    }
    found.accept(
        files.listings.fact(like.with(kind, Dependency.NO_VALUE), requireNonNull(seen.texts())));
    if (kind != Dependency.Kind.NAMES && usedGdal()) {
      for (Access file : readThere) {
        if (Formats.isDataset(file.real())) {
          found.accept(
              files.current(
                  Dependency.of(paths.name(file), Dependency.Kind.SIDECARS, like.role())));
        }
      }
    }
  }

  /** Returns null for a folder of the step's outputs, if the item read none of the others. */
  private Dependency.@Nullable Kind kindOf(
      Access listing, List<Access> readThere, boolean wroteThere) {
    DependencyPaths paths = files.paths;
    String folder = listing.real();
    if (paths.isInOut(folder)) {
      return readAny(paths::isInOut) ? Dependency.Kind.BUSY_NAMES : null;
    }
    if (holdsInput.test(folder) && paths.inputPath(folder) != null) {
      return readAny(files.listings::isInput)
          ? Dependency.Kind.BUSY_NAMES
          : Dependency.Kind.OTHER_NAMES;
    }
    return paths.isBusy(folder)
            || wroteThere
            || files.listings.wasMadeByCommands(folder)
            || isSearchForSidecars(listing, readThere)
        ? Dependency.Kind.BUSY_NAMES
        : Dependency.Kind.NAMES;
  }

  /** GDAL lists the folder of each dataset that it opens. */
  private boolean isSearchForSidecars(Access listing, List<Access> readThere) {
    Access dataset =
        readThere.stream().filter(file -> Formats.isDataset(file.real())).findFirst().orElse(null);
    return dataset != null
        && usedGdal()
        && trace.accesses().indexOf(dataset) < trace.accesses().indexOf(listing);
  }

  private boolean usedGdal() {
    return trace.accesses().stream().anyMatch(access -> access.path().contains("/libgdal"));
  }

  private boolean readAny(Predicate<String> place) {
    return filesRead.stream().anyMatch(file -> place.test(file.real()));
  }
}
