package dev.stet.records;

import dev.stet.records.load.LoadResult;
import dev.stet.records.load.LoadSettings;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.Mode;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The job's source during one operation on its target. It also passes results and warnings to the
 * listener.
 */
abstract sealed class RecordSource implements AutoCloseable
    permits FileSource, SnapshotSource, DatabaseSource {
  private static final int MAX_ERRORS = 10;

  final RecordJob job;
  final Target target;
  final boolean mayDelete;
  private final RecordListener listener;
  private final List<String> errors = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();

  RecordSource(Target target, RecordListener listener, boolean mayDelete) {
    job = target.job;
    this.target = target;
    this.listener = listener;
    this.mayDelete = mayDelete;
  }

  /** The target need not be open yet, so a source that cannot be reached leaves no trace there. */
  static RecordSource open(Target target, RecordListener listener, boolean mayDelete) {
    return switch (target.job.source) {
      case SourceFiles files when target.job.mapping.mode() == Mode.SNAPSHOT ->
          new SnapshotSource(files, target, listener, mayDelete);
      case SourceFiles files -> new FileSource(files, target, listener, mayDelete);
      case SourceQuery query -> new DatabaseSource(query, target, listener, mayDelete);
    };
  }

  /** Whether the source is the target's own table. */
  boolean isTarget() throws SQLException {
    return false;
  }

  /** What a run would read. */
  abstract List<LoadResult> due(boolean rebuild) throws SQLException;

  /** The target's loaded files whose content the source no longer has. */
  abstract Collection<LoadedFile> gone() throws SQLException;

  /** The loaded files whose rows a rebuild would lose. */
  Collection<LoadedFile> lostByRebuild() throws SQLException {
    return gone();
  }

  /** Why the target may not take what was just loaded into scratch tables, if it may not. */
  Optional<String> objection(TableStore scratch) throws SQLException {
    return Optional.empty();
  }

  /** Whether a run should look for the rows that its checkpoint missed. Ask it after the load. */
  boolean isDueToAudit() {
    return false;
  }

  /** The item that a loaded target must be compared with whole, if that is how this run goes. */
  Optional<LoadResult> dueWhole() throws SQLException {
    return Optional.empty();
  }

  /** Loads what is new into the target. */
  abstract void loadNew(Consumer<LoadResult> results) throws SQLException;

  /** Loads all of the source into empty scratch tables. */
  abstract void loadAll(TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException;

  /** Why a run must stop for a change of the source's columns, if it must. */
  Optional<String> schemaGuard(boolean rebuild) throws SQLException {
    return Optional.empty();
  }

  /**
   * Says how the source's columns have changed, for an operation that leaves the table as it is.
   */
  void warnOfSchema() throws SQLException {}

  /** Gives a loaded table the columns that the source has now. */
  void followSchema() throws SQLException {}

  /** Takes note of what was loaded, so that the table can then be compared with the source. */
  void afterLoad() throws SQLException {
    target.reread();
  }

  /** Prepares the target for a repair. */
  void beforeRepair(Consumer<LoadResult> results) throws SQLException {
    target.ensureTable();
  }

  /** Updates the checkpoint after the rows were repaired from scratch tables. */
  void afterRepair(TableStore live, TableStore scratch) throws SQLException {}

  @Override
  public abstract void close();

  /** The first few failures so far. */
  List<String> errors() {
    return List.copyOf(errors);
  }

  void warn(String message) {
    if (warned.add(message)) {
      listener.warning(message);
    }
  }

  void report(LoadResult result) {
    if (result.error() != null && errors.size() < MAX_ERRORS) {
      errors.add(result.path() + ": " + result.error());
    }
    listener.item(RecordItem.of(result));
  }

  LoadSettings settings(Consumer<LoadResult> results) {
    return new LoadSettings(job.mapping, job.settings, results, this::warn);
  }
}
