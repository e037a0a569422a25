package dev.stet.records;

import dev.stet.records.load.Checkpoint;
import dev.stet.records.load.LoadResult;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.load.SourceSchema;
import dev.stet.records.load.SourceTable;
import dev.stet.records.load.TableLoader;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.TableStore;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A table or a query as a source, with its connection. */
final class DatabaseSource extends RecordSource {
  private final SourceTable table;
  private boolean fellBehind;

  DatabaseSource(SourceQuery query, Target target, RecordListener listener, boolean mayDelete) {
    super(target, listener, mayDelete);
    table = new SourceTable(query, job.mapping);
    table.place().ifPresent(target::sourceIsIn);
  }

  private TableLoader loader(Checkpoint from, Consumer<LoadResult> results) {
    return new TableLoader(settings(results), table, from);
  }

  @Override
  boolean isTarget() throws SQLException {
    return table.is(target.identity());
  }

  @Override
  List<LoadResult> due(boolean rebuild) {
    return List.of(loader(rebuild ? Checkpoint.NONE : target.checkpoint(), _ -> {}).due(rebuild));
  }

  /** If the target was loaded from files before, all of those are gone. */
  @Override
  Collection<LoadedFile> gone() throws SQLException {
    return target.loadedFiles();
  }

  @Override
  void loadNew(Consumer<LoadResult> results) throws SQLException {
    TableLoader loader = loader(target.checkpoint(), results);
    target.ensureTable();
    loader.loadNew(target.store());
    fellBehind = loader.fellBehind();
  }

  /** After a backup was restored, new rows may have cursors behind the checkpoint. */
  @Override
  boolean isDueToAudit() {
    return job.mapping.cursor() != null
        && !job.audit.isZero()
        && (fellBehind || target.isDueToAudit());
  }

  @Override
  void loadAll(TableStore scratch, boolean forComparison, Consumer<LoadResult> results)
      throws SQLException {
    loader(Checkpoint.NONE, results).loadAll(scratch, forComparison);
  }

  @Override
  Optional<LoadResult> dueWhole() {
    return job.mapping.cursor() == null
        ? Optional.of(LoadResult.due(table.name(), LoadReason.NEW, null))
        : Optional.empty();
  }

  @Override
  void afterRepair(TableStore live, TableStore scratch) throws SQLException {
    Checkpoint.of(scratch.state().properties()).saveTo(live.state());
    live.state().copyRejects(scratch.state());
  }

  private Optional<SourceSchema> schema() throws SQLException {
    boolean sameJob =
        target.isLoaded()
            && target.store().layout().isInferred()
            && target.changes().stream()
                .noneMatch(
                    change ->
                        change.part().startsWith("from")
                            || change.part().equals("query")
                            || change.part().equals("mapping"));
    return sameJob && job.mapping.followsSource()
        ? Optional.of(new SourceSchema(table, job.mapping, target.store()))
        : Optional.empty();
  }

  @Override
  Optional<String> schemaGuard(boolean rebuild) throws SQLException {
    Optional<SourceSchema> schema = schema();
    if (rebuild) {
      return schema
          .map(SourceSchema::kept)
          .filter(kept -> !kept.isEmpty() && !mayDelete)
          .map(
              kept ->
                  "a rebuild would lose the data of %s, which the source no longer has. Accept that with --allow-deletes."
                      .formatted(String.join(", ", kept)));
    }
    return schema
        .filter(_ -> !settings(_ -> {}).followsSchema())
        .flatMap(SourceSchema::change)
        .map(
            change ->
                change
                    + "\nNothing was changed. To follow the source this once, add --on-schema-change follow.");
  }

  @Override
  void warnOfSchema() throws SQLException {
    schema().flatMap(SourceSchema::change).ifPresent(this::warn);
  }

  @Override
  void followSchema() throws SQLException {
    SourceSchema schema = schema().orElse(null);
    if (schema == null) {
      return;
    }
    schema.follow(mayDelete);
    target.reread();
    schema.change().ifPresent(this::warn);
    String kept = String.join(", ", schema.kept());
    if (!kept.isEmpty()) {
      warn(
          mayDelete
              ? "%s was dropped from %s, since the source no longer has it"
                  .formatted(kept, job.table)
              : "%s keeps the old values of %s, which the source no longer has. --allow-deletes drops them."
                  .formatted(job.table, kept));
    }
  }

  /** Warns if the source has no row as new as the checkpoint. */
  void checkSource() {
    loader(target.checkpoint(), _ -> {}).checkSource();
  }

  @Override
  public void close() {
    table.close();
  }
}
