package dev.stet.run;

import static java.util.Objects.requireNonNull;

import dev.stet.recipe.Invocation;
import dev.stet.recipe.Templates;
import dev.stet.spec.Spec;
import dev.stet.spec.Work;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Runs items one after another. An interrupt ends the one in flight, with all its children. */
public sealed interface ItemRunner extends AutoCloseable
    permits CommandRunner, WorkerRunner, LambdaRunner {
  static ItemRunner of(Spec job, Templates templates, Shell shell, Consumer<String> warn) {
    if (job.work().orElseThrow() instanceof Work.Lambda lambda) {
      return new LambdaRunner(job, lambda.action());
    }
    Invocation command = requireNonNull(templates.command());
    Pattern failOn = job.failOnStderr().map(Pattern::compile).orElse(null);
    return job.worker()
        ? new WorkerRunner(job, command, failOn, shell, warn)
        : new CommandRunner(job, command, failOn, shell, warn);
  }

  Ran run(Call call) throws IOException, InterruptedException;

  @Override
  default void close() {}
}
