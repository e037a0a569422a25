package dev.stet.settings;

import static dev.stet.settings.SettingType.BOOLEAN;
import static dev.stet.settings.SettingType.COUNT;
import static dev.stet.settings.SettingType.SHARE;
import static dev.stet.settings.SettingType.SIZE;
import static dev.stet.settings.SettingType.TIME;
import static dev.stet.settings.SettingType.TIME_OR_ZERO;
import static dev.stet.settings.SettingType.choice;
import static dev.stet.settings.SettingType.list;
import static dev.stet.settings.SettingType.optionalText;
import static dev.stet.settings.SettingType.text;

import dev.stet.files.Names;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.OnFailure;
import dev.stet.job.Runner;
import dev.stet.job.TraceMode;
import dev.stet.settings.SettingType.Shape;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The table of a file job's settings. Each row has a key, a type, a default and a line of help. The
 * job file, the flags, help, man pages, completion and a Slurm node's copy of the job come from it.
 *
 * <p>To add a key, add a row, read it with {@link Settings#get}, and describe it in
 * docs/reference.md. Mark the row {@code inRecipe()} if it can change an output.
 */
public final class Keys {
  public static final SettingTable TABLE = new SettingTable();

  /** The value of {@link #CACHE} for "off". No folder can be written so. */
  static final Location NO_CACHE = new Location.Folder(Path.of(""));

  /** The {@link #SRC} of a job whose items are rows, or that has no inputs. Nothing lies there. */
  public static final Location NO_SRC = new Location.Folder(Path.of(".stet/no-src"));

  private static final SettingType<Path> FOLDER =
      SettingType.single(Shape.FOLDER, "DIR", ValueParser::folder, Names::whole);
  private static final SettingType<Location> FOLDER_OR_BUCKET =
      SettingType.single(
          Shape.FOLDER, "DIR", text -> Location.of(ValueParser.folder(text)), Location::text);
  private static final SettingType<List<String>> GLOBS = list(Shape.GLOBS, "GLOB");
  private static final SettingType<List<String>> SBATCH_FLAGS =
      SettingType.of(Shape.LIST, "FLAG", ValueParser::sbatchWords, words -> words);
  private static final SettingType<Optional<String>> LINE =
      optionalText("LINE").or(String::isEmpty, Optional.empty());
  private static final SettingType<Optional<Duration>> TIME_LIMIT =
      TIME.optional().or(ValueParser::isOff, Optional.empty());
  // These settings have no key. The builder sets them, or the place of the job file does.
  public static final Setting<Optional<Path>> DIRECTORY =
      Setting.internal("directory", Optional.empty());
  public static final Setting<Optional<Path>> JOB_FILE =
      Setting.internal("job-file", Optional.empty());
  public static final Setting<String> NAME = Setting.internal("name", "");
  public static final Setting<Optional<Work>> WORK = Setting.internal("work", Optional.empty());
  public static final Setting<InstantSource> CLOCK =
      Setting.internal("clock", InstantSource.system());

  /** The name of the step that the job is, or "". */
  public static final Setting<String> STEP = Setting.internal("step", "");

  /** For a step, the {@code out} of each step in its {@code from}. With one step the key is "". */
  public static final Setting<Map<String, Location>> FROM_FOLDERS =
      Setting.internal("from-folders", Map.of());

  /** For a step, the real folders of the pipeline's state and of its other steps' outputs. */
  public static final Setting<List<Path>> PIPELINE_FOLDERS =
      Setting.internal("pipeline-folders", List.of());

  /**
   * For a step with a lower {@code jobs} of its own, the slots that it leaves to such steps beside
   * it.
   */
  public static final Setting<Integer> SHARED_SLOTS = Setting.internal("shared-slots", 0);

  /** For a step, the addresses of the other steps' outputs that are in buckets. */
  public static final Setting<List<String>> PIPELINE_BUCKETS =
      Setting.internal("pipeline-buckets", List.of());

  /** For a step, what the other steps make in place. */
  public static final Setting<MadeBySteps> MADE_BY_STEPS =
      Setting.internal("made-by-steps", MadeBySteps.NONE);

  /** The names in {@code params} and {@code each} that the job file gives numbers or booleans. */
  public static final Setting<List<String>> TYPED_NAMES =
      Setting.internal("typed-names", List.of());

  /** The address of the bucket whose local copy {@link #STATE} names, or "". */
  public static final Setting<String> STATE_ADDRESS = Setting.internal("state-address", "");

  /** Whether an override, and not the job file, says where the state is. */
  public static final Setting<Boolean> NAMES_ITS_STATE = Setting.internal("names-its-state", false);

  public static final Setting<Location> SRC =
      row("src", FOLDER_OR_BUCKET, new Location.Folder(Path.of(".")))
          .help("The folder of inputs, or one file.");
  public static final Setting<Optional<Path>> ROWS =
      row(
              "rows",
              SettingType.single(Shape.FOLDER, "FILE", ValueParser::folder, Names::whole)
                  .optional())
          .help("In place of src: a CSV, TSV or JSON Lines file. Each row is an item.");
  public static final Setting<Map<String, String>> ROWS_FORMAT =
      row("rows-format", SettingType.TABLE, Map.of())
          .help("The format of the rows file, such as encoding=windows-1252 or skip=2.");
  public static final Setting<List<String>> FROM =
      row("from", list(Shape.LIST, "STEP"), List.of())
          .withFlags()
          .help("In a step: the steps whose outputs are its inputs, in place of src.");
  public static final Setting<List<String>> NEEDS =
      row("needs", list(Shape.LIST, "STEP"), List.of())
          .withFlags()
          .notOnNodes()
          .help("In a step: the steps that must end before it starts.");
  public static final Setting<OnFailure> ON_FAILURE =
      row("on-failure", choice(OnFailure.values()), OnFailure.BLOCK)
          .notOnNodes()
          .help(
              "If an item of an earlier step fails, block (the default) holds back the items that need it, and continue uses its last good output.");
  public static final Setting<List<String>> INCLUDE =
      row("include", GLOBS, List.of())
          .notOnNodes()
          .help("Takes only the files that match. By default all.");
  public static final Setting<List<String>> EXCLUDE =
      row("exclude", GLOBS, List.of())
          .notOnNodes()
          .help("Leaves out the files and folders that match.");
  public static final Setting<Optional<String>> MATCH =
      row("match", text(Shape.NAME, "PATTERN").optional())
          .help(
              "Takes only the files that fit a pattern such as {sample}_R1.fq. Each {name} in it becomes a placeholder.");
  public static final Setting<Optional<String>> GROUP =
      row("group", text(Shape.NAME, "TEMPLATE").optional())
          .help(
              "Joins inputs into one item if this template is the same for them. {dir} gives one item for each folder.");
  public static final Setting<Optional<Integer>> MEMBERS =
      row("members", COUNT.optional())
          .help("How many inputs a group must have. Otherwise it fails.");
  public static final Setting<Map<String, List<String>>> EACH =
      row("each", SettingType.LISTS, Map.of())
          .help("Runs each input once for each of these values.");
  public static final Setting<List<String>> ONLY =
      row("only", GLOBS, List.of()).notOnNodes().notInFiles().help("Limits a run to these inputs.");
  public static final Setting<Optional<Location>> OUT =
      row("out", FOLDER_OR_BUCKET.optional())
          .help("The folder of outputs, if the command writes files.");
  public static final Setting<String> OUT_NAME =
      row("out-name", text(Shape.NAME, "TEMPLATE"), "{path}")
          .help("An output's path below out. By default the input's path below src.");
  public static final Setting<List<String>> MAKES =
      row("makes", list(Shape.GLOBS, "TEMPLATE"), List.of())
          .inRecipe()
          .help("In place of out: the files, folders/ and globs that an item writes.");
  public static final Setting<Boolean> OPTIONAL_OUTPUT =
      row("optional-output", BOOLEAN, false)
          .help("Lets a command succeed without writing an output.");
  static final Setting<Optional<Work>> COMMAND =
      row("command", commandType())
          .storedIn(WORK)
          .withFlags()
          .help("The program and its arguments. For pipes or redirection, use shell.");
  static final Setting<Optional<Work>> SHELL =
      row("shell", shellType())
          .storedIn(WORK)
          .help("A shell line in place of command. Placeholders need no quotes.");
  public static final Setting<Optional<String>> FUNCTION =
      row("function", optionalText("FILE:NAME"))
          .inRecipe()
          .help("A Python function to call for each item, such as job.py:transform.");
  public static final Setting<Boolean> STRICT =
      row("strict", BOOLEAN, true)
          .inRecipe()
          .help("Fails a shell line at its first error. On by default.");
  public static final Setting<Boolean> STDOUT =
      row("stdout", BOOLEAN, false)
          .inRecipe()
          .help("Saves the command's standard output as the output.");
  public static final Setting<Boolean> WORKER =
      row("worker", BOOLEAN, false)
          .help("Starts the command once, and feeds it items as lines of JSON.");
  public static final Setting<Optional<String>> UNDO =
      row("undo", LINE).notOnNodes().help("A shell line to run for each input that is gone.");
  public static final Setting<Optional<String>> AFTER =
      row("after", LINE)
          .notOnNodes()
          .help("A shell line to run at the end of a run that changed an output.");
  public static final Setting<List<String>> DEPENDS =
      row("depends", list(Shape.FILES, "GLOB"), List.of())
          .help("More files whose change redoes the work. !GLOB leaves files out.");
  public static final Setting<TraceMode> TRACE =
      row(
              "trace",
              SettingType.single(Shape.BOOLEAN, "", ValueParser::traceMode, ValueParser::traceText),
              TraceMode.ON)
          .help(
              "Records the files that each command reads, so that a change to one redoes the item. On by default. With \"all\", an upgrade of the operating system redoes items too.");
  public static final Setting<List<String>> DEPENDS_ENV =
      row("depends-env", list(Shape.LIST, "NAME"), List.of())
          .help("More variables whose change redoes the work. !NAME leaves one out.");
  public static final Setting<Optional<String>> PROBE =
      row("probe", LINE)
          .help(
              "A shell line, such as tool --version. If what it prints changes, every item is redone.");
  public static final Setting<Optional<String>> RECIPE_VERSION =
      row("recipe-version", optionalText("TEXT"))
          .inRecipe()
          .help("Any text. Change it to redo every item.");
  public static final Setting<Boolean> ALWAYS =
      row("always", BOOLEAN, false)
          .notOnNodes()
          .help("Runs every item in every run, for example a download.");
  public static final Setting<Check> CHECK =
      row("check", choice(Check.values()), Check.HASH)
          .notOnNodes()
          .help(
              "How to find changes. hash (the default) reads every input. stat reads an input only if its size, times or inode changed, and mtime only if its size or mtime did.");
  public static final Setting<Duration> AUDIT =
      row("audit", TIME_OR_ZERO, Duration.ofDays(7))
          .notOnNodes()
          .help(
              "With check = stat or mtime, still reads every input once in this time, or off. By default 7d.");
  public static final Setting<Boolean> CHECK_OUTPUTS =
      row("check-outputs", BOOLEAN, true)
          .notOnNodes()
          .help("Makes a missing or altered output again. On by default.");
  public static final Setting<List<String>> COMPANIONS =
      row("companions", list(Shape.LIST, "TEMPLATE"), List.of())
          .help("More files that belong to an input, such as {stem}.xmp.");
  public static final Setting<OnDelete> ON_DELETE =
      row("on-delete", choice(OnDelete.values()), OnDelete.KEEP)
          .notOnNodes()
          .help("Whether to keep (the default) or delete the outputs of an input that is gone.");
  public static final Setting<Double> GUARD =
      row("guard", SHARE.or(ValueParser::isOff, 1.0), 0.5)
          .notOnNodes()
          .help(
              "Stops the run if more than this share of the inputs need work or are gone. By default 0.5. 1 turns it off.");
  public static final Setting<Integer> JOBS =
      row("jobs", COUNT, Runtime.getRuntime().availableProcessors())
          .withFlags("--jobs", "-j")
          .keptAtDefault()
          .notOnNodes()
          .help("How many commands run at once. By default one per core.");
  public static final Setting<Optional<Integer>> CPUS =
      row("cpus", COUNT.optional())
          .help(
              "How many cores one item uses, out of jobs. The command gets the number as {cpus}.");

  public static final Setting<Optional<Long>> MEMORY =
      row("memory", SIZE.optional())
          .help(
              "The memory that one item needs, such as 8G. By default the most that it used last time.");

  public static final Setting<Optional<Long>> MAX_MEMORY =
      row("max-memory", SIZE.optional())
          .notOnNodes()
          .help(
              "The memory that all running items may use together. By default 90% of the machine's.");

  public static final Setting<Integer> RETRIES =
      row("retries", COUNT, 0).help("How many more times a run tries an item that fails.");

  public static final Setting<Duration> RETRY_DELAY =
      row("retry-delay", TIME_OR_ZERO, Duration.ofSeconds(5))
          .help("The pause before the first retry, by default 5s. It doubles each time.");

  public static final Setting<Optional<Integer>> BATCH =
      row("batch", COUNT.optional()).help("Gives up to this many inputs to one command.");

  public static final Setting<Boolean> TEMPORARY =
      row("temporary", BOOLEAN, false)
          .notOnNodes()
          .help("Removes outputs when the later steps, or the after line, have used them.");

  public static final Setting<Integer> READERS =
      row("readers", COUNT.or("auto"::equals, 0), 0)
          .help("How many files are read at once. The default depends on the file system.");
  public static final Setting<Optional<Duration>> TIMEOUT =
      row("timeout", TIME_LIMIT)
          .help("Stops a command that runs longer than this, and fails its item.");
  public static final Setting<Optional<Duration>> MAX_TIME =
      row("max-time", TIME_LIMIT)
          .notOnNodes()
          .help("Starts no item after this time. The next run continues.");
  public static final Setting<Duration> SETTLE =
      row("settle", TIME_OR_ZERO, Duration.ZERO)
          .help("Leaves an input for a later run if it was modified within this time.");
  public static final Setting<Boolean> ALLOW_EMPTY =
      row("allow-empty", BOOLEAN, false)
          .help("Processes a zero-byte input, which otherwise fails.");
  public static final Setting<Optional<String>> VALIDATE =
      row("validate", LINE)
          .inRecipe()
          .help(
              "A shell line that checks {out}. If it fails, the item fails and keeps its old output.");
  public static final Setting<Optional<String>> COMPARE =
      row("compare", LINE)
          .notOnNodes()
          .help("A shell line that exits 0 if the outputs {old} and {new} count as the same.");
  public static final Setting<Optional<String>> FAIL_ON_STDERR =
      row("fail-on-stderr", optionalText("REGEX").or(String::isEmpty, Optional.empty()))
          .inRecipe()
          .help("Fails an item if a line of its standard error matches.");
  public static final Setting<Boolean> REUSE =
      row("reuse", BOOLEAN, false)
          .notOnNodes()
          .help("Copies the existing output for a renamed or copied input.");
  public static final Setting<Optional<Location>> CACHE =
      row(
              "cache",
              SettingType.single(Shape.FOLDER, "DIR", ValueParser::cache, Location::text)
                  .optional()
                  .or(ValueParser::isOff, Optional.of(NO_CACHE)))
          .notOnNodes()
          .help("A folder or bucket that shares results, or off. By default STET_CACHE.");
  public static final Setting<Optional<Long>> CACHE_SIZE =
      row("cache-size", SIZE.optional())
          .notOnNodes()
          .help(
              "The largest size of the cache. The results that were unused for longest are removed first.");
  public static final Setting<Boolean> CACHE_READ_ONLY =
      row("cache-read-only", BOOLEAN, false)
          .notOnNodes()
          .help("Takes results from a shared cache, and stores none.");
  public static final Setting<Optional<Location>> STATE =
      row("state", FOLDER_OR_BUCKET.optional())
          .help("The folder of stet's records and logs. By default OUT/.stet.");
  public static final Setting<Optional<Path>> SCRATCH =
      row("scratch", FOLDER.optional())
          .help("The folder for copies of a bucket's objects. By default TMPDIR.");
  public static final Setting<Boolean> ANONYMOUS =
      row("anonymous", BOOLEAN, false).help("Reads a public bucket in src without credentials.");
  public static final Setting<Boolean> REQUESTER_PAYS =
      row("requester-pays", BOOLEAN, false)
          .help("Agrees to pay for requests to a requester-pays bucket.");
  public static final Setting<Runner> RUNNER =
      row("runner", choice(Runner.values()), Runner.LOCAL)
          .notOnNodes()
          .help("Where commands run. On Slurm, jobs limits how many tasks run at once.");
  public static final Setting<List<String>> SLURM_ARGS =
      row("slurm-args", SBATCH_FLAGS, List.of())
          .notOnNodes()
          .help("Flags for sbatch, such as --mem=8G or --time=2:00:00.");
  // These two may hold secrets, so Slurm nodes get them as variables and not with the other rows.
  public static final Setting<Map<String, String>> PARAMS =
      row("params", SettingType.TABLE, Map.of())
          .withFlags("--param")
          .notOnNodes()
          .help("Gives a value to the placeholder {NAME}.");

  public static final Setting<Map<String, String>> ENV =
      row("env", SettingType.TABLE, Map.of())
          .notOnNodes()
          .help("Environment variables for the command.");

  private Keys() {}

  private static <T> Setting<T> row(String key, SettingType<T> type, T defaultValue) {
    return TABLE.add(new Setting<>(key, type, defaultValue));
  }

  /** Adds a key that has no value by default. */
  private static <T> Setting<Optional<T>> row(String key, SettingType<Optional<T>> type) {
    return row(key, type, Optional.empty());
  }

  private static SettingType<Optional<Work>> commandType() {
    return SettingType.<Work>of(
            Shape.WORDS,
            "WORD",
            Work.CommandWords::new,
            work -> work instanceof Work.CommandWords command ? command.words() : List.of())
        .optional();
  }

  private static SettingType<Optional<Work>> shellType() {
    return SettingType.<Work>of(
            Shape.TEXT,
            "LINE",
            texts -> new Work.ShellLine(texts.getLast()),
            work -> work instanceof Work.ShellLine shell ? List.of(shell.line()) : List.of())
        .optional();
  }
}
