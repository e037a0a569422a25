package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.cli.text.SafeText;
import dev.stet.cli.view.RunView.Detail;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Progress;
import dev.stet.report.Result;
import dev.stet.report.StepSummary;
import dev.stet.report.Summary;
import dev.stet.report.Trial;

/** Tells a program how an operation goes: one object a line, each as soon as it is known. */
final class RunJson extends RunView {
  private final JsonObject fromPlan = new JsonObject();
  private long planned;

  RunJson(Console console, RunKind operation, Detail detail) {
    super(console, operation, detail);
  }

  @Override
  public void started(String recipe, Progress progress) {
    printStart(recipe);
    super.started(recipe, progress);
  }

  @Override
  public void planned(Plan plan) {
    plan.guard().ifPresent(message -> fromPlan.with("guard_message", message));
    if (operation == RunKind.PLAN) {
      plan.items().forEach(this::print);
      fromPlan
          .with("tracked", plan.tracked())
          .with("after_due", plan.afterDue())
          .with("estimated_seconds", plan.estimate());
    }
  }

  @Override
  public void item(Item item) {
    print(item);
    console.flush();
  }

  @Override
  public void trial(Trial trial) {
    JsonObject json =
        JsonObject.line("trial")
            .withAll(Label.json(trial.step(), trial.path(), trial.each()))
            .with("same", trial.same())
            .with("seconds", trial.time());
    trial.difference().ifPresent(difference -> json.with("difference", difference));
    json.print(console);
    console.flush();
  }

  @Override
  public void notice(String message) {
    if (!quiet) {
      console.message("stet: " + SafeText.shown(message));
    }
  }

  @Override
  public void stepFinished(StepSummary step) {
    Fields.step(step).print(console);
    console.flush();
  }

  @Override
  public void finished(Summary summary) {
    super.finished(summary);
    JsonObject.line("summary")
        .withAll(Fields.counts(summary))
        .with("planned", planned)
        .withAll(fromPlan)
        .print(console);
  }

  private void print(Item item) {
    planned += item.result() == Result.PLANNED ? 1 : 0;
    Fields.item(item).print(console);
  }
}
