package dev.stet.cli;

import dev.stet.FileNames;
import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.WhyView;
import dev.stet.report.Explanation;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class WhyCommand extends JobCommand {
  private static final OptionSpec.Builder ALL =
      Flags.plain("Also lists the input's times, and every dependency.", "--verbose", "-v");

  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Says why an item needs work, or why it does not.",
            "[FLAGS] PATH... [-- PROGRAM ARGUMENT...]",
            """
            It says what changed since the item last ran, and shows the log of a failure.
            For another file, such as a script, it lists the items that depend on the file.
            PATH is relative to the current folder, src or out.
            """,
            """
            stet why data/north/roads.gpkg
            stet why output/north/roads.gpkg --verbose
            stet why helpers.py
            """,
            JobFlags.FILE,
            JobFlags.STEP,
            ALL,
            JSON)
        .addPositional(Flags.operands("0..*"));
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.operands().isEmpty()) {
      throw new UsageException("name an input or an output, as in: stet why data/roads.gpkg");
    }
    ChosenJob job = ChosenJob.of(file, arguments);
    String gap = "";
    for (String name : arguments.operands()) {
      Explanation why = job.stet().why(job.locate(FileNames.path(name)));
      if (arguments.has(JSON)) {
        WhyView.json(why, console);
      } else {
        console.print(gap);
        WhyView.text(why, arguments.has(ALL), console);
        gap = "\n";
      }
    }
    return Exit.DONE;
  }
}
