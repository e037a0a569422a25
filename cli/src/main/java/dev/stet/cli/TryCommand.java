package dev.stet.cli;

import dev.stet.FileNames;
import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.report.Summary;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class TryCommand extends JobCommand {
  private static final int USUAL_COUNT = 5;
  private static final OptionSpec.Builder COUNT =
      Flags.valued("How many items of each step to try. By default 5.", "COUNT", "--count", "-n");

  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Runs a few items to see if their outputs would change.",
            "[FLAGS] [PATH...] [-- PROGRAM ARGUMENT...]",
            """
            It replaces no output. Use it after an edit of the job, or as a spot check.
            Exits 1 if a new output differs from the existing one. Two outputs count as the
            same if only the time of writing in them differs, or if compare says so.
            """,
            """
            stet try                          # the five quickest of the items to do
            stet try -n 20
            stet try data/north/roads.gpkg
            """,
            JobFlags.FILE,
            JobFlags.STEP,
            COUNT,
            JobFlags.ONLY,
            JSON,
            QUIET)
        .addPositional(Flags.operands("0..*"));
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    String count = arguments.value(COUNT).orElse(Integer.toString(USUAL_COUNT));
    if (!count.matches("[1-9][0-9]{0,8}")) {
      throw new UsageException("--count: give a whole number of 1 or more, such as 20.");
    }
    ChosenJob job = ChosenJob.of(file, arguments);
    Path[] paths =
        arguments.operands().stream()
            .map(name -> job.locate(FileNames.path(name)))
            .toArray(Path[]::new);
    Summary summary =
        show(
            RunKind.TRY,
            file,
            arguments,
            console,
            stet -> stet.tryItems(Integer.parseInt(count), paths));
    return Exit.of(summary.ok() && summary.trials().different() == 0);
  }
}
