package dev.stet.records.load;

import dev.stet.files.Glob;
import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.fingerprint.ChangedWhileReadException;
import dev.stet.fingerprint.Fingerprinter;
import dev.stet.fingerprint.Stamp;
import dev.stet.fingerprint.Stat;
import dev.stet.fingerprint.Volume;
import dev.stet.records.load.FileSelection.RotatedCopy;
import dev.stet.records.store.LoadedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The files that a glob selects on this machine. */
final class FolderSelection extends FileSelection {
  private static final int MAX_ROTATED_CANDIDATES = 4;

  private final Path directory;

  FolderSelection(Path directory, String glob) {
    super(glob);
    this.directory = directory;
  }

  /** Only the folder before the first wildcard is walked, so the glob may start anywhere. */
  @Override
  List<String> paths() throws IOException {
    Path named = content(glob);
    if (Files.isRegularFile(named)) {
      return List.of(glob);
    }
    String literal = Files.isDirectory(named) ? glob.replaceAll("/$", "") + "/" : literalStart();
    String base = literal.substring(0, literal.lastIndexOf('/') + 1);
    List<Glob> globs = globsBelow(base);
    Path root = content(base).toRealPath();
    return Trees.files(root, folder -> globs.stream().anyMatch(each -> each.mayMatchBelow(folder)))
        .stream()
        .filter(name -> globs.stream().anyMatch(each -> each.matchesFile(name)))
        .map(name -> base + name)
        .toList();
  }

  @Override
  List<SourceFile> examine(List<String> paths, List<LoadedFile> loaded) {
    if (paths.isEmpty()) {
      return List.of();
    }
    Fingerprinter fingerprinter = new Fingerprinter(Volume.of(content(paths.getFirst())), _ -> {});
    return paths.stream()
        .map(path -> examine(path, fingerprinter))
        .filter(file -> file.length() > 0 || file.problem() != null)
        .toList();
  }

  private SourceFile examine(String path, Fingerprinter fingerprinter) {
    Path location = content(path);
    try {
      Stamp stamp = Stat.of(location).stamp();
      String digest;
      try {
        digest = fingerprinter.digest(location, stamp).hex();
      } catch (ChangedWhileReadException growing) {
        digest = SourceFile.digestOf(location, stamp.size());
      }
      return new SourceFile(this, path, stamp, "", digest, null);
    } catch (IOException e) {
      return SourceFile.unreadable(this, path, e);
    }
  }

  @Override
  Path content(String path) {
    return Names.resolve(directory, path);
  }

  @Override
  long modified(String path) {
    return content(path).toFile().lastModified();
  }

  @Override
  Map<LoadedFile, RotatedCopy> rotatedCopies(List<LoadedFile> gone, Set<String> matched) {
    Map<String, Map<String, List<String>>> byFolderAndStem = new HashMap<>();
    Map<LoadedFile, RotatedCopy> copies = new HashMap<>();
    for (LoadedFile file : gone) {
      List<String> alike =
          byFolderAndStem
              .computeIfAbsent(Names.folder(file.path()), folder -> unmatchedIn(folder, matched))
              .getOrDefault(SourceFile.stem(file.path()), List.of());
      rotatedCopy(file, alike).ifPresent(copy -> copies.put(file, copy));
    }
    return copies;
  }

  private Optional<RotatedCopy> rotatedCopy(LoadedFile gone, List<String> newestFirst) {
    boolean replaced = Files.exists(content(gone.path()));
    // A file that was only set aside, under a name such as a.csv.done, is not worth reading.
    List<String> candidates =
        newestFirst.stream()
            .limit(MAX_ROTATED_CANDIDATES)
            .filter(
                path ->
                    replaced
                        || SourceFile.isZipped(path)
                        || content(path).toFile().length() > gone.length())
            .toList();
    for (SourceFile copy : examine(candidates, List.of())) {
      if (copy.continues(gone)) {
        boolean zipped = SourceFile.isZipped(copy.path()) && !SourceFile.isZipped(gone.path());
        return Optional.of(
            new RotatedCopy(
                copy.path(),
                !gone.digest()
                    .equals(zipped ? copy.unzippedDigest(SourceFile.WHOLE) : copy.digest())));
      }
    }
    return Optional.empty();
  }

  /** The folder's files that the glob does not match, by their stem and newest first. */
  private Map<String, List<String>> unmatchedIn(String folder, Set<String> matched) {
    try {
      return Trees.list(content(folder.isEmpty() ? "." : folder)).stream()
          .filter(
              file ->
                  !matched.contains(Names.join(folder, Names.last(file)))
                      && Files.isRegularFile(file))
          .map(
              file ->
                  Map.entry(-file.toFile().lastModified(), Names.join(folder, Names.last(file))))
          .sorted(Map.Entry.comparingByKey())
          .map(Map.Entry::getValue)
          .collect(Collectors.groupingBy(SourceFile::stem));
    } catch (IOException folderIsGone) {
      return Map.of();
    }
  }
}
