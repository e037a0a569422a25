package dev.stet.records;

import dev.stet.records.load.LoadResult;
import dev.stet.records.load.LoadSettings;
import dev.stet.records.load.SourceFiles;
import dev.stet.records.load.SourceQuery;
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

/** The job's source during one operation. It also passes results and warnings to the listener. */
abstract sealed class RecordSource implements AutoCloseable
    permits FileSource, SnapshotSource, DatabaseSource {
  private static final int MAX_ERRORS = 10;

  final RecordJob job;
  private final RecordListener listener;
  private final List<String> errors = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();

  RecordSource(RecordJob job, RecordListener listener) {
    this.job = job;
    this.listener = listener;
  }

  static RecordSource open(RecordJob job, RecordListener listener) {
    return switch (job.source) {
      case SourceFiles files when job.mapping.mode() == Mode.SNAPSHOT ->
          new SnapshotSource(job, files, listener);
      case SourceFiles files -> new FileSource(job, files, listener);
      case SourceQuery query -> new DatabaseSource(job, query, listener);
    };
  }

  /** What an item that stands for the whole source is called. */
  String name() {
    return switch (job.source) {
      case SourceFiles files -> files.glob();
      case SourceQuery query -> query.name();
    };
  }

  /** Whether the source is the target's own table. */
  boolean is(Target target) throws SQLException {
    return false;
  }

  /** What a run would read. */
  abstract List<LoadResult> due(Target target, boolean rebuild) throws SQLException;

  /** The target's loaded files whose content the source no longer has. */
  abstract Collection<LoadedFile> gone(Target target) throws SQLException;

  /** The loaded files whose rows a rebuild would lose. */
  Collection<LoadedFile> lostByRebuild(Target target) throws SQLException {
    return gone(target);
  }

  /** Why the target may not take what was just loaded into scratch tables, if it may not. */
  Optional<String> objection(Target target, TableStore scratch, boolean mayDelete)
      throws SQLException {
    return Optional.empty();
  }

  /** Whether a run should look for the rows that its checkpoint missed. Ask it after the load. */
  boolean isDueToAudit(Target target) {
    return false;
  }

  /** The item that a loaded target must be compared with whole, if that is how this run goes. */
  Optional<LoadResult> dueWhole(Target target) throws SQLException {
    return Optional.empty();
  }

  /** Loads what is new into the target. */
  abstract void loadNew(Target target, boolean mayDelete, Consumer<LoadResult> results)
      throws SQLException;

  /** Loads all of the source into empty scratch tables. */
  abstract void loadAll(
      Target target, TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException;

  /** Why a run must stop for a change of the source's columns, if it must. */
  Optional<String> schemaGuard(Target target, boolean rebuild, boolean mayDelete)
      throws SQLException {
    return Optional.empty();
  }

  /**
   * Says how the source's columns have changed, for an operation that leaves the table as it is.
   */
  void warnOfSchema(Target target) throws SQLException {}

  /** Gives a loaded table the columns that the source has now. */
  void followSchema(Target target, boolean mayDelete) throws SQLException {}

  /** Takes note of what was loaded, so that the table can then be compared with the source. */
  void afterLoad(Target target) throws SQLException {
    target.reread();
  }

  /** Prepares the target for a repair. */
  void beforeRepair(Target target, boolean mayDelete, Consumer<LoadResult> results)
      throws SQLException {
    target.ensureTable();
  }

  /** Updates the checkpoint after the rows were repaired from scratch tables. */
  void afterRepair(TableStore live, TableStore scratch) throws SQLException {}

  @Override
  public void close() {}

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
    return new LoadSettings(job.mapping, job.rules, results, this::warn);
  }
}
