package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RunView.RunKind;
import dev.stet.job.JobKey;
import dev.stet.job.Option;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class ApplyCommand extends JobCommand {
  static final OptionSpec.Builder DRY_RUN = Flags.plain("Only plans.", "--dry-run", "-n");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Runs the command on each input that changed.",
        SYNOPSIS,
        """
        Each result is published whole and then recorded, so a run that is cut off loses
        only what was in flight. A failed item keeps its last good output, and the next
        run tries it again.

        Placeholders: {in} and {out} are absolute paths, and {outdir} holds {out}. For
        a/b.tar.gz, {path} is all of it, {dir} is a, {name} is b.tar.gz, {stem} is b.tar
        and {ext} is gz. Each param is one too.
        """,
        """
        stet apply                        # the job in ./stet.toml
        stet apply -f /srv/maps/stet.toml --quiet    # from cron
        stet apply --yes --max-time 6h    # spread a rebuild over nights
        stet apply --src data --include '*.csv' --out zipped --out-name '{path}.gz' \\
            --stdout -- gzip -c {in}
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        DRY_RUN,
        JobFlags.ONLY,
        PlanCommand.YES,
        PlanCommand.FORCE,
        PlanCommand.ALLOW_DELETES,
        PlanCommand.KEEP_TEMPORARY,
        JobFlags.SINCE,
        JSON,
        QUIET,
        VERBOSE);
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    if (arguments.has(DRY_RUN)) {
      return new PlanCommand().run(file, arguments, console);
    }
    Option[] options = PlanCommand.options(arguments);
    return Exit.of(show(RunKind.APPLY, file, arguments, console, stet -> stet.apply(options)).ok());
  }
}
