package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.report.Summary;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class AdoptCommand extends JobCommand {
  private static final OptionSpec.Builder FROM =
      Flags.valued("Imports the JSON manifest that your own script kept.", "FILE", "--from");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Records existing outputs as current, without making them again.",
        SYNOPSIS,
        """
        Use it when you start with stet, after its records were lost, or after a change
        to the job that changes no output.

        It lists the items that it does not adopt: the output is missing, empty or
        refused by validate; the input differs from its record; the last try failed; or
        the input has no record and is newer than its output.
        """,
        """
        stet adopt
        stet adopt --from state/manifest.json
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        FROM,
        JobFlags.ONLY,
        JSON,
        QUIET,
        VERBOSE);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    Optional<Path> from = arguments.path(FROM).map(Path::toAbsolutePath);
    Summary summary =
        show(
            RunKind.ADOPT,
            file,
            arguments,
            console,
            stet -> from.isPresent() ? stet.adopt(from.get()) : stet.adopt());
    return Exit.of(summary.ok());
  }
}
