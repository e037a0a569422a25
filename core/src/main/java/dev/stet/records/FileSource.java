package dev.stet.records;

import dev.stet.records.load.FileLoader;
import dev.stet.records.load.FileMatches;
import dev.stet.records.load.FileSelection;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.SourceFiles;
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

  FileSource(RecordJob job, SourceFiles files, RecordListener listener) {
    super(job, listener);
    this.files = files.open();
  }

  private FileMatches matches(Target target) throws SQLException {
    if (matches == null) {
      matches = FileMatches.of(files, job.mapping, target.loadedFiles(), this::warn);
    }
    return matches;
  }

  @Override
  List<LoadResult> due(Target target, boolean rebuild) throws SQLException {
    return matches(target).due(rebuild);
  }

  @Override
  Collection<LoadedFile> gone(Target target) throws SQLException {
    return job.mapping.mode() == Mode.APPEND && !job.rules.addsRewrites()
        ? matches(target).goneAndNotRewritten()
        : matches(target).gone();
  }

  @Override
  Collection<LoadedFile> lostByRebuild(Target target) throws SQLException {
    return matches(target).gone();
  }

  @Override
  void loadNew(Target target, boolean mayDelete, Consumer<LoadResult> results) throws SQLException {
    FileMatches matched = matches(target);
    target.ensureTable();
    new FileLoader(settings(results), target.store(), matched, mayDelete).loadNew();
  }

  @Override
  void loadAll(
      Target target, TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException {
    new FileLoader(settings(results), scratch, matches(target), true).loadAll();
  }

  /** Files that are due are loaded first, so that every row can name the load that brought it. */
  @Override
  void beforeRepair(Target target, boolean mayDelete, Consumer<LoadResult> results)
      throws SQLException {
    loadNew(target, mayDelete, results);
    afterLoad(target);
  }

  @Override
  void afterLoad(Target target) throws SQLException {
    matches = matches(target).with(target.store().state().loadedFiles());
    target.reread();
  }

  @Override
  public void close() {
    files.close();
  }
}
