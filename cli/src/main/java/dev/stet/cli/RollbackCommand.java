package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RollbackView;
import dev.stet.job.Option;
import dev.stet.report.Rollback;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class RollbackCommand extends JobCommand {
  private static final OptionSpec.Builder YES =
      Flags.plain("Undoes the listed changes.", "--yes", "-y");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Lists the last run's changes to outputs, or undoes them.",
        SYNOPSIS,
        """
        It undoes the last run that changed an output, in all steps. It restores the
        files that the run replaced, and removes those that it added. Other effects,
        such as rows in a database, stay. If any file cannot be restored, it changes
        nothing and exits 5.

        Undo your edit of the job too, or the next apply makes the same changes again.
        """,
        """
        stet rollback          # list the changes
        stet rollback --yes    # undo them
        """,
        JobFlags.FILE,
        YES,
        JSON);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    Stet stet = ChosenJob.of(file, arguments).stet().listening(warningsTo(console));
    Rollback rollback = arguments.has(YES) ? stet.rollback(Option.YES) : stet.rollback();
    if (arguments.has(JSON)) {
      RollbackView.json(rollback, console);
    } else {
      RollbackView.text(rollback, console);
    }
    rollback.obstacle().ifPresent(obstacle -> console.message("stet: " + obstacle));
    return rollback.obstacle().isPresent() ? Exit.CANNOT_RUN : Exit.DONE;
  }
}
