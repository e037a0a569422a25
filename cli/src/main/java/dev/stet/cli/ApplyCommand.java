package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.job.JobKey;
import dev.stet.job.Option;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class ApplyCommand extends JobCommand {
  static final OptionSpec.Builder DRY_RUN =
      Flags.plain("Runs nothing, and lists the work as stet plan does.", "--dry-run", "-n");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Runs the command on each input that changed.",
        SYNOPSIS,
        """
        An output appears only when it is complete. If a run is cut off, the next run
        does the rest. An item that fails keeps its last good output, and the next run
        tries it again.
        """,
        """
        stet apply                        # the job in ./stet.toml
        stet apply -f /srv/maps/stet.toml --quiet    # from cron
        stet apply --yes --max-time 6h    # spread a rebuild over several nights
        stet apply --src data --include '*.csv' --out sorted -- sort {in} -o {out}
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        DRY_RUN,
        JobFlags.ONLY,
        PlanCommand.YES,
        PlanCommand.FORCE,
        PlanCommand.ALLOW_DELETES,
        PlanCommand.KEEP_TEMPORARY,
        JobFlags.SINCE,
        JSON,
        QUIET,
        VERBOSE);
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  public List<String> keysInHelp() {
    return List.of("src", "include", "out", "jobs", "max-time", "params");
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.has(DRY_RUN)) {
      return new PlanCommand().run(file, arguments, console);
    }
    Option[] options = PlanCommand.options(arguments);
    return Exit.of(show(RunKind.APPLY, file, arguments, console, stet -> stet.apply(options)).ok());
  }
}
