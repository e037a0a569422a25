package dev.stet;

import static java.util.Objects.requireNonNull;

import dev.stet.job.Action;
import dev.stet.job.Check;
import dev.stet.job.OnDelete;
import dev.stet.job.Runner;
import dev.stet.job.StetException;
import dev.stet.spec.Draft;
import dev.stet.spec.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/**
 * Collects the settings of a {@link Job}. Each has the name of its key in a job file. Of {@link
 * #command}, {@link #shell} and {@link #action}, the last one called holds. No argument may be
 * null.
 */
public final class JobBuilder {
  private final Draft draft;

  JobBuilder(Path src) {
    draft = new Draft(src);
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
    draft.name = value;
    return this;
  }

  /**
   * The job's folder: commands run there, and relative paths start there. By default the current
   * one.
   */
  public JobBuilder directory(Path value) {
    draft.directory = requireNonNull(value);
    return this;
  }

  /** The folder of outputs. Without one the work is done for its effect alone. */
  public JobBuilder out(Path value) {
    draft.out = requireNonNull(value);
    return this;
  }

  /**
   * The folder of the manifest, lock, history and logs. By default {@code .stet} in {@code out}, or
   * else in the job's folder.
   */
  public JobBuilder state(Path value) {
    draft.state = requireNonNull(value);
    return this;
  }

  /** Adds globs that select inputs. By default all files are. */
  public JobBuilder include(String... values) {
    Collections.addAll(draft.include, values);
    return this;
  }

  /** Adds globs that leave files and folders out. */
  public JobBuilder exclude(String... values) {
    Collections.addAll(draft.exclude, values);
    return this;
  }

  /** Adds globs that limit a run to some inputs. Such a run prunes nothing. */
  public JobBuilder only(String... values) {
    Collections.addAll(draft.only, values);
    return this;
  }

  /** Adds templates of further files that belong to an input, such as <code>{stem}.xmp</code>. */
  public JobBuilder companions(String... values) {
    Collections.addAll(draft.companions, values);
    return this;
  }

  /** The template of an output's path under {@code out}. By default <code>{path}</code>. */
  public JobBuilder outName(String value) {
    draft.outName = requireNonNull(value);
    return this;
  }

  /** The program and arguments run for each input. No shell reads them. */
  public JobBuilder command(String... words) {
    draft.work = new Work.Command(List.of(words));
    return this;
  }

  /** A line for {@code sh} in place of a command. Placeholders reach the shell as data. */
  public JobBuilder shell(String line) {
    draft.work = new Work.Shell(requireNonNull(line));
    return this;
  }

  /** Java code in place of a command. Change {@code version} whenever its results would change. */
  public JobBuilder action(String version, Action action) {
    draft.work = new Work.Lambda(requireNonNull(version), requireNonNull(action));
    return this;
  }

  /** Whether the command's standard output is the output file. */
  public JobBuilder stdout(boolean value) {
    draft.stdout = value;
    return this;
  }

  /** Whether the command is started once for each of {@code jobs}, and then fed items. */
  public JobBuilder worker(boolean value) {
    draft.worker = value;
    return this;
  }

  /** A shell line run for each input that is gone. */
  public JobBuilder undo(String value) {
    draft.undo = requireNonNull(value);
    return this;
  }

  /** A shell line run once after outputs have changed. */
  public JobBuilder after(String value) {
    draft.after = requireNonNull(value);
    return this;
  }

  /** Sets a named value for placeholders. */
  public JobBuilder param(String name, String value) {
    draft.params.put(requireNonNull(name), requireNonNull(value));
    return this;
  }

  /** Sets a variable for commands. */
  public JobBuilder env(String name, String value) {
    draft.env.put(requireNonNull(name), requireNonNull(value));
    return this;
  }

  /**
   * Adds globs of files whose content is part of the recipe. {@code !GLOB} takes files out of it.
   */
  public JobBuilder depends(String... values) {
    Collections.addAll(draft.depends, values);
    return this;
  }

  /** Adds names of inherited variables whose values are part of the recipe. */
  public JobBuilder dependsEnv(String... values) {
    Collections.addAll(draft.dependsEnv, values);
    return this;
  }

  /** A shell line whose output is part of the recipe. */
  public JobBuilder probe(String value) {
    draft.probe = requireNonNull(value);
    return this;
  }

  /** Free text that is part of the recipe. */
  public JobBuilder recipeVersion(String value) {
    draft.recipeVersion = requireNonNull(value);
    return this;
  }

  /** How a change is found. By default every input is read. */
  public JobBuilder check(Check value) {
    draft.check = requireNonNull(value);
    return this;
  }

  /**
   * The period within which every input is read, whatever its stamp says. By default 7 days. Zero
   * turns this off.
   */
  public JobBuilder audit(Duration value) {
    draft.audit = requireNonNull(value);
    return this;
  }

  /** Whether a missing or altered output is made again, as it is by default. */
  public JobBuilder checkOutputs(boolean value) {
    draft.checkOutputs = value;
    return this;
  }

  /** What becomes of the outputs of an input that is gone. By default they stay. */
  public JobBuilder onDelete(OnDelete value) {
    draft.onDelete = requireNonNull(value);
    return this;
  }

  /**
   * The share of inputs that may need work, or be gone, before a run asks. By default 0.5. 1 turns
   * the guard off.
   */
  public JobBuilder guard(double value) {
    draft.guard = value;
    return this;
  }

  /** Items at once. By default one for each core. */
  public JobBuilder jobs(int value) {
    draft.jobs = value;
    return this;
  }

  /** Files being listed, examined or read at once. The default, 0, chooses by the file system. */
  public JobBuilder readers(int value) {
    draft.readers = value;
    return this;
  }

  /** The longest that one command or action may take. By default there is no limit. */
  public JobBuilder timeout(Duration value) {
    draft.timeout = requireNonNull(value);
    return this;
  }

  /** After this long no item is started, and the rest are deferred. */
  public JobBuilder maxTime(Duration value) {
    draft.maxTime = requireNonNull(value);
    return this;
  }

  /** An input modified more recently than this is deferred. */
  public JobBuilder settle(Duration value) {
    draft.settle = requireNonNull(value);
    return this;
  }

  /** Whether a zero-byte input is processed. By default it fails. */
  public JobBuilder allowEmpty(boolean value) {
    draft.allowEmpty = value;
    return this;
  }

  /** A shell line run on the staged output. Unless it exits 0 the item fails. */
  public JobBuilder validate(String value) {
    draft.validate = requireNonNull(value);
    return this;
  }

  /** A regular expression. An item fails if a line of its standard error holds a match. */
  public JobBuilder failOnStderr(String value) {
    draft.failOnStderr = requireNonNull(value);
    return this;
  }

  /** Whether a renamed or copied input gets a copy of the existing output. */
  public JobBuilder reuse(boolean value) {
    draft.reuse = value;
    return this;
  }

  /** Where items run. On Slurm, {@code jobs} is how many tasks run at once. */
  public JobBuilder runner(Runner value) {
    draft.runner = requireNonNull(value);
    return this;
  }

  /** Adds arguments for {@code sbatch}, such as {@code --partition=long} or {@code --mem=8G}. */
  public JobBuilder slurmArgs(String... values) {
    Collections.addAll(draft.slurmArgs, values);
    return this;
  }

  /**
   * The clock that dates entries, and that stamps are judged against. It is for tests: one that
   * runs ahead of the file system's can hide a change from a stamp.
   */
  public JobBuilder clock(InstantSource value) {
    draft.clock = requireNonNull(value);
    return this;
  }

  /**
   * Makes the job.
   *
   * @throws StetException if a setting is out of range, or contradicts another
   */
  public Job build() {
    return new Job(draft.finish());
  }
}
