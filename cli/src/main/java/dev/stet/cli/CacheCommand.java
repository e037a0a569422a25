package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.Stet;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.CacheView;
import dev.stet.report.CacheStatus;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class CacheCommand extends JobCommand {
  private static final OptionSpec.Builder CLEAR = Flags.plain("Empties the caches.", "--clear");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Shows the size and the hits of the job's caches, or empties them.",
        SYNOPSIS,
        """
        A job has a private cache in .stet. It also has a shared cache if the key cache
        or the variable STET_CACHE names one. The hits are those of this job's runs.

        --clear also empties the shared cache, for all its users, unless it is
        read-only. No output changes, but the last run can no longer be rolled back.
        """,
        """
        stet cache
        stet cache --clear --cache-read-only    # empty only the private cache
        """,
        JobFlags.FILE,
        CLEAR,
        JSON);
  }

  @Override
  public List<String> keysInHelp() {
    return List.of("cache", "cache-read-only");
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    Stet stet = ChosenJob.of(file, arguments).stet().listening(warningsTo(console));
    boolean clear = arguments.has(CLEAR);
    CacheStatus status = clear ? stet.clearCache() : stet.cache();
    if (arguments.has(JSON)) {
      CacheView.json(status, clear, console);
    } else {
      CacheView.text(status, clear, console);
    }
    return Exit.DONE;
  }
}
