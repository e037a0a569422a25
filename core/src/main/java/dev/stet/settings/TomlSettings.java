package dev.stet.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.job.JobKey;
import dev.stet.job.Spelling;
import dev.stet.settings.SettingType.Shape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjIntConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import org.tomlj.TomlValue;

/** Reads a job file's keys as texts. It collects every mistake, so that one edit can mend all. */
final class TomlSettings {

  private static final String RECORDS = "records";
  private static final String STEPS = "steps";
  private static final String MOVE_IT = ". Move it above the first [table].";

  /** In the file's order. The keys under {@code [records]} have {@link RecordKeys#PREFIX}. */
  final Map<String, WrittenValue> values = new LinkedHashMap<>();

  final List<String> mistakes = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();
  final JobFileText text;

  /** The tables under {@code [steps]}, in the file's order. */
  final Map<String, TomlSettings> steps = new LinkedHashMap<>();

  boolean hasRecords;

  /** For each name in {@code params} and {@code each}, whether it has numbers or booleans. */
  private final Map<String, Boolean> isTyped = new TreeMap<>();

  /** The keys at the top of the file, or null if these are those keys. */
  private final @Nullable TomlSettings top;

  TomlSettings(Path file) {
    top = null;
    text = JobFileText.read(file);
    readKeys(text.parse(), true);
  }

  private TomlSettings(TomlSettings top, TomlTable step) {
    this.top = top;
    text = top.text;
    readKeys(step, false);
  }

  boolean isStep() {
    return top != null;
  }

  boolean declares(String param) {
    return isTyped.containsKey(param);
  }

  List<String> typedNames() {
    Map<String, Boolean> all = new TreeMap<>(top == null ? Map.of() : top.isTyped);
    all.putAll(isTyped);
    all.values().removeIf(typed -> !typed);
    return List.copyOf(all.keySet());
  }

  private static boolean isTyped(TomlValue value) {
    return value.get() instanceof Number || value.get() instanceof Boolean;
  }

  private void readKeys(TomlTable table, boolean isTop) {
    for (String name : table.keySet()) {
      Setting<?> setting = Keys.TABLE.findInFiles(name);
      if (setting != null) {
        read(table, name, name, (value, line) -> add(name, setting, texts(setting, value), line));
      } else if (name.equals(RECORDS) && valueOf(table, name).get() instanceof TomlTable records) {
        readRecords(records);
      } else if (name.equals(RECORDS)) {
        note(table, name, "records: write a line [records], and its keys under it");
      } else if (name.equals(STEPS) && isTop) {
        read(table, name, name, (value, _) -> readSteps(value));
      } else {
        note(table, name, unknown(name, "", Keys.TABLE, RECORDS, STEPS));
      }
    }
  }

  private void readSteps(TomlValue value) {
    TomlTable table = table(value, "[steps.NAME], and that step's keys");
    if (table.isEmpty()) {
      throw new BadValueException("it is empty. Write a line [steps.NAME] for each step.");
    }
    for (String name : table.keySet()) {
      read(
          table,
          name,
          "steps." + name,
          (keys, _) -> {
            TomlSettings step =
                new TomlSettings(this, table(keys, "[steps.NAME], and that step's keys"));
            steps.put(name, step);
            mistakes.addAll(step.mistakes);
            warnings.addAll(step.warnings);
          });
    }
  }

  private List<String> lists(TomlValue value) {
    TomlTable table = table(value, "[each], and NAME = [1, 2]");
    List<String> texts = new ArrayList<>();
    for (String name : table.keySet()) {
      List<TomlValue> elements = elements(Shape.LIST, valueOf(table, name));
      if (elements.isEmpty() || name.contains("=")) {
        throw new BadValueException(name + " must be a word with at least one value");
      }
      isTyped.put(name, elements.stream().allMatch(TomlSettings::isTyped));
      elements.forEach(
          element -> texts.add(name + "=" + withoutStrayBackslash(Shape.TEXT, scalar(element))));
    }
    return texts;
  }

  private static String unknown(String name, String where, SettingTable table, String... others) {
    List<String> known = new ArrayList<>(table.keys("").stream().map(JobKey::name).toList());
    known.addAll(List.of(others));
    return "there is no key \"%s\"%s.%s `stet help %s` lists all keys."
        .formatted(
            name, where, Spelling.suggest(name, known), table == Keys.TABLE ? "keys" : "records");
  }

  private List<String> texts(Setting<?> setting, TomlValue value) {
    Shape shape = setting.type().shape();
    if (shape == Shape.TABLE) {
      return entries(setting.name(), value);
    }
    if (shape == Shape.LISTS) {
      return lists(value);
    }
    if (shape == Shape.WORDS && !(value.get() instanceof TomlArray)) {
      String line = withoutStrayBackslash(shape, scalar(value));
      return Files.exists(text.file().resolveSibling(line))
          ? List.of(line)
          : ValueParser.words(line);
    }
    List<String> texts = new ArrayList<>();
    for (TomlValue element : elements(shape, value)) {
      texts.add(withoutStrayBackslash(shape, scalar(element)));
    }
    return texts;
  }

  private List<String> entries(String key, TomlValue value) {
    TomlTable table = table(value, "[" + key + "], and NAME = \"value\"");
    List<String> entries = new ArrayList<>();
    for (String name : table.keySet()) {
      boolean misplaced = Keys.TABLE.findInFiles(name) != null;
      if (misplaced && !text.text().contains("{" + name + "}")) {
        String problem = name + " is under [" + key + "], so it is not the setting";
        warnings.add(text.at(lineOf(table, name), problem + MOVE_IT));
      }
      try {
        if (name.isEmpty() || name.contains("=")) {
          throw new BadValueException("a name cannot be empty or hold =");
        }
        if (key.equals("params")) {
          isTyped.put(name, isTyped(valueOf(table, name)));
        }
        entries.add(name + "=" + withoutStrayBackslash(Shape.TEXT, scalar(valueOf(table, name))));
      } catch (BadValueException e) {
        note(table, name, key + "." + name + ": " + e.getMessage() + (misplaced ? MOVE_IT : ""));
      }
    }
    return entries;
  }

  private void readRecords(TomlTable table) {
    hasRecords = true;
    for (String name : table.keySet()) {
      Setting<?> setting = RecordKeys.TABLE.findInFiles(name);
      if (setting == null) {
        note(table, name, unknown(name, " in [records]", RecordKeys.TABLE));
      } else {
        read(table, name, name, (value, line) -> readRecordKey(setting, value, line));
      }
    }
  }

  private void readRecordKey(Setting<?> setting, TomlValue value, int line) {
    String key = RecordKeys.PREFIX + setting.name();
    if (setting == RecordKeys.CURSOR) {
      values.put(key, withOptions(setting, value, line, List.of("from", "format")));
    } else if (setting == RecordKeys.COLUMNS) {
      TomlTable columns = table(value, "[records.columns], and NAME = \"text\"");
      List<String> keys = List.of("type", "from", "scale", "format");
      for (String name : columns.keySet()) {
        read(
            columns,
            name,
            "columns." + name,
            (column, at) -> values.put(key + "." + name, withOptions(setting, column, at, keys)));
      }
    } else {
      List<TomlValue> elements = elements(setting.type().shape(), value);
      add(key, setting, elements.stream().map(this::recordScalar).toList(), line);
    }
  }

  /** Reads an inline table of known keys. The value of the first key alone may stand for it. */
  private WrittenValue withOptions(
      Setting<?> setting, TomlValue value, int line, List<String> known) {
    if (!(value.get() instanceof TomlTable table)) {
      return new WrittenValue(setting, List.of(recordScalar(value)), Map.of(), line);
    }
    Map<String, String> options = new HashMap<>();
    for (String name : table.keySet()) {
      if (!known.contains(name)) {
        throw new BadValueException(
            "it has no key \"" + name + "\"." + Spelling.suggest(name, known));
      }
      options.put(name, recordScalar(valueOf(table, name)));
    }
    String main = options.remove(known.getFirst());
    if (main == null) {
      throw new BadValueException("it lacks its " + known.getFirst());
    }
    return new WrittenValue(setting, List.of(main), options, line);
  }

  /** A decimal or a date keeps its spelling, because version 1.10 is not version 1.1. */
  private String scalar(TomlValue value) {
    Object held = value.get();
    if (held instanceof TomlArray || held instanceof TomlTable) {
      throw new BadValueException(
          "give one value, not a " + (held instanceof TomlArray ? "list" : "table"));
    }
    if (held instanceof String || held instanceof Long || held instanceof Boolean) {
      return held.toString();
    }
    TomlPosition at = requireNonNull(value.position());
    String line = text.line(at.line());
    String rest = line.substring(line.offsetByCodePoints(0, at.column() - 1));
    return rest.split("[,#\\]}]", 2)[0].strip().replace("_", "");
  }

  /** Released recipes of record jobs hold a date or time as Java prints it. */
  private String recordScalar(TomlValue value) {
    String written = scalar(value);
    return value.get() instanceof Double ? written : value.get().toString();
  }

  /** Refuses backslashes that are valid TOML, but were meant for Windows or for a pattern. */
  private static String withoutStrayBackslash(Shape shape, String value) {
    boolean namesFiles = shape.namesFiles();
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == 0 || c == '\b' || c == '\f' || (c < ' ' && namesFiles)) {
        throw new BadValueException(
            "a backslash inside \"...\" made a control character. "
                + (namesFiles ? "Write / between folders." : "Put the text in single quotes."));
      }
    }
    if (namesFiles && value.indexOf('\\') >= 0) {
      boolean glob = shape.isGlobs();
      if (!glob || Pattern.compile("\\\\[^\\[\\]{}!]").matcher(value).find()) {
        throw new BadValueException(
            "write / between folders, not a backslash"
                + (glob ? ". To match a * itself, write [*]." : ""));
      }
    }
    return value;
  }

  /** One value may stand for a list. */
  private static List<TomlValue> elements(Shape shape, TomlValue value) {
    if (!shape.isList() || !(value.get() instanceof TomlArray array)) {
      return List.of(value);
    }
    List<TomlValue> elements = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      elements.add(array.entry(i).value());
    }
    return elements;
  }

  private static TomlTable table(TomlValue value, String form) {
    if (value.get() instanceof TomlTable table) {
      return table;
    }
    throw new BadValueException("write a line " + form + " under it");
  }

  /** Hands a key's value and line to {@code reader}, and notes a mistake under {@code label}. */
  private void read(TomlTable table, String name, String label, ObjIntConsumer<TomlValue> reader) {
    try {
      reader.accept(valueOf(table, name), lineOf(table, name));
    } catch (BadValueException e) {
      note(table, name, label + ": " + e.getMessage());
    }
  }

  private void add(String key, Setting<?> setting, List<String> texts, int line) {
    values.put(key, new WrittenValue(setting, texts, Map.of(), line));
  }

  private void note(TomlTable table, String name, String mistake) {
    mistakes.add(text.at(lineOf(table, name), mistake));
  }

  private static TomlValue valueOf(TomlTable table, String name) {
    return requireNonNull(table.entry(List.of(name))).value();
  }

  private static int lineOf(TomlTable table, String name) {
    return requireNonNull(table.inputPositionOf(List.of(name))).line();
  }
}
