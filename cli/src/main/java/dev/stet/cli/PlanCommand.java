package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.job.JobKey;
import dev.stet.job.Option;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class PlanCommand extends JobCommand {
  static final OptionSpec.Builder YES =
      Flags.plain("Goes on even if most inputs need work.", "--yes", "-y");
  static final OptionSpec.Builder FORCE =
      Flags.plain("Redoes everything, even if it is fresh or cached.", "--force");
  static final OptionSpec.Builder KEEP_TEMPORARY =
      Flags.plain("Keeps the outputs of temporary steps.", "--keep-temporary");
  static final OptionSpec.Builder ALLOW_DELETES =
      Flags.plain("Goes on even if most inputs, or a mount, are gone.", "--allow-deletes");

  static final OptionSpec.Builder GRAPH =
      Flags.plain("Prints only the steps, as a flowchart in Mermaid.", "--graph");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Lists what apply would do, and why.",
        SYNOPSIS,
        """
        It also estimates the time from earlier runs, says which results the cache has,
        and warns if the guard would stop apply. It changes nothing, can run during an
        apply, and exits 0 even if the guard would stop apply.
        """,
        """
        stet plan
        stet plan --param crs=EPSG:4326    # what would this change redo?
        stet plan --json | jq -r 'select(.type == "item").path'
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        JobFlags.ONLY,
        YES,
        FORCE,
        ALLOW_DELETES,
        JobFlags.SINCE,
        GRAPH,
        JSON,
        QUIET,
        Flags.plain("Also prints the recipe's id and files.", "--verbose", "-v"));
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  public List<String> keysInHelp() {
    return List.of("params");
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.has(GRAPH)) {
      console.print(ChosenJob.pipeline(file, arguments).graph());
      return Exit.DONE;
    }
    show(RunKind.PLAN, file, arguments, console, stet -> stet.plan(options(arguments)).summary());
    return Exit.DONE;
  }

  static Option[] options(Arguments arguments) {
    List<Option> options = new ArrayList<>();
    if (arguments.has(YES)) {
      options.add(Option.YES);
    }
    if (arguments.has(FORCE)) {
      options.add(Option.FORCE);
    }
    if (arguments.has(ALLOW_DELETES)) {
      options.add(Option.ALLOW_DELETES);
    }
    if (arguments.has(KEEP_TEMPORARY)) {
      options.add(Option.KEEP_TEMPORARY);
    }
    return options.toArray(new Option[0]);
  }
}
