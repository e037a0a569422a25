package dev.stet.process;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.stet.dependency.Coverage;
import dev.stet.dependency.SearchPath;
import dev.stet.dependency.Trace;
import dev.stet.files.Names;
import dev.stet.fingerprint.Blake2b;
import dev.stet.fingerprint.Digest;
import dev.stet.job.StetException;
import dev.stet.recipe.Environment;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Secrets;
import dev.stet.recipe.Values;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's commands and shell lines, one at a time, in the job's folder and with its variables
 * and timeout. It costs nothing until it runs the first.
 */
public final class Shell implements AutoCloseable {
  private static final int PROBE_SHOWN = 2000;

  /** The text names no item, so that a run can drop the repeats from other threads and nodes. */
  private static final String NOT_STRICT =
      "a shell line of several commands exited with status 0, but wrote to standard error. Only its last command's status counts, so a failure may have gone unseen. Set strict = true.";

  private static final String NAME_IS_CODE =
      "was not run, since the line uses bash's arithmetic, which could run the $( ), ${ } or backquotes in this path or value as code. Rename the file, or use expr.";

  private final Settings job;
  private final Consumer<String> warn;
  private final Map<String, String> programs = new HashMap<>();
  private final @Nullable TraceSupport tracing;
  private final UsageMeter meter = new UsageMeter();

  private @Nullable Variables jobVariables;
  private @Nullable Variables itemVariables;
  private @Nullable Secrets secrets;
  private @Nullable Launcher launcher;
  private @Nullable Tracer tracer;
  private boolean warnedOfStrict;

  /** A shell that gives no warnings. */
  public Shell(Settings job) {
    this(job, _ -> {});
  }

  public Shell(Settings job, Consumer<String> warn) {
    this(job, warn, null);
  }

  /** With {@code tracing}, the shell traces all that it runs. */
  public Shell(Settings job, Consumer<String> warn, @Nullable TraceSupport tracing) {
    this.job = job;
    this.warn = warn;
    this.tracing = tracing;
  }

  /** The values to mask in whatever is shown of the job's commands. */
  public Secrets secrets() {
    if (secrets == null) {
      secrets = new Secrets(job);
    }
    return secrets;
  }

  /** What its commands have taken since the last call, which were an item's try of this number. */
  public Effort takeEffort(int tries) {
    return meter.take(tries);
  }

  /** The most memory that they have been seen to take so far. Any thread may ask. */
  public long peakSoFar() {
    return meter.peakSoFar();
  }

  /** What was seen since the last call. {@code what} names the command in a warning. */
  public Trace takeTrace(String what) {
    return tracer != null
        ? tracer.take(what)
        : Trace.none(tracing == null ? Coverage.OFF : Coverage.FAILED);
  }

  /** Runs a line whose output matters only if it fails. {@code what} names it in the error. */
  public Optional<Failure> run(
      String what, Invocation line, Values values, Map<String, String> variables)
      throws IOException, InterruptedException {
    CommandLog log = new CommandLog(null, secrets(), null);
    String error = execute(line, values, variables, null, null, log);
    return error == null
        ? Optional.empty()
        : Optional.of(
            secrets().mask(new Failure(what + " " + error, line.show(values), log.text())));
  }

  /** What a probe prints on both streams: in full if it is short, else its start and its digest. */
  public String probe(Invocation line) throws IOException, InterruptedException {
    Values values = Values.of(job.get(Keys.PARAMS));
    CommandLog start = new CommandLog(null);
    Blake2b all = new Blake2b(Digest.BYTES);
    AtomicLong size = new AtomicLong();
    Sink output =
        (bytes, from, length) -> {
          start.takeOutput(
              bytes, from, Math.clamp(PROBE_SHOWN - size.getAndAdd(length), 0, length));
          all.update(bytes, from, length);
        };
    Deadline deadline = Deadline.after(job.get(Keys.TIMEOUT));
    // A probe may print its variables, so it gets none that differs from run to run.
    Launch launch = launch(line, values, Map.of(), null).unmarked();
    OptionalInt status = launcher().run(launch, output, output, deadline);
    String error = describe(status, deadline);
    if (error != null) {
      String message =
          "probe %s, so the recipe is unknown: %s\n%s"
              .formatted(error, line.show(values), start.text().strip());
      throw new StetException(
          status.orElse(0) == Launcher.NOT_FOUND
              ? StetException.Kind.INVALID_JOB
              : StetException.Kind.CANNOT_RUN,
          secrets().mask(message.strip()));
    }
    boolean exact = size.get() <= PROBE_SHOWN && start.text().indexOf(0xFFFD) < 0;
    return exact ? start.text() : start.text() + "... " + Digest.of(all.finish()).hex();
  }

  /**
   * Runs an invocation to its end, and returns how it failed, or null. Its standard output goes to
   * {@code outputFile}, or without one to the log. {@code staged} is the private folder of its
   * outputs, if it has one.
   */
  @Nullable String execute(
      Invocation invocation,
      Values values,
      Map<String, String> variables,
      @Nullable String staged,
      @Nullable String outputFile,
      CommandLog log)
      throws IOException, InterruptedException {
    if (invocation instanceof Invocation.Script script && script.couldRunName(values)) {
      return NAME_IS_CODE;
    }
    Launch launch = launch(invocation, values, variables, outputFile);
    Deadline deadline = Deadline.after(job.get(Keys.TIMEOUT));
    OptionalInt status;
    try (ChildProcess child = launcher().start(launch, false, log::takeOutput, log::takeErrors)) {
      child.await(deadline, () -> false);
      status = child.status();
      String leftover = status.orElse(-1) == 0 ? child.awaitLeftovers(staged) : null;
      if (leftover != null) {
        return "exited, but left "
            + leftover
            + " running, so its output may be incomplete. End the script with `wait`, or have it kill that process.";
      }
    } catch (Spawner.TooLongException e) {
      if (values.members().isEmpty()) {
        throw e;
      }
      return "was not run, since {in} is too long for a command line with "
          + values.members().size()
          + " members. Have it read the list in $STET_INPUTS0 or $STET_INPUTS.";
    }
    String error = describe(status, deadline);
    if (error == null && log.hasErrors() && !warnedOfStrict && mayHideFailure(invocation)) {
      warnedOfStrict = true;
      warn.accept(NOT_STRICT);
    }
    return error;
  }

  Launch launch(
      Invocation invocation,
      Values values,
      Map<String, String> variables,
      @Nullable String outputFile) {
    String directory = Names.whole(job.directory());
    if (jobVariables == null || itemVariables == null) {
      jobVariables = Variables.of(Environment.of(job));
      itemVariables = jobVariables.sharing(Environment.ofCpus(job));
    }
    // Only an item's commands hold its cpus. What a probe prints must not change with them.
    Variables base = variables.containsKey("STET_SLOT") ? itemVariables : jobVariables;
    Variables all = base.with(variables).with(invocation.variables(values));
    List<String> words = new ArrayList<>(invocation.words(values));
    if (!words.getFirst().contains("/")) {
      // No trace sees stet's own search of PATH.
      launcher();
      if (tracer != null) {
        tracer.noteProgram(words.getFirst());
      }
      // A program that is not found keeps its name, for which the launcher gives the usual error.
      words.set(
          0,
          programs.computeIfAbsent(
              words.getFirst(), name -> requireNonNullElse(SearchPath.find(job, name), name)));
    }
    return new Launch(words, all, directory, outputFile, true);
  }

  Launcher launcher() {
    if (launcher == null) {
      Launcher.requireLibc();

      tracer = tracing == null ? null : tracing.open();
      launcher = new Launcher(new Spawner(tracer), meter);
    }
    return launcher;
  }

  @Override
  public void close() {
    if (launcher != null) {
      launcher.close();
    }
    if (tracer != null) {
      requireNonNull(tracing).release(tracer);
    }
  }

  private static boolean mayHideFailure(Invocation invocation) {
    return invocation instanceof Invocation.Script script
        && script.severalCommands()
        && !script.strict();
  }

  private static @Nullable String describe(OptionalInt status, Deadline deadline) {
    if (status.isEmpty()) {
      return deadline.missed();
    }
    return status.getAsInt() == 0 ? null : ChildProcess.describe(status.getAsInt());
  }
}
