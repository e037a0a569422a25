package dev.stet.records;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.recipe.Recipe;
import dev.stet.records.load.Checkpoint;
import dev.stet.records.load.FileMemory;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.map.TableLayout;
import dev.stet.records.read.ResumePoint;
import dev.stet.records.sql.Database;
import dev.stet.records.sql.SqliteFile;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.store.TableSwap;
import dev.stet.records.value.JsonValues;
import dev.stet.report.RecipeChange;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The job's table during one operation: the connection, the lock and the stored state. */
final class Target implements AutoCloseable {
  private static final String RECIPE = "recipe";
  private static final String PLACE = "from schema";
  private static final String RECONCILED = "reconciled";
  private static final String AUDITED = "audited";

  /** What an operation may do. All but LOOK take the lock. */
  enum Access {
    LOOK,
    COMPARE,
    WRITE
  }

  final RecordJob job;
  private final Instant opened = Instant.now();
  private @Nullable Database db;
  private @Nullable Closeable lock;
  private @Nullable TableStore store;
  private String table;
  private Recipe recipe;
  private boolean exists;
  private Map<String, String> properties = Map.of();
  private Set<ResumePoint.Encoding> encodings = Set.of();

  /** The table is the job's own, or one of the many that it keeps. */
  Target(RecordJob job, String table) {
    this.job = job;
    this.table = table;
    recipe = job.recipe;
  }

  /** Adds to the recipe what only the source's server can tell, since a search path decides it. */
  void sourceIsIn(String place) {
    SortedMap<String, String> parts = new TreeMap<>(job.recipe.parts());
    parts.put(PLACE, place);
    recipe = Recipe.of(parts);
  }

  void open(Access access) throws SQLException, IOException {
    Path file = job.target.file();
    if (file != null && access == Access.WRITE && !Files.isDirectory(file.resolveSibling("."))) {
      Files.createDirectories(file.getParent());
    } else if (file != null && access == Access.LOOK && !Files.exists(file)) {
      return;
    }
    if (file != null && access == Access.WRITE && !Files.exists(file, NOFOLLOW_LINKS)) {
      SqliteFile.create(file, job.source.files());
    }
    db =
        new Database(
            job.target, access == Access.WRITE ? Database.Use.WRITE : Database.Use.INSPECT);
    if ((job.makesSchema || !job.tables.isEmpty()) && !ensureSchema(db, access)) {
      db.close();
      db = null;
      return;
    }
    table = db.dialect().enter(db, table);
    if (access != Access.LOOK) {
      lock = db.dialect().lock(db, table);
    }
    db.commit();
    boolean known = StateTables.exists(db);
    if (access == Access.WRITE) {
      if (!known) {
        StateTables.create(db);
      }
      TableSwap.recover(db, table);
    }
    if (known || access == Access.WRITE) {
      store = TableStore.live(db, table);
    }
    reread();
  }

  /** Makes the table's schema if this operation writes. Returns false if a look finds none. */
  private boolean ensureSchema(Database opening, Access access) throws SQLException {
    if (opening.dialect().withoutSchema(table).equals(table)) {
      return true;
    }
    String schema = table.substring(0, table.indexOf('.'));
    if (opening.hasSchema(schema)) {
      return true;
    }
    if (access == Access.WRITE) {
      opening.execute("CREATE SCHEMA " + opening.quote(schema));
    }
    return access != Access.LOOK;
  }

  /** Reads the stored state again. */
  void reread() throws SQLException {
    exists = requireNonNull(db).has(table);
    properties = store == null ? Map.of() : store.state().properties();
    if (isLoaded() && !recipeChanges().isEmpty()) {
      encodings =
          loadedFiles().stream().map(file -> file.resume().encoding()).collect(Collectors.toSet());
    }
  }

  /** Whether the table is there, and has a checkpoint. */
  boolean isLoaded() {
    return exists && properties.containsKey(RECIPE) && !store().layout().isEmpty();
  }

  /** Whether a table of its name is there that stet did not make. */
  boolean isForeign() {
    return exists && !isLoaded();
  }

  List<String> identity() throws SQLException {
    return requireNonNull(db).identity(db.named(table));
  }

  boolean hasRows() throws SQLException {
    return requireNonNull(db).hasRows(table);
  }

  boolean hasState() {
    return store != null;
  }

  TableStore store() {
    return requireNonNull(store);
  }

  List<LoadedFile> loadedFiles() throws SQLException {
    return isLoaded() ? store().state().loadedFiles() : List.of();
  }

  Checkpoint checkpoint() {
    return isLoaded() ? Checkpoint.of(properties) : Checkpoint.NONE;
  }

  List<RecipeChange> changes() {
    return isLoaded()
        ? recipeChanges().stream()
            .filter(change -> !namesCharsetInUse(change) && !namesSameSource(change))
            .toList()
        : List.of();
  }

  /**
   * Whether the change only declares the charset in which the loaded files were read. Earlier
   * releases chose one by themselves.
   */
  private boolean namesCharsetInUse(RecipeChange change) {
    if (!change.part().equals("encoding")) {
      return false;
    }
    if (change.recorded().isPresent()) {
      return change.recorded().get().equals("UTF-8") && change.current().isEmpty();
    }
    boolean anyWindows = encodings.contains(ResumePoint.Encoding.WINDOWS_1252);
    String charset = change.current().orElseThrow();
    return charset.equals("windows-1252")
        ? anyWindows || !encodings.contains(ResumePoint.Encoding.UTF8)
        : charset.startsWith("UTF-") && !anyWindows;
  }

  /** Whether the change is only in how much is known of the source, or in how it is spelled. */
  private boolean namesSameSource(RecipeChange change) {
    if (change.part().equals(PLACE)) {
      return change.recorded().isEmpty() || change.current().isEmpty();
    }
    return change.part().equals("from")
        && job.source instanceof SourceQuery query
        && change.recorded().equals(Optional.of(query.address().formerName()));
  }

  private List<RecipeChange> recipeChanges() {
    SortedMap<String, String> parts = new TreeMap<>();
    ((Map<?, ?>) requireNonNull(JsonValues.parse(requireNonNull(properties.get(RECIPE)))))
        .forEach((name, value) -> parts.put(name.toString(), value.toString()));
    return recipe.changesFrom(Recipe.of(parts));
  }

  /** When the table was last loaded whole, or was made to hold exactly what the source has. */
  Optional<Instant> reconciledAt() {
    return Optional.ofNullable(properties.get(RECONCILED)).map(Instant::parse);
  }

  boolean isDueToReconcile() {
    return job.reconcile != null && isOlder(RECONCILED, job.reconcile);
  }

  boolean isDueToAudit() {
    return isOlder(RECONCILED, job.audit) && isOlder(AUDITED, job.audit);
  }

  private boolean isOlder(String property, Duration period) {
    String last = properties.get(property);
    return isLoaded()
        && (last == null
            || Duration.between(Instant.parse(last), opened).abs().compareTo(period) >= 0);
  }

  /** Notes that the table was compared with the whole source, and mended. */
  void markCompared(boolean withDeletes) throws SQLException {
    store().state().setProperty(withDeletes ? RECONCILED : AUDITED, opened);
  }

  /** Numbers of loads are never used twice, since rejects of files that are gone keep theirs. */
  private Map<String, String> firstProperties() {
    return Map.of(
        RECIPE,
        Json.write(recipe.parts()),
        RECONCILED,
        opened.toString(),
        StateTables.LAST_LOAD,
        properties.getOrDefault(StateTables.LAST_LOAD, "0"));
  }

  /** If the table is missing, creates it and forgets its old checkpoint. */
  void ensureTable() throws SQLException {
    if (!exists) {
      store().startAfresh(firstProperties(), job.mapping.declared());
      return;
    }
    if (!job.mapping.columns().isEmpty()) {
      // The job may list its columns in another order than it did before.
      store().useLayout(store().withUserColumns(job.mapping.declared()));
    }
    if (isLoaded() && changes().isEmpty() && !recipeChanges().isEmpty()) {
      store().state().begin();
      store().state().setProperty(RECIPE, Json.write(recipe.parts()));
      store().commit();
      reread();
    }
  }

  /** Makes empty scratch tables, with the columns that the job declares or else with these. */
  TableStore scratch(TableLayout inferred) throws SQLException {
    TableLayout layout = job.mapping.columns().isEmpty() ? inferred : job.mapping.declared();
    TableStore scratch =
        TableStore.scratch(
            requireNonNull(db), table, store == null ? layout : store.withUserColumns(layout));
    scratch.state().setProperties(firstProperties());
    if (isLoaded()) {
      scratch.state().setProperties(FileMemory.forAnotherReading(properties, changes().isEmpty()));
    }
    scratch.commit();
    return scratch;
  }

  @Override
  public void close() throws SQLException, IOException {
    try (Closeable _ = lock) {
      if (db != null) {
        db.close();
      }
    }
  }
}
