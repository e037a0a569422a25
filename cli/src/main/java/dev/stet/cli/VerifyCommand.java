package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.job.JobKey;
import dev.stet.report.Summary;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class VerifyCommand extends JobCommand {
  static final OptionSpec.Builder REPAIR =
      Flags.plain("Also makes the next apply redo what differs.", "--repair");
  private static final OptionSpec.Builder ALLOW_DELETES =
      Flags.plain("In a record job, lets --repair delete most rows.", "--allow-deletes");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Checks every input and output against its record.",
        SYNOPSIS,
        """
        It reads every file, whatever the key check says. Exits 1 if anything differs,
        with or without --repair.

        For a record job it compares the table with the whole source, and --repair
        corrects the table at once.
        """,
        """
        stet verify
        stet verify --repair; stet apply
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        REPAIR,
        ALLOW_DELETES,
        JobFlags.ONLY,
        JSON,
        QUIET);
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.has(ALLOW_DELETES)) {
      throw new UsageException(
          "--allow-deletes: verify deletes no files. Give this flag to apply.");
    }
    Summary summary =
        arguments.has(REPAIR)
            ? show(RunKind.REPAIR, file, arguments, console, Stet::repair)
            : show(RunKind.VERIFY, file, arguments, console, Stet::verify);
    return Exit.of(summary.ok() && summary.items() == 0);
  }
}
