package dev.stet.cli.settings;

import static java.util.Objects.requireNonNull;

import dev.stet.JobBuilder;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flag;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Faults;
import dev.stet.job.StetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlTable;

/** A job file's keys with the flags laid over them, and where each was written. */
public final class Settings {
  public static final Flag FILE =
      Flag.valued("file", "FILE", "The job file. By default stet.toml, if there is one.").or("-f");
  private static final String DEFAULT_FILE = "stet.toml";

  private final Path file;
  private final @Nullable JobText text;
  private final Map<Key, Given> keys = new EnumMap<>(Key.class);
  private final List<String> mistakes = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final @Nullable String recordFlag;
  private @Nullable TomlTable records;

  private Settings(Path file, @Nullable JobText text, Arguments arguments) {
    this.file = file;
    this.text = text;
    if (text != null) {
      JobFile read = new JobFile(text);
      keys.putAll(read.keys);
      mistakes.addAll(read.mistakes);
      warnings.addAll(read.warnings);
      records = read.records;
    }
    recordFlag = RecordKey.firstGiven(arguments);
    if (recordFlag != null && records == null && keys.containsKey(Key.SRC)) {
      throw new UsageException(
          recordFlag + " is for record jobs, and " + file + " has no [records]");
    }
    overrule(arguments);
  }

  /** Reads the job file that the flags name, or else the current folder's if it has one. */
  public static Settings load(Arguments arguments) {
    Path file = fileOf(arguments);
    boolean wanted = arguments.has(FILE) || Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    return new Settings(file, wanted ? JobText.read(file) : null, arguments);
  }

  /** The flags alone, for a job file that is yet to be written. */
  public static Settings ofFlags(Arguments arguments) {
    return new Settings(fileOf(arguments), null, arguments);
  }

  private static Path fileOf(Arguments arguments) {
    Path named = arguments.path(FILE).orElse(Path.of(DEFAULT_FILE));
    return Files.isDirectory(named) ? named.resolve(DEFAULT_FILE) : named;
  }

  private void overrule(Arguments arguments) {
    if (!arguments.rest().isEmpty() || !arguments.setting(Key.SHELL.flag()).isEmpty()) {
      keys.remove(Key.COMMAND);
      keys.remove(Key.SHELL);
    }
    for (Key key : Key.values()) {
      List<String> values = key == Key.COMMAND ? arguments.rest() : arguments.setting(key.flag());
      if (!values.isEmpty()) {
        Given inFile = keys.get(key);
        List<String> all = new ArrayList<>();
        if (key.shape() == Key.Shape.TABLE && inFile != null) {
          all.addAll(inFile.values());
        }
        all.addAll(values);
        keys.put(key, new Given(all, 0));
      }
    }
    if (keys.containsKey(Key.COMMAND) && keys.containsKey(Key.SHELL)) {
      mistakes.add(locate(Key.SHELL, "shell: the job also has a command. Keep one of the two."));
    }
  }

  public Path file() {
    return file;
  }

  /** Whether this is a record job, which {@link RecordSettings} reads. */
  public boolean isForRecords() {
    return records != null || recordFlag != null;
  }

  @Nullable TomlTable records() {
    return records;
  }

  List<String> mistakes() {
    return mistakes;
  }

  /** A message with the job file's line, or without one for line 0. */
  String at(int line, String message) {
    return text == null || line == 0 ? message : text.at(line, message);
  }

  String asWritten(TomlTable table, String name) {
    return JobFile.asWritten(
        requireNonNull(text), requireNonNull(JobFile.valueOf(table, name).position()));
  }

  /** What is allowed, but probably not meant. */
  public List<String> warnings() {
    return warnings;
  }

  /** The job's name in reports: its file's, or for {@code stet.toml} its folder's. */
  public String title() {
    Path folder = directory().getFileName();
    return !name().isEmpty() || folder == null ? name() : folder.toString();
  }

  /** The job, ready to build. */
  public JobBuilder job() {
    if (!keys.containsKey(Key.SRC) && mistakes.isEmpty()) {
      throw new UsageException(missingSource());
    }
    return builder();
  }

  /** The job, for a command that needs only to find its state. */
  public JobBuilder jobForState() {
    boolean located = keys.containsKey(Key.OUT) || keys.containsKey(Key.STATE);
    return located || Files.isDirectory(Path.of(".stet")) ? builder() : job();
  }

  /** Adds the job file's line to the engine's complaint about a setting. */
  public RuntimeException locate(StetException fault) {
    Key key = Key.named(fault.setting().orElse(""));
    return key == null || fault.kind() != StetException.Kind.INVALID_JOB
        ? fault
        : new UsageException(locate(key, String.valueOf(fault.getMessage())), fault);
  }

  Map<Key, Given> keys() {
    return keys;
  }

  JobBuilder builder() {
    JobMaker maker = new JobMaker(directory());
    JobBuilder job = maker.start(Path.of("."));
    for (Map.Entry<Key, Given> entry : keys.entrySet()) {
      Key key = entry.getKey();
      try {
        job = maker.set(job, key, entry.getValue());
      } catch (BadValue e) {
        String name = entry.getValue().fromFlag() ? key.flag().spelling() : key.key();
        mistakes.add(locate(key, name + ": " + e.getMessage()));
      }
    }
    if (!mistakes.isEmpty()) {
      throw new UsageException(String.join("\nstet: ", mistakes));
    }
    return job.name(name());
  }

  Path directory() {
    Path folder = file.toAbsolutePath().resolveSibling(".");
    try {
      return folder.toRealPath();
    } catch (IOException e) {
      throw new UsageException("cannot use the folder of " + file + ": " + Faults.reason(e), e);
    }
  }

  private String name() {
    String name = String.valueOf(file.getFileName());
    if (name.equals(DEFAULT_FILE)) {
      return "";
    }
    String stem = name.endsWith(".toml") ? name.substring(0, name.length() - 5) : name;
    return stem.replace(".", "").isEmpty() ? name : stem;
  }

  private String locate(Key key, String message) {
    Given given = keys.get(key);
    return given == null ? message : at(given.line(), message);
  }

  private String missingSource() {
    if (text != null) {
      return file + ": src is missing. Name the folder of inputs: src = \"data\"";
    }
    if (Files.exists(Path.of(DEFAULT_FILE + ".txt"))) {
      return "there is no stet.toml here, but there is a stet.toml.txt. Rename it.";
    }
    return "there is no stet.toml in %s, and no --src. Name a job file with -f, or write one with stet init."
        .formatted(directory());
  }
}
