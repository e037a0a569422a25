package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.TuneView;
import dev.stet.report.Tuning;
import picocli.CommandLine.Model.CommandSpec;

final class TuneCommand extends JobCommand {
  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Measures the job's volume, and recommends check and readers.",
        "[FLAGS]",
        """
        In at most a minute it samples how fast src can be listed, stamped and read, and
        finds what its stamps are worth. It prints the time that each policy would take
        a night, what each can miss there, and the lines for the job file. It writes
        nothing, and needs no command. The files that it samples are first put out of
        the page cache.
        """,
        """
        stet tune
        stet tune --src /mnt/survey --include '*.gpkg' --json
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        JSON);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    Tuning tuning = ChosenJob.of(file, arguments).stet().listening(warningsTo(console)).tune();
    if (arguments.has(JSON)) {
      TuneView.json(tuning, console);
    } else {
      TuneView.text(tuning, console);
    }
    return Exit.DONE;
  }
}
