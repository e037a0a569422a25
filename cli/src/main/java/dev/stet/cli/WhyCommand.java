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

final class WhyCommand extends JobCommand {
  @Override
  public CommandSpec spec() {
    return Flags.command(
            "Says why an input or an output is fresh, or not.",
            "[FLAGS] PATH... [-- PROGRAM ARGUMENT...]",
            """
            It shows the recorded facts beside today's, the parts of the recipe that differ,
            and the log of a failure. PATH may start at the current folder, src or out.
            """,
            """
            stet why data/north/roads.gpkg
            stet why output/north/roads.gpkg --json
            """,
            JobFlags.FILE,
            JobFlags.STEP,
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
        WhyView.text(why, console);
        gap = "\n";
      }
    }
    return Exit.DONE;
  }
}
