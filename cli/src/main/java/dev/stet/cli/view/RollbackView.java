package dev.stet.cli.view;

import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.Rollback;
import dev.stet.report.Rollback.Change;
import java.util.List;
import java.util.Map;

/** Shows what {@code rollback} would take back, or has taken back. */
public final class RollbackView {
  /** The lines around the list would otherwise scroll out of sight. */
  private static final int MOST_ON_TERMINAL = 20;

  private RollbackView() {}

  public static void text(Rollback rollback, Console console) {
    boolean terminal = ProgressBar.mayBeTerminal("/dev/stdout");
    text(rollback, terminal ? MOST_ON_TERMINAL : Integer.MAX_VALUE, console);
  }

  static void text(Rollback rollback, int mostChanges, Console console) {
    if (rollback.run().isEmpty()) {
      return;
    }
    console.line(
        "The last run that changed an output began "
            + Amounts.date(rollback.run().get(), "uuuu-MM-dd HH:mm z")
            + ".");
    if (rollback.changes().isEmpty()) {
      if (rollback.obstacle().isEmpty()) {
        console.line("That run has been taken back already, and rollback goes back only one run.");
      }
      return;
    }
    list(rollback, mostChanges, console);
    if (rollback.effects().equals(List.of(""))) {
      console.line("That run also had effects outside out, which are not undone.");
    } else if (!rollback.effects().isEmpty()) {
      console.line(
          "These steps also had effects outside out, which are not undone: "
              + String.join(", ", rollback.effects()));
    }
    String returning = Amounts.count(count(rollback, true), "output");
    long going = count(rollback, false);
    if (rollback.done()) {
      console.line(returning + " restored, " + going + " removed.");
      console.line(
          "Also undo the edit that caused that run, such as one of the job file. Otherwise the next apply makes the same changes again.");
    } else {
      String next = rollback.obstacle().isEmpty() ? " To take the run back, add --yes." : "";
      console.line(returning + " to restore, " + going + " to remove." + next);
    }
  }

  public static void json(Rollback rollback, Console console) {
    Fields.start().print(console);
    for (Change change : rollback.changes()) {
      JsonObject.line("change")
          .withAll(Label.json(change.step(), change.path(), Map.of()))
          .with("action", action(change))
          .print(console);
    }
    JsonObject.line("summary")
        .with("started", rollback.run())
        .with("restore", count(rollback, true))
        .with("remove", count(rollback, false))
        .with("effects", rollback.effects())
        .with("obstacle", rollback.obstacle())
        .with("done", rollback.done())
        .print(console);
  }

  private static void list(Rollback rollback, int most, Console console) {
    List<Change> changes = rollback.changes();
    for (Change change : changes.subList(0, Math.min(most, changes.size()))) {
      console.line(
          "  %-8s %s"
              .formatted(
                  action(change) + (rollback.done() ? "d" : ""),
                  Label.of(change.step(), change.path(), Map.of())));
    }
    if (changes.size() > most) {
      String how = rollback.done() ? "" : ". To see all, run: stet rollback | less";
      console.line("  and " + (changes.size() - most) + " more" + how);
    }
  }

  private static String action(Change change) {
    return change.returns() ? "restore" : "remove";
  }

  private static long count(Rollback rollback, boolean returning) {
    return rollback.changes().stream().filter(change -> change.returns() == returning).count();
  }
}
