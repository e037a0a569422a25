package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.records.load.FileSelection.RotatedCopy;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.map.Mapping;
import dev.stet.records.store.LoadedFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches today's files with those that were loaded before. It writes nothing. */
public final class FileMatches {
  /** A new file may be a rotated log. It is compared with so many files that have just gone. */
  private static final int MAX_ROTATED = 4;

  /**
   * One of today's files.
   *
   * @param known the loaded file that it is, or that it starts with
   * @param replaces whether any file was loaded under its name
   */
  record FileMatch(SourceFile file, @Nullable LoadedFile known, boolean replaces) {
    boolean isLoaded() {
      return known != null && known.digest().equals(file.digest());
    }

    /** A file whose last line waits is read again, since it has now stopped changing. */
    boolean isDue() {
      return !isLoaded() || !requireNonNull(known).waiting().isEmpty();
    }

    LoadReason reason() {
      if (known == null || file.problem() != null) {
        return replaces ? LoadReason.CHANGED : LoadReason.NEW;
      }
      return LoadReason.GROWN;
    }
  }

  private final List<SourceFile> files;
  private final Map<String, LoadedFile> byPath = new HashMap<>();
  private final FileSelection.Listed listed;
  private final Set<String> names;
  private final Map<LoadedFile, RotatedCopy> rotatedAway = new HashMap<>();
  private final List<FileMatch> matches = new ArrayList<>();
  private final Map<Long, LoadedFile> unmatched = new LinkedHashMap<>();
  private final Map<String, LoadedFile> found = new HashMap<>();

  public static FileMatches of(
      FileSelection source, Mapping mapping, List<LoadedFile> loaded, Consumer<String> warnings) {
    FileSelection.Listed listed = source.list(mapping, loaded, warnings);
    FileMatches matches = new FileMatches(source.examine(listed.names(), loaded), listed, loaded);
    matches.rotatedAway.putAll(source.rotatedCopies(matches.justGone(), matches.names));
    return matches;
  }

  /** One file, taken as new whatever was loaded before. */
  static FileMatches of(SourceFile file, FileSelection.Listed listed) {
    return new FileMatches(List.of(file), listed, List.of());
  }

  /** Matches the same files, as they were then, with a newer checkpoint. */
  public FileMatches with(List<LoadedFile> loaded) {
    return new FileMatches(files, listed, loaded);
  }

  private FileMatches(
      List<SourceFile> files, FileSelection.Listed listed, List<LoadedFile> loaded) {
    this.files = files;
    this.listed = listed;
    names = Set.copyOf(listed.names());

    for (LoadedFile known : loaded) {
      unmatched.put(known.id(), known);
      if (known.state() != LoadedFile.State.OVERWRITTEN) {
        byPath.put(known.path(), known);
      }
    }
    for (SourceFile file : files) {
      LoadedFile known = byPath.get(file.path());
      if (known != null && (file.problem() != null || file.continues(known))) {
        match(file, known);
      }
    }
    matchRenamed();
    matchZipped();
    Map<String, SourceFile> today = new HashMap<>();
    files.forEach(file -> today.put(file.path(), file));
    for (SourceFile file : files) {
      if (!isZippedTwin(file, today)) {
        matches.add(new FileMatch(file, found.get(file.path()), byPath.containsKey(file.path())));
      }
    }
    // The end of a rotated log is older than the file that has taken its name.
    matches.sort(Comparator.comparing(match -> !isRotated(match, today)));
  }

  private static boolean isRotated(FileMatch match, Map<String, SourceFile> today) {
    LoadedFile known = match.known();
    return known != null
        && !known.path().equals(match.file().path())
        && today.containsKey(known.path());
  }

  /** For a while, gzip leaves a file beside its zipped copy. The copy counts once it is alone. */
  private boolean isZippedTwin(SourceFile file, Map<String, SourceFile> today) {
    SourceFile plain = today.get(file.path().replaceFirst("\\.gz$", ""));
    return SourceFile.isZipped(file.path())
        && plain != null
        && plain.problem() == null
        && !found.containsKey(file.path())
        && file.unzippedDigest(SourceFile.WHOLE).equals(plain.digest());
  }

  /** A file counts as renamed only if its old name went since the last run. A copy is new. */
  private void matchRenamed() {
    Map<String, List<LoadedFile>> byDigest =
        justGone().stream().collect(Collectors.groupingBy(LoadedFile::digest));
    for (SourceFile file : files) {
      List<LoadedFile> same = byDigest.getOrDefault(file.digest(), List.of());
      if (!found.containsKey(file.path()) && !same.isEmpty()) {
        match(file, same.removeFirst());
      }
    }
    matchGrown(files, justGone());
  }

  /** A log may be zipped some runs after it was rotated, and be out of the glob meanwhile. */
  private void matchZipped() {
    List<LoadedFile> plain =
        unmatched.values().stream().filter(known -> !SourceFile.isZipped(known.path())).toList();
    List<SourceFile> zipped =
        files.stream()
            .filter(file -> SourceFile.isZipped(file.path()) && !found.containsKey(file.path()))
            .toList();
    if (plain.isEmpty()) {
      return;
    }
    Map<String, LoadedFile> byDigest = new HashMap<>();
    plain.forEach(known -> byDigest.put(known.digest(), known));
    for (SourceFile file : zipped) {
      LoadedFile known = byDigest.remove(file.unzippedDigest(SourceFile.WHOLE));
      if (known != null) {
        match(file, known);
      }
    }
    matchGrown(zipped, plain);
  }

  /** Compares each file with the latest few that have gone, and the latest few of a like name. */
  private void matchGrown(List<SourceFile> candidates, List<LoadedFile> gone) {
    Map<String, List<LoadedFile>> byStem =
        gone.reversed().stream()
            .collect(Collectors.groupingBy(known -> SourceFile.stem(known.path())));
    for (SourceFile file : gone.isEmpty() ? List.<SourceFile>of() : candidates) {
      if (!found.containsKey(file.path())) {
        Stream.of(byStem.getOrDefault(SourceFile.stem(file.path()), List.of()), gone.reversed())
            .flatMap(latestFirst -> latestFirst.stream().limit(MAX_ROTATED))
            .distinct()
            .filter(known -> unmatched.containsKey(known.id()) && file.continues(known))
            .findFirst()
            .ifPresent(known -> match(file, known));
      }
    }
  }

  private List<LoadedFile> justGone() {
    return unmatched.values().stream().filter(LoadedFile::isPresent).toList();
  }

  private void match(SourceFile file, LoadedFile known) {
    found.put(file.path(), known);
    unmatched.remove(known.id());
  }

  List<FileMatch> all() {
    return matches;
  }

  /** The loaded files whose content no file has any more. */
  public Collection<LoadedFile> gone() {
    return unmatched.values();
  }

  NameOrder order() {
    return listed.order();
  }

  /** The copy of a gone file, if it was rotated to a name which the glob does not match. */
  Optional<RotatedCopy> rotatedCopy(LoadedFile gone) {
    return Optional.ofNullable(rotatedAway.get(gone));
  }

  /**
   * Whether a gone file's name has had other content since the last run, or none. Once a run has
   * seen the name gone, what comes under it is a new file.
   */
  boolean isRewritten(LoadedFile gone) {
    return gone.isPresent()
        && names.contains(gone.path())
        && !found.containsKey(gone.path())
        && !rotatedAway.containsKey(gone);
  }

  /** The gone files, less those that have been rewritten under the same name. */
  public Collection<LoadedFile> goneAndNotRewritten() {
    Set<String> withContent = files.stream().map(SourceFile::path).collect(Collectors.toSet());
    return gone().stream()
        .filter(file -> !isRewritten(file) || !withContent.contains(file.path()))
        .toList();
  }

  /** The files that a run would read. */
  public List<LoadResult> due(boolean rebuild) {
    return matches.stream()
        .filter(match -> rebuild || match.isDue())
        .map(
            match ->
                LoadResult.due(
                    match.file.path(),
                    rebuild ? LoadReason.REBUILD : match.reason(),
                    match.file.problem()))
        .toList();
  }
}
