package dev.stet.records.load;

import dev.stet.files.Json;
import dev.stet.records.store.LoadedFile;
import dev.stet.records.store.StateTables;
import dev.stet.records.store.TableStore;
import dev.stet.records.value.ColumnReading;
import dev.stet.records.value.ColumnType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the files of a table have shown so far, beyond their rows. It is kept among the job's
 * properties.
 */
public final class FileMemory {
  private static final String SEEN_FIELDS = "seen-fields";
  private static final String LACKING = "lacking-columns";
  private static final String PLACES = "places";
  private static final String COLUMN_NOTES = "column-notes";

  private final TableStore store;
  private final StateTables state;
  private final Map<String, String> properties;

  FileMemory(TableStore store) throws SQLException {
    this.store = store;
    state = store.state();
    properties = new HashMap<>(state.properties());
  }

  /** Those of a table's properties that a reading of all its files cannot find again. */
  public static Map<String, String> forAnotherReading(
      Map<String, String> properties, boolean sameRecipe) {
    Map<String, String> kept = new HashMap<>(properties);
    kept.keySet().retainAll(sameRecipe ? Set.of(PLACES, LACKING, SEEN_FIELDS) : Set.of(PLACES));
    return kept;
  }

  long lastLoad() {
    return Long.parseLong(properties.getOrDefault(StateTables.LAST_LOAD, "0"));
  }

  @Nullable ColumnType cursorType() {
    return Checkpoint.of(properties).type();
  }

  List<String> seenFields() {
    return StateTables.listIn(properties, SEEN_FIELDS);
  }

  /** The table's columns that the last header lacked. */
  List<String> lackingColumns() {
    return StateTables.listIn(properties, LACKING);
  }

  List<String> columnNotes() {
    return StateTables.listIn(properties, COLUMN_NOTES);
  }

  /** The number of the load that is set aside for a file which failed, or 0. */
  long placeOf(String path) {
    return StateTables.listIn(properties, PLACES).stream()
        .map(place -> place.split(" ", 2))
        .filter(place -> place[1].equals(path))
        .mapToLong(place -> Long.parseLong(place[0]))
        .findFirst()
        .orElse(0);
  }

  /**
   * Sets a number aside, so that the file ranks below those that follow it, whenever it is loaded.
   */
  void keepPlaceOf(String path) throws SQLException {
    if (placeOf(path) == 0) {
      long number = lastLoad() + 1;
      List<String> places = new ArrayList<>(StateTables.listIn(properties, PLACES));
      places.add(number + " " + path);
      state.begin();
      commit(Map.of(PLACES, Json.writeAscii(places), StateTables.LAST_LOAD, Long.toString(number)));
    }
  }

  /** Commits the transaction, and drops the places of the files that do not pass this test. */
  void commitKeepingPlaces(Predicate<String> kept) throws SQLException {
    commit(Map.of(PLACES, placesOf(kept)));
  }

  /** Commits the transaction of a file, together with what the file has shown. */
  void commitFile(
      LoadedFile file,
      FileParser parser,
      Collection<String> seenFields,
      @Nullable ColumnType cursorType)
      throws SQLException {
    Map<String, String> changed = new HashMap<>();
    changed.put(StateTables.LAST_LOAD, Long.toString(parser.lastLoad()));
    changed.put(SEEN_FIELDS, Json.writeAscii(seenFields));
    changed.put(PLACES, placesOf(path -> !path.equals(file.path())));
    changed.put(
        COLUMN_NOTES,
        Json.writeAscii(
            file.notes().stream().filter(ColumnReading::holdsForTable).sorted().toList()));
    parser.lackingColumns().ifPresent(columns -> changed.put(LACKING, Json.writeAscii(columns)));
    if (cursorType != null) {
      changed.put(StateTables.CURSOR_TYPE, cursorType.word());
    }
    commit(changed);
  }

  private String placesOf(Predicate<String> kept) {
    return Json.writeAscii(
        StateTables.listIn(properties, PLACES).stream()
            .filter(place -> kept.test(place.split(" ", 2)[1]))
            .toList());
  }

  private void commit(Map<String, String> values) throws SQLException {
    for (Map.Entry<String, String> value : values.entrySet()) {
      if (!value.getValue().equals(properties.getOrDefault(value.getKey(), "[]"))) {
        state.setProperty(value.getKey(), value.getValue());
      }
    }
    store.commit();
    properties.putAll(values);
  }
}
