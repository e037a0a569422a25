package dev.stet.cli;

import dev.stet.FileNames;
import dev.stet.Job;
import dev.stet.Stet;
import dev.stet.cli.WholeFile.Readers;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.Flag;
import dev.stet.cli.flags.Syntax;
import dev.stet.cli.settings.RecordKey;
import dev.stet.cli.settings.Settings;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.Metrics;
import dev.stet.cli.view.ReportPage;
import dev.stet.cli.view.ReportView;
import dev.stet.report.Report;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

final class ReportCommand extends JobCommand {
  static final Flag HTML = Flag.valued("html", "FILE", "Writes it as one web page.");
  static final Flag PROMETHEUS =
      Flag.valued("prometheus", "FILE", "Writes metrics for node_exporter's textfile collector.");

  @Override
  public Syntax syntax() {
    return new Syntax(
        "report",
        "Shows the last run, what keeps failing, and recent history.",
        SYNOPSIS,
        0,
        """
        It reads only the job's state, and exits 0 however the runs went. A FILE is
        replaced in one step, and is written in place of the text. - is standard output.
        """,
        """
        stet report
        stet report --html /var/www/maps.html
        stet report --prometheus /var/lib/prometheus/node-exporter/maps.prom
        """,
        List.of(Settings.FILE, HTML, PROMETHEUS, JSON, QUIET),
        RecordKey.andFileFlags());
  }

  @Override
  Exit run(Settings settings, Arguments arguments, Console console) {
    Job job = settings.jobForState().build();
    Report report = Stet.of(job).report();
    Optional<String> metrics = arguments.value(PROMETHEUS);
    Optional<String> page = arguments.value(HTML);
    metrics.ifPresent(
        to -> save(to, Metrics.of(report, settings.title(), job.state()), Readers.ALL, console));
    page.ifPresent(
        to ->
            save(
                to,
                ReportPage.of(report, settings.title(), Instant.now()),
                Readers.AS_BEFORE,
                console));
    if (arguments.has(JSON)) {
      ReportView.json(report, console);
    } else if (metrics.isEmpty() && page.isEmpty() && !arguments.has(QUIET)) {
      ReportView.text(report, job.state(), console);
    }
    return Exit.DONE;
  }

  static void save(String file, String text, Readers readers, Console console) {
    if (file.equals("-") || file.equals("/dev/stdout")) {
      console.print(text);
    } else {
      WholeFile.write(FileNames.path(file), text, readers);
    }
  }
}
