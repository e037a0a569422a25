package dev.stet.records.load;

import dev.stet.files.Names;
import dev.stet.files.Trees;
import dev.stet.records.store.LoadedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks beside a file that has gone for its rotated copy, which the glob does not match. */
final class RotatedLogs {
  private static final int MAX_CANDIDATES = 4;

  private final FolderSelection source;
  private final Set<String> matched;

  private final Map<String, Map<String, List<String>>> byFolderAndStem = new HashMap<>();

  RotatedLogs(FolderSelection source, Set<String> matched) {
    this.source = source;
    this.matched = matched;
  }

  /** What app.log has in common with app.log.1, app.1.log.gz and app-20260301.log. */
  static String stem(String path) {
    return Names.name(path).replaceFirst("(?s)([-_]\\d[-_\\d]*)?\\..*", "");
  }

  /**
   * A file that lives on under another name.
   *
   * @param grew whether it gained an end that was never loaded
   */
  record Copy(String path, boolean grew) {}

  Optional<Copy> find(LoadedFile gone) {
    boolean replaced = Files.exists(source.content(gone.path()));
    for (SourceFile copy : source.examine(candidates(gone, replaced), List.of())) {
      if (copy.continues(gone)) {
        boolean zipped = SourceFile.isZipped(copy.path()) && !SourceFile.isZipped(gone.path());
        return Optional.of(
            new Copy(
                copy.path(),
                !gone.digest()
                    .equals(zipped ? copy.unzippedDigest(Long.MAX_VALUE) : copy.digest())));
      }
    }
    return Optional.empty();
  }

  /** A file that was only set aside, under a name such as a.csv.done, is not worth reading. */
  private List<String> candidates(LoadedFile gone, boolean replaced) {
    return byFolderAndStem
        .computeIfAbsent(Names.folder(gone.path()), this::unmatchedIn)
        .getOrDefault(stem(gone.path()), List.of())
        .stream()
        .limit(MAX_CANDIDATES)
        .filter(
            path ->
                replaced
                    || SourceFile.isZipped(path)
                    || source.content(path).toFile().length() > gone.length())
        .toList();
  }

  /** The folder's files that the glob does not match, by their stem and newest first. */
  private Map<String, List<String>> unmatchedIn(String folder) {
    try {
      return Trees.list(source.content(folder.isEmpty() ? "." : folder)).stream()
          .filter(
              file ->
                  !matched.contains(Names.join(folder, Names.last(file)))
                      && Files.isRegularFile(file))
          .map(
              file ->
                  Map.entry(-file.toFile().lastModified(), Names.join(folder, Names.last(file))))
          .sorted(Map.Entry.comparingByKey())
          .map(Map.Entry::getValue)
          .collect(Collectors.groupingBy(RotatedLogs::stem));
    } catch (IOException folderIsGone) {
      return Map.of();
    }
  }
}
