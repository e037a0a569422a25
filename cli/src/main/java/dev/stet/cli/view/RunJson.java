package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.report.Item;
import dev.stet.report.Plan;
import dev.stet.report.Progress;
import dev.stet.report.Result;
import dev.stet.report.Summary;

/** Tells a program how an operation goes, one object a line and each as soon as it is known. */
final class RunJson implements RunView {
  private final Console console;
  private final Operation operation;
  private final Json fromPlan = new Json();
  private long planned;

  private RunJson(Console console, Operation operation) {
    this.console = console;
    this.operation = operation;
  }

  static RunView on(Console console, Operation operation) {
    return new RunJson(console, operation);
  }

  @Override
  public void started(String recipe, Progress progress) {
    Fields.start().with("recipe", recipe).print(console);
    console.flush();
  }

  @Override
  public void planned(Plan plan) {
    plan.guard().ifPresent(message -> fromPlan.with("guard_message", message));
    if (operation == Operation.PLAN) {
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
  public void warning(String message) {
    console.warn(message);
  }

  @Override
  public void finished(Summary summary) {
    Wording.tellProblems(summary, console);
    Json.line("summary")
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
