package dev.stet.records;

import static java.util.Objects.requireNonNull;

import dev.stet.records.load.FileLoader;
import dev.stet.records.load.FileMatches;
import dev.stet.records.load.FileSelection;
import dev.stet.records.load.LastExport;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Files of which each is a whole export, so that only the last one counts. */
final class SnapshotSource extends RecordSource {
  private final FileSelection files;
  private final List<String> objections = new ArrayList<>();
  private @Nullable LastExport export;

  SnapshotSource(SourceFiles files, Target target, RecordListener listener, boolean mayDelete) {
    super(target, listener, mayDelete);
    this.files = files.open();
  }

  private LastExport export() throws SQLException {
    if (export == null) {
      export =
          new LastExport(files, settings(_ -> {}), target.loadedFiles(), target.reconciledAt());
    }
    return export;
  }

  @Override
  List<LoadResult> due(boolean rebuild) throws SQLException {
    LastExport last = export();
    return (rebuild ? last.matches().isPresent() : last.isDue())
        ? List.of(last.due(rebuild))
        : List.of();
  }

  @Override
  Collection<LoadedFile> gone() throws SQLException {
    return export().isAvailable() ? List.of() : target.loadedFiles();
  }

  @Override
  Optional<LoadResult> dueWhole() throws SQLException {
    return due(false).stream().findFirst();
  }

  /** A loaded table is compared with a new export instead, so only a first export comes here. */
  @Override
  void loadNew(Consumer<LoadResult> results) throws SQLException {
    LastExport last = export();
    target.ensureTable();
    if (last.isDue()) {
      new FileLoader(settings(results), target.store(), last.matches().orElseThrow(), mayDelete)
          .loadNew();
    }
  }

  @Override
  void loadAll(TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException {
    Optional<FileMatches> last = export().matches();
    if (last.isPresent() && (export().isAvailable() || !forComparison)) {
      FileLoader loader = new FileLoader(settings(results), scratch, last.get(), true);
      if (forComparison) {
        loader.loadExport(target.isLoaded() ? target.store() : null, objections::add);
      } else {
        loader.loadAll();
      }
    }
  }

  @Override
  Optional<String> objection(TableStore scratch) throws SQLException {
    Optional<String> cut =
        mayDelete ? Optional.empty() : export().cutShort(scratch.state().loadedFiles());
    return cut.or(() -> objections.stream().findFirst());
  }

  @Override
  void afterRepair(TableStore live, TableStore scratch) throws SQLException {
    if (requireNonNull(export).isAvailable()) {
      live.state().copyFrom(scratch.state());
    }
  }

  @Override
  public void close() {
    files.close();
  }
}
