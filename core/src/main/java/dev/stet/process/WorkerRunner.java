package dev.stet.process;

import dev.stet.process.Worker.Answer;
import dev.stet.recipe.Invocation;
import dev.stet.recipe.Values;
import dev.stet.report.Failure;
import dev.stet.settings.Keys;
import dev.stet.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives items to one worker, and starts another if that one dies, hangs or falls out of step.
 *
 * <p>An answer without an id is tied to its item only by its order. If such a worker turns out to
 * have answered too often, any of its results may belong to another item, so {@link #finish} fails.
 */
final class WorkerRunner implements ItemRunner {
  private static final Duration TIME_TO_EXIT = Duration.ofSeconds(30);
  private static final String ANSWER_ONCE = ". It must answer each item once, with that item's id.";

  private final Settings job;
  private final Invocation command;
  private final Values params;
  private final Supplier<CommandLog> logs;
  private final Shell shell;
  private final Consumer<String> warn;
  private final @Nullable PythonFunction function;
  private @Nullable Worker current;
  private @Nullable Failure failure;

  WorkerRunner(
      Settings job,
      Invocation command,
      Supplier<CommandLog> logs,
      Shell shell,
      Consumer<String> warn) {
    this.job = job;
    this.command = command;
    this.params = Values.of(job.get(Keys.PARAMS));
    function = PythonFunction.of(job);
    this.logs = logs;
    this.shell = shell;
    this.warn = warn;
  }

  @Override
  public CallResult run(Call call) throws IOException, InterruptedException {
    if (current != null && !current.isReady()) {
      end(current);
    }
    Worker worker = current != null ? current : start(call.place().slot());
    current = null;
    Deadline deadline = Deadline.after(job.get(Keys.TIMEOUT));
    Answer answer;
    String writer;
    try {
      answer = worker.ask(call, params.params().keySet(), deadline);
      String staged = call.folder();
      writer =
          answer != null && answer.error() == null && staged != null
              ? worker.awaitWriters(staged)
              : null;
    } catch (InterruptedException e) {
      worker.close();
      throw e;
    }
    if (answer == null) {
      String how =
          worker.status().isPresent()
              ? ChildProcess.describe(worker.status().getAsInt()) + " without an answer"
              : deadline.missed() + (function == null ? ". It must flush each answer." : "");
      worker.close();
      return result(worker, Answer.failed("the worker " + how));
    }
    String fault = outOfStep(worker, answer);
    if (fault != null) {
      end(worker);
      return result(worker, Answer.failed(fault + ANSWER_ONCE));
    }
    current = worker;
    return result(
        worker,
        writer == null
            ? answer
            : Answer.failed(
                "the worker answered while "
                    + writer
                    + " still had the output open, so the output may be incomplete. Close it before answering."));
  }

  @Override
  public Optional<Failure> finish() throws InterruptedException {
    if (current != null) {
      end(current);
    }
    Optional<Failure> found = Optional.ofNullable(failure);
    failure = null;
    return found;
  }

  /** A run that stops early has not called {@link #finish}, and can only warn. */
  @Override
  public void close() {
    try {
      finish().ifPresent(found -> warn.accept(found.error()));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Python holds back what it prints to a pipe, and a held-back answer would hang the run. */
  private Worker start(int slot) throws IOException {
    String unbuffered = job.get(Keys.ENV).getOrDefault("PYTHONUNBUFFERED", "1");
    Launch launch =
        shell.launch(
            function == null ? command : function.startedBy(command),
            params,
            Map.of("PYTHONUNBUFFERED", unbuffered, "STET_SLOT", Integer.toString(slot)),
            null);
    return new Worker(shell.launcher(), launch, function, logs);
  }

  private String show() {
    return function == null ? command.show(params) : function.show(command.show(params));
  }

  private @Nullable String outOfStep(Worker worker, Answer answer) {
    if (answer.id() == null || answer.id().equals(worker.lastId())) {
      return worker.hasExtraAnswer() ? "the worker answered twice" : null;
    }
    String id = answer.id().substring(0, Math.min(answer.id().length(), 40));
    return "the worker answered with the id " + id + " where " + worker.lastId() + " was due";
  }

  /** Lets a worker finish its work, and notes anything that puts its answers in doubt. */
  private void end(Worker worker) throws InterruptedException {
    current = null;
    try (worker) {
      Deadline deadline = Deadline.after(job.get(Keys.TIMEOUT).orElse(TIME_TO_EXIT));
      worker.finish(deadline);
      String atEnd = "at the end of its input a worker ";
      if (worker.status().isEmpty()) {
        fail(worker, atEnd + deadline.missed() + ", and was ended. Have it exit, or set timeout.");
      } else if (worker.status().getAsInt() != 0) {
        fail(worker, atEnd + ChildProcess.describe(worker.status().getAsInt()));
      } else if (worker.hasExtraAnswer()) {
        String error = "a worker gave more answers than it had items" + ANSWER_ONCE;
        if (worker.answeredWithoutId()) {
          fail(worker, error);
        } else {
          warn.accept(error);
        }
      }
    }
  }

  private void fail(Worker worker, String error) {
    if (failure == null) {
      failure = new Failure(error, show(), worker.log().text());
    }
  }

  private CallResult result(Worker worker, Answer answer) {
    String error = answer.error() != null ? answer.error() : worker.log().verdict();
    return new CallResult(error, this::show, worker.log().text(), answer.facts(), answer.reads());
  }
}
