package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.WholeFile.Audience;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flags;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.Metrics;
import dev.stet.cli.view.ReportPage;
import dev.stet.cli.view.ReportView;
import dev.stet.job.JobKey;
import dev.stet.report.Report;
import dev.stet.report.RunDetails;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

final class ReportCommand extends JobCommand {
  private static final OptionSpec.Builder HTML =
      Flags.valued("Writes the report as one web page.", "FILE", "--html");
  private static final OptionSpec.Builder PROMETHEUS =
      Flags.valued(
          "Writes metrics for node_exporter's textfile collector.", "FILE", "--prometheus");

  static final OptionSpec.Builder RUN =
      Flags.valued("Shows one run with its items. 1 is the last run.", "N", "--run");

  @Override
  public CommandSpec spec() {
    return Flags.command(
        "Shows the current or last run, what keeps failing, and history.",
        SYNOPSIS,
        """
        It reads only stet's records, and exits 0 even if runs failed. With --html or
        --prometheus it writes that file and prints no text. Give - as the FILE for
        standard output.
        """,
        """
        stet report
        stet report --run 2
        stet report --html /var/www/maps.html
        stet report --prometheus /var/lib/prometheus/node-exporter/maps.prom
        """,
        JobFlags.FILE,
        JobFlags.STEP,
        RUN,
        HTML,
        PROMETHEUS,
        JSON,
        QUIET);
  }

  @Override
  public List<JobKey> keys() {
    return JobFlags.keys(true);
  }

  @Override
  Exit run(JobFile file, Arguments arguments, Console console) {
    ChosenJob job = ChosenJob.forState(file, arguments);
    if (arguments.has(RUN)) {
      showRun(job, file.title(), arguments, console);
      return Exit.DONE;
    }
    Report report = job.stet().report();
    boolean saved =
        save(
            arguments,
            console,
            () -> Metrics.of(report, file.title(), job.state()),
            () -> ReportPage.of(report, file.title(), Instant.now()));
    if (arguments.has(JSON)) {
      ReportView.json(report, console);
    } else if (!saved && arguments.has(QUIET)) {
      ReportView.troubles(report, console);
    } else if (!saved) {
      ReportView.text(report, ChosenJob.shown(job.state()), console);
    }
    return Exit.DONE;
  }

  private static void showRun(ChosenJob job, String title, Arguments arguments, Console console) {
    String typed = arguments.value(RUN).orElseThrow();
    if (!typed.matches("0*[1-9]\\d{0,8}")) {
      throw new UsageException(
          "--run: \""
              + typed
              + "\" is not the number of a run. Give 1 for the last run, 2 for the one before it, and so on.");
    }
    if (arguments.has(PROMETHEUS)) {
      throw new UsageException("--prometheus always describes the last run. Leave out --run.");
    }
    int back = Integer.parseInt(typed);
    RunDetails run = job.stet().report(back);
    boolean saved =
        save(arguments, console, () -> "", () -> ReportPage.of(run, back, title, Instant.now()));
    if (arguments.has(JSON)) {
      ReportView.json(run, console);
    } else if (!saved) {
      ReportView.text(run, back, arguments.has(QUIET), console);
    }
  }

  /** Writes the files that the flags ask for. Returns whether they ask for any. */
  static boolean save(
      Arguments arguments, Console console, Supplier<String> metrics, Supplier<String> page) {
    arguments.path(PROMETHEUS).ifPresent(to -> save(to, metrics.get(), Audience.ALL, console));
    arguments.path(HTML).ifPresent(to -> save(to, page.get(), Audience.AS_BEFORE, console));
    return arguments.has(PROMETHEUS) || arguments.has(HTML);
  }

  private static void save(Path target, String text, Audience audience, Console console) {
    if (List.of("-", "/dev/stdout").contains(target.toString())) {
      console.print(text);
    } else {
      WholeFile.write(target, text, audience);
    }
  }
}
