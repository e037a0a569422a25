package dev.stet.records.load;

import dev.stet.files.Causes;
import dev.stet.job.StetException;
import dev.stet.records.load.FileMatches.FileMatch;
import dev.stet.records.load.LoadResult.LoadReason;
import dev.stet.records.map.FieldCensus;
import dev.stet.records.map.LayoutTooNarrow;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Mode;
import dev.stet.records.map.TableLayout;
import dev.stet.records.map.VersionReader;
import dev.stet.records.read.BadFile;
import dev.stet.records.store.Interrupts;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.RecordCounter;
import dev.stet.records.store.TableStore;
import dev.stet.records.store.Ties;
import dev.stet.records.value.Accepted;
import dev.stet.records.value.BadRecord;
import java.io.EOFException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Loads files, each in one transaction with its entry in the checkpoint. */
public final class FileLoader {

  /** For fewer bytes than this, a second thread costs more than it saves. */
  private static final int READ_AHEAD_BYTES = 256 << 10;

  private static final int BATCHES_AHEAD = 4;

  private final LoadSettings settings;
  private final Mapping mapping;
  private final TableStore store;
  private final FileMatches matches;
  private final FileMemory memory;
  private final FieldCensus census;
  private final FileOrderCheck order;
  private final GoneFiles gone;

  /** The table whose values the files replace. It is null where they replace none. */
  private @Nullable TableStore replaced;

  /** Hears why the guard would stop the run. */
  private Consumer<String> guard = _ -> {};

  private boolean marksRejects;
  private boolean searchedAll;
  private @Nullable LoadedFile latest;

  /** The files must have been matched with the checkpoint of the target. */
  public FileLoader(LoadSettings settings, TableStore store, FileMatches matches, boolean mayDelete)
      throws SQLException {
    this.settings = settings;
    this.store = store;
    this.matches = matches;
    mapping = settings.mapping();
    memory = new FileMemory(store);
    census = new FieldCensus(mapping, memory.seenFields());
    order = new FileOrderCheck(matches);
    gone = new GoneFiles(settings, store, matches, mayDelete);
    replaced = mapping.mode() == Mode.APPEND ? null : store;
  }

  /** Loads what is new into the target itself. */
  public void loadNew() throws SQLException {
    guard =
        why -> {
          throw new StetException(StetException.Kind.GUARD, why);
        };
    List<FileMatch> due = matches.all().stream().filter(FileMatch::isDue).toList();
    store.state().begin();
    gone.recordMoves();
    memory.commitKeepingPlaces(
        due.stream().map(match -> match.file().path()).collect(Collectors.toSet())::contains);
    gone.lostEnds()
        .forEach(
            (path, why) -> settings.report(LoadResult.failed(path, LoadReason.CHANGED, 0, why)));
    for (FileMatch match : due) {
      String path = match.file().path();
      boolean loaded = false;
      if (!match.isLoaded() && settings.isSettling(match.file())) {
        settings.warn(path + " may still be arriving, so it is left for a later run.");
      } else if (!gone.lostEnds().containsKey(path)) {
        LoadResult result = loadToItsEnd(match);
        settings.report(result);
        loaded = result.error() == null;
      }
      if (!loaded
          && match.known() == null
          && mapping.mode() == Mode.MERGE
          && !match.equals(due.getLast())) {
        memory.keepPlaceOf(path);
      }
    }
    census.warning().ifPresent(settings::warn);
  }

  /**
   * Loads every file whole, into an empty store. Those that were loaded before come first, as they
   * did then.
   */
  public void loadAll() throws SQLException {
    for (FileMatch match :
        matches.all().stream()
            .sorted(Comparator.comparing(each -> each.known() == null))
            .toList()) {
      boolean ended = match.isLoaded() || settings.hasStoppedChanging(match.file());
      settings.report(
          !match.isLoaded() && settings.isSettling(match.file())
              ? LoadResult.failed(
                  match.file().path(),
                  LoadReason.REBUILD,
                  0,
                  "it may still be arriving. Run again once it has settled")
              : load(reading(match, true, ended), LoadReason.REBUILD));
    }
    census.warning().ifPresent(settings::warn);
  }

  /**
   * Loads an export into an empty store, with which the target is then compared. The key of a
   * rejected record is marked, so that the comparison skips it.
   *
   * @param target null if it has no rows yet
   * @param objections hears why the guard must keep the target as it is
   */
  public void loadExport(@Nullable TableStore target, Consumer<String> objections)
      throws SQLException {
    marksRejects = true;
    replaced = target;
    guard = objections;
    loadAll();
  }

  /** The whole lines of a file are committed even if its last line then fails for good. */
  private LoadResult loadToItsEnd(FileMatch match) throws SQLException {
    LoadResult result = load(reading(match, false, match.isLoaded()), match.reason());
    LoadedFile loaded = latest;
    if (result.error() != null || loaded == null || loaded.waiting().isEmpty()) {
      return result;
    }
    // Until the table exists, the next run would not know that this line has waited.
    if (!settings.hasStoppedChanging(match.file()) && !store.layout().isEmpty()) {
      settings.warn(
          loaded.path()
              + ": its last line has no newline and does not parse, so it waits for the next run: "
              + loaded.waiting());
      return result;
    }
    LoadResult end =
        load(reading(new FileMatch(match.file(), loaded, true), false, true), match.reason());
    end.counter().add(result.counter());
    return end;
  }

  private FileParser.Reading reading(FileMatch match, boolean whole, boolean ended) {
    return new FileParser.Reading(
        match, whole, ended, match.known() == null ? memory.placeOf(match.file().path()) : 0);
  }

  /** Loads one file. If the table needs more or wider columns for it, it is read twice more. */
  private LoadResult load(FileParser.Reading reading, LoadReason reason) throws SQLException {
    SourceFile file = reading.match().file();
    if (file.problem() != null) {
      return LoadResult.failed(file.path(), reason, 0, file.problem());
    }
    RecordCounter counter = new RecordCounter();
    String error;
    try {
      try {
        attempt(reading, counter);
      } catch (LayoutTooNarrow e) {
        store.rollback();
        try (FileParser parser = open(reading, versions(reading))) {
          TableLayout wider = parser.learn();
          checkColumns(file, wider.changesFrom(store.layout()));
          store.grow(wider);
        }
        counter = new RecordCounter();
        attempt(reading, counter);
      }
      return new LoadResult(file.path(), reason, counter, null);
    } catch (EOFException e) {
      error = "the gzip data ends too soon. It may still be arriving";
    } catch (IOException e) {
      error = Causes.of(e);
    } catch (LayoutTooNarrow | BadRecord e) {
      error = String.valueOf(e.getMessage());
    } catch (SQLException e) {
      error = "the target refuses a row of it: " + store.describeRefusal(e);
    }
    Interrupts.check();
    store.rollback();
    return LoadResult.failed(file.path(), reason, counter.read, error);
  }

  private FileParser open(FileParser.Reading reading, VersionReader versions) throws IOException {
    // Every export has the same number, so that a row which stays the same is not written again.
    long lastLoad = mapping.mode() == Mode.SNAPSHOT ? 0 : memory.lastLoad();
    return new FileParser(settings, reading, store, versions, census, lastLoad);
  }

  private VersionReader versions(FileParser.Reading reading) {
    LoadedFile known = reading.match().known();
    Set<String> notes = new HashSet<>(known == null ? Set.of() : known.notes());
    notes.removeIf(note -> reading.whole() && !note.equals(LoadedFile.GROWN));
    notes.addAll(memory.columnNotes());
    if (known != null && !reading.match().isLoaded()) {
      notes.add(LoadedFile.GROWN);
    }
    return new VersionReader(mapping, memory.cursorType(), notes);
  }

  private void attempt(FileParser.Reading reading, RecordCounter counter)
      throws IOException, SQLException {
    FileMatch match = reading.match();
    LoadedFile known = match.known();
    VersionReader versions = versions(reading);
    try (FileParser parser = open(reading, versions)) {
      parser.checkHeader();
      checkColumns(
          match.file(),
          parser.lackingColumns().orElse(List.of()).stream()
              .filter(column -> !memory.lackingColumns().contains(column))
              .map(column -> column + " is gone")
              .toList());
      store.state().begin();
      if (!reading.whole() && known != null && known.hasProvisionalRow()) {
        parser.revisitProvisional(store.merger());
      }
      KeptRecords kept = gone.deleteReplaced(match, counter);
      write(reading, parser, kept, counter);
      match.file().requireUnchanged();
      if (kept != null) {
        kept.objection(match.file().path()).ifPresent(guard);
      }
      LoadedFile loaded = parser.loadedFile(versions.notes());
      refuseLosses(match, loaded, counter);
      store.state().save(loaded);
      gone.retire(loaded.path());
      memory.commitFile(loaded, parser, census.seen(), versions.kind());
      order.add(match.file(), loaded);
      latest = loaded;
      parser.warningOfShortRows().ifPresent(settings::warn);
    }
  }

  private void write(
      FileParser.Reading reading,
      FileParser parser,
      @Nullable KeptRecords kept,
      RecordCounter counter)
      throws IOException, SQLException {
    SourceFile file = reading.match().file();
    LoadedFile known = reading.match().known();
    WipeCheck wipes =
        replaced == null
            ? null
            : new WipeCheck(
                settings,
                file,
                store.layout(),
                replaced.equals(store) ? store.merger() : replaced.mergerFor(store.layout()),
                marksRejects);
    ReadAhead.BatchSupplier<RowBatch, IOException> parsed = () -> parser.next(marksRejects);
    long unread = file.length() - (known == null || reading.whole() ? 0 : known.length());
    try (ReadAhead<RowBatch, IOException> ahead =
        unread < READ_AHEAD_BYTES
            ? null
            : new ReadAhead<>(BATCHES_AHEAD, parsed, batch -> batch.size() == 0)) {
      ReadAhead.BatchSupplier<RowBatch, IOException> batches = ahead == null ? parsed : ahead::next;
      for (RowBatch batch = batches.next(); batch.size() > 0; batch = batches.next()) {
        Interrupts.check();
        if (wipes != null) {
          wipes.check(batch);
        }
        if (kept != null) {
          kept.see(batch);
        }
        batch.writeTo(store, counter);
      }
    } finally {
      counter.read = parser.read();
    }
  }

  private void checkColumns(SourceFile file, List<String> changes) {
    if (!changes.isEmpty()
        && !store.layout().isEmpty()
        && mapping.followsSource()
        && !settings.followsSchema()) {
      guard.accept(
          "the columns have changed in "
              + file.path()
              + ": "
              + String.join(", ", changes)
              + "\nThat file was not loaded. To follow the source this once, add --on-schema-change follow.");
    }
  }

  /**
   * Fails a file whose rows are written but not committed, if a record would be lost or misplaced.
   */
  private void refuseLosses(FileMatch match, LoadedFile loaded, RecordCounter counter)
      throws IOException, SQLException {
    Ties ties = store.merger().takeTies();
    if (mapping.cursor() == null && !mapping.accepts(Accepted.REPEATED_KEYS)) {
      refuse(ties.repeatedKey(loaded.loads().stream().map(LoadedFile.Load::number).toList()));
    }
    if (!match.isLoaded() && !mapping.accepts(Accepted.FILE_ORDER)) {
      order.check(match, ties);
    }
    gone.checkEndOfLog(match, counter);
    if (counter.read > 0 && census.objection().isPresent()) {
      searchForFields();
      refuse(census.objection());
    }
  }

  /** A field that the job names may first occur in a later file. */
  private void searchForFields() {
    for (FileMatch match : searchedAll ? List.<FileMatch>of() : matches.all()) {
      try {
        match
            .file()
            .search(
                mapping,
                raw -> {
                  census.count(raw);
                  return !census.hasSeenAll();
                });
      } catch (IOException _) {
        // Loading that file says what is wrong with it.
      }
    }
    searchedAll = true;
  }

  private static void refuse(Optional<String> why) throws BadFile {
    if (why.isPresent()) {
      throw new BadFile(why.get());
    }
  }
}
