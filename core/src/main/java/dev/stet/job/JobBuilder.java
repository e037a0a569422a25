package dev.stet.job;

import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a {@link Job}. Each has the name of its key in a job file. */
public final class JobBuilder {
  Path directory;
  final Path src;
  @Nullable Path out;
  @Nullable Path state;
  final List<String> include = new ArrayList<>();
  final List<String> exclude = new ArrayList<>();
  final List<String> only = new ArrayList<>();
  final List<String> companions = new ArrayList<>();
  String outName = "{path}";
  @Nullable Work work;
  boolean stdout;
  boolean worker;
  @Nullable String undo;
  @Nullable String after;
  final Map<String, String> params = new HashMap<>();
  final Map<String, String> env = new HashMap<>();
  final List<String> depends = new ArrayList<>();
  final List<String> dependsEnv = new ArrayList<>();
  @Nullable String probe;
  @Nullable String recipeVersion;
  Check check = Check.HASH;
  Duration audit = Duration.ofDays(7);
  boolean checkOutputs = true;
  OnDelete onDelete = OnDelete.KEEP;
  double guard = 0.5;
  int jobs = Runtime.getRuntime().availableProcessors();
  int readers;
  @Nullable Duration timeout;
  @Nullable Duration maxTime;
  Duration settle = Duration.ZERO;
  boolean allowEmpty;
  @Nullable String validate;
  @Nullable String failOnStderr;
  boolean reuse;
  Runner runner = Runner.LOCAL;
  final List<String> slurmArgs = new ArrayList<>();
  InstantSource clock = InstantSource.system();
  String name = "";

  JobBuilder(Path src) {
    this.src = src;
    directory = src.getFileSystem().getPath("");
  }

  /**
   * Gives the job its own subfolder of the default state folder, so that jobs can share an {@code
   * out}.
   */
  public JobBuilder name(String value) {
    name = value;
    return this;
  }

  /**
   * The job's folder: commands run there, and relative paths start there. By default the current
   * one.
   */
  public JobBuilder directory(Path value) {
    directory = value;
    return this;
  }

  /** The folder of outputs. Without one the work is done for its effect alone. */
  public JobBuilder out(Path value) {
    out = value;
    return this;
  }

  /**
   * The folder of the manifest, lock, history and logs. By default {@code .stet} in {@code out}, or
   * else in the job's folder.
   */
  public JobBuilder state(Path value) {
    state = value;
    return this;
  }

  /** Adds globs that select inputs. By default all files are. */
  public JobBuilder include(String... values) {
    Collections.addAll(include, values);
    return this;
  }

  /** Adds globs that leave files and folders out. */
  public JobBuilder exclude(String... values) {
    Collections.addAll(exclude, values);
    return this;
  }

  /** Adds globs that limit a run to some inputs. Such a run prunes nothing. */
  public JobBuilder only(String... values) {
    Collections.addAll(only, values);
    return this;
  }

  /** Adds templates of further files that belong to an input, such as <code>{stem}.xmp</code>. */
  public JobBuilder companions(String... values) {
    Collections.addAll(companions, values);
    return this;
  }

  /** The template of an output's path under {@code out}. */
  public JobBuilder outName(String value) {
    outName = value;
    return this;
  }

  /** The program and arguments run for each input. No shell reads them. */
  public JobBuilder command(String... words) {
    work = new Work.Command(List.of(words));
    return this;
  }

  /** A line for {@code sh} in place of a command. Placeholders reach the shell as data. */
  public JobBuilder shell(String line) {
    work = new Work.Shell(line);
    return this;
  }

  /** Java code in place of a command. Change {@code version} whenever its results would change. */
  public JobBuilder action(String version, Action action) {
    work = new Work.Lambda(version, action);
    return this;
  }

  /** Whether the command's standard output is the output file. */
  public JobBuilder stdout(boolean value) {
    stdout = value;
    return this;
  }

  /** Whether the command is started once for each of {@code jobs}, and then fed items. */
  public JobBuilder worker(boolean value) {
    worker = value;
    return this;
  }

  /** A shell line run for each input that is gone. */
  public JobBuilder undo(String value) {
    undo = value;
    return this;
  }

  /** A shell line run once after outputs have changed. */
  public JobBuilder after(String value) {
    after = value;
    return this;
  }

  /** Sets a named value for placeholders. */
  public JobBuilder param(String name, String value) {
    params.put(name, value);
    return this;
  }

  /** Sets a variable for commands. */
  public JobBuilder env(String name, String value) {
    env.put(name, value);
    return this;
  }

  /**
   * Adds globs of files whose content is part of the recipe. {@code !GLOB} takes files out of it.
   */
  public JobBuilder depends(String... values) {
    Collections.addAll(depends, values);
    return this;
  }

  /** Adds names of inherited variables whose values are part of the recipe. */
  public JobBuilder dependsEnv(String... values) {
    Collections.addAll(dependsEnv, values);
    return this;
  }

  /** A shell line whose output is part of the recipe. */
  public JobBuilder probe(String value) {
    probe = value;
    return this;
  }

  /** Free text that is part of the recipe. */
  public JobBuilder recipeVersion(String value) {
    recipeVersion = value;
    return this;
  }

  /** How a change is found. By default every input is read. */
  public JobBuilder check(Check value) {
    check = value;
    return this;
  }

  /** The period within which every input is read, whatever its stamp says. Zero turns this off. */
  public JobBuilder audit(Duration value) {
    audit = value;
    return this;
  }

  /** Whether a missing or altered output is made again, as it is by default. */
  public JobBuilder checkOutputs(boolean value) {
    checkOutputs = value;
    return this;
  }

  /** What becomes of the outputs of an input that is gone. By default they stay. */
  public JobBuilder onDelete(OnDelete value) {
    onDelete = value;
    return this;
  }

  /**
   * The share of inputs that may need work, or be gone, before a run asks. 1 turns the guard off.
   */
  public JobBuilder guard(double value) {
    guard = value;
    return this;
  }

  /** Items at once. By default one for each core. */
  public JobBuilder jobs(int value) {
    jobs = value;
    return this;
  }

  /** Files being listed, examined or read at once. The default, 0, chooses by the file system. */
  public JobBuilder readers(int value) {
    readers = value;
    return this;
  }

  /** The longest that one command may take. */
  public JobBuilder timeout(Duration value) {
    timeout = value;
    return this;
  }

  /** After this long no item is started, and the rest are deferred. */
  public JobBuilder maxTime(Duration value) {
    maxTime = value;
    return this;
  }

  /** An input modified more recently than this is deferred. */
  public JobBuilder settle(Duration value) {
    settle = value;
    return this;
  }

  /** Whether a zero-byte input is processed. By default it fails. */
  public JobBuilder allowEmpty(boolean value) {
    allowEmpty = value;
    return this;
  }

  /** A shell line run on the staged output. Unless it exits 0 the item fails. */
  public JobBuilder validate(String value) {
    validate = value;
    return this;
  }

  /** A regular expression. An item fails if a line of its standard error holds a match. */
  public JobBuilder failOnStderr(String value) {
    failOnStderr = value;
    return this;
  }

  /** Whether a renamed or copied input gets a copy of the existing output. */
  public JobBuilder reuse(boolean value) {
    reuse = value;
    return this;
  }

  /** Where items run. On Slurm, {@code jobs} is how many tasks run at once. */
  public JobBuilder runner(Runner value) {
    runner = value;
    return this;
  }

  /** Adds arguments for {@code sbatch}, such as {@code --partition=long} or {@code --mem=8G}. */
  public JobBuilder slurmArgs(String... values) {
    Collections.addAll(slurmArgs, values);
    return this;
  }

  /** The clock that dates entries, and that stamps are judged against. */
  public JobBuilder clock(InstantSource value) {
    clock = value;
    return this;
  }

  /**
   * Makes the job.
   *
   * @throws StetException if a setting is out of range, or contradicts another
   */
  public Job build() {
    Job job = new Job(this);
    JobRules.check(job);
    return job;
  }
}
