package dev.stet.records;

import dev.stet.records.load.FileLoader;
import dev.stet.records.load.FileMatches;
import dev.stet.records.load.FileSelection;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.map.Mode;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Files as a source. They are listed and hashed once, when they are first needed. */
final class FileSource extends RecordSource {
  private final FileSelection files;
  private @Nullable FileMatches matches;

  FileSource(SourceFiles files, Target target, RecordListener listener, boolean mayDelete) {
    super(target, listener, mayDelete);
    this.files = files.open();
  }

  private FileMatches matches() throws SQLException {
    if (matches == null) {
      matches = FileMatches.of(files, job.mapping, target.loadedFiles(), this::warn);
    }
    return matches;
  }

  @Override
  List<LoadResult> due(boolean rebuild) throws SQLException {
    return matches().due(rebuild);
  }

  @Override
  Collection<LoadedFile> gone() throws SQLException {
    return job.mapping.mode() == Mode.APPEND && !settings(_ -> {}).addsRewrites()
        ? matches().goneAndNotRewritten()
        : matches().gone();
  }

  @Override
  Collection<LoadedFile> lostByRebuild() throws SQLException {
    return matches().gone();
  }

  @Override
  void loadNew(Consumer<LoadResult> results) throws SQLException {
    FileMatches matched = matches();
    target.ensureTable();
    new FileLoader(settings(results), target.store(), matched, mayDelete).loadNew();
  }

  @Override
  void loadAll(TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException {
    new FileLoader(settings(results), scratch, matches(), true).loadAll();
  }

  /** Files that are due are loaded first, so that every row can name the load that brought it. */
  @Override
  void beforeRepair(Consumer<LoadResult> results) throws SQLException {
    loadNew(results);
    afterLoad();
  }

  @Override
  void afterLoad() throws SQLException {
    matches = matches().with(target.store().state().loadedFiles());
    target.reread();
  }

  @Override
  public void close() {
    files.close();
  }
}
