package dev.stet.execute;

import dev.stet.dependency.Trace;
import dev.stet.process.Call;
import dev.stet.process.CallResult;
import dev.stet.process.Effort;
import dev.stet.process.ItemRunner;
import dev.stet.process.Shell;
import dev.stet.process.TraceSupport;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Secrets;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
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

  public ItemCommands(
      Settings job, Templates templates, @Nullable TraceSupport tracing, Consumer<String> warn) {
    this.job = job;
    validate = templates.validate();
    shell = new Shell(job, warn, tracing);
    secrets = shell.secrets();
    runner = ItemRunner.of(job, templates, shell, warn);
  }

  CallResult run(Call call) throws IOException, InterruptedException {
    CallResult result = runner.run(call);
    return new CallResult(
        result.error() == null ? null : secrets.mask(result.error()),
        () -> secrets.mask(result.command().get()),
        secrets.mask(result.log()),
        result.facts(),
        result.reads());
  }

  public Optional<Failure> validate(Call call) throws IOException, InterruptedException {
    return validate == null ? Optional.empty() : shell.run("validate", validate, call);
  }

  /** What the command and {@code validate} have used since the last call. */
  Trace takeTrace(String item) {
    return shell.takeTrace(item);
  }

  Effort takeEffort(Call call) {
    return shell.takeEffort(call.seat().attempt());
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
