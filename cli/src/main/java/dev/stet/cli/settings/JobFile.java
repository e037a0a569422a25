package dev.stet.cli.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.cli.flags.Spelling;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.settings.Key.Shape;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import org.tomlj.TomlValue;

/** Reads a job file's keys. It notes every mistake, so that one round of edits mends them all. */
final class JobFile {
  private static final int MOST_SYNTAX_ERRORS = 10;
  private static final String RECORDS = "records";
  private static final String MOVE_IT = ". Move it above the first [table].";

  private final JobText text;
  final Map<Key, Given> keys = new EnumMap<>(Key.class);
  final List<String> mistakes = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();
  @Nullable TomlTable records;

  JobFile(JobText text) {
    this.text = text;
    TomlTable table = parse(text);
    for (String name : table.keySet()) {
      if (name.equals(RECORDS) && valueOf(table, name).get() instanceof TomlTable its) {
        records = its;
        continue;
      }
      Key key = Key.named(name);
      int line = lineOf(table, name);
      if (key == null) {
        mistakes.add(text.at(line, unknown(name)));
        continue;
      }
      try {
        keys.put(key, new Given(values(key, valueOf(table, name)), line));
      } catch (BadValue e) {
        mistakes.add(text.at(line, name + ": " + e.getMessage()));
      }
    }
  }

  private static String unknown(String name) {
    if (name.equals(RECORDS)) {
      return "records: write a line [records], and its keys under it";
    }
    List<String> known = new ArrayList<>(Arrays.stream(Key.values()).map(Key::key).toList());
    known.add(RECORDS);
    return "there is no key \"" + name + "\"." + Spelling.suggest(name, known);
  }

  private static TomlTable parse(JobText text) {
    TomlParseResult result = Toml.parse(text.text(), TomlParseOptions.sourceless());
    if (!result.hasErrors()) {
      return result;
    }
    Map<Integer, String> firstOfLine = new TreeMap<>();
    for (TomlParseError error : result.errors()) {
      TomlPosition at = error.position();
      if (firstOfLine.size() < MOST_SYNTAX_ERRORS && !firstOfLine.containsKey(at.line())) {
        String complaint = String.valueOf(error.getMessage());
        String advice = SyntaxAdvice.explain(complaint, text.line(at.line()), at.column());
        firstOfLine.put(at.line(), text.at(at.line(), advice));
      }
    }
    throw new UsageException(String.join("\nstet: ", firstOfLine.values()));
  }

  private List<String> values(Key key, TomlValue value) {
    List<String> values = new ArrayList<>();
    if (key.shape() == Shape.TABLE) {
      if (!(value.get() instanceof TomlTable table)) {
        throw new BadValue("write a line [" + key.key() + "], and NAME = \"value\" under it");
      }
      for (String name : table.keySet()) {
        addEntry(key, table, name, values);
      }
    } else if (key.shape().isList() && value.get() instanceof TomlArray array) {
      for (int i = 0; i < array.size(); i++) {
        values.add(scalar(key, array.entry(i).value()));
      }
    } else if (key.shape() == Shape.WORDS) {
      String line = scalar(key, value);
      boolean program = line.indexOf(0) < 0 && Files.exists(text.file().resolveSibling(line));
      return program ? List.of(line) : Values.words(line);
    } else {
      values.add(scalar(key, value));
    }
    return values;
  }

  private void addEntry(Key key, TomlTable table, String name, List<String> entries) {
    int line = lineOf(table, name);
    if (Key.named(name) != null && !text.text().contains("{" + name + "}")) {
      String problem = name + " is under [" + key.key() + "], so it is not the setting";
      warnings.add(text.at(line, problem + MOVE_IT));
    }
    try {
      if (name.isEmpty() || name.contains("=")) {
        throw new BadValue("a name cannot be empty or hold =");
      }
      entries.add(name + "=" + scalar(key, valueOf(table, name)));
    } catch (BadValue e) {
      String misplaced = Key.named(name) == null ? "" : MOVE_IT;
      mistakes.add(text.at(line, key.key() + "." + name + ": " + e.getMessage() + misplaced));
    }
  }

  private String scalar(Key key, TomlValue value) {
    Object held = value.get();
    if (held instanceof String string) {
      return checked(key, string);
    }
    if (held instanceof TomlArray || held instanceof TomlTable) {
      throw new BadValue("give one value, not a " + (held instanceof TomlArray ? "list" : "table"));
    }
    boolean exact = held instanceof Long || held instanceof Boolean;
    return exact ? held.toString() : asWritten(text, requireNonNull(value.position()));
  }

  /** A decimal or a date keeps its spelling: version 1.10 is not version 1.1. */
  static String asWritten(JobText text, TomlPosition at) {
    String line = text.line(at.line());
    String rest = line.substring(line.offsetByCodePoints(0, at.column() - 1));
    return rest.split("[,#\\]}]", 2)[0].strip().replace("_", "");
  }

  /** Catches backslashes that are valid TOML, but were meant for Windows or for a pattern. */
  private static String checked(Key key, String value) {
    boolean namesFiles = key.shape().namesFiles();
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == 0 || c == '\b' || c == '\f' || (c < ' ' && namesFiles)) {
        throw new BadValue(
            "a backslash inside \"...\" made a control character. "
                + (namesFiles ? "Write / between folders." : "Put the text in single quotes."));
      }
    }
    if (namesFiles && value.indexOf('\\') >= 0) {
      boolean glob = key.shape() == Shape.GLOBS;
      if (!glob || Pattern.compile("\\\\[^\\[\\]{}!]").matcher(value).find()) {
        throw new BadValue(
            "write / between folders, not a backslash"
                + (glob ? ". To match a * itself, write [*]." : ""));
      }
    }
    return value;
  }

  static TomlValue valueOf(TomlTable table, String name) {
    return requireNonNull(table.entry(List.of(name))).value();
  }

  static int lineOf(TomlTable table, String name) {
    return requireNonNull(table.inputPositionOf(List.of(name))).line();
  }
}
