package dev.stet.cli;

import dev.stet.JobFile;
import dev.stet.cli.flags.Arguments;
import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Console;
import dev.stet.cli.view.RecordJson;
import dev.stet.cli.view.RecordPages;
import dev.stet.cli.view.RecordText;
import dev.stet.cli.view.RecordView;
import dev.stet.job.Option;
import dev.stet.job.StetException;
import dev.stet.records.Reconciliation;
import dev.stet.records.RecordReport;
import dev.stet.records.RecordRun;
import dev.stet.records.Records;
import java.time.Instant;
import java.util.List;
import java.util.logging.LogManager;

/** The commands, for a job file with {@code [records]}. A file job never loads this. */
final class RecordCommands {
  private final JobFile file;
  private final Arguments arguments;
  private final Console console;
  private final RecordView view;

  RecordCommands(JobFile file, Arguments arguments, Console console) {
    this.file = file;
    this.arguments = arguments;
    this.console = console;
    view =
        arguments.has(JobCommand.JSON)
            ? new RecordJson(console)
            : new RecordText(
                console, arguments.has(JobCommand.QUIET), arguments.has(JobCommand.VERBOSE));
  }

  Exit run(String command) {
    if (!List.of("plan", "apply", "verify", "report").contains(command)) {
      throw new UsageException(
          command + " is for file jobs. A record job has plan, apply, verify and report.");
    }
    if (arguments.has(JobFlags.ONLY)) {
      throw new UsageException("--only is for file jobs. A record job reads all that is new.");
    }
    if (arguments.has(ReportCommand.RUN)) {
      throw new UsageException("--run is for file jobs. A record job keeps no items of its runs.");
    }
    silenceDrivers();
    try {
      Records records = Records.of(file.recordJob()).listening(view);
      Option[] options = PlanCommand.options(arguments);
      return switch (arguments.has(ApplyCommand.DRY_RUN) ? "plan" : command) {
        case "plan" -> plan(records, options);
        case "apply" -> apply(records, options);
        case "verify" -> verify(records, options);
        default -> report(records.report());
      };
    } catch (StetException e) {
      if (e.kind() == StetException.Kind.GUARD) {
        view.stopped(String.valueOf(e.getMessage()));
      }
      throw file.locate(e);
    } finally {
      view.end();
    }
  }

  /** The drivers would print errors themselves, and a malformed URL with its password. */
  static void silenceDrivers() {
    System.setProperty("mariadb.logging.disable", "true");
    LogManager.getLogManager().reset();
  }

  private Exit plan(Records records, Option[] options) {
    view.planned(records.plan(options));
    return Exit.DONE;
  }

  private Exit apply(Records records, Option[] options) {
    RecordRun run = records.apply(options);
    view.applied(run);
    return Exit.of(run.ok());
  }

  private Exit verify(Records records, Option[] options) {
    boolean repair = arguments.has(VerifyCommand.REPAIR);
    Reconciliation result = repair ? records.repair(options) : records.verify();
    view.verified(result, repair && result.failed() == 0);
    return Exit.of(result.ok());
  }

  private Exit report(RecordReport report) {
    String title = file.title();
    boolean saved =
        ReportCommand.save(
            arguments,
            console,
            () -> RecordPages.metrics(report, title, file.path().toAbsolutePath()),
            () -> RecordPages.html(report, title, Instant.now()));
    if (arguments.has(JobCommand.JSON) || !saved) {
      view.reported(report);
    }
    return Exit.DONE;
  }
}
