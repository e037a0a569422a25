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
  private static final OptionSpec.Builder YES = Flags.plain("Takes the run back.", "--yes", "-y");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Lists the last run's changes to outputs, or takes them back.",
        SYNOPSIS,
        """
        It goes back one run, the last that changed an output, and acts on all steps.
        What that run replaced returns, and what it added goes. Effects stay, such as
        rows in a database. If not all can be restored, it changes nothing and exits 5.

        Put the job file back too, or the next apply brings the run's results back.
        """,
        """
        stet rollback          # list the changes
        stet rollback --yes    # take them back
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
