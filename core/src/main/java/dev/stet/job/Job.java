package dev.stet.job;

import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a file job. Each is described on {@link JobBuilder}. A job is immutable, and its
 * paths are absolute.
 */
public final class Job {
  private final Path directory;
  private final Path src;
  private final @Nullable Path out;
  private final Path state;
  private final List<String> include;
  private final List<String> exclude;
  private final List<String> only;
  private final List<String> companions;
  private final String outName;
  private final @Nullable Work work;
  private final boolean stdout;
  private final boolean worker;
  private final @Nullable String undo;
  private final @Nullable String after;
  private final Map<String, String> params;
  private final Map<String, String> env;
  private final List<String> depends;
  private final List<String> dependsEnv;
  private final @Nullable String probe;
  private final @Nullable String recipeVersion;
  private final Check check;
  private final Duration audit;
  private final boolean checkOutputs;
  private final OnDelete onDelete;
  private final double guard;
  private final int jobs;
  private final int readers;
  private final @Nullable Duration timeout;
  private final @Nullable Duration maxTime;
  private final Duration settle;
  private final boolean allowEmpty;
  private final @Nullable String validate;
  private final @Nullable String failOnStderr;
  private final boolean reuse;
  private final Runner runner;
  private final List<String> slurmArgs;
  private final InstantSource clock;

  Job(JobBuilder from) {
    directory = from.directory.toAbsolutePath();
    src = directory.resolve(from.src);
    out = from.out == null ? null : directory.resolve(from.out);
    Path shared = (out == null ? directory : out).resolve(".stet");
    state = from.state != null ? directory.resolve(from.state) : shared.resolve(from.name);
    include = List.copyOf(from.include);
    exclude = List.copyOf(from.exclude);
    only = List.copyOf(from.only);
    companions = List.copyOf(from.companions);
    outName = from.outName;
    work = from.work;
    stdout = from.stdout;
    worker = from.worker;
    undo = from.undo;
    after = from.after;
    params = Collections.unmodifiableMap(new TreeMap<>(from.params));
    env = Collections.unmodifiableMap(new TreeMap<>(from.env));
    depends = List.copyOf(from.depends);
    dependsEnv = List.copyOf(from.dependsEnv);
    probe = from.probe;
    recipeVersion = from.recipeVersion;
    check = from.check;
    audit = from.audit;
    checkOutputs = from.checkOutputs;
    onDelete = from.onDelete;
    guard = from.guard;
    jobs = from.jobs;
    readers = from.readers;
    timeout = from.timeout;
    maxTime = from.maxTime;
    settle = from.settle;
    allowEmpty = from.allowEmpty;
    validate = from.validate;
    failOnStderr = from.failOnStderr;
    reuse = from.reuse;
    runner = from.runner;
    slurmArgs = List.copyOf(from.slurmArgs);
    clock = from.clock;
  }

  /** Starts a job on the inputs in {@code src}. */
  public static JobBuilder from(Path src) {
    return new JobBuilder(src);
  }

  public Path directory() {
    return directory;
  }

  public Path src() {
    return src;
  }

  public Optional<Path> out() {
    return Optional.ofNullable(out);
  }

  public Path state() {
    return state;
  }

  public List<String> include() {
    return include;
  }

  public List<String> exclude() {
    return exclude;
  }

  public List<String> only() {
    return only;
  }

  public List<String> companions() {
    return companions;
  }

  public String outName() {
    return outName;
  }

  public Optional<Work> work() {
    return Optional.ofNullable(work);
  }

  public boolean stdout() {
    return stdout;
  }

  public boolean worker() {
    return worker;
  }

  public Optional<String> undo() {
    return Optional.ofNullable(undo);
  }

  public Optional<String> after() {
    return Optional.ofNullable(after);
  }

  public Map<String, String> params() {
    return params;
  }

  public Map<String, String> env() {
    return env;
  }

  public List<String> depends() {
    return depends;
  }

  public List<String> dependsEnv() {
    return dependsEnv;
  }

  public Optional<String> probe() {
    return Optional.ofNullable(probe);
  }

  public Optional<String> recipeVersion() {
    return Optional.ofNullable(recipeVersion);
  }

  public Check check() {
    return check;
  }

  public Duration audit() {
    return audit;
  }

  public boolean checkOutputs() {
    return checkOutputs;
  }

  public OnDelete onDelete() {
    return onDelete;
  }

  public double guard() {
    return guard;
  }

  public int jobs() {
    return jobs;
  }

  public int readers() {
    return readers;
  }

  public Optional<Duration> timeout() {
    return Optional.ofNullable(timeout);
  }

  public Optional<Duration> maxTime() {
    return Optional.ofNullable(maxTime);
  }

  public Duration settle() {
    return settle;
  }

  public boolean allowEmpty() {
    return allowEmpty;
  }

  public Optional<String> validate() {
    return Optional.ofNullable(validate);
  }

  public Optional<String> failOnStderr() {
    return Optional.ofNullable(failOnStderr);
  }

  public boolean reuse() {
    return reuse;
  }

  public Runner runner() {
    return runner;
  }

  public List<String> slurmArgs() {
    return slurmArgs;
  }

  public InstantSource clock() {
    return clock;
  }
}
