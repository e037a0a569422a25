package dev.stet.cli.view;

import dev.stet.cli.text.Console;
import dev.stet.report.Listener;

/** Shows an operation as it goes. */
public interface RunView extends Listener {
  /** What is being shown. */
  enum Operation {
    PLAN,
    APPLY,
    VERIFY,
    REPAIR,
    ADOPT
  }

  /** How much of what went well is told. */
  enum Detail {
    QUIET,
    NORMAL,
    VERBOSE
  }

  /** A view in text or in JSON, with a progress bar unless it is quiet. */
  static RunView of(Console console, Operation operation, Detail detail, boolean json) {
    RunView view = json ? RunJson.on(console, operation) : new RunText(console, operation, detail);
    return detail == Detail.QUIET ? view : WithProgress.around(view, console);
  }

  /** The operation has returned or, if it is not {@code completed}, thrown. */
  default void end(boolean completed) {}
}
