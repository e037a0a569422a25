package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.value.Accepted;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The last file of a source whose files are whole exports, and how it stands to the loaded one. */
public final class LastExport {
  private static final String UNLESS_ACCEPTED =
      ". Name the exports so that the newest comes last, or move the other away. If the names are right, set "
          + Accepted.FILE_ORDER.setting();

  private final FileSelection.Listed listed;
  private final NameOrder order;
  private final @Nullable LoadedFile loaded;
  private @Nullable SourceFile file;
  private boolean settling;

  /**
   * Only the last file is hashed.
   *
   * @param loadedAt when the table was last loaded, if that is known
   */
  public LastExport(
      FileSelection source,
      LoadSettings settings,
      List<LoadedFile> loadedFiles,
      Optional<Instant> loadedAt) {
    loaded = loadedFiles.isEmpty() ? null : loadedFiles.getLast();
    listed = source.list(settings.mapping(), loadedFiles, settings.warnings());
    order = listed.order();
    file =
        listed.names().reversed().stream()
            .flatMap(name -> source.examine(List.of(name), loadedFiles).stream())
            .findFirst()
            .orElse(null);
    SourceFile last = file;
    if (last == null) {
      return;
    }
    Optional<String> doubt = isAvailable() ? newerFile(source, last) : arrivedSince(last, loadedAt);
    if (doubt.isPresent() && !settings.mapping().accepts(Accepted.FILE_ORDER)) {
      file = last.failing(doubt.get() + UNLESS_ACCEPTED);
    } else if (!isAvailable()) {
      settings.warn(
          "the table holds %s, which is gone. %s is now the last file, but it comes earlier by name, so it changes nothing."
              .formatted(requireNonNull(loaded).path(), last.path()));
    } else if (isDue() && settings.isSettling(last)) {
      settling = true;
      settings.warn(last.path() + " may still be arriving, so it is left for a later run.");
    }
  }

  /** Names a file that may be the newest export, though it is not the last by name. */
  private Optional<String> newerFile(FileSelection source, SourceFile last) {
    for (String name : listed.names().reversed()) {
      if (order.precedes(name, last.path()) && !order.areDated(name, last.path())) {
        if (NameOrder.isLater(source.modified(name), last.modified())) {
          return Optional.of(
              "it is the last export by name, but " + name + " is newer by its mtime");
        }
        if (order.isInDoubt(name, last.path())
            && !NameOrder.isLater(last.modified(), source.modified(name))) {
          return Optional.of(
              "it is the last export if names have the month first, but "
                  + name
                  + " is if they have the day first, which locale would decide");
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> arrivedSince(SourceFile last, Optional<Instant> loadedAt) {
    String held = requireNonNull(loaded).path();
    return loadedAt
        .filter(time -> last.modified() > time.toEpochMilli() && !order.areDated(last.path(), held))
        .map(
            _ -> "it arrived after " + held + ", which the table holds, but comes earlier by name");
  }

  /** Whether there is a file that fails, or that does not come before the loaded one. */
  public boolean isAvailable() {
    return file != null
        && (loaded == null
            || file.problem() != null
            || isLoaded()
            || !order.precedes(file.path(), loaded.path()));
  }

  private boolean isLoaded() {
    return file != null
        && loaded != null
        && file.problem() == null
        && loaded.digest().equals(file.digest());
  }

  /**
   * A copy under a later name is due too, so that the files between the two names count as late.
   */
  public boolean isDue() {
    return file != null
        && !settling
        && isAvailable()
        && (!isLoaded() || order.precedes(requireNonNull(loaded).path(), file.path()));
  }

  /** The file to load, if there is any. */
  public Optional<FileMatches> matches() {
    return Optional.ofNullable(file).map(last -> FileMatches.of(last, listed));
  }

  /** What to tell the user, if the export as it was just read looks cut short. */
  public Optional<String> cutShort(List<LoadedFile> read) {
    return read.stream()
        .filter(
            export ->
                export.endsInMidLine() && loaded != null && !loaded.endsInMidLine() && !isLoaded())
        .findFirst()
        .map(
            export ->
                export.path()
                    + " ends in the middle of a line, and the export before it did not, so it may be cut short or still arriving. Nothing was changed.\nIf it is whole, add --allow-deletes. settle keeps a run from reading a file too early.");
  }

  /** What a run reports of the file, which must be there. */
  public LoadResult due(boolean rebuild) {
    SourceFile last = requireNonNull(file);
    boolean changed = loaded != null && loaded.path().equals(last.path());
    LoadReason reason = changed ? LoadReason.CHANGED : LoadReason.NEW;
    return LoadResult.due(last.path(), rebuild ? LoadReason.REBUILD : reason, last.problem());
  }
}
