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
      Flags.plain("Prints CSV, with one row for each item.", "--csv");
  private static final OptionSpec.Builder AS_JSON =
      Flags.plain("Prints one JSON object. The default.", "--json");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Prints what each output was made from, when and how.",
        SYNOPSIS,
        """
        For each item it gives the input's digest, size and mtime, the recipe, the
        outputs, and any facts that the command reported, such as a number of rows. For
        a result from the cache, it also says when the result was first made.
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
    if (!ChosenJob.isBucket(job.state()) && !Files.isDirectory(job.state())) {
      console.warn(
          "there are no records in "
              + job.state()
              + ". If the job has run before, check its keys out and state.");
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
