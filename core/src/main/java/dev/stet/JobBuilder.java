package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.job.Action;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.OnFailure;
import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.job.TraceMode;
import dev.stet.settings.Keys;
import dev.stet.settings.Location;
import dev.stet.settings.Setting;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Collects the settings of a {@link Job}. Each has the name of its key in a job file. Of {@link
 * #command}, {@link #shell} and {@link #action}, the last one called holds. No argument may be
 * null.
 */
public final class JobBuilder {
  private Settings settings;

  JobBuilder(Path src) {
    settings = new Settings(src);
  }

  /**
   * Gives the job its own subfolder of the default state folder, so that jobs can share an {@code
   * out}. It has no effect if {@link #state} is set.
   *
   * @throws IllegalArgumentException if it is a path and not one name
   */
  public JobBuilder name(String value) {
    if (value.contains("/") || value.equals(".") || value.equals("..")) {
      throw new IllegalArgumentException(
          "a job's name is that of one folder, so it cannot be "
              + value
              + ". Give a path as state.");
    }
    return set(Keys.NAME, value);
  }

  /**
   * The job's folder: commands run there, and relative paths start there. By default the current
   * one.
   */
  public JobBuilder directory(Path value) {
    return set(Keys.DIRECTORY, Optional.of(value));
  }

  /** The folder of outputs. Without one the work is done for its effect alone. */
  public JobBuilder out(Path value) {
    return set(Keys.OUT, Optional.of(Location.of(value)));
  }

  /**
   * The folder of the manifest, lock, history and logs. By default {@code .stet} in {@code out}, or
   * else in the job's folder.
   */
  public JobBuilder state(Path value) {
    return set(Keys.STATE, Optional.of(Location.of(value)));
  }

  /** The folder for copies of a bucket's objects. By default TMPDIR. */
  public JobBuilder scratch(Path value) {
    return set(Keys.SCRATCH, Optional.of(value));
  }

  /** Whether a public bucket is read without credentials. It holds for the source alone. */
  public JobBuilder anonymous(boolean value) {
    return set(Keys.ANONYMOUS, value);
  }

  /** Whether the job agrees to pay for its requests to a bucket whose owner demands that. */
  public JobBuilder requesterPays(boolean value) {
    return set(Keys.REQUESTER_PAYS, value);
  }

  /**
   * Adds templates of the paths that an item writes in place, from the job's folder: files, folders
   * that end in a slash, or globs. The job then has no {@code out}.
   */
  public JobBuilder makes(String... values) {
    return add(Keys.MAKES, values);
  }

  JobBuilder rows(Path value) {
    return set(Keys.ROWS, Optional.of(value));
  }

  /**
   * Declares how the file of {@link Job#fromRows} is written, with a key of record jobs such as
   * {@code encoding}.
   */
  public JobBuilder rowsFormat(String key, String value) {
    return put(Keys.ROWS_FORMAT, key, value);
  }

  /** Adds globs that select inputs. By default all files are. */
  public JobBuilder include(String... values) {
    return add(Keys.INCLUDE, values);
  }

  /** Adds globs that leave files and folders out. */
  public JobBuilder exclude(String... values) {
    return add(Keys.EXCLUDE, values);
  }

  /**
   * Selects inputs by a pattern such as <code>{sample}_R1.fq</code>, whose names become
   * placeholders.
   */
  public JobBuilder match(String value) {
    return set(Keys.MATCH, Optional.of(value));
  }

  /** Makes one item of all the inputs for which this template gives the same text. */
  public JobBuilder group(String value) {
    return set(Keys.GROUP, Optional.of(value));
  }

  /** Fails a group that has another number of members. */
  public JobBuilder members(int value) {
    return set(Keys.MEMBERS, Optional.of(value));
  }

  /** Makes one item of each input for each of these values of a new placeholder. */
  public JobBuilder each(String name, String... values) {
    if (values.length == 0) {
      throw new IllegalArgumentException(name + " needs at least one value");
    }
    return put(Keys.EACH, name, List.of(values));
  }

  /** Whether an item may succeed and make nothing. */
  public JobBuilder optionalOutput(boolean value) {
    return set(Keys.OPTIONAL_OUTPUT, value);
  }

  /** Adds steps of its {@link Pipeline} that must be current before it runs. */
  public JobBuilder needs(String... steps) {
    return add(Keys.NEEDS, steps);
  }

  /**
   * What a step does if an earlier one could not finish. By default the items concerned are
   * blocked.
   */
  public JobBuilder onFailure(OnFailure value) {
    return set(Keys.ON_FAILURE, value);
  }

  /** Adds globs that limit a run to some inputs. Such a run prunes nothing. */
  public JobBuilder only(String... values) {
    return add(Keys.ONLY, values);
  }

  /** Adds templates of further files that belong to an input, such as <code>{stem}.xmp</code>. */
  public JobBuilder companions(String... values) {
    return add(Keys.COMPANIONS, values);
  }

  /** The template of an output's path under {@code out}. By default <code>{path}</code>. */
  public JobBuilder outName(String value) {
    return set(Keys.OUT_NAME, value);
  }

  /** The program and arguments run for each input. No shell reads them. */
  public JobBuilder command(String... words) {
    return set(Keys.WORK, Optional.of(new Work.CommandWords(List.of(words))));
  }

  /** A line for {@code sh} in place of a command. Placeholders reach the shell as data. */
  public JobBuilder shell(String line) {
    return set(Keys.WORK, Optional.of(new Work.ShellLine(requireNonNull(line))));
  }

  /** Java code in place of a command. Change {@code version} whenever its results would change. */
  public JobBuilder action(String version, Action action) {
    return set(
        Keys.WORK, Optional.of(new Work.Lambda(requireNonNull(version), requireNonNull(action))));
  }

  /**
   * A Python function to call for each item, such as {@code job.py:transform}. The {@link #command}
   * is then the interpreter, by default {@code python3}.
   */
  public JobBuilder function(String value) {
    return set(Keys.FUNCTION, Optional.of(value));
  }

  /** Whether every item runs in every run, as a download must. */
  public JobBuilder always(boolean value) {
    return set(Keys.ALWAYS, value);
  }

  /** Whether the command's standard output is the output file. */
  public JobBuilder stdout(boolean value) {
    return set(Keys.STDOUT, value);
  }

  /** Whether the command is started once for each of {@code jobs}, and then fed items. */
  public JobBuilder worker(boolean value) {
    return set(Keys.WORKER, value);
  }

  /**
   * Whether every shell line runs under bash, and fails if any of its commands fails. By default it
   * does.
   */
  public JobBuilder strict(boolean value) {
    return set(Keys.STRICT, value);
  }

  /**
   * A shell line that decides a trial. It exits 0 if <code>{old}</code> and <code>{new}</code> are
   * the same.
   */
  public JobBuilder compare(String value) {
    return set(Keys.COMPARE, Optional.of(value));
  }

  /** A shell line run for each input that is gone. */
  public JobBuilder undo(String value) {
    return set(Keys.UNDO, Optional.of(value));
  }

  /** A shell line run once at the end, if the outputs, the line or a file that it names changed. */
  public JobBuilder after(String value) {
    return set(Keys.AFTER, Optional.of(value));
  }

  /** Sets a named value for placeholders. */
  public JobBuilder param(String name, String value) {
    return put(Keys.PARAMS, name, value);
  }

  /** Sets a variable for commands. */
  public JobBuilder env(String name, String value) {
    return put(Keys.ENV, name, value);
  }

  /**
   * Adds globs of files whose content is part of the recipe. {@code !GLOB} takes files out of it.
   */
  public JobBuilder depends(String... values) {
    return add(Keys.DEPENDS, values);
  }

  /**
   * Whether stet sees which files each command reads. By default it does. An action is never
   * traced.
   */
  public JobBuilder trace(TraceMode value) {
    return set(Keys.TRACE, value);
  }

  /** Adds names of inherited variables whose values are part of the recipe. */
  public JobBuilder dependsEnv(String... values) {
    return add(Keys.DEPENDS_ENV, values);
  }

  /** A shell line whose output is part of the recipe. */
  public JobBuilder probe(String value) {
    return set(Keys.PROBE, Optional.of(value));
  }

  /** Free text that is part of the recipe. */
  public JobBuilder recipeVersion(String value) {
    return set(Keys.RECIPE_VERSION, Optional.of(value));
  }

  /** How a change is found. By default every input is read. */
  public JobBuilder check(Check value) {
    return set(Keys.CHECK, value);
  }

  /**
   * The period within which every input is read, whatever its stamp says. By default 7 days. Zero
   * turns this off.
   */
  public JobBuilder audit(Duration value) {
    return set(Keys.AUDIT, value);
  }

  /** Whether a missing or altered output is made again, as it is by default. */
  public JobBuilder checkOutputs(boolean value) {
    return set(Keys.CHECK_OUTPUTS, value);
  }

  /** What becomes of the outputs of an input that is gone. By default they stay. */
  public JobBuilder onDelete(OnDelete value) {
    return set(Keys.ON_DELETE, value);
  }

  /**
   * The share of inputs that may need work, or be gone, before a run asks. By default 0.5. 1 turns
   * the guard off.
   */
  public JobBuilder guard(double value) {
    return set(Keys.GUARD, value);
  }

  /** Items at once. By default one for each core. */
  public JobBuilder jobs(int value) {
    return set(Keys.JOBS, value);
  }

  /** How many of {@link #jobs} one item takes, at most all. By default one. */
  public JobBuilder cpus(int value) {
    return set(Keys.CPUS, Optional.of(value));
  }

  /** The bytes of memory that one item needs. By default its last peak, or else its step's. */
  public JobBuilder memory(long bytes) {
    return set(Keys.MEMORY, Optional.of(bytes));
  }

  /** The bytes that all running items may take together. By default nine tenths of the memory. */
  public JobBuilder maxMemory(long bytes) {
    return set(Keys.MAX_MEMORY, Optional.of(bytes));
  }

  /** Further tries of an item that fails, within the run. By default none. */
  public JobBuilder retries(int value) {
    return set(Keys.RETRIES, value);
  }

  /** The pause before an item's first retry, which then doubles. By default five seconds. */
  public JobBuilder retryDelay(Duration value) {
    return set(Keys.RETRY_DELAY, value);
  }

  /** Gives up to this many inputs to one command or action. Each still has its own record. */
  public JobBuilder batch(int value) {
    return set(Keys.BATCH, Optional.of(value));
  }

  /** In a step: removes its outputs once every later item that uses them is recorded. */
  public JobBuilder temporary(boolean value) {
    return set(Keys.TEMPORARY, value);
  }

  /** Files being listed, examined or read at once. The default, 0, chooses by the file system. */
  public JobBuilder readers(int value) {
    return set(Keys.READERS, value);
  }

  /** The longest that one command or action may take. By default there is no limit. */
  public JobBuilder timeout(Duration value) {
    return set(Keys.TIMEOUT, Optional.of(value));
  }

  /** After this long no item is started, and the rest are deferred. */
  public JobBuilder maxTime(Duration value) {
    return set(Keys.MAX_TIME, Optional.of(value));
  }

  /** An input modified more recently than this is deferred. */
  public JobBuilder settle(Duration value) {
    return set(Keys.SETTLE, value);
  }

  /** Whether a zero-byte input is processed. By default it fails. */
  public JobBuilder allowEmpty(boolean value) {
    return set(Keys.ALLOW_EMPTY, value);
  }

  /** A shell line run on the staged output. Unless it exits 0 the item fails. */
  public JobBuilder validate(String value) {
    return set(Keys.VALIDATE, Optional.of(value));
  }

  /** A regular expression. An item fails if a line of its standard error holds a match. */
  public JobBuilder failOnStderr(String value) {
    return set(Keys.FAIL_ON_STDERR, Optional.of(value));
  }

  /** Whether a renamed or copied input gets a copy of the existing output. */
  public JobBuilder reuse(boolean value) {
    return set(Keys.REUSE, value);
  }

  /**
   * A folder or bucket in which projects and machines share results. By default the variable
   * STET_CACHE names it, and without that the job has only its private cache.
   */
  public JobBuilder cache(Path value) {
    return set(Keys.CACHE, Optional.of(Location.of(value)));
  }

  /** Keeps no earlier results at all, as {@code cache = "off"} does. Nothing can be rolled back. */
  public JobBuilder cacheOff() {
    return set(Keys.CACHE.name(), "off");
  }

  /** The bytes beyond which the results longest unused leave the cache. */
  public JobBuilder cacheSize(long bytes) {
    return set(Keys.CACHE_SIZE, Optional.of(bytes));
  }

  /** Whether the job takes results from the shared cache, and stores none there. */
  public JobBuilder cacheReadOnly(boolean value) {
    return set(Keys.CACHE_READ_ONLY, value);
  }

  /** Where items run. On Slurm, {@code jobs} is how many tasks run at once. */
  public JobBuilder runner(Runner value) {
    return set(Keys.RUNNER, value);
  }

  /** Adds arguments for {@code sbatch}, such as {@code --partition=long} or {@code --mem=8G}. */
  public JobBuilder slurmArgs(String... values) {
    return add(Keys.SLURM_ARGS, values);
  }

  /**
   * The clock that dates entries, and that stamps are judged against. It is for tests: one that
   * runs ahead of the file system's can hide a change from a stamp.
   */
  public JobBuilder clock(InstantSource value) {
    return set(Keys.CLOCK, value);
  }

  /**
   * Sets any key from text, as a job file would have it: {@code set("timeout", "30m")}. Several
   * values make a list, which replaces the earlier one. A table takes {@code NAME=VALUE}, and keeps
   * its other names.
   *
   * @throws StetException if there is no such key, or the values do not fit it
   */
  public JobBuilder set(String key, String... values) {
    settings = settings.withWritten(Keys.TABLE.row(key), List.of(values));
    return this;
  }

  /**
   * Makes the job.
   *
   * @throws StetException if a setting is out of range, or contradicts another
   */
  public Job build() {
    return new Job(settings.checked());
  }

  private <T> JobBuilder set(Setting<T> setting, T value) {
    settings = settings.with(setting, value);
    return this;
  }

  private JobBuilder add(Setting<List<String>> setting, String... values) {
    List<String> all = new ArrayList<>(settings.get(setting));
    Collections.addAll(all, values);
    return set(setting, List.copyOf(all));
  }

  private <T> JobBuilder put(Setting<Map<String, T>> setting, String name, T value) {
    Map<String, T> all = new TreeMap<>(settings.get(setting));
    all.put(name, requireNonNull(value));
    return set(setting, Collections.unmodifiableMap(all));
  }
}
