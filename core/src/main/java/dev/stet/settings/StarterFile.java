package dev.stet.settings;

import dev.stet.settings.SettingType.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the text of a new job file: the settings given, what the command needs, and hints. */
public final class StarterFile {
  private static final String HEADING =
      """
      # A job for stet. `stet plan` shows what would run, and `stet apply` runs it.
      # Paths are relative to this file's folder.
      # In the command, {in} is the path of an input, and {out} is where to write its output.
      # `stet help keys` lists all keys and placeholders.
      """;
  private static final String GDAL_PROGRAM = "ogr2ogr|ogrinfo|ogrmerge(\\.py)?|gdal[\\w.]*";

  private final WrittenSettings settings;
  private final Map<Setting<?>, List<String>> values = new HashMap<>();
  private final Map<Setting<?>, List<String>> hints = new HashMap<>();
  private final Map<Setting<?>, String> reasons = new HashMap<>();

  private StarterFile(WrittenSettings settings) {
    this.settings = settings;
    hints.put(Keys.INCLUDE, List.of("*.gpkg"));
    hints.put(Keys.OUT, List.of("output"));
    hints.put(Keys.OUT_NAME, List.of("{dir}/{stem}.parquet"));
    hints.put(Keys.CHECK, List.of("stat"));
    hints.put(Keys.ON_DELETE, List.of("delete"));
    hints.put(Keys.TIMEOUT, List.of("30m"));
  }

  /** Refuses values that do not fit their keys. */
  public static String write(WrittenSettings settings) {
    Settings _ =
        (settings.has("src") || settings.mayLackSrc()
                ? settings
                : settings.with("src", List.of(".")))
            .fileJob();
    StarterFile starter = new StarterFile(settings);
    starter.takeSettings();
    starter.addWhatTheCommandNeeds();
    return starter.text();
  }

  private void takeSettings() {
    if (!settings.mayLackSrc()) {
      values.put(Keys.SRC, List.of("data"));
    }

    for (WrittenValue value : settings.values().values()) {
      List<String> texts = settings.fromJobFolder(value);
      if (value.setting().type().shape() == Shape.FOLDER
          && !value.texts().getLast().matches("(?s)(~|s3:)?/.*")) {
        String folder = relative(texts.getLast());
        SettingType<?> type = value.setting().type();
        // A folder that is called "off" must not be read as that word.
        texts =
            List.of(
                type.isSpecial(folder) && !type.isSpecial(texts.getLast())
                    ? "./" + folder
                    : folder);
      }
      values.put(value.setting(), texts);
      reasons.remove(value.setting());
    }
    if (!values.containsKey(Keys.COMMAND)
        && !values.containsKey(Keys.SHELL)
        && !values.containsKey(Keys.FUNCTION)) {
      hints.put(Keys.COMMAND, List.of("ogr2ogr", "{out}", "{in}"));
    }
  }

  /** A folder that was given as a relative path stays one, so that the project can be moved. */
  private String relative(String folder) {
    Path directory = settings.directory();
    Path absolute = directory.resolve(ValueParser.folder(folder)).normalize();
    return absolute.equals(directory) ? "." : directory.relativize(absolute).toString();
  }

  private void addWhatTheCommandNeeds() {
    List<String> words = new ArrayList<>(values.getOrDefault(Keys.COMMAND, List.of()));
    for (String line : values.getOrDefault(Keys.SHELL, List.of())) {
      words.addAll(List.of(line.split("[\\s;&|()'\"]+", -1)));
    }
    for (String word : words) {
      String program = word.substring(word.lastIndexOf('/') + 1);

      if (program.matches(GDAL_PROGRAM) && !program.matches(".*\\.(?!py$).*")) {
        add(Keys.FAIL_ON_STDERR, "^ERROR", "GDAL can report an error and still exit 0.");
        hints.put(Keys.PROBE, List.of("gdalinfo --version"));
      }
    }
  }

  private void add(Setting<?> key, String value, String reason) {
    if (values.putIfAbsent(key, List.of(value)) == null) {
      reasons.put(key, reason);
    }
  }

  private String text() {
    StringBuilder text = new StringBuilder(HEADING);
    for (Setting<?> key : Keys.TABLE.rows()) {
      List<String> given = values.getOrDefault(key, hints.get(key));
      if (given != null && key.isInFiles()) {
        text.append("\n# ").append(key.help().replace(". ", ".\n# ")).append('\n');
        if (reasons.containsKey(key)) {
          text.append("# ").append(reasons.get(key)).append('\n');
        }
        text.append(values.containsKey(key) ? "" : "# ").append(entry(key, given)).append('\n');
      }
    }
    return text.toString();
  }

  private static String entry(Setting<?> key, List<String> given) {
    if (key.type().shape() == Shape.TABLE) {
      Map<String, String> lines = new LinkedHashMap<>();
      for (String entry : given) {
        String[] sides = entry.split("=", 2);
        String name = sides[0].matches("[A-Za-z0-9_-]+") ? sides[0] : quoted(sides[0]);
        lines.put(name, name + " = " + quoted(sides[1]));
      }
      return "[" + key.name() + "]\n" + String.join("\n", lines.values());
    }
    if (key.type().shape() == Shape.LISTS) {
      return key.name()
          + " = "
          + ValueParser.lists(given).entrySet().stream()
              .map(list -> quoted(list.getKey()) + " = " + quoted(list.getValue()))
              .collect(Collectors.joining(", ", "{ ", " }"));
    }
    String one = given.getLast();
    String value;
    if (key.type().shape().isList()) {
      value = quoted(given);
    } else if (key.type().shape() == Shape.BOOLEAN) {
      // A key that is mostly true or false may take a word too, as trace does.
      String text = Settings.DEFAULTS.withWritten(key, given).texts(key).getLast();
      value = text.matches("true|false") ? text : quoted(text);
    } else {
      boolean number = key.type().shape() == Shape.NUMBER && one.matches("(0|[1-9]\\d*)(\\.\\d+)?");
      value = number ? one : quoted(one);
    }
    return key.name() + " = " + value;
  }

  private static String quoted(List<String> texts) {
    return texts.stream().map(StarterFile::quoted).collect(Collectors.joining(", ", "[", "]"));
  }

  private static String quoted(String text) {
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw JobFileText.mistake(text + " is not UTF-8, so no job file can hold it");
    }
    if (text.matches("[^'\\p{Cntrl}]*") && (text.contains("\"") || text.contains("\\"))) {
      return "'" + text + "'";
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == 0x7F) {
        quoted.append(c == '\n' ? "\\n" : "\\u" + HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
    }
    return quoted.append('"').toString();
  }
}
