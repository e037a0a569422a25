package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.cli.text.SafeText;
import dev.stet.cli.view.RunView.Detail;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Result;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Trial;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells a person how an operation goes. Failures go to standard error, however quiet it is. */
final class RunText extends RunView {
  private static final int REASON_WIDTH = "content".length();
  private static final int RESULT_WIDTH = "processed".length();

  private static final int MOST_BLOCKED_SHOWN = 20;

  private final Set<String> blockedShown = new HashSet<>();
  private @Nullable Summary summary;
  private Duration estimate = Duration.ZERO;

  /** The first successful item that wrote to standard error. */
  private @Nullable Item firstWithErrors;

  RunText(Console console, RunKind operation, Detail detail) {
    super(console, operation, detail);
  }

  @Override
  public void planned(Plan plan) {
    estimate = plan.estimate().orElse(Duration.ZERO);
    if (operation == RunKind.PLAN) {
      if (!quiet) {
        list(plan);
      }
      plan.guard().ifPresent(this::showGuard);
    } else if (operation == RunKind.APPLY && !quiet) {
      console.line(Wording.plan(plan.summary()));
      console.flush();
    }
  }

  private void list(Plan plan) {
    for (Item item : plan.items()) {
      String fate =
          switch (item.result()) {
            case DEFERRED -> "  deferred";
            case RESTORED -> "  from the cache";
            default -> "";
          };
      say(withReason(item) + fate);
    }
    plan.summary().steps().forEach(step -> say(step.name() + ": " + Wording.plan(step.summary())));
    say(Wording.plan(plan.summary()));
    if (plan.summary().todo() > plan.summary().restored()) {
      plan.estimate().ifPresent(time -> say("estimated time: " + Amounts.time(time)));
    }
    if (plan.afterDue()) {
      say("the after line still has to run");
    }
    if (verbose) {
      String files = String.join(", ", plan.tracked());
      say("recipe " + plan.recipe() + (files.isEmpty() ? "" : ", which includes " + files));
    }
  }

  @Override
  public void item(Item item) {
    if (firstWithErrors == null && item.wroteErrors() && item.result() == Result.PROCESSED) {
      firstWithErrors = item;
    }
    if (item.failure().isPresent()) {
      String tries = item.tries() > 1 ? " (" + item.tries() + " tries)" : "";
      showFailure(item.path(), Label.of(item) + tries, item.failure().get());
    } else if (item.result() == Result.BLOCKED && !verbose) {
      // One failure may block thousands, so each cause is named once for each step.
      if (blockedShown.size() < MOST_BLOCKED_SHOWN && blockedShown.add(item.step() + item.note())) {
        console.message(
            SafeText.shown("blocked: " + Label.of(item) + ", since " + item.note().orElse("")));
      }
    } else if (item.result() == Result.PLANNED) {
      if (operation != RunKind.ADOPT || !quiet) {
        console.line(withReason(item));
      }
    } else if (verbose) {
      String time = item.time().isZero() ? "" : ", " + Amounts.time(item.time());
      String remarks =
          Wording.remarks(item).stream().map(", "::concat).collect(Collectors.joining());
      String line = line(Wording.result(item), RESULT_WIDTH, item);
      say(line + "  [" + Amounts.word(item.reason()) + time + remarks + "]");
      console.flush();
    }
  }

  @Override
  public void trial(Trial trial) {
    if (!quiet || (operation == RunKind.TRY && !trial.same())) {
      console.line(
          "  tried "
              + Label.of(trial.step(), trial.path(), trial.each())
              + ": "
              + trial.difference().orElse("the same"));
      console.flush();
    }
  }

  @Override
  public void notice(String message) {
    say(message);
  }

  @Override
  public void stepFinished(StepSummary step) {
    if (operation == RunKind.APPLY && step.summary().items() + step.records().size() > 0) {
      say("  " + Wording.step(step));
      console.flush();
    }
  }

  private static String withReason(Item item) {
    return line(Amounts.word(item.reason()), REASON_WIDTH, item);
  }

  /** A word in a column of its own, the input, and any note that the word does not already say. */
  private static String line(String word, int width, Item item) {
    return ("  " + word + " ".repeat(Math.max(1, width + 2 - word.length())) + Label.of(item))
        + item.note().filter(note -> !note.equals(word)).map(note -> "  (" + note + ")").orElse("");
  }

  @Override
  public void finished(Summary last) {
    super.finished(last);
    summary = last;
  }

  @Override
  public void end(boolean completed) {
    super.end(completed);
    if (summary == null || operation == RunKind.PLAN || (!completed && summary.guard())) {
      return;
    }
    String line = (completed ? "done in " : "stopped after ") + Amounts.time(summary.time());
    if (!quiet) {
      Wording.after(summary).ifPresent(console::line);
      console.line(line + ": " + counts(summary));
    } else if (!completed || !summary.ok()) {
      console.message(line + ": " + counts(summary));
    }
    if (hasOmittedLogs() && operation == RunKind.APPLY) {
      console.message("stet log PATH shows the log of any failure.");
    }
  }

  /** It names an item if a shell would take that name as it is. */
  private String logCommand() {
    Item item = firstWithErrors;
    if (item == null || !item.path().matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_./+,@-]{0,60}")) {
      return "stet log PATH";
    }
    return "stet log " + item.path() + (item.step().isEmpty() ? "" : " --step " + item.step());
  }

  private String counts(Summary of) {
    if (operation == RunKind.APPLY) {
      return Count.phrase(Count.of(of))
          + Wording.andCacheSaved(of)
          + Wording.wroteErrors(of).map(words -> ". " + words + ": see " + logCommand()).orElse("");
    }
    if (operation == RunKind.TRY) {
      return Wording.trials(of, estimate);
    }
    String failed = Wording.ifAny(of.failed(), "failed");
    if (operation == RunKind.ADOPT) {
      return "%d adopted, %d already fresh, %d left to do%s"
          .formatted(of.adopted(), of.skipped(), of.todo() - of.adopted(), failed);
    }
    long differences = of.items();
    String next =
        operation == RunKind.REPAIR
            ? ". The next apply will correct that."
            : ". With --repair, the next apply will correct that.";
    return "%s, %s read, %s%s%s"
        .formatted(
            Amounts.count(of.inputs(), "item"),
            Amounts.bytes(of.bytesRead()),
            Amounts.count(differences, "difference"),
            failed,
            differences == 0 ? "" : next);
  }
}
