package dev.stet.records.store;

import static dev.stet.records.store.TableStore.ownName;

import dev.stet.job.StetException;
import dev.stet.records.map.TableLayout;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Puts a rebuilt table in the target's place, all or nothing.
 *
 * <p>If possible, one transaction empties, alters and fills the target, so that its views and
 * indexes stay. MariaDB commits at any change of the schema. There a copy is altered and filled,
 * and its checkpoint is committed under the copy's name. One RENAME then swaps the tables. That
 * checkpoint belongs to the target exactly if the copy no longer exists.
 */
public final class TableSwap {
  /** The errors of MariaDB and MySQL for dropping a table that a foreign key refers to. */
  private static final Set<Integer> REFERRED_TO = Set.of(1217, 1451, 3730);

  private final Database db;
  private final TableStore live;
  private final TableStore built;

  public TableSwap(TableStore live, TableStore built) {
    this.db = live.db;
    this.live = live;
    this.built = built;
  }

  static StateTables currentState(Database db, String table) throws SQLException {
    return isRenamed(db, table) ? pending(db, table) : StateTables.of(db, table);
  }

  private static StateTables pending(Database db, String table) {
    return StateTables.of(db, ownName("next", table));
  }

  private static boolean isRenamed(Database db, String table) throws SQLException {
    return !db.dialect().hasTransactionalSchema()
        && !pending(db, table).properties().isEmpty()
        && !db.has(ownName("next", table));
  }

  /** Finishes a swap and returns true, or undoes any that cannot be. The caller holds the lock. */
  public static boolean recover(Database db, String table) throws SQLException {
    if (db.dialect().hasTransactionalSchema()) {
      return false;
    }
    if (!dropOld(db, table)) {
      if (!isRenamed(db, table)) {
        throw new StetException(
            StetException.Kind.CANNOT_RUN,
            "a foreign key refers to %s, which a rebuild has replaced. Make it refer to %s."
                .formatted(ownName("old", table), table));
      }
      rename(db, table, "next", "old");
    }
    boolean swapped = isRenamed(db, table);
    if (swapped) {
      StateTables.of(db, table).copyFrom(pending(db, table));
    }
    pending(db, table).clear();
    db.commit();
    for (String kind : List.of("next", "old")) {
      String name = ownName(kind, table);
      if (db.has(name) || db.has(ownName("tombstones", name))) {
        db.execute(
            "DROP TABLE IF EXISTS " + db.quoteAll(List.of(name, ownName("tombstones", name))));
      }
    }
    return swapped;
  }

  /** A foreign key follows a table that is renamed. One that the catalog hides shows only here. */
  private static boolean dropOld(Database db, String table) throws SQLException {
    try {
      new SqlTable(db, ownName("old", table), TableLayout.NONE, false).drop();
      return true;
    } catch (SQLException e) {
      if (!REFERRED_TO.contains(e.getErrorCode())) {
        throw e;
      }
      return false;
    }
  }

  /** In one step, moves the table and its tombstones aside, and puts two others in their place. */
  private static void rename(Database db, String table, String aside, String replacement)
      throws SQLException {
    StringJoiner rename = new StringJoiner(", ", "RENAME TABLE ", "");
    for (List<String> move :
        List.of(
            List.of(table, ownName(aside, table)), List.of(ownName(replacement, table), table))) {
      rename.add(db.quote(move.getFirst()) + " TO " + db.quote(move.getLast()));
      String tombstones = ownName("tombstones", move.getFirst());
      if (db.has(tombstones)) {
        rename.add(db.quote(tombstones) + " TO " + db.quote(ownName("tombstones", move.getLast())));
      }
    }
    db.execute(rename.toString());
  }

  /** Refuses a rebuild if emptying the table would change other tables, which stet cannot fill. */
  public static void refuseIfCascading(TableStore live) throws SQLException {
    List<String> keys = live.dialect().cascades(live.db, live.name);
    if (!keys.isEmpty()) {
      throw Dialect.rebuildRefused(
          "a rebuild empties "
              + live.name
              + " first, so these foreign keys would delete or change other rows",
          keys);
    }
  }

  public void run() throws SQLException {
    live.state().begin();
    TableLayout old = live.layout();
    TableLayout layout = built.layout();
    boolean same = layout.sameAs(old) && live.lostColumns().isEmpty();
    if (same || db.dialect().hasTransactionalSchema()) {
      db.dialect().clearForRefill(db, live.name, built.name, layout.keyNames());
      live.useLayout(layout);
      if (same) {
        live.tombstones().clear();
      } else {
        alter(live, old);
      }
      fill(live);
    } else {
      byRename(old, layout);
    }
  }

  private void byRename(TableLayout old, TableLayout layout) throws SQLException {
    refuseIfReferenced();

    TableStore next =
        new TableStore(db, ownName("next", live.name), pending(db, live.name), layout);
    db.execute("CREATE TABLE " + db.quote(next.name) + " LIKE " + db.quote(live.name));
    alter(next, old);
    fill(next);
    rename(db, live.name, "old", "next");
    if (!recover(db, live.name)) {
      throw referenced(List.of("one in a table that this user may not see"));
    }
    live.useLayout(layout);
  }

  /** Refuses a rename if triggers or foreign keys would be dropped with the old table. */
  private void refuseIfReferenced() throws SQLException {
    List<String> references =
        db.texts(
            "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = database() AND event_object_table = ?"
                + " UNION SELECT constraint_name FROM information_schema.referential_constraints"
                + " WHERE (database(), ?) IN ((constraint_schema, table_name), (unique_constraint_schema, referenced_table_name))",
            live.name,
            live.name);
    if (!references.isEmpty()) {
      throw referenced(references);
    }
  }

  private StetException referenced(List<String> references) {
    return Dialect.rebuildRefused(
        "new columns need a new table "
            + live.name
            + " here, which would lose its triggers and foreign keys",
        references);
  }

  private void alter(TableStore store, TableLayout old) throws SQLException {
    store.rows().alterFrom(old, ownName("key", live.name));
    store.tombstones().drop();
    store.tombstones().create(false);
  }

  private void fill(TableStore store) throws SQLException {
    store.rows().copyFrom(built.rows());
    store.tombstones().copyFrom(built.tombstones());
    store.state().copyFrom(built.state());
    store.state().setProperty(TableStore.LAYOUT, store.layout().stored());
    db.commit();
  }
}
