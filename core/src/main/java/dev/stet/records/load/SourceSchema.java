package dev.stet.records.load;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.job.StetException;
import dev.stet.records.map.ColumnInference;
import dev.stet.records.map.ColumnSpec;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.UserColumns;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.MariaDb;
import dev.stet.records.sql.SourceColumn;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.BadRecord;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.JsonValues;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * How the columns of a source's table differ from those that were loaded, for a job without any of
 * its own.
 */
public final class SourceSchema {
  /** The property that holds the type of each of the source's columns. */
  private static final String TYPES = "source-columns";

  /** The property that lists the columns which only the target still has. */
  private static final String KEPT = "kept-columns";

  private final SourceTable source;
  private final Mapping mapping;
  private final TableStore store;
  private final List<String> changes = new ArrayList<>();
  private final List<String> retyped = new ArrayList<>();
  private final List<String> dropped;
  private final Set<String> kept = new TreeSet<>();
  private final boolean needsOldRows;

  /** Compares the source with a loaded table. */
  public SourceSchema(SourceTable source, Mapping mapping, TableStore store) throws SQLException {
    this.source = source;
    this.mapping = mapping;
    this.store = store;
    Map<String, String> properties = store.state().properties();
    Map<?, ?> loaded =
        (Map<?, ?>) requireNonNull(JsonValues.parse(properties.getOrDefault(TYPES, "{}")));
    TableLayout layout = store.layout();
    dropped = new ArrayList<>(layout.names());
    for (SourceColumn column : source.columns()) {
      ColumnSpec target = layout.columnFor(column.name());
      if (target == null) {
        changes.add(column.name() + " is new");
        continue;
      }
      dropped.remove(target.name());
      if (loaded.get(column.name()) instanceof String was && !was.equals(column.typeName())) {
        changes.add("%s was %s and is now %s".formatted(column.name(), was, column.typeName()));
        retyped.add(target.name());
      }
    }
    needsOldRows = !changes.isEmpty();
    dropped.forEach(name -> changes.add(name + " is gone"));
    kept.addAll(StateTables.listIn(properties, KEPT));
    kept.retainAll(layout.users().types().keySet());
    kept.removeIf(
        name ->
            source.columns().stream()
                .anyMatch(column -> layout.users().nameFor(column.name()).equals(name)));
    dropped.stream().filter(name -> !layout.users().types().containsKey(name)).forEach(kept::add);
  }

  /** Says what has changed, if anything has. */
  public Optional<String> change() {
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "the columns of " + source.name() + " have changed: " + String.join(", ", changes));
  }

  /** The columns that stet made, and whose data only the target still has. */
  public Set<String> kept() {
    return kept;
  }

  /**
   * Gives the table the source's columns. If old rows lack something, the checkpoint goes back to
   * the start. That is committed first, since MariaDB commits at each change of a column.
   */
  public void follow(boolean dropsColumns) throws SQLException {
    if (!changes.isEmpty()) {
      ColumnInference inference = inference(mapping, store);
      dropped.forEach(inference::remove);
      retyped.forEach(inference::forgetType);
      TableLayout layout = withSourceColumns(inference, source, mapping, store, retyped);
      refuseNewTypeOfKey(layout);
      store.state().begin();
      if (needsOldRows) {
        Checkpoint.NONE.saveTo(store.state());
      }
      store.state().setList(KEPT, kept);
      store.commit();
      convert(layout);
      store.state().begin();
      saveTypes(source, store);
      store.commit();
    }
    if (dropsColumns && !kept.isEmpty()) {
      store.state().begin();
      for (String column : kept) {
        store.dropColumn(column);
      }
      store.state().setList(KEPT, List.of());
      store.commit();
    }
  }

  /**
   * Old rows would no longer be found by their keys. Only an integer is spelled the same in any
   * type.
   */
  private void refuseNewTypeOfKey(TableLayout layout) {
    for (ColumnSpec key : store.layout().keyColumns()) {
      if (key.type() != ColumnType.INTEGER && key.type() != layout.typeOf(key.name())) {
        throw needsRebuild(key.name() + " is part of the key");
      }
    }
  }

  private void convert(TableLayout layout) throws SQLException {
    try {
      store.grow(layout);
    } catch (SQLException e) {
      if (retyped.isEmpty()) {
        throw e;
      }
      throw needsRebuild("the target cannot follow: " + store.database().address().describe(e));
    }
  }

  private StetException needsRebuild(String why) {
    return new StetException(
        StetException.Kind.GUARD,
        change().orElse("") + ", and " + why + ". Rebuild the table with --force.");
  }

  /**
   * Takes a table's columns from a server, which knows their types even where all values are NULL.
   */
  static void prepare(SourceTable source, Mapping mapping, TableStore store) throws SQLException {
    if (!mapping.followsSource()) {
      source.requireZone(store.layout());
      return;
    }
    TableLayout layout =
        withSourceColumns(inference(mapping, store), source, mapping, store, List.of());
    source.requireZone(layout);
    if (!layout.sameAs(store.layout())) {
      store.grow(layout);
    }
    if (store.layout().isEmpty() || !store.state().properties().containsKey(TYPES)) {
      store.state().begin();
      saveTypes(source, store);
    }
  }

  private static ColumnInference inference(Mapping mapping, TableStore store) {
    return new ColumnInference(store.layout(), mapping.rowKey(), store.dialect()::checkName);
  }

  private static void saveTypes(SourceTable source, TableStore store) throws SQLException {
    Map<String, String> types = new LinkedHashMap<>();
    source.columns().forEach(column -> types.put(column.name(), column.typeName()));
    store.state().setProperty(TYPES, Json.write(types));
  }

  private static TableLayout withSourceColumns(
      ColumnInference inference,
      SourceTable source,
      Mapping mapping,
      TableStore store,
      List<String> retyped)
      throws SQLException {
    try {
      for (SourceColumn column : source.columns()) {
        ColumnType type = column.type();
        ColumnSpec held = store.layout().columnFor(column.name());
        boolean open = held == null || retyped.contains(held.name());
        if (open
            && source.dialect().product().equals(store.dialect().product())
            && keepsType(column, mapping, store)) {
          boolean exactNumber = type == ColumnType.INTEGER || type == ColumnType.DECIMAL;
          boolean bit = type == ColumnType.BOOLEAN && store.dialect() instanceof MariaDb;
          inference.addVerbatim(
              column.name(),
              exactNumber ? requireNonNull(type) : bit ? ColumnType.INTEGER : ColumnType.TEXT,
              requireNonNull(column.exactType()));
        } else if (type != null) {
          inference.add(column.name(), type);
        }
      }
      return inference.layout();
    } catch (BadRecord e) {
      throw StetException.invalid("columns", e.reason() + ". Name the columns to keep");
    }
  }

  /** A job with a timezone asks for its local times to become instants. */
  private static boolean keepsType(SourceColumn column, Mapping mapping, TableStore store)
      throws SQLException {
    String type = column.exactType();
    if (type == null
        || (column.kind() == SourceColumn.SqlType.LOCAL_TIME
            && !mapping.zone().equals(ZoneOffset.UTC))) {
      return false;
    }
    UserColumns users = store.layout().users();
    boolean key = RawRecord.lacking(mapping.key(), List.of(column.name())).isEmpty();
    return users.types().getOrDefault(users.nameFor(column.name()), type).equals(type)
        && store.dialect().declare(type, key ? mapping.key().size() : 0) != null
        && store.dialect().hasType(store.database(), type);
  }
}
