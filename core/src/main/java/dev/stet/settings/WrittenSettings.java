package dev.stet.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.files.Causes;
import dev.stet.files.Names;
import dev.stet.job.StetException;
import dev.stet.settings.SettingType.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A job file's keys with overrides laid over them, and where each was written. It is immutable.
 * Mistakes in values are reported together, when a job is made from it.
 */
public final class WrittenSettings {
  public static final String DEFAULT_FILE = "stet.toml";

  /** These are for the file as a whole, so a step does not take them from the top. */
  private static final Set<String> OF_FILE = Set.of("state", "jobs");

  /** These keys together describe a whole job. */
  private static final List<String> JOB_AT_TOP =
      List.of("command", "shell", "function", "src", "rows", "out", "makes");

  /** A step does not take a key from the top if it has one of the keys that stand in its place. */
  private static final Map<String, List<String>> REPLACED_BY =
      Map.of(
          "command",
          List.of("shell"),
          "shell",
          List.of("command", "function"),
          "function",
          List.of("shell"),
          "src",
          List.of("from", "rows"),
          "from",
          List.of("src", "rows"),
          "rows",
          List.of("src", "from"),
          "out",
          List.of("makes"),
          "out-name",
          List.of("makes"),
          "makes",
          List.of("out"));

  private final Path file;
  private final Path directory;

  /** Null if the file has not been written. */
  private final @Nullable TomlSettings toml;

  private final Map<String, WrittenValue> values;

  private WrittenSettings(
      Path file, Path directory, @Nullable TomlSettings toml, Map<String, WrittenValue> values) {
    this.file = file;
    this.directory = directory;
    this.toml = toml;
    this.values = values;
  }

  public static WrittenSettings read(Path file) {
    TomlSettings toml = new TomlSettings(file);
    return new WrittenSettings(file, folderOf(file), toml, toml.values);
  }

  public static WrittenSettings empty(Path file) {
    return new WrittenSettings(file, folderOf(file), null, Map.of());
  }

  private static Path folderOf(Path file) {
    try {
      return file.toAbsolutePath().resolveSibling(".").toRealPath();
    } catch (IOException e) {
      throw new StetException(
          StetException.Kind.INVALID_JOB,
          "cannot use the folder of " + file + ": " + Causes.of(e),
          e);
    }
  }

  /** Overrides a key. A table keeps its other names. A command and a shell line replace either. */
  public WrittenSettings with(String key, List<String> texts) {
    boolean forRecords = key.startsWith(RecordKeys.PREFIX);
    Setting<?> setting = (forRecords ? RecordKeys.TABLE : Keys.TABLE).row(withoutPrefix(key));
    if (forRecords && toml != null && !toml.hasRecords && toml.values.containsKey("src")) {
      throw JobFileText.mistake(
          flagOf(setting) + " is for record jobs, and " + file + " has no [records]");
    }
    List<String> all = new ArrayList<>();
    WrittenValue old = values.get(key);
    if (old != null && setting.type().shape() == Shape.TABLE) {
      all.addAll(old.texts());
    }
    all.addAll(texts);
    Map<String, WrittenValue> changed = new LinkedHashMap<>(values);
    if (setting == Keys.COMMAND || setting == Keys.SHELL) {
      changed.values().removeIf(value -> isWork(value) && !value.isOverride());
    }
    changed.put(key, new WrittenValue(setting, all, Map.of(), 0));
    return new WrittenSettings(file, directory, toml, changed);
  }

  public Path file() {
    return file;
  }

  /** The job's folder, absolute and free of links. */
  public Path directory() {
    return directory;
  }

  /** The file's name without {@code .toml}. It is empty for the default file. */
  public String name() {
    String name = String.valueOf(file.getFileName());
    if (name.equals(DEFAULT_FILE)) {
      return "";
    }
    String stem = name.endsWith(".toml") ? name.substring(0, name.length() - 5) : name;
    return stem.replace(".", "").isEmpty() ? name : stem;
  }

  /** The names of the steps, in the file's order. */
  public List<String> steps() {
    return toml == null ? List.of() : List.copyOf(toml.steps.keySet());
  }

  /** One step's keys, over the defaults at the top of the file. Overrides hold for every step. */
  public WrittenSettings step(String name) {
    refuse(mistakesInFile());
    if (isRecordJob()) {
      throw JobFileText.mistake(
          file + " has both [records] and steps. Move its keys under [steps.NAME.records].");
    }
    TomlSettings own = requireNonNull(requireNonNull(toml).steps.get(name));
    return new WrittenSettings(file, directory, own, valuesOf(own, toml));
  }

  /**
   * Someone who appends a step to a plain job expects both to run. The keys at the top would only
   * be defaults, and that job's outputs would go stale unseen.
   */
  public void refuseJobAtTop() {
    TomlSettings top = requireNonNull(toml);
    List<String> ofJob = JOB_AT_TOP.stream().filter(top.values::containsKey).toList();
    if (Collections.disjoint(ofJob, List.of("command", "shell", "function"))
        || Collections.disjoint(ofJob, List.of("src", "rows", "makes"))) {
      return;
    }
    for (String key : ofJob) {
      if (top.steps.values().stream()
          .allMatch(
              step -> step.hasRecords || step.values.containsKey(key) || isReplaced(key, step))) {
        throw JobFileText.mistake(
            top.text.at(
                requireNonNull(top.values.get(key)).line(),
                key
                    + ": no step uses this key. In a file with steps, the keys at the top are only defaults, and run nothing. To run them as a step, write a line such as [steps.first] above them."));
      }
    }
  }

  private static boolean isReplaced(String key, TomlSettings step) {
    return !Collections.disjoint(step.values.keySet(), REPLACED_BY.getOrDefault(key, List.of()));
  }

  /** The keys of a step, with those that it takes from the top of its file and from overrides. */
  private Map<String, WrittenValue> valuesOf(TomlSettings step, TomlSettings top) {
    Map<String, WrittenValue> merged = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> {
          boolean fits =
              step.hasRecords
                  ? key.equals("on-failure") || key.equals("max-time")
                  : !key.equals("only") || !step.values.containsKey("from");
          if (fits && !OF_FILE.contains(key) && !isReplaced(key, step)) {
            merged.put(key, value);
          }
        });
    step.values.forEach(
        (key, value) ->
            merged.merge(key, value, (above, own) -> over(above, own, top.values.get(key))));
    return merged;
  }

  /** A table keeps the names that it has at the top. A flag comes last. */
  private static WrittenValue over(
      WrittenValue top, WrittenValue own, @Nullable WrittenValue inFile) {
    if (own.setting().type().shape() != Shape.TABLE) {
      return top.isOverride() ? top : own;
    }
    List<String> texts = new ArrayList<>(top.texts());
    texts.addAll(inFile == null ? 0 : inFile.texts().size(), own.texts());
    return own.withTexts(texts);
  }

  /** The values of some keys that hold for the file or step as a whole. */
  public Settings only(Setting<?>... rows) {
    Settings some = start();
    for (Setting<?> row : rows) {
      WrittenValue value = values.get(row.name());
      if (value != null) {
        try {
          some = some.withWritten(row, fromJobFolder(value));
        } catch (StetException e) {
          throw new StetException(e.kind(), describe(value, e), e);
        }
      }
    }
    return some;
  }

  /** The same without these keys. */
  public WrittenSettings without(Setting<?>... rows) {
    Map<String, WrittenValue> rest = new LinkedHashMap<>(values);
    for (Setting<?> row : rows) {
      rest.remove(row.name());
    }
    return new WrittenSettings(file, directory, toml, rest);
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  /** Whether the job has a key that stands in the place of {@code src}, or is meant for none. */
  boolean mayLackSrc() {
    return has("rows") || has("makes") || has("always");
  }

  public boolean isRecordJob() {
    for (String key : values.keySet()) {
      if (key.startsWith(RecordKeys.PREFIX)) {
        return true;
      }
    }
    return toml != null && toml.hasRecords;
  }

  public List<String> warnings() {
    return toml == null ? List.of() : List.copyOf(toml.warnings);
  }

  /** The settings of the file job. They have yet to be {@link Settings#checked}. */
  public Settings fileJob() {
    if (isRecordJob()) {
      throw JobFileText.mistake(file + " is a record job, and a file job is needed here");
    }
    if (!steps().isEmpty()) {
      throw JobFileText.mistake(file + " has steps, and a single job is needed here");
    }
    List<String> mistakes = mistakesInFile();
    if (has("command") && has("shell")) {
      mistakes.add(at("shell", "shell: the job also has a command. Keep one of the two."));
    }
    Settings job = start().with(Keys.JOB_FILE, Optional.ofNullable(toml).map(_ -> realFile()));
    for (WrittenValue value : values.values()) {
      try {
        job = job.withWritten(value.setting(), fromJobFolder(value));
      } catch (StetException e) {
        mistakes.add(describe(value, e));
      }
    }
    if (has("src") && has("from")) {
      mistakes.add(at("from", "from: the step also has a src. Keep one of the two."));
    }
    if (has("src") && has("rows")) {
      mistakes.add(at("rows", "rows: the job also has a src. Keep one of the two."));
    }
    if (mistakes.isEmpty() && !has("src") && !has("from") && !has("rows")) {
      // A plain job more likely forgot its src, unless it has a key that is meant for none.
      if ((toml != null && toml.isStep()) || mayLackSrc()) {
        job = job.with(Keys.SRC, Keys.NO_SRC);
      } else {
        mistakes.add(
            file
                + ": src is missing. Name the folder of inputs: src = \"data\". For a command that has fixed paths, list those that it writes in makes.");
      }
    }
    refuse(mistakes);
    return toml == null || !has("function") ? job : job.with(Keys.TYPED_NAMES, toml.typedNames());
  }

  /** Whether this step has the param itself, and not from the top of its file or an override. */
  public boolean declaresParam(String name) {
    return toml != null && toml.declares(name);
  }

  /** Hands each key of the record job to {@code setter}, by its name under {@code [records]}. */
  public void setRecordKeys(BiConsumer<String, WrittenValue> setter) {
    List<String> mistakes = mistakesInFile();
    Map<String, WrittenValue> keys = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> {
          boolean shared = RecordKeys.TABLE.findInFiles(key) != null;
          if (key.startsWith(RecordKeys.PREFIX) || (shared && value.isOverride())) {
            keys.put(withoutPrefix(key), value);
          } else if (shared) {
            mistakes.add(at(key, key + ": move it under [records]"));
          } else {
            mistakes.add(at(key, key + " is a setting of file jobs, and this is a record job"));
          }
        });
    for (String example :
        List.of("from = \"incoming/*.jsonl\"", "to = \"warehouse.db\"", "table = \"events\"")) {
      String key = example.substring(0, example.indexOf(' '));
      if (!keys.containsKey(key) && !(key.equals("table") && keys.containsKey("tables"))) {
        mistakes.add(file + ": [records] lacks " + key + ", such as: " + example);
      }
    }
    keys.forEach(
        (name, value) -> {
          try {
            setter.accept(name, value.withTexts(fromJobFolder(value)));
          } catch (StetException e) {
            mistakes.add(describe(value, e));
          }
        });
    refuse(mistakes);
  }

  /** Adds the file and line to a complaint about a key, if the key came from the file. */
  public StetException locate(StetException fault) {
    String key = (isRecordJob() ? RecordKeys.PREFIX : "") + fault.setting().orElse("");
    WrittenValue value = values.get(key);
    return value == null || value.isOverride()
        ? fault
        : new StetException(fault.kind(), describe(value, fault), fault);
  }

  Map<String, WrittenValue> values() {
    return values;
  }

  /** An override's paths start at the current folder, but the engine starts them at the job's. */
  List<String> fromJobFolder(WrittenValue value) {
    return value.isOverride()
        ? value.texts().stream().map(text -> fromJobFolder(value.setting(), text)).toList()
        : value.texts();
  }

  private String fromJobFolder(Setting<?> setting, String text) {
    Path here = Path.of("").toAbsolutePath();
    Shape shape = setting.type().shape();
    boolean excluding = shape == Shape.FILES && text.startsWith("!");
    String path = excluding ? text.substring(1) : text;
    if (path.isEmpty()
        || path.startsWith("/")
        || path.startsWith("~/")
        || path.startsWith("s3://")
        || setting.type().isSpecial(text)
        || here.equals(directory)) {
      return text;
    }
    String way = directory.relativize(here) + "/";
    return switch (shape) {
      case FOLDER -> Names.whole(here) + "/" + path;
      case FILES -> (excluding ? "!" : "") + way.replaceAll("[*?\\[{]", "[$0]") + path;
      case LOCATION -> path.matches("(?s)jdbc:.*|\\$.*|\\w+://.*") ? path : way + path;
      default -> text;
    };
  }

  /** The settings that follow from where the job was written. */
  private Settings start() {
    boolean namesState = false;
    for (String key : List.of("out", "state")) {
      WrittenValue value = values.get(key);
      namesState |= value != null && value.isOverride();
    }
    return Settings.DEFAULTS
        .with(Keys.DIRECTORY, Optional.of(directory))
        .with(Keys.NAME, name())
        .with(Keys.NAMES_ITS_STATE, namesState);
  }

  private Path realFile() {
    return directory.resolve(file.getFileName());
  }

  private List<String> mistakesInFile() {
    return new ArrayList<>(toml == null ? List.of() : toml.mistakes);
  }

  /** A mistake in an override is named by its flag, and one in the file by its line. */
  private String describe(WrittenValue value, StetException fault) {
    String message = String.valueOf(fault.getMessage());
    return toml == null || value.isOverride()
        ? flagOf(value.setting()) + message.substring(fault.setting().orElse("").length())
        : toml.text.at(value.line(), message);
  }

  private String at(String key, String message) {
    WrittenValue value = values.get(key);
    return toml == null || value == null || value.isOverride()
        ? message
        : toml.text.at(value.line(), message);
  }

  private static void refuse(List<String> mistakes) {
    if (!mistakes.isEmpty()) {
      throw JobFileText.mistake(String.join("\n", mistakes));
    }
  }

  private static boolean isWork(WrittenValue value) {
    return value.setting() == Keys.COMMAND || value.setting() == Keys.SHELL;
  }

  private static String flagOf(Setting<?> setting) {
    return setting.flags().isEmpty() ? setting.name() : setting.flags().getFirst();
  }

  private static String withoutPrefix(String key) {
    return key.startsWith(RecordKeys.PREFIX) ? key.substring(RecordKeys.PREFIX.length()) : key;
  }
}
