package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.LineageView;
import java.nio.file.Files;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class LineageCommand extends JobCommand {
  private static final OptionSpec.Builder CSV =
      Flags.plain("Prints a sheet, with one row an input.", "--csv");
  private static final OptionSpec.Builder AS_JSON =
      Flags.plain("Prints one JSON object. The default.", "--json");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Prints what each output was made from, when and how.",
        SYNOPSIS,
        """
        Each input has its digest, size and mtime, its recipe and outputs, and the facts
        that its command reported, such as rows. A result from the cache also says when
        it was first made.
        """,
        """
        stet lineage | jq '."north/roads.gpkg".rows'
        stet lineage --csv > lineage.csv
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        CSV,
        AS_JSON);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.has(CSV) && arguments.has(AS_JSON)) {
      throw new UsageException("give --csv or --json, not both");
    }
    ChosenJob job = ChosenJob.forState(file, arguments);
    if (!Files.isDirectory(job.state())) {
      console.warn(
          "there is no state in " + job.state() + ". If the job has run, check out and state.");
    }
    Stet stet = job.stet();
    if (arguments.has(CSV)) {
      LineageView.csv(stet::lineage, console);
    } else {
      LineageView.json(stet::lineage, console);
    }
    return Exit.DONE;
  }
}
