package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.TuneView;
import dev.stet.report.Tuning;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

final class TuneCommand extends JobCommand {
  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Measures the disk of the inputs, and recommends settings for it.",
        "[FLAGS]",
        """
        For at most a minute, it measures how fast src can be listed and read, and
        whether file times there can be trusted. For each value of check, it prints how
        long a run with nothing to do would take, and which changes could be missed.
        Then it prints the lines check and readers for the job file.

        It writes nothing, and needs no command. It drops the files that it samples
        from the page cache.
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
  public List<String> keysInHelp() {
    return List.of("src", "include");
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
