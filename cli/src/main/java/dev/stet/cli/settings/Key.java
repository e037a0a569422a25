package dev.stet.cli.settings;

import dev.stet.cli.flags.Flag;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a file job. This one list gives the job file's keys, the flags, their help and
 * the comments that {@code init} writes. {@link JobMaker} hands each to the API.
 */
public enum Key {
  SRC(Shape.PATH, "DIR", "The folder of inputs. It is never written to."),
  INCLUDE(Shape.GLOBS, "GLOB", "Selects inputs. By default all files are."),
  EXCLUDE(Shape.GLOBS, "GLOB", "Leaves files and folders out."),
  OUT(Shape.PATH, "DIR", "The folder of outputs. Without one the command runs for its effect."),
  OUT_NAME(Shape.NAME, "TEMPLATE", "An output's path under out. By default {path}."),
  COMMAND(Shape.WORDS, "WORD", "The program and its arguments. No shell reads them."),
  SHELL(Shape.TEXT, "LINE", "A line for sh in place of a command. Placeholders stay data."),
  STDOUT(Shape.BOOLEAN, "", "Saves the command's standard output as the output."),
  WORKER(Shape.BOOLEAN, "", "Starts the command once, and feeds it items as lines of JSON."),
  UNDO(Shape.TEXT, "LINE", "A shell line run for each input that is gone."),
  AFTER(Shape.TEXT, "LINE", "A shell line run once, after a run that changed any output."),
  DEPENDS(Shape.GLOBS, "GLOB", "Further files whose change redoes the work, less any !GLOB."),
  DEPENDS_ENV(Shape.LIST, "NAME", "Inherited variables whose change redoes the work."),
  PROBE(Shape.TEXT, "LINE", "A shell line. A change in what it prints redoes the work."),
  RECIPE_VERSION(Shape.TEXT, "TEXT", "Free text whose change redoes the work."),
  CHECK(Shape.TEXT, "hash|stat|mtime", "When an input is read: always (hash), or by its stamp."),
  AUDIT(Shape.TEXT, "TIME", "Under stat and mtime, reads all within this time (7d), or off."),
  CHECK_OUTPUTS(Shape.BOOLEAN, "", "Makes a missing or altered output again. On by default."),
  COMPANIONS(Shape.LIST, "TEMPLATE", "Further files that belong to an input, such as {stem}.xmp."),
  ON_DELETE(Shape.TEXT, "keep|delete", "What becomes of a gone input's outputs. By default keep."),
  GUARD(Shape.NUMBER, "SHARE", "Stops if a larger share needs work or is gone (0.5). 1 is off."),
  JOBS(Shape.NUMBER, "N", "Commands at once. By default one for each core."),
  READERS(Shape.NUMBER, "N", "Files read at once. By default the file system decides."),
  TIMEOUT(Shape.TEXT, "TIME", "Ends a command that takes longer, such as 30m."),
  MAX_TIME(Shape.TEXT, "TIME", "Starts no item after this long, and leaves the rest for later."),
  SETTLE(Shape.TEXT, "TIME", "Defers an input that was modified within this time."),
  ALLOW_EMPTY(Shape.BOOLEAN, "", "Processes a zero-byte input, which otherwise fails."),
  VALIDATE(Shape.TEXT, "LINE", "A shell line that must accept {out} before it is published."),
  FAIL_ON_STDERR(Shape.TEXT, "REGEX", "Fails an item if a line of its standard error matches."),
  REUSE(Shape.BOOLEAN, "", "Copies the existing output for a renamed or copied input."),
  STATE(Shape.PATH, "DIR", "The folder of the manifest and logs. By default OUT/.stet."),
  RUNNER(Shape.TEXT, "local|slurm", "Where commands run. On Slurm, jobs caps the tasks at once."),
  SLURM_ARGS(Shape.LIST, "FLAG", "Flags for sbatch, such as --mem=8G or --time=2:00:00."),
  PARAMS(Shape.TABLE, "NAME=VALUE", "Values for placeholders: {NAME} in a command."),
  ENV(Shape.TABLE, "NAME=VALUE", "Variables set for the command.");

  /** What a key's value looks like. */
  enum Shape {
    TEXT,
    NUMBER,
    BOOLEAN,
    /** A folder, relative to where it was written. */
    PATH,
    /** A template of a path. */
    NAME,
    LIST,
    GLOBS,
    WORDS,
    TABLE;

    boolean isList() {
      return this == LIST || this == GLOBS || this == WORDS;
    }

    boolean namesFiles() {
      return this == PATH || this == NAME || this == GLOBS;
    }
  }

  private final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
  private final Shape shape;
  private final String label;
  private final String help;

  Key(Shape shape, String label, String help) {
    this.shape = shape;
    this.label = label;
    this.help = help;
  }

  /** The flag of every key but {@code command}, which is what follows {@code --}. */
  public static List<Flag> flags() {
    List<Flag> flags = new ArrayList<>();
    for (Key key : values()) {
      if (key != COMMAND) {
        flags.add(key.flag());
      }
    }
    return flags;
  }

  static @Nullable Key named(String name) {
    for (Key key : values()) {
      if (key.key.equals(name)) {
        return key;
      }
    }
    return null;
  }

  /** As a job file spells it. */
  public String key() {
    return key;
  }

  Shape shape() {
    return shape;
  }

  String help() {
    return help;
  }

  Flag flag() {
    if (shape == Shape.BOOLEAN) {
      return Flag.toggle(key, help);
    }
    Flag flag = Flag.valued(this == PARAMS ? "param" : key, label, help);
    return this == JOBS ? flag.or("-j") : flag;
  }
}
