package dev.stet.cli.settings;

import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Names;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The text of a new job file: the flags given, what the command calls for, and a few hints. */
public final class Starter {
  private static final String HEADING =
      """
      # A job for stet. `stet plan` shows what would run, and `stet apply` runs it.
      # Paths start at this file's folder. `stet apply --help` lists every key.
      # Placeholders: {in} {out} {outdir} {path} {dir} {name} {stem} {ext}, and each param.
      """;
  private static final String GDAL_PROGRAM = "ogr2ogr|ogrinfo|ogrmerge(\\.py)?|gdal[\\w.]*";

  private final Settings settings;
  private final Map<Key, List<String>> values = new EnumMap<>(Key.class);
  private final Map<Key, List<String>> hints = new EnumMap<>(Key.class);
  private final Map<Key, String> reasons = new EnumMap<>(Key.class);

  private Starter(Settings settings) {
    this.settings = settings;
    hints.put(Key.INCLUDE, List.of("*.gpkg"));
    hints.put(Key.OUT, List.of("output"));
    hints.put(Key.OUT_NAME, List.of("{dir}/{stem}.parquet"));
    hints.put(Key.CHECK, List.of("stat"));
    hints.put(Key.ON_DELETE, List.of("delete"));
    hints.put(Key.TIMEOUT, List.of("30m"));
  }

  /** Refuses settings that no run would accept. */
  public static String write(Settings settings) {
    settings.builder().build();
    Starter starter = new Starter(settings);
    starter.takeFlags();
    starter.addWhatTheCommandNeeds();
    return starter.text();
  }

  private void takeFlags() {
    JobMaker maker = new JobMaker(settings.directory());
    values.put(Key.SRC, List.of("data"));
    settings
        .keys()
        .forEach(
            (key, given) -> {
              List<String> taken = key == Key.DEPENDS ? maker.depends(given) : given.values();
              if (key.shape() == Key.Shape.PATH && !taken.getLast().matches("(?s)~?/.*")) {
                Path way = settings.directory().relativize(maker.path(given).normalize());
                taken = List.of(way.toString().isEmpty() ? "." : way.toString());
              }
              values.put(key, taken);
            });
    if (!values.containsKey(Key.COMMAND) && !values.containsKey(Key.SHELL)) {
      hints.put(Key.COMMAND, List.of("ogr2ogr", "{out}", "{in}"));
    }
  }

  private void addWhatTheCommandNeeds() {
    List<String> words = new ArrayList<>(values.getOrDefault(Key.COMMAND, List.of()));
    for (String line : values.getOrDefault(Key.SHELL, List.of())) {
      words.addAll(List.of(line.split("[\\s;&|()'\"]+", -1)));
    }
    boolean python = false;
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      String program = word.substring(word.lastIndexOf('/') + 1);
      python |= program.matches("python[0-9.]*");
      if (program.matches(GDAL_PROGRAM) && !program.matches(".*\\.(?!py$).*")) {
        add(Key.FAIL_ON_STDERR, "^ERROR", "GDAL can report an error and still exit 0.");
        hints.put(Key.PROBE, List.of("gdalinfo --version"));
      } else if (word.endsWith(".py") && !word.contains("{")) {
        String folder = word.substring(0, word.length() - program.length());
        addModules(folder.replaceFirst("^\\./", ""));
      } else if (python && i > 0 && words.get(i - 1).equals("-m")) {
        addModules("");
      }
    }
  }

  /** A script can import any module in or below its folder. A virtual environment is left out. */
  private void addModules(String folder) {
    List<String> globs = new ArrayList<>(values.getOrDefault(Key.DEPENDS, List.of()));
    globs.add(folder.isEmpty() ? "*.py" : folder + "**/*.py");
    for (String name : List.of("venv", "env")) {
      if (Files.exists(settings.directory().resolve(folder + name + "/pyvenv.cfg"))) {
        globs.add("!" + folder + name + "/**");
      }
    }
    values.put(Key.DEPENDS, globs.stream().distinct().toList());
    reasons.put(Key.DEPENDS, "stet cannot see which modules a Python script imports.");
  }

  private void add(Key key, String value, String reason) {
    if (values.putIfAbsent(key, List.of(value)) == null) {
      reasons.put(key, reason);
    }
  }

  private String text() {
    StringBuilder text = new StringBuilder(HEADING);
    for (Key key : Key.values()) {
      List<String> given = values.getOrDefault(key, hints.get(key));
      if (given != null) {
        text.append("\n# ").append(key.help()).append('\n');
        if (reasons.containsKey(key)) {
          text.append("# ").append(reasons.get(key)).append('\n');
        }
        text.append(values.containsKey(key) ? "" : "# ").append(entry(key, given)).append('\n');
      }
    }
    return text.toString();
  }

  private static String entry(Key key, List<String> given) {
    if (key.shape() == Key.Shape.TABLE) {
      Map<String, String> lines = new LinkedHashMap<>();
      for (String entry : given) {
        String[] sides = entry.split("=", 2);
        String name = sides[0].matches("[A-Za-z0-9_-]+") ? sides[0] : quoted(sides[0]);
        lines.put(name, name + " = " + quoted(sides[1]));
      }
      return "[" + key.key() + "]\n" + String.join("\n", lines.values());
    }
    String one = given.getLast();
    String value;
    if (key.shape().isList()) {
      value = given.stream().map(Starter::quoted).collect(Collectors.joining(", ", "[", "]"));
    } else if (key.shape() == Key.Shape.BOOLEAN) {
      value = String.valueOf(Values.truth(one));
    } else {
      boolean number = key.shape() == Key.Shape.NUMBER && one.matches("(0|[1-9]\\d*)(\\.\\d+)?");
      value = number ? one : quoted(one);
    }
    return key.key() + " = " + value;
  }

  private static String quoted(String text) {
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new UsageException(Names.shown(text) + " is not UTF-8, so no job file can hold it");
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
