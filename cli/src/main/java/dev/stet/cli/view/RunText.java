package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.Names;
import dev.stet.report.Failure;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.report.Summary;
import org.jspecify.annotations.Nullable;

/** Tells a person how an operation goes. Failures go to standard error, however quiet it is. */
final class RunText implements RunView {
  /** When thousands fail they mostly fail alike, and cron mails all of it. */
  private static final int MOST_LOGS = 20;

  private static final int REASON_WIDTH = "content".length();
  private static final int RESULT_WIDTH = "processed".length();

  private final Console console;
  private final Operation operation;
  private final Detail detail;
  private @Nullable Summary summary;
  private long failures;

  RunText(Console console, Operation operation, Detail detail) {
    this.console = console;
    this.operation = operation;
    this.detail = detail;
  }

  @Override
  public void planned(Plan plan) {
    if (operation == Operation.PLAN) {
      list(plan);
    } else if (operation == Operation.APPLY && detail != Detail.QUIET) {
      console.line(Wording.plan(plan.summary()));
      console.flush();
    }
  }

  private void list(Plan plan) {
    if (detail != Detail.QUIET) {
      for (Item item : plan.items()) {
        boolean deferred = item.result() == Result.DEFERRED;
        console.line(
            Wording.item(item.reason(), REASON_WIDTH, item) + (deferred ? "  deferred" : ""));
      }
      console.line(Wording.plan(plan.summary()));
      if (plan.summary().todo() > 0) {
        plan.estimate().ifPresent(time -> console.line("estimated time: " + Amounts.time(time)));
      }
      if (plan.afterDue()) {
        console.line("the after line is still due");
      }
      String tracked = plan.tracked().isEmpty() ? "no files" : String.join(", ", plan.tracked());
      console.line("recipe " + plan.recipe() + " tracks " + tracked);
    }
    plan.guard()
        .ifPresent(why -> console.print(Names.shownLines("\napply would stop: " + why + "\n")));
  }

  @Override
  public void item(Item item) {
    if (item.failure().isPresent()) {
      Failure failure = item.failure().get();
      String details = ++failures <= MOST_LOGS ? Wording.details(failure, "  ") : "";
      console.message("failed: " + Names.shown(item.path() + ": " + failure.error()) + details);
    } else if (item.result() == Result.PLANNED) {
      if (operation != Operation.ADOPT || detail != Detail.QUIET) {
        console.line(Wording.item(item.reason(), REASON_WIDTH, item));
      }
    } else if (detail == Detail.VERBOSE) {
      String time = item.time().isZero() ? "" : ", " + Amounts.time(item.time());
      String line = Wording.item(item.result(), RESULT_WIDTH, item);
      console.line(line + "  [" + Amounts.word(item.reason()) + time + "]");
      console.flush();
    }
  }

  @Override
  public void warning(String message) {
    console.warn(message);
  }

  @Override
  public void finished(Summary last) {
    summary = last;
    Wording.tellProblems(last, console);
  }

  @Override
  public void end(boolean completed) {
    if (summary == null || operation == Operation.PLAN || (!completed && summary.guard())) {
      return;
    }
    String line = (completed ? "done in " : "stopped after ") + Amounts.time(summary.time());
    if (detail != Detail.QUIET) {
      console.line(line + ": " + counts(summary));
    } else if (!completed || !summary.ok()) {
      console.message(line + ": " + counts(summary));
    }
    if (failures > MOST_LOGS && operation == Operation.APPLY) {
      console.message("stet why PATH shows the log of any failure.");
    }
  }

  private String counts(Summary of) {
    String failed = Wording.ifAny(of.failed(), "failed");
    if (operation == Operation.ADOPT) {
      return "%d adopted, %d already fresh, %d left to do%s"
          .formatted(of.adopted(), of.skipped(), of.todo() - of.adopted(), failed);
    }
    if (operation == Operation.APPLY) {
      return Wording.results(of);
    }
    long differences = of.items();
    String next =
        operation == Operation.REPAIR
            ? ". The next apply will mend that."
            : ". With --repair, the next apply will mend that.";
    return "%s, %s read, %s%s%s"
        .formatted(
            Amounts.count(of.inputs(), "input"),
            Amounts.bytes(of.bytesRead()),
            Amounts.count(differences, "difference"),
            failed,
            differences == 0 ? "" : next);
  }
}
