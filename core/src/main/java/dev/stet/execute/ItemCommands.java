package dev.stet.execute;

import dev.stet.dependency.Trace;
import dev.stet.plan.ProgressMeter;
import dev.stet.process.Call;
import dev.stet.process.CallResult;
import dev.stet.process.Effort;
import dev.stet.process.Facts;
import dev.stet.process.ItemRunner;
import dev.stet.process.Shell;
import dev.stet.process.TraceSupport;
import dev.stet.process.Transcript;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Secrets;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the job's command and its {@code validate} line, on one item at a time. */
public final class ItemCommands implements AutoCloseable {
  private final Settings job;
  private final @Nullable Invocation validate;
  private final Secrets secrets;
  private final Shell shell;
  private final ItemRunner runner;
  private final ProgressMeter meter;

  /** What the latest command has printed, and then its {@code validate}. */
  private Transcript transcript = new Transcript();

  /** For commands that nobody watches. */
  public ItemCommands(
      Settings job, Templates templates, @Nullable TraceSupport tracing, Consumer<String> warn) {
    this(job, templates, tracing, new ProgressMeter(), warn);
  }

  public ItemCommands(
      Settings job,
      Templates templates,
      @Nullable TraceSupport tracing,
      ProgressMeter meter,
      Consumer<String> warn) {
    this.job = job;
    this.meter = meter;
    validate = templates.validate();
    shell = new Shell(job, warn, tracing);
    secrets = shell.secrets();
    runner = ItemRunner.of(job, templates, shell, () -> transcript, warn);
  }

  CallResult run(Call call) throws IOException, InterruptedException {
    transcript = new Transcript();
    meter.printing(call.keys(), transcript);
    CallResult result = runner.run(call);
    String log = secrets.mask(result.log());
    if (job.work().orElseThrow() instanceof Work.Lambda) {
      // An action has no pipes. Its log is the trace of its exception.
      transcript.add(log);
      log = transcript.text();
    }
    return new CallResult(
        result.error() == null ? null : secrets.mask(result.error()),
        () -> secrets.mask(result.command().get()),
        log,
        Facts.masked(result.facts(), secrets),
        result.reads());
  }

  public Optional<Failure> validate(Call call) throws IOException, InterruptedException {
    return validate == null
        ? Optional.empty()
        : ItemRunner.validate(shell, validate, call, transcript);
  }

  /** What the command and {@code validate} have used since the last call. */
  Trace takeTrace(String item) {
    return shell.takeTrace(item);
  }

  Effort takeEffort(Call call) {
    return shell
        .takeEffort(call.place().attempt())
        .withOutput(transcript.text(), transcript.hasErrors());
  }

  /** The most memory that the current item has been seen to take. Any thread may ask. */
  long peakSoFar() {
    return shell.peakSoFar();
  }

  boolean isWorker() {
    return job.get(Keys.WORKER);
  }

  /** Ends a worker's input, and returns how the worker then failed, if it did. */
  Optional<Failure> finish() throws InterruptedException {
    return runner.finish().map(secrets::mask);
  }

  @Override
  public void close() {
    try (shell) {
      runner.close();
    }
  }
}
