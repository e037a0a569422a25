package dev.stet.records;

import static java.util.Objects.requireNonNull;

import dev.stet.records.load.FileLoader;
import dev.stet.records.load.FileMatches;
import dev.stet.records.load.FileSelection;
import dev.stet.records.load.LastExport;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.SourceFiles;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.RecordCounter;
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

  SnapshotSource(RecordJob job, SourceFiles files, RecordListener listener) {
    super(job, listener);
    this.files = files.open();
  }

  private LastExport export(Target target) throws SQLException {
    if (export == null) {
      export =
          new LastExport(files, settings(_ -> {}), target.loadedFiles(), target.reconciledAt());
    }
    return export;
  }

  @Override
  List<LoadResult> due(Target target, boolean rebuild) throws SQLException {
    LastExport last = export(target);
    return (rebuild ? last.matches().isPresent() : last.isDue())
        ? List.of(last.result(rebuild, new RecordCounter()))
        : List.of();
  }

  @Override
  Collection<LoadedFile> gone(Target target) throws SQLException {
    return export(target).isAvailable() ? List.of() : target.loadedFiles();
  }

  @Override
  Optional<LoadResult> dueWhole(Target target) throws SQLException {
    return due(target, false).stream().findFirst();
  }

  /** A loaded table is compared with a new export instead, so only a first export comes here. */
  @Override
  void loadNew(Target target, boolean mayDelete, Consumer<LoadResult> results) throws SQLException {
    LastExport last = export(target);
    target.ensureTable();
    if (last.isDue()) {
      new FileLoader(settings(results), target.store(), last.matches().orElseThrow(), mayDelete)
          .loadNew();
    }
  }

  @Override
  void loadAll(
      Target target, TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException {
    Optional<FileMatches> last = export(target).matches();
    if (last.isPresent() && (export(target).isAvailable() || !forComparison)) {
      FileLoader loader = new FileLoader(settings(results), scratch, last.get(), true);
      if (forComparison) {
        loader.loadExport(target.isLoaded() ? target.store() : null, objections::add);
      } else {
        loader.loadAll();
      }
    }
  }

  @Override
  Optional<String> objection(Target target, TableStore scratch, boolean mayDelete)
      throws SQLException {
    Optional<String> cut =
        mayDelete ? Optional.empty() : export(target).cutShort(scratch.state().loadedFiles());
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
