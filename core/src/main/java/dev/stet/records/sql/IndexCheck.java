package dev.stet.records.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks a database's planner whether it can find a range of cursors without a scan. */
public final class IndexCheck {
  private IndexCheck() {}

  public static boolean serves(Database db, String query) throws SQLException {
    try (Statement statement = db.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      return switch (db.dialect()) {
        case Sqlite _ ->
            plan(statement, "EXPLAIN QUERY PLAN " + query, "detail").stream()
                .anyMatch(
                    step ->
                        step.startsWith("SEARCH")
                            && step.contains(">?")
                            && !step.contains("AUTOMATIC"));
        case Postgres _ -> {
          // It would rather scan a small table, index or none.
          statement.execute("SET LOCAL enable_seqscan = off");
          yield plan(statement, "EXPLAIN " + query, "QUERY PLAN").stream()
              .anyMatch(step -> step.contains("Index Cond") && step.contains(">="));
        }
        // MySQL's default is a tree, which has no such column.
        case MariaDb _ ->
            !plan(statement, "EXPLAIN FORMAT=TRADITIONAL " + query, "possible_keys").isEmpty();
      };
    } catch (SQLException mayNotExplain) {
      return true;
    } finally {
      db.rollback();
    }
  }

  private static List<String> plan(Statement statement, String sql, String column)
      throws SQLException {
    List<String> steps = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        Optional.ofNullable(rows.getString(column)).ifPresent(steps::add);
      }
    }
    return steps;
  }
}
