package dev.stet.process;

import static java.util.Objects.requireNonNull;

import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import dev.stet.settings.Work;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Runs items one after another. An interrupt ends the one in flight, with all its children. */
public sealed interface ItemRunner extends AutoCloseable
    permits CommandRunner, WorkerRunner, ActionRunner {
  /** {@code transcript} gives the transcript of the item that is about to run. */
  static ItemRunner of(
      Settings job,
      Templates templates,
      Shell shell,
      Supplier<Transcript> transcript,
      Consumer<String> warn) {
    if (job.work().orElseThrow() instanceof Work.Lambda lambda) {
      return new ActionRunner(job, lambda.action());
    }
    Invocation command = requireNonNull(templates.command());
    Pattern failOn = job.get(Keys.FAIL_ON_STDERR).map(Pattern::compile).orElse(null);
    Supplier<CommandLog> logs = () -> new CommandLog(failOn, shell.secrets(), transcript.get());
    return job.get(Keys.WORKER)
        ? new WorkerRunner(job, command, logs, shell, warn)
        : new CommandRunner(job, command, logs, shell, warn);
  }

  /** Runs the {@code validate} line on the outputs of an item. */
  static Optional<Failure> validate(Shell shell, Invocation line, Call call, Transcript transcript)
      throws IOException, InterruptedException {
    CommandLog log = new CommandLog(null, shell.secrets(), transcript);
    String error = shell.execute(line, call.values(), call.variables(), call.folder(), null, log);
    String printed = log.text();
    return error == null
        ? Optional.empty()
        : Optional.of(
            shell
                .secrets()
                .mask(new Failure("validate " + error, line.show(call.values()), printed)));
  }

  CallResult run(Call call) throws IOException, InterruptedException;

  /**
   * Ends a worker's input. Returns a failure if a worker did not then exit with status 0, or if its
   * answers were out of step. No item of this runner can then be taken as done.
   */
  default Optional<Failure> finish() throws InterruptedException {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
