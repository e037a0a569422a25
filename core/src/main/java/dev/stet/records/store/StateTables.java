package dev.stet.records.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stet.files.Ids;
import dev.stet.files.Json;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.records.map.Row;
import dev.stet.records.map.TableLayout;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.Sqlite;
import dev.stet.records.value.ColumnType;
import dev.stet.records.value.JsonValues;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One target's rows in stet's own tables, whose format docs/architecture.md describes. */
public final class StateTables {
  /** The property that holds the greatest number of a load so far. */
  public static final String LAST_LOAD = "last-load";

  /** The property that says whether the cursor is an integer or a timestamp. */
  public static final String CURSOR_TYPE = "cursor-type";

  private static final String NOTES = "notes-";
  private static final int FORMAT = 1;
  private static final String LIVE = "_stet_";
  private static final String SCRATCH = "_stet_scratch_";
  private static final int RUNS_KEPT = 400;
  private static final int LOADS_PER_STATEMENT = 10_000;

  /** Each table has the column target and then these. The first of them completes its key. */
  private enum StateTable {
    JOBS("name varchar(100), value TEXT"),
    FILES(
        "id bigint, path TEXT, state TEXT, digest TEXT, byte_length bigint, resume_offset bigint,"
            + " resume_line bigint, text_encoding TEXT, loads TEXT, tail_end bigint, waiting TEXT"),
    TAILS("load_number bigint, record TEXT, beneath TEXT"),
    REJECTS(
        "id varchar(100), load_number bigint, source TEXT, line bigint, reason TEXT, record TEXT, rejected_at TEXT"),
    RUNS("number bigint, run TEXT");

    static final List<StateTable> CHECKPOINT = List.of(JOBS, FILES, TAILS);

    final String definition;
    final String columns;
    final String key;

    StateTable(String definition) {
      this.definition = definition;
      columns = definition.replaceAll("(\\w+) [^,]+", "$1");
      key = definition.substring(0, definition.indexOf(' '));
    }
  }

  /** A bad record, whole. Its line is 0 if it is from a database. */
  public record Reject(long load, String source, long line, String reason, String record) {}

  private final Database db;
  private final String prefix;
  private final String target;

  private StateTables(Database db, String prefix, String target) {
    this.db = db;
    this.prefix = prefix;
    this.target = target;
  }

  static StateTables of(Database db, String target) {
    return new StateTables(db, LIVE, target);
  }

  /** Makes an empty set of temporary tables. */
  static StateTables scratch(Database db, String target) throws SQLException {
    StateTables state = new StateTables(db, SCRATCH, target);
    db.commit();
    state.createTables("TEMPORARY TABLE", EnumSet.range(StateTable.JOBS, StateTable.REJECTS));
    return state;
  }

  /** Whether the database has stet's tables. Refuses those of a newer format. */
  public static boolean exists(Database db) throws SQLException {
    long version = db.has("_stet_format") ? db.number("SELECT max(version) FROM _stet_format") : 0;
    if (version > FORMAT) {
      throw new StetException(
          StetException.Kind.NEWER_STATE,
          "%s: stet's tables there have format %d, from a newer version. This one knows format %d. Upgrade stet."
              .formatted(db.address(), version, FORMAT));
    }
    return version > 0;
  }

  /** The version is written last, so a set that was left unfinished is finished next time. */
  public static void create(Database db) throws SQLException {
    db.rollback();
    db.dialect().beginSetup(db);
    db.execute("CREATE TABLE IF NOT EXISTS _stet_format (version bigint PRIMARY KEY)");
    of(db, "").createTables("TABLE", EnumSet.allOf(StateTable.class));
    db.update(
        "INSERT INTO _stet_format VALUES (?)" + db.dialect().unlessPresent(List.of("version")),
        FORMAT);
    db.commit();
  }

  private void createTables(String kind, Set<StateTable> tables) throws SQLException {
    String text = db.dialect().typeOf(ColumnType.TEXT, TableLayout.NONE, false);
    for (StateTable table : tables) {
      db.execute(
          "CREATE %s IF NOT EXISTS %s (target varchar(255), %s, PRIMARY KEY (target, %s))%s"
              .formatted(
                  kind,
                  name(table),
                  table.definition.replace("TEXT", text),
                  table.key,
                  db.dialect().tableOptions()));
    }
  }

  /** Starts a transaction with a write, as SQLite needs if it is to wait for another writer. */
  public void begin() throws SQLException {
    db.commit();
    if (db.dialect() instanceof Sqlite) {
      db.update("DELETE FROM " + name(StateTable.JOBS) + " WHERE 1 = 0");
    }
  }

  /** The named values of the job, such as its recipe and its checkpoint. */
  public Map<String, String> properties() throws SQLException {
    return select(StateTable.JOBS, row -> Map.entry(row.getString(1), row.getString(2))).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Sets a property, or with null removes it. */
  public void setProperty(String name, @Nullable Object value) throws SQLException {
    if (value == null) {
      delete(StateTable.JOBS, " AND name = ?", name);
    } else {
      insert(
          StateTable.JOBS, db.dialect().orUpdate("target, name", "value"), name, value.toString());
    }
  }

  public void setProperties(Map<String, String> properties) throws SQLException {
    for (Map.Entry<String, String> property : properties.entrySet()) {
      setProperty(property.getKey(), property.getValue());
    }
  }

  /** Reads a property that holds a list of texts. An absent one is the empty list. */
  public static List<String> listIn(Map<String, String> properties, String name) {
    return JsonValues.parse(properties.getOrDefault(name, "[]")) instanceof List<?> list
        ? list.stream().map(String::valueOf).toList()
        : List.of();
  }

  public void setList(String name, Collection<String> texts) throws SQLException {
    setProperty(name, texts.isEmpty() ? null : Json.writeAscii(texts));
  }

  public List<LoadedFile> loadedFiles() throws SQLException {
    Map<String, String> properties = properties();
    return select(
        StateTable.FILES,
        row ->
            new LoadedFile(
                row.getLong(1),
                unescaped(row.getString(2)),
                LoadedFile.State.valueOf(row.getString(3)),
                row.getString(4),
                row.getLong(5),
                new ResumePoint(
                    row.getLong(6), row.getLong(7), ResumePoint.Encoding.valueOf(row.getString(8))),
                Stream.of(row.getString(9).split(" ")).map(LoadedFile.Load::parse).toList(),
                row.getLong(10),
                row.getString(11),
                Set.copyOf(listIn(properties, NOTES + row.getLong(1)))));
  }

  public void save(LoadedFile file) throws SQLException {
    delete(StateTable.FILES, " AND id = ?", file.id());
    insert(
        StateTable.FILES,
        "",
        file.id(),
        escaped(file.path()),
        file.state().name(),
        file.digest(),
        file.length(),
        file.resume().offset(),
        file.resume().lines(),
        file.resume().encoding().name(),
        file.loads().stream().map(LoadedFile.Load::stored).collect(Collectors.joining(" ")),
        file.provisionalEnd(),
        withoutNul(file.waiting()));
    if (!file.notes().isEmpty()) {
      setList(NOTES + file.id(), new TreeSet<>(file.notes()));
    }
  }

  /** Records that these files are no longer there. */
  public void markGone(Collection<LoadedFile> gone) throws SQLException {
    for (LoadedFile file : gone) {
      if (file.isPresent()) {
        save(file.at(file.path(), LoadedFile.State.REMOVED));
      }
    }
  }

  /** Each provisional row, with the newest final version of its key or the empty string. */
  List<List<String>> provisionalRows() throws SQLException {
    return select(StateTable.TAILS, row -> List.of(row.getString(2), row.getString(3)));
  }

  void deleteProvisionalRow(long load) throws SQLException {
    delete(StateTable.TAILS, " AND load_number = ?", load);
  }

  void saveProvisionalRow(long load, String record, String beneath) throws SQLException {
    deleteProvisionalRow(load);
    insert(StateTable.TAILS, "", load, record, beneath);
  }

  /** Keeps a bad record. One that is read again is kept only once. */
  public void keep(Reject reject) throws SQLException {
    insert(
        StateTable.REJECTS,
        db.dialect().unlessPresent(List.of("target", "id")),
        reject.line() > 0 ? reject.load() + ":" + reject.line() : Ids.hexOf(reject.record()),
        reject.load(),
        escaped(reject.source()),
        reject.line(),
        withoutNul(reject.reason()),
        withoutNul(reject.record()),
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
  }

  public long rejectCount() throws SQLException {
    return db.number(
        "SELECT count(*) FROM " + name(StateTable.REJECTS) + " WHERE target = ?", target);
  }

  public void addRun(String run) throws SQLException {
    long last =
        db.number("SELECT max(number) FROM " + name(StateTable.RUNS) + " WHERE target = ?", target);
    insert(StateTable.RUNS, "", last + 1, run);
    delete(StateTable.RUNS, " AND number <= ?", last + 1 - RUNS_KEPT);
  }

  public void removeRun(String run) throws SQLException {
    delete(StateTable.RUNS, " AND run = ?", run);
  }

  public List<String> runs() throws SQLException {
    return select(StateTable.RUNS, row -> row.getString(2));
  }

  /** Forgets the checkpoint, and the rejects that a full reading of the source would find again. */
  void clear() throws SQLException {
    List<String> loads = new ArrayList<>(List.of(Long.toString(Row.CURRENT)));
    for (LoadedFile file : loadedFiles()) {
      if (file.isPresent()) {
        file.loads().forEach(load -> loads.add(Long.toString(load.number())));
      }
    }
    for (int from = 0; from < loads.size(); from += LOADS_PER_STATEMENT) {
      List<String> some = loads.subList(from, Math.min(from + LOADS_PER_STATEMENT, loads.size()));
      delete(StateTable.REJECTS, " AND load_number IN (" + String.join(",", some) + ")");
    }
    for (StateTable table : StateTable.CHECKPOINT) {
      delete(table, "");
    }
  }

  /** Replaces the checkpoint with that of other tables, and adds their rejects. */
  public void copyFrom(StateTables other) throws SQLException {
    clear();
    for (StateTable table : StateTable.CHECKPOINT) {
      db.update(copySql(other, table), target, other.target);
    }
    copyRejects(other);
  }

  public void copyRejects(StateTables other) throws SQLException {
    String unlessKept =
        " AND id NOT IN (SELECT id FROM " + name(StateTable.REJECTS) + " WHERE target = ?)";
    db.update(copySql(other, StateTable.REJECTS) + unlessKept, target, other.target, target);
  }

  private String copySql(StateTables other, StateTable table) {
    return "INSERT INTO %s (target, %s) SELECT ?, %2$s FROM %3$s WHERE target = ?"
        .formatted(name(table), table.columns, other.name(table));
  }

  private String name(StateTable table) {
    return prefix + table.name().toLowerCase(Locale.ROOT);
  }

  private <T> List<T> select(StateTable table, Database.RowReader<T> reader) throws SQLException {
    return db.query(
        "SELECT "
            + table.columns
            + " FROM "
            + name(table)
            + " WHERE target = ? ORDER BY "
            + table.key,
        reader,
        target);
  }

  private void insert(StateTable table, String clause, Object... values) throws SQLException {
    String into = "INSERT INTO " + name(table) + " (target, " + table.columns + ")";
    db.update(into + " VALUES (?" + ",?".repeat(values.length) + ")" + clause, withTarget(values));
  }

  private void delete(StateTable table, String condition, Object... values) throws SQLException {
    db.update("DELETE FROM " + name(table) + " WHERE target = ?" + condition, withTarget(values));
  }

  private Object[] withTarget(Object... values) {
    return Stream.concat(Stream.of(target), Stream.of(values)).toArray();
  }

  /** Writes the percent sign, and each byte of a name that is not UTF-8, as %XX. */
  private static String escaped(String path) {
    return path.codePoints()
        .mapToObj(
            c ->
                c == '%' || (c >= 0xDC80 && c <= 0xDCFF)
                    ? "%%%02X".formatted(c & 0xFF)
                    : Character.toString(c))
        .collect(Collectors.joining());
  }

  private static String unescaped(String stored) {
    String latin1 = new String(stored.replace("+", "%2B").getBytes(UTF_8), ISO_8859_1);
    byte[] bytes = URLDecoder.decode(latin1, ISO_8859_1).getBytes(ISO_8859_1);
    return Names.decode(bytes);
  }

  /** PostgreSQL's text cannot hold a NUL character. */
  private static String withoutNul(String text) {
    return text.replace("\0", "\\u0000");
  }
}
