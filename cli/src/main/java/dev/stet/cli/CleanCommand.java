package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.CleanView;
import dev.stet.job.Option;
import dev.stet.report.KeptOutput;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class CleanCommand extends JobCommand {
  private static final OptionSpec.Builder YES =
      Flags.plain("Deletes the listed outputs.", "--yes", "-y");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Lists the outputs kept for inputs that are gone, or deletes them.",
        SYNOPSIS,
        """
        With on-delete = "keep", the outputs of a deleted input stay. clean --yes
        deletes them, except those that were edited or are in use again. It never
        deletes a file that stet did not make. Exits 1 if a file cannot be deleted.
        """,
        """
        stet clean          # list them
        stet clean --yes    # delete them
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        YES,
        JSON,
        QUIET);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    Stet stet = ChosenJob.of(file, arguments).stet().listening(warningsTo(console));
    List<KeptOutput> outputs = arguments.has(YES) ? stet.clean(Option.YES) : stet.clean();
    CleanView.errors(outputs, console);
    if (arguments.has(JSON)) {
      CleanView.json(outputs, console);
    } else if (!arguments.has(QUIET)) {
      CleanView.text(outputs, console);
    }
    return Exit.of(outputs.stream().allMatch(output -> output.error().isEmpty()));
  }
}
