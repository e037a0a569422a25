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
      Flags.valued(
          "Takes the JSON manifest of a hand-written job as the record.", "FILE", "--from");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Records existing outputs as current, without making them again.",
        SYNOPSIS,
        """
        Use it on the first day, after losing the manifest, or after a change of recipe
        that changes no output. It lists what stays to do: an input whose output is
        missing, empty or refused by validate, that differs from its record, whose last
        try failed, or that has no record and is newer than its output.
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
