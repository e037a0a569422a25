package dev.stet.cli.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Spelling;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Home;
import dev.stet.job.StetException;
import dev.stet.records.Column;
import dev.stet.records.OnError;
import dev.stet.records.RecordJob;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/** A job file's {@code [records]} with the flags laid over it. It notes every mistake. */
public final class RecordSettings {
  private static final List<String> COLUMN_KEYS = List.of("from", "type", "scale", "format");

  private final Settings settings;
  private final Arguments arguments;
  private final Map<RecordKey, Object> values = new EnumMap<>(RecordKey.class);
  private final Map<String, Integer> lines = new HashMap<>();
  private final List<String> mistakes;

  public RecordSettings(Settings settings, Arguments arguments) {
    this.settings = settings;
    this.arguments = arguments;
    mistakes = new ArrayList<>(settings.mistakes());
    refuseFileSettings();
    TomlTable table = settings.records();
    if (table != null) {
      table.keySet().forEach(name -> read(table, name));
    }
    for (RecordKey key : RecordKey.values()) {
      List<String> given = arguments.setting(key.flag());
      if (!given.isEmpty()) {
        values.put(key, key == RecordKey.KEY ? given : given.getLast());
        lines.remove(key.key());
      }
    }
  }

  private void refuseFileSettings() {
    settings
        .keys()
        .forEach(
            (key, given) -> {
              boolean shared = key == Key.RECIPE_VERSION;
              if (!shared || !given.fromFlag()) {
                String problem =
                    shared
                        ? ": move it under [records]"
                        : " is a setting of file jobs, and this is a record job";
                mistakes.add(settings.at(given.line(), key.key() + problem));
              }
            });
  }

  private void read(TomlTable table, String name) {
    lines.put(name, JobFile.lineOf(table, name));
    for (RecordKey key : RecordKey.values()) {
      if (key.key().equals(name)) {
        Object value = JobFile.valueOf(table, name).get();
        values.put(key, value instanceof Double ? settings.asWritten(table, name) : value);
        return;
      }
    }
    List<String> known = Arrays.stream(RecordKey.values()).map(RecordKey::key).toList();
    mistakes.add(
        at(name, "there is no key \"" + name + "\" in [records]." + Spelling.suggest(name, known)));
  }

  public RecordJob job() {
    RecordJob.Builder job =
        RecordJob.builder(
                place(RecordKey.FROM, "incoming/*.jsonl"),
                place(RecordKey.TO, "warehouse.db"),
                required(RecordKey.TABLE, "events"))
            .directory(settings.directory());
    values.forEach((key, value) -> noting(key.key(), () -> set(job, key, value)));
    arguments.value(RecordKey.SINCE).ifPresent(job::since);
    if (!mistakes.isEmpty()) {
      throw new UsageException(String.join("\nstet: ", mistakes));
    }
    return job.build();
  }

  private void noting(String setting, Runnable step) {
    try {
      step.run();
    } catch (BadValue e) {
      mistakes.add(at(setting, setting + ": " + e.getMessage()));
    }
  }

  private String required(RecordKey key, String example) {
    Object value = values.get(key);
    if (value == null) {
      mistakes.add(
          "%s: [records] lacks %s, such as: %2$s = \"%s\""
              .formatted(settings.file(), key.key(), example));
    }
    return String.valueOf(value);
  }

  /** A flag's path starts from the current folder, and the job's from its own. */
  private String place(RecordKey key, String example) {
    String text = Home.expand(required(key, example));
    Path way = settings.directory().relativize(Path.of("").toAbsolutePath());
    boolean relative = !text.matches("(?s)/.*|jdbc:.*|\\$.*|\\w+://.*");
    return arguments.has(key.flag()) && relative && !way.toString().isEmpty()
        ? way + "/" + text
        : text;
  }

  private void set(RecordJob.Builder job, RecordKey key, Object value) {
    switch (key) {
      case FROM, TO, TABLE -> text(value);
      case FROM_TABLE -> job.fromTable(text(value));
      case QUERY -> job.query(text(value));
      case KEY -> job.key(list(value).stream().map(RecordSettings::text).toArray(String[]::new));
      case CURSOR -> cursor(job, value);
      case OVERLAP -> overlap(job, text(value).strip());
      case DELETED -> job.deleted(text(value));
      case TIMEZONE -> job.timezone(zone(text(value)));
      case ON_ERROR -> job.onError(Values.choice(text(value), OnError.values()));
      case RECIPE_VERSION -> job.recipeVersion(text(value));
      case COLUMNS -> columns(job, value);
    }
  }

  private static List<?> list(Object value) {
    return value instanceof TomlArray array
        ? array.toList()
        : value instanceof List<?> list ? list : List.of(value);
  }

  private static String text(@Nullable Object value) {
    if (value == null || value instanceof TomlArray || value instanceof TomlTable) {
      throw new BadValue("give one value, not a list or a table");
    }
    return value.toString();
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.strip());
    } catch (DateTimeException e) {
      throw new BadValue(
          "\"" + name + "\" is not a time zone, such as UTC, Europe/Berlin or +02:00");
    }
  }

  private static void overlap(RecordJob.Builder job, String text) {
    if (text.matches("-?\\d{1,18}")) {
      job.overlap(Long.parseLong(text));
    } else {
      job.overlap(Values.duration(text));
    }
  }

  private static void cursor(RecordJob.Builder job, Object value) {
    Map<String, String> parts = parts(value, "from", List.of("from", "format"));
    String format = parts.get("format");
    String from = requireNonNull(parts.get("from"));
    if (format == null) {
      job.cursor(from);
    } else {
      job.cursor(from, format);
    }
  }

  private void columns(RecordJob.Builder job, Object value) {
    if (!(value instanceof TomlTable table)) {
      throw new BadValue("write a line [records.columns], and NAME = \"text\" under it");
    }
    for (String name : table.keySet()) {
      lines.put("columns." + name, JobFile.lineOf(table, name));
      noting("columns." + name, () -> job.column(column(name, JobFile.valueOf(table, name).get())));
    }
  }

  private static Column column(String name, Object value) {
    Map<String, String> parts = parts(value, "type", COLUMN_KEYS);
    Column column =
        Column.of(name, Values.choice(requireNonNull(parts.get("type")), Column.Type.values()))
            .from(parts.getOrDefault("from", name));
    String scale = parts.get("scale");
    String format = parts.get("format");
    column = scale == null ? column : column.scale(Values.count(scale));
    return format == null ? column : column.format(format);
  }

  /** A table of known keys, for which the value of its main one alone may stand. */
  private static Map<String, String> parts(Object value, String main, List<String> known) {
    if (!(value instanceof TomlTable table)) {
      return Map.of(main, text(value));
    }
    Map<String, String> parts = new HashMap<>();
    for (String name : table.keySet()) {
      if (!known.contains(name)) {
        throw new BadValue("it has no key \"" + name + "\"." + Spelling.suggest(name, known));
      }
      parts.put(name, text(table.get(List.of(name))));
    }
    if (!parts.containsKey(main)) {
      throw new BadValue("it lacks its " + main);
    }
    return parts;
  }

  /** Adds the job file's line to the engine's complaint about a setting. */
  public RuntimeException locate(StetException fault) {
    return fault.kind() == StetException.Kind.INVALID_JOB
        ? new UsageException(
            at(fault.setting().orElse(""), String.valueOf(fault.getMessage())), fault)
        : fault;
  }

  private String at(String setting, String message) {
    return settings.at(lines.getOrDefault(setting, 0), message);
  }
}
