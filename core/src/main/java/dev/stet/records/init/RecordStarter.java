package dev.stet.records.init;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Json;
import dev.stet.job.StetException;
import dev.stet.records.load.SourceCatalog;
import dev.stet.records.load.SourceCatalog.ListedTable;
import dev.stet.records.load.SourceLocation;
import dev.stet.records.load.SourceLocation.SourceFiles;
import dev.stet.records.load.SourceLocation.SourceQuery;
import dev.stet.records.load.SourceSample;
import dev.stet.records.map.Mapping;
import dev.stet.records.map.Mode;
import dev.stet.records.read.RawRecord;
import dev.stet.records.sql.DatabaseUrl;
import dev.stet.records.value.ColumnType;
import dev.stet.settings.RecordKeys;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the text of a new record job: the keys given, and what the first records suggest. */
public final class RecordStarter {
  private static final int RECORDS_READ = 10_000;
  private static final Pattern ID =
      Pattern.compile("(?i:(.*[ _-])?(id|uuid|key|code|no|nr|number))|.*[a-z]I[dD]");
  private static final Pattern CHANGED =
      Pattern.compile("(?i).*(updated|modified|changed|arrived|received).*");

  private final Path directory;
  private final Map<String, List<String>> keys;
  private final Map<String, String> notes = new HashMap<>();
  private final List<String> problems = new ArrayList<>();
  private final Map<String, FieldProfile> fields = new LinkedHashMap<>();
  private Settings settings = Settings.DEFAULTS;

  /** Takes each key that was given, as text. */
  public RecordStarter(Path directory, Map<String, List<String>> given) {
    this.directory = directory;
    keys = new HashMap<>(given);
    given.forEach(
        (key, texts) -> settings = settings.withWritten(RecordKeys.TABLE.row(key), texts));
  }

  /** Reads the start of the source. */
  public String text() {
    String from = settings.get(RecordKeys.FROM);
    keys.putIfAbsent("to", List.of("warehouse.db"));
    if (!DatabaseUrl.isUrl(from)) {
      keys.putIfAbsent("table", List.of("records"));
      suggestKey(profile(new SourceFiles(directory, from, settings)));
      return written(false);
    }
    DatabaseUrl address = new DatabaseUrl("from", from, directory, System.getenv());
    String table = settings.get(RecordKeys.FROM_TABLE).orElse(null);
    String query = settings.get(RecordKeys.QUERY).orElse(null);
    if (table == null && query == null) {
      keys.putIfAbsent("tables", List.of("*"));
      suggestForTables(SourceCatalog.matching(address, requireNonNull(keys.get("tables"))));
    } else {
      keys.putIfAbsent(
          "table", List.of(table == null ? "records" : address.dialect().withoutSchema(table)));
      List<String> primary = table == null ? List.of() : SourceCatalog.primaryKey(address, table);
      if (!primary.isEmpty()) {
        keys.putIfAbsent("key", primary);
      }
      suggestKey(profile(new SourceQuery(address, table, query, null, null)));
    }
    if (keys.containsKey("cursor")) {
      suggest(
          "reconcile",
          "7d",
          "A cursor cannot show deleted rows, so compare the whole table this often.");
    }
    return written(true);
  }

  /** The keys of the text: those that were given, and those that it suggests. */
  public Map<String, List<String>> keys() {
    return keys;
  }

  private void suggestForTables(List<ListedTable> tables) {
    notes.put("tables", "Today this matches " + tables.size() + " of the source's tables.");
    tables.stream()
        .filter(table -> table.primaryKey().isEmpty())
        .forEach(
            table ->
                problems.add(
                    table.name()
                        + " has no primary key. Leave it out with \"!"
                        + table.name()
                        + "\"."));
    tables.stream()
        .flatMap(table -> table.columns().stream())
        .filter(CHANGED.asMatchPredicate())
        .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .ifPresent(most -> suggestCursor(most.getKey()));
  }

  /** Returns the number of records that were read. */
  private int profile(SourceLocation source) {
    Mapping mapping = Mapping.of(settings, List.of(), null, null);
    SourceSample sample = new SourceSample(source, mapping, RECORDS_READ);
    if (sample.records().isEmpty() && source instanceof SourceFiles files) {
      throw StetException.invalid(
          "from",
          sample.problems().isEmpty()
              ? "no file that matches " + files.glob() + " has a record to look at"
              : sample.problems().getFirst());
    }
    sample.problems().stream().limit(1).forEach(problems::add);
    if (sample.hasTotals()) {
      suggest("footer", "1", "A file ends in a row of totals.");
    }
    for (RawRecord raw : sample.records()) {
      raw.fields()
          .forEach(
              (name, value) -> {
                if (!name.isBlank()) {
                  fields
                      .computeIfAbsent(
                          RawRecord.fold(name), _ -> new FieldProfile(name, mapping.notation()))
                      .add(value, raw.origin());
                }
              });
    }
    return sample.records().size();
  }

  private void suggestKey(int records) {
    List<FieldProfile> complete =
        fields.values().stream().filter(field -> field.isInAll(records)).toList();
    complete.stream()
        .filter(
            field -> field.type() == ColumnType.TIMESTAMP && CHANGED.matcher(field.name).matches())
        .findFirst()
        .ifPresent(field -> suggestCursor(field.name));
    if (keys.containsKey("key")
        || Mapping.of(settings, List.of(), null, null).mode() == Mode.APPEND) {
      return;
    }
    // Under a cursor the first id may repeat, since its records may be versions.
    Optional<FieldProfile> key =
        complete.stream()
            .filter(
                field ->
                    ID.matcher(field.name).matches()
                        && (field.isUnique()
                            || (keys.containsKey("cursor") && complete.indexOf(field) == 0)))
            .findFirst()
            .or(
                () ->
                    complete.stream()
                        .limit(1)
                        .filter(
                            field ->
                                field.isUnique()
                                    && (field.type() == ColumnType.INTEGER
                                        || field.type() == ColumnType.TEXT))
                        .findFirst());
    if (key.isPresent()) {
      suggest(
          "key",
          key.get().name,
          "A guess from the first records. Check it: if records share a key, only one is kept.");
    } else if (DatabaseUrl.isUrl(settings.get(RecordKeys.FROM)) || keys.containsKey("mode")) {
      throw StetException.invalid("key", "no field looks like a key. Name the key with --key");
    } else {
      suggest("mode", "append", "No field looks like a key, so every record is kept.");
    }
  }

  private void suggestCursor(String field) {
    suggest("cursor", field, "A guess from its name. It must grow at each change of a record.");
  }

  private void suggest(String key, String value, String why) {
    if (keys.putIfAbsent(key, List.of(value)) == null) {
      notes.put(key, why);
    }
  }

  private String written(boolean database) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "# A record job for stet. `stet plan` shows the first rows, and `stet apply` loads them."));
    problems.forEach(problem -> lines.add(comment(problem)));
    lines.add("[records]");
    for (Setting<?> key : RecordKeys.TABLE.rows()) {
      List<String> given = keys.get(key.name());
      if (given != null) {
        String value = value(key, given);
        if (notes.containsKey(key.name())) {
          lines.add(comment(notes.get(key.name())));
        }
        lines.add(key.name() + " = " + value);
      }
    }
    if (!fields.isEmpty()) {
      addColumns(lines, database ? "# " : "");
    }
    return String.join("\n", lines) + "\n";
  }

  private String value(Setting<?> key, List<String> given) {
    if (key.defaultValue() instanceof List) {
      return given.stream().map(Json::write).collect(Collectors.joining(", ", "[", "]"));
    }
    String text = given.getLast();
    if (key.name().equals("from") || key.name().equals("to")) {
      String prefix = key.name().equals("from") ? "SOURCE_" : "TARGET_";
      String safe = DatabaseUrl.withPasswordsFrom(prefix, text);
      if (!safe.equals(text)) {
        String variables =
            Pattern.compile(prefix + "\\w*PASSWORD")
                .matcher(safe)
                .results()
                .map(MatchResult::group)
                .distinct()
                .collect(Collectors.joining(" and "));
        notes.put(
            key.name(), "Set the variable " + variables + ", so that this file holds no password.");
      }
      return Json.write(safe);
    }
    return key.name().matches("footer|overlap|skip|first-year") && text.matches("0|[1-9]\\d*")
        ? text
        : Json.write(text);
  }

  private void addColumns(List<String> lines, String prefix) {
    lines.add("");
    if (!prefix.isEmpty()) {
      lines.add(
          "# Without these lines the table follows the source's columns, also when they change.");
    }
    lines.add(prefix + "[records.columns]");
    for (FieldProfile field : fields.values()) {
      String name =
          keys.getOrDefault("key", List.of()).stream()
              .filter(key -> RawRecord.fold(key).equals(RawRecord.fold(field.name)))
              .findFirst()
              .orElse(field.name);
      field.doubt().ifPresent(doubt -> lines.add(comment(doubt + ".")));
      lines.add(
          prefix
              + (name.matches("[\\w-]+") ? name : Json.write(name))
              + " = "
              + Json.write(field.type().word()));
    }
  }

  private static String comment(String text) {
    return "# " + text.replaceAll("\\p{Cntrl}", " ");
  }
}
