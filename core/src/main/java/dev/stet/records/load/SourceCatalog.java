package dev.stet.records.load;

import dev.stet.files.Glob;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Database.TableName;
import dev.stet.records.sql.DatabaseUrl;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds the tables of a source, and their keys. */
public final class SourceCatalog {
  /**
   * One table.
   *
   * @param name with its schema, unless that is the connection's default
   */
  public record ListedTable(String name, List<String> columns, List<String> primaryKey) {}

  private SourceCatalog() {}

  public static List<String> primaryKey(DatabaseUrl address, String table) {
    try (Database db = new Database(address, Database.Use.SOURCE)) {
      TableName found = db.dialect().locate(db, table);
      if (db.columnTypes(found).isEmpty()) {
        throw new SQLException("there is no table " + table + " that this user may see");
      }
      return db.primaryKey(found);
    } catch (SQLException e) {
      throw address.failure(e);
    }
  }

  /** The tables that a glob matches, and none that starts with an exclamation mark. */
  public static List<ListedTable> matching(DatabaseUrl address, List<String> globs) {
    List<Glob> wanted = globs(globs.stream().filter(glob -> !glob.startsWith("!")), "/");
    List<Glob> excluded =
        globs(
            globs.stream().filter(glob -> glob.startsWith("!")).map(glob -> glob.substring(1)), "");
    try (Database db = new Database(address, Database.Use.SOURCE)) {
      String home = db.schema();
      List<ListedTable> listed = new ArrayList<>();
      for (TableName table : db.tables()) {
        boolean atHome = table.schema().equals(home);
        String path = table.schema() + "/" + table.name();
        if ((matches(wanted, path) || (atHome && matches(wanted, table.name())))
            && !matches(excluded, path)) {
          listed.add(
              new ListedTable(
                  atHome ? table.name() : table.schema() + "." + table.name(),
                  List.copyOf(db.columnTypes(table).keySet()),
                  db.primaryKey(table)));
        }
      }
      return listed;
    } catch (SQLException e) {
      throw address.failure(e);
    }
  }

  /** A schema is matched as a folder would be. Without an anchor, a bare name is in any schema. */
  private static List<Glob> globs(Stream<String> written, String anchor) {
    return Glob.filtering(
        "tables", written.map(glob -> anchor + glob.replaceFirst("\\.", "/")).toList());
  }

  private static boolean matches(List<Glob> globs, String path) {
    return globs.stream().anyMatch(glob -> glob.matchesFile(path));
  }
}
